/* From a key to its nodes: the part that every layout shares. */
#include "base/support.h"
#include "ring/ring.h"

#include <string.h>

/* Keys hashed at a time: enough to fill the lanes, few enough to stay in the nearest cache. */
enum {
    CHUNK = 256
};

/* ---- Lookups composed of a ring's hasher and its layout's `place` ---- */

static uint64_t composed_hash(const rondo_ring *ring, const void *key, size_t len) {
    return ring->hasher.one(key, len);
}

static void composed_hash_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                                uint64_t *hashes) {
    ring->hasher.batch(keys, count, hashes);
}

static size_t composed_order(const rondo_ring *ring, const void *key, size_t len, size_t depth,
                             rondo_index *order) {
    ring->lookups.place(ring, ring->lookups.hash(ring, key, len), depth, order);
    return depth;
}

static rondo_index composed_owner(const rondo_ring *ring, const void *key, size_t len) {
    rondo_index owner;
    composed_order(ring, key, len, 1, &owner);
    return owner;
}

static void composed_place_batch(const rondo_ring *ring, const uint64_t *hashes, size_t count,
                                 size_t depth, size_t stride, rondo_index *orders) {
    for (size_t i = 0; i < count; i++) {
        ring->lookups.place(ring, hashes[i], depth, &orders[i * stride]);
    }
}

static void composed_order_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                                 size_t depth, size_t stride, rondo_index *orders) {
    for (size_t done = 0; done < count; done += CHUNK) {
        uint64_t hashes[CHUNK];
        size_t step = min_size(count - done, CHUNK);
        ring->lookups.hash_batch(ring, &keys[done], step, hashes);
        ring->lookups.place_batch(ring, hashes, step, depth, stride, &orders[done * stride]);
    }
}

const rondo_lookups rondo_composed_lookups = {
    .owner = composed_owner,
    .order = composed_order,
    .order_batch = composed_order_batch,
    .hash = composed_hash,
    .hash_batch = composed_hash_batch,
    .place_batch = composed_place_batch,
};

/* ---- Hash tags, which wrap a layout's lookups so that other rings pay nothing for them ---- */

static rondo_key tagged_part(const rondo_ring *ring, const char *key, size_t len) {
    const char *open = len == 0 ? NULL : memchr(key, ring->tag[0], len);
    if (open != NULL) {
        const char *part = open + 1;
        const char *close = memchr(part, ring->tag[1], len - (size_t)(part - key));
        if (close != NULL && close > part) {
            return (rondo_key){part, (size_t)(close - part)};
        }
    }
    return (rondo_key){key, len};
}

static uint64_t tagged_hash(const rondo_ring *ring, const void *key, size_t len) {
    rondo_key part = tagged_part(ring, key, len);
    return ring->hasher.one(part.bytes, part.len);
}

static void tagged_hash_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                              uint64_t *hashes) {
    for (size_t done = 0; done < count; done += CHUNK) {
        rondo_key parts[CHUNK];
        size_t step = min_size(count - done, CHUNK);
        for (size_t i = 0; i < step; i++) {
            parts[i] = tagged_part(ring, keys[done + i].bytes, keys[done + i].len);
        }
        ring->hasher.batch(parts, step, &hashes[done]);
    }
}

static rondo_index no_owner(const rondo_ring *ring, const void *key, size_t len) {
    (void)ring, (void)key, (void)len;
    return RONDO_NO_NODE;
}

void rondo_ring_finish_lookups(rondo_ring *ring) {
    if (ring->tag[0] != '\0') {
        ring->lookups.hash = tagged_hash;
        ring->lookups.hash_batch = tagged_hash_batch;
        ring->lookups.owner = composed_owner;
        ring->lookups.order = composed_order;
        ring->lookups.order_batch = composed_order_batch;
    }
    if (ring->depth == 0) {
        ring->lookups.owner = no_owner;
    }
}

/* ---- The public calls ---- */

rondo_status rondo_ring_check(const rondo_ring *ring, size_t key_len, rondo_error *err) {
    if (key_len > RONDO_MAX_KEY_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "a key of %zu bytes is longer than the limit of %d MiB",
                    key_len, RONDO_MAX_KEY_BYTES >> 20);
    }
    if (ring->draft->count == 0) {
        return FAIL(err, RONDO_ERR_EMPTY, "the ring has no nodes; add one");
    }
    if (ring->depth == 0) {
        return FAIL(err, RONDO_ERR_EMPTY, "no node of the ring has any points; %s",
                    ring->no_keys_advice);
    }
    return RONDO_OK;
}

rondo_status rondo_ring_lookup(const rondo_ring *ring, const void *key, size_t len,
                               const rondo_node **owner, rondo_error *err) {
    if (UNLIKELY(len > RONDO_MAX_KEY_BYTES || ring->depth == 0)) {
        *owner = NULL;
        return rondo_ring_check(ring, len, err);
    }
    *owner = &ring->draft->nodes[ring->lookups.owner(ring, key, len)];
    return RONDO_OK;
}

rondo_index rondo_ring_owner(const rondo_ring *ring, const void *key, size_t len) {
    return ring->lookups.owner(ring, key, len);
}

size_t rondo_ring_order(const rondo_ring *ring, const void *key, size_t len, size_t depth,
                        rondo_index *order) {
    depth = min_size(depth, ring->depth);
    return depth == 0 ? 0 : ring->lookups.order(ring, key, len, depth, order);
}

size_t rondo_ring_order_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                              size_t depth, rondo_index *orders) {
    size_t length = min_size(depth, ring->depth);
    if (length > 0) {
        ring->lookups.order_batch(ring, keys, count, length, depth, orders);
    }
    return length;
}

uint64_t rondo_ring_hash(const rondo_ring *ring, const void *key, size_t len) {
    return ring->lookups.hash(ring, key, len);
}

void rondo_ring_hash_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                           uint64_t *hashes) {
    ring->lookups.hash_batch(ring, keys, count, hashes);
}

size_t rondo_ring_order_hashed(const rondo_ring *ring, uint64_t hash, size_t depth,
                               rondo_index *order) {
    depth = min_size(depth, ring->depth);
    if (depth > 0) {
        ring->lookups.place(ring, hash, depth, order);
    }
    return depth;
}

size_t rondo_ring_order_hashed_batch(const rondo_ring *ring, const uint64_t *hashes, size_t count,
                                     size_t depth, rondo_index *orders) {
    size_t length = min_size(depth, ring->depth);
    if (length > 0) {
        ring->lookups.place_batch(ring, hashes, count, length, depth, orders);
    }
    return length;
}

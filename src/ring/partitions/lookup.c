/* From a key to its partitions: the order of their owners, and Riak's preference list. */
#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/partitions/table.h"

#include <rondo/partitions.h>

#include <string.h>

static uint64_t term_hash(const rondo_ring *ring, const void *key, size_t len) {
    const partition_table *table = ring->table;
    return table->hash_one(&table->prefix, key, len);
}

static void term_hash_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                            uint64_t *hashes) {
    const partition_table *table = ring->table;
    rondo_sha1_batch(&table->prefix, keys, count, hashes);
}

static rondo_index term_owner(const rondo_ring *ring, const void *key, size_t len) {
    const partition_table *table = ring->table;
    return table->owners[first_position(table, term_hash(ring, key, len))];
}

static rondo_index xxh3_owner(const rondo_ring *ring, const void *key, size_t len) {
    const partition_table *table = ring->table;
    return table->owners[first_position(table, XXH3_64bits(key, len))];
}

static NEVER_INLINE void walk(const rondo_ring *ring, size_t position, size_t depth,
                              rondo_index *order) {
    const partition_table *table = ring->table;
    uint64_t seen[RONDO_MAX_NODES / 64 + 1];
    memset(seen, 0, (ring->draft->count / 64 + 1) * sizeof *seen);
    for (size_t found = 0; found < depth; position = (position + 1) & (table->partitions - 1)) {
        rondo_index node = table->owners[position];
        order[found] = node;
        found += ~seen[node / 64] >> node % 64 & 1;
        seen[node / 64] |= (uint64_t)1 << node % 64;
    }
}

ALWAYS_INLINE void place_inline(const rondo_ring *ring, uint64_t hash, size_t depth,
                                rondo_index *order) {
    const partition_table *table = ring->table;
    size_t position = first_position(table, hash);
    if (UNLIKELY(depth > LEADERS)) {
        walk(ring, position, depth, order);
        return;
    }
    const rondo_index *leaders = &table->leaders[position * table->stride];
    order[0] = leaders[0];
    order[depth / 2] = leaders[depth / 2];
    order[depth - 1] = leaders[depth - 1];
}

static void place(const rondo_ring *ring, uint64_t hash, size_t depth, rondo_index *order) {
    place_inline(ring, hash, depth, order);
}

static void place_batch(const rondo_ring *ring, const uint64_t *hashes, size_t count, size_t depth,
                        size_t stride, rondo_index *orders) {
    if (depth == 1) {
        const partition_table *table = ring->table;
        for (size_t i = 0; i < count; i++) {
            orders[i * stride] = table->owners[first_position(table, hashes[i])];
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        place_inline(ring, hashes[i], depth, &orders[i * stride]);
    }
}

void rondo_partitions_bind(rondo_ring *ring) {
    ring->lookups.place = place;
    ring->lookups.place_batch = place_batch;
    ring->lookups.owner = xxh3_owner;
    if (rondo_ring_key_hash(ring) == RONDO_HASH_SHA1) {
        ring->lookups.hash = term_hash;
        ring->lookups.hash_batch = term_hash_batch;
        ring->lookups.owner = term_owner;
    }
}

static const partition_table *table_of(const rondo_ring *ring) {
    return ring->lookups.place == place ? ring->table : NULL;
}

size_t rondo_ring_partition(const rondo_ring *ring, uint64_t hash) {
    const partition_table *table = table_of(ring);
    return table == NULL ? 0 : first_position(table, hash);
}

static rondo_index owner_at(const partition_table *table, size_t position) {
    return table->owners[position & (table->partitions - 1)];
}

size_t rondo_ring_preference_list(const rondo_ring *ring, uint64_t hash, size_t n, const bool *up,
                                  rondo_preference *list) {
    const partition_table *table = table_of(ring);
    if (table == NULL) {
        return 0;
    }
    size_t mask = table->partitions - 1;
    size_t first = first_position(table, hash);
    size_t end = first + min_size(n, table->partitions);
    size_t count = 0;
    for (size_t primary = first; primary < end; primary++) {
        rondo_index node = owner_at(table, primary);
        if (up == NULL || up[node]) {
            list[count++] = (rondo_preference){(uint32_t)(primary & mask), node, false};
        }
    }

    size_t candidate = end;
    for (size_t primary = first; count < end - first && up != NULL; primary++) {
        if (up[owner_at(table, primary)]) {
            continue;
        }
        while (candidate <= first + mask && !up[owner_at(table, candidate)]) {
            candidate++;
        }
        if (candidate > first + mask) {
            break;
        }
        rondo_index node = owner_at(table, candidate++);
        list[count++] = (rondo_preference){(uint32_t)(primary & mask), node, true};
    }
    return count;
}

/* From a bucket and a key to three partitions, beside one libmemcached lookup. */
#include "base/support.h"
#include "harness.h"

#include <rondo/claim.h>

#include <stdio.h>

enum {
    REPLICAS = 3,
    BATCH = 1024
};

static uint64_t run_preference_list(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        rondo_preference list[REPLICAS];
        uint64_t hash = rondo_ring_hash(subject, key->bytes, key->len);
        rondo_ring_preference_list(subject, hash, REPLICAS, NULL, list);
        sum += list[0].node + list[REPLICAS - 1].position;
    }
    return sum;
}

static uint64_t run_preference_batch(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += BATCH) {
        uint64_t hashes[BATCH];
        size_t step = min_size(BATCH, keys->count - done);
        rondo_ring_hash_batch(subject, &keys->keys[done], step, hashes);
        for (size_t i = 0; i < step; i++) {
            rondo_preference list[REPLICAS];
            rondo_ring_preference_list(subject, hashes[i], REPLICAS, NULL, list);
            sum += list[0].node + list[REPLICAS - 1].position;
        }
    }
    return sum;
}

static uint64_t run_order_batch(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += BATCH) {
        rondo_index orders[BATCH * REPLICAS];
        size_t step = min_size(BATCH, keys->count - done);
        rondo_ring_order_batch(subject, &keys->keys[done], step, REPLICAS, orders);
        sum += orders[0];
    }
    return sum;
}

static rondo_ring *claimed_ring(size_t partitions, const char *option, const char *value) {
    rondo_draft *draft = bench_draft("riak", BENCH_NODES, 0);
    rondo_error err;
    char text[24];
    snprintf(text, sizeof text, "%zu", partitions);
    bench_require(rondo_draft_set_option(draft, "partitions", text, &err), &err);
    bench_require(rondo_draft_set_option(draft, option, value, &err), &err);
    bench_require(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &err), &err);
    rondo_ring *ring = bench_build(draft);
    rondo_draft_free(draft);
    return ring;
}

static void race(const memcached_st *peer, const bench_keys *keys, size_t partitions,
                 const char *label, bool has_targets) {
    rondo_ring *ring = claimed_ring(partitions, "bucket", "users");
    bench_case cases[] = {{bench_run_libmemcached, peer, 0},
                          {run_preference_list, ring, 0},
                          {run_order_batch, ring, 0},
                          {run_preference_batch, ring, 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    static const char *const ways[] = {"", "one key", "batch", "batch of preference lists"};
    for (size_t i = 1; i < COUNT_OF(cases); i++) {
        double ratio = cases[i].ns / cases[0].ns;
        if (has_targets) {
            bench_figure(cases[i].ns, "ns", "riak, three partitions, %s, %s", label, ways[i]);
            bench_target(ratio, "<=", i == 1 ? 0.5 : 0.1, "x", "riak / libmemcached, %s, %s", label,
                         ways[i]);
        } else if (i < 3) {
            bench_figure(ratio, "x", "riak / libmemcached, %s, %s", label, ways[i]);
        }
    }
    rondo_ring_release(ring);
}

static void race_xxh3(const bench_keys *keys) {
    rondo_ring *ring = claimed_ring(1024, "key-hash", "xxh3");
    bench_case cases[] = {{bench_run_owner, ring, 0}, {bench_run_owner_batch, ring, 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[0].ns, "ns", "riak with xxh3, owner, one key");
    bench_figure(cases[1].ns, "ns", "riak with xxh3, owner, batch");
    rondo_ring_release(ring);
}

int main(void) {
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    race(peer, &keys, 64, "64 partitions", true);
    race(peer, &keys, 65536, "65,536 partitions", true);
    race_xxh3(&keys);

    bench_keys mixed = bench_keys_new(BENCH_KEYS / 16, 1, 1000);
    race(peer, &mixed, 1024, "keys of 1 to 1,000 bytes", false);
    bench_keys_free(&mixed);

    static const char *const kernels[] = {"avx2", "baseline"};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        if (rondo_kernel_force(kernels[i], NULL) == RONDO_OK) {
            race(peer, &keys, 1024, kernels[i], false);
        }
    }
    bench_keys_free(&keys);
    memcached_free(peer);
    return 0;
}

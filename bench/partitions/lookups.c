/* From a bucket and a key to three partitions, beside one libmemcached lookup. */
#include "base/support.h"
#include "harness.h"

#include <rondo/claim.h>

#include <stdio.h>

enum {
    REPLICAS = 3,
    BATCH = 1024
};

static uint64_t sum_preferences(const rondo_ring *ring, const bench_keys *keys, const bool *up) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys; key < keys->keys + keys->count; key++) {
        rondo_preference list[REPLICAS];
        uint64_t hash = rondo_ring_hash(ring, key->bytes, key->len);
        rondo_ring_preference_list(ring, hash, REPLICAS, up, list);
        sum += list[0].node + list[REPLICAS - 1].position;
    }
    return sum;
}

static uint64_t run_preference_list(const void *subject, const bench_keys *keys) {
    return sum_preferences(subject, keys, NULL);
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

static rondo_ring *claimed_ring(size_t partitions, size_t nodes, const char *option,
                                const char *value) {
    rondo_draft *draft = bench_draft("riak", nodes, 0);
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

typedef struct setting {
    const char *label;
    size_t partitions, nodes, min_len, max_len;
    const char *kernel;
    bool has_targets;
} setting;

static void race(const memcached_st *peer, const setting *on) {
    bench_keys keys =
        bench_keys_new(on->max_len > 32 ? BENCH_KEYS / 16 : BENCH_KEYS, on->min_len, on->max_len);
    rondo_ring *ring = claimed_ring(on->partitions, on->nodes, "bucket", "users");
    bench_case cases[] = {{run_preference_list, ring, 0},
                          {run_preference_batch, ring, 0},
                          {bench_run_libmemcached, peer, 0}};
    (on->has_targets ? bench_long_race : bench_race)(cases, COUNT_OF(cases), &keys);
    static const char *const ways[] = {"one key", "batch", "libmemcached"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_figure(cases[i].ns, "ns", "riak, three partitions, %s: %s", on->label, ways[i]);
    }
    for (size_t i = 0; on->has_targets && i < 2; i++) {
        bench_target(cases[i].ns / cases[2].ns, "<=", i == 0 ? 0.5 : 0.1, "x",
                     "riak, three partitions / libmemcached, %s, %s", on->label, ways[i]);
    }
    rondo_ring_release(ring);
    bench_keys_free(&keys);
}

static uint64_t run_with_most_down(const void *subject, const bench_keys *keys) {
    bool up[BENCH_NODES];
    for (size_t i = 0; i < BENCH_NODES; i++) {
        up[i] = i % 10 == 0;
    }
    return sum_preferences(subject, keys, up);
}

static void race_xxh3(void) {
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    rondo_ring *ring = claimed_ring(1024, BENCH_NODES, "key-hash", "xxh3");
    bench_case cases[] = {{bench_run_owner, ring, 0},
                          {bench_run_owner_batch, ring, 0},
                          {run_preference_list, ring, 0},
                          {run_with_most_down, ring, 0}};
    static const char *const ways[] = {"owner of one key", "owners in batch", "preference list",
                                       "preference list with 9 nodes in 10 down"};
    bench_race(cases, COUNT_OF(cases), &keys);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_figure(cases[i].ns, "ns", "riak with xxh3, %s", ways[i]);
    }
    rondo_ring_release(ring);
    bench_keys_free(&keys);
}

int main(void) {
    static const setting settings[] = {
        {"64 partitions", 64, 8, 20, 32, NULL, true},
        {"1,024 partitions", 1024, BENCH_NODES, 20, 32, NULL, true},
        {"65,536 partitions", 65536, 10000, 20, 32, NULL, true},
        {"keys of 1 to 1,000 bytes", 1024, BENCH_NODES, 1, 1000, NULL, false},
        {"kernel avx2", 1024, BENCH_NODES, 20, 32, "avx2", false},
        {"kernel baseline", 1024, BENCH_NODES, 20, 32, "baseline", false},
    };
    race_xxh3();
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        if (settings[i].kernel == NULL ||
            rondo_kernel_force(settings[i].kernel, NULL) == RONDO_OK) {
            race(peer, &settings[i]);
        }
    }
    memcached_free(peer);
    return 0;
}

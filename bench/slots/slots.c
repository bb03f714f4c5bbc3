/* Scheme `rondo` beside libmemcached, Maglev and the bare hash. */
#include "base/support.h"
#include "harness.h"
#include "hash/xxh3.h"
#include "maglev.h"

#include <stdio.h>
#include <stdlib.h>

static uint64_t run_xxh3(const void *subject, const bench_keys *keys) {
    (void)subject;
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        sum += XXH3_64bits(key->bytes, key->len);
    }
    return sum;
}

static uint64_t run_maglev(const void *subject, const bench_keys *keys) {
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        sum += (uintptr_t)maglev_lookup(subject, key->bytes, key->len);
    }
    return sum;
}

typedef struct deep {
    const rondo_ring *ring;
    size_t depth;
} deep;

static uint64_t run_order(const void *subject, const bench_keys *keys) {
    static rondo_index order[RONDO_MAX_NODES];
    deep job = *(const deep *)subject;
    uint64_t sum = 0;
    for (const rondo_key *key = keys->keys, *end = key + keys->count; key < end; key++) {
        sum += order[rondo_ring_order(job.ring, key->bytes, key->len, job.depth, order) - 1];
    }
    return sum;
}

static void headline(const bench_keys *keys) {
    rondo_ring *ring = bench_ring("rondo", BENCH_NODES);
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    maglev *table = maglev_new(rondo_ring_draft(ring), MAGLEV_SIZE);
    enum {
        PEER,
        MAGLEV,
        HASH,
        ONE,
        BATCH,
        THREE
    };
    bench_case cases[] = {
        [PEER] = {bench_run_libmemcached, peer, 0},
        [MAGLEV] = {run_maglev, table, 0},
        [HASH] = {run_xxh3, NULL, 0},
        [ONE] = {bench_run_owner, ring, 0},
        [BATCH] = {bench_run_owner_batch, ring, 0},
        [THREE] = {run_order, &(deep){ring, 3}, 0},
    };
    static const char *const names[] = {"libmemcached",   "Maglev",       "XXH3 alone",
                                        "rondo, one key", "rondo, batch", "rondo, three nodes"};
    bench_long_race(cases, COUNT_OF(cases), keys);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_figure(cases[i].ns, "ns", "%s", names[i]);
    }
    bench_target(cases[PEER].ns / cases[ONE].ns, ">=", 35, "x",
                 "rondo, one key, over libmemcached");
    bench_target(cases[MAGLEV].ns / cases[ONE].ns, ">=", 2, "x", "rondo, one key, over Maglev");
    bench_target(cases[BATCH].ns / cases[HASH].ns, "<=", 1.3, "x", "rondo, batch, to XXH3 alone");
    bench_target(cases[THREE].ns / cases[ONE].ns, "<=", 2, "x", "rondo, three nodes, to one");

    bench_case builds[] = {{bench_run_libmemcached_build, NULL, 0},
                           {bench_run_build, rondo_ring_draft(ring), 0}};
    bench_long_race(builds, COUNT_OF(builds), NULL);
    bench_figure(builds[0].ns / 1e6, "ms", "libmemcached, build");
    bench_figure(builds[1].ns / 1e6, "ms", "rondo, build");
    bench_target(builds[1].ns / builds[0].ns, "<=", 3, "x", "rondo, build, to libmemcached");
    free(table);
    memcached_free(peer);
    rondo_ring_release(ring);
}

static void race_with_floor(const rondo_ring *ring, const bench_keys *keys, const char *setting) {
    maglev *table = maglev_new(rondo_ring_draft(ring), MAGLEV_SIZE);
    bench_case cases[] = {{bench_run_owner, ring, 0},
                          {bench_run_owner_batch, ring, 0},
                          {run_xxh3, NULL, 0},
                          {run_maglev, table, 0}};
    static const char *const names[] = {"rondo, one key", "rondo, batch", "XXH3 alone", "Maglev"};
    bench_race(cases, COUNT_OF(cases), keys);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_figure(cases[i].ns, "ns", "%s: %s", setting, names[i]);
    }
    free(table);
}

static void by_nodes(const bench_keys *keys) {
    static const size_t sizes[] = {1, 3, 10, 96, 1000, 10000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char setting[32];
        snprintf(setting, sizeof setting, "%zu node%s", sizes[i], sizes[i] == 1 ? "" : "s");
        rondo_ring *ring = bench_ring("rondo", sizes[i]);
        race_with_floor(ring, keys, setting);

        bench_case build = {bench_run_build, rondo_ring_draft(ring), 0};
        bench_race(&build, 1, NULL);
        bench_figure(build.ns / 1e6, "ms", "%s: rondo, build", setting);
        bench_case eight = {run_order, &(deep){ring, 8}, 0};
        bench_race(&eight, 1, &(bench_keys){keys->keys, 4096, NULL});
        bench_figure(eight.ns, "ns", "%s: rondo, eight nodes", setting);
        if (sizes[i] == 1000) {
            bench_target((double)rondo_ring_bytes(ring) / (1 << 20), "<=", 2, "MiB",
                         "rondo, size at 1,000 nodes");
        }
        rondo_ring_release(ring);
    }
}

static void by_key_length(void) {
    static const size_t lengths[][2] = {{8, 8}, {36, 36}, {64, 64}, {250, 250}, {1, 1000}};
    rondo_ring *ring = bench_ring("rondo", BENCH_NODES);
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        char setting[32];
        snprintf(setting, sizeof setting, lengths[i][0] == 1 ? "1 to %zu bytes" : "%zu bytes",
                 lengths[i][1]);
        size_t count = min_size(BENCH_KEYS, (16 << 20) / lengths[i][1]);
        bench_keys keys = bench_keys_new(count, lengths[i][0], lengths[i][1]);
        race_with_floor(ring, &keys, setting);
        bench_keys_free(&keys);
    }
    rondo_ring_release(ring);
}

static void lopsided_builds(void) {
    for (size_t giants = 1; giants <= 3; giants++) {
        rondo_draft *draft = bench_draft("rondo", 1000, 0);
        for (size_t i = 0; i < giants; i++) {
            rondo_error err;
            rondo_node node = *rondo_draft_node(draft, i);
            node.weight = 1e6;
            bench_require(rondo_draft_replace(draft, i, &node, &err), &err);
        }
        bench_case build = {bench_run_build, draft, 0};
        bench_race(&build, 1, NULL);
        bench_figure(build.ns / 1e6, "ms", "1000 nodes, %zu a million times heavier: rondo, build",
                     giants);
        rondo_draft_free(draft);
    }
}

int main(void) {
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    headline(&keys);
    by_nodes(&keys);
    by_key_length();
    lopsided_builds();
    bench_keys_free(&keys);
    return 0;
}

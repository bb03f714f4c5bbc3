/* The continuum schemes beside libmemcached. With the argument `targets`, only those. */
#include "harness.h"

#include "base/support.h"

#include <stdio.h>
#include <string.h>

enum {
    DEEPEST_ORDER = 16,
    ORDER_BATCH = 1024,
    FEWER_KEYS = BENCH_KEYS / 8 /* where keys are long */
};

typedef struct order_job {
    const rondo_ring *ring;
    size_t depth;
} order_job;

static uint64_t run_order_batch(const void *subject, const bench_keys *keys) {
    const order_job *job = subject;
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += ORDER_BATCH) {
        rondo_index orders[ORDER_BATCH * DEEPEST_ORDER];
        size_t count = min_size(keys->count - done, ORDER_BATCH);
        rondo_ring_order_batch(job->ring, &keys->keys[done], count, job->depth, orders);
        sum += orders[0];
    }
    return sum;
}

/* ---- Targets ---- */

static void race_one_key(const memcached_st *peer, const bench_keys *keys) {
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    bench_case cases[] = {{bench_run_libmemcached, peer, 0}, {bench_run_owner, ring, 0}};
    bench_long_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[0].ns, "ns", "libmemcached itself");
    bench_figure(cases[1].ns, "ns", "scheme libmemcached, one key");
    bench_target(cases[0].ns / cases[1].ns, ">=", 2.3, "x libmemcached",
                 "scheme libmemcached, one key");
    rondo_ring_release(ring);
}

/* A kernel that this CPU lacks has no rows; a `target` of 0 is none. */
static void race_batch(const memcached_st *peer, const bench_keys *keys, const char *kernel,
                       double target) {
    if (rondo_kernel_force(kernel, NULL) != RONDO_OK) {
        return;
    }
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    bench_case cases[] = {{bench_run_libmemcached, peer, 0}, {bench_run_owner_batch, ring, 0}};
    bench_long_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[1].ns, "ns", "scheme libmemcached, batch, %s", kernel);
    if (target != 0) {
        bench_target(cases[0].ns / cases[1].ns, ">=", target, "x libmemcached",
                     "scheme libmemcached, batch, %s", kernel);
    }
    rondo_ring_release(ring);
    rondo_kernel_force(NULL, NULL);
}

static void race_build(void) {
    rondo_draft *draft = bench_draft("libmemcached", BENCH_NODES, 0);
    bench_case cases[] = {{bench_run_libmemcached_build, NULL, 0}, {bench_run_build, draft, 0}};
    bench_long_race(cases, COUNT_OF(cases), NULL);
    bench_figure(cases[0].ns / 1e6, "ms", "libmemcached itself, build");
    bench_figure(cases[1].ns / 1e6, "ms", "scheme libmemcached, build");
    bench_target(cases[0].ns / cases[1].ns, ">=", 10, "x libmemcached",
                 "scheme libmemcached, build");
    rondo_draft_free(draft);
}

/* ---- Figures, each row of a table being "SETTING: WHAT" ---- */

/* With `peer`, if it is not NULL, beside it. */
static void report_lookups(const char *setting, const rondo_ring *ring, const memcached_st *peer,
                           const bench_keys *keys) {
    bench_case cases[] = {{bench_run_owner, ring, 0},
                          {bench_run_owner_batch, ring, 0},
                          {bench_run_libmemcached, peer, 0}};
    bench_race(cases, COUNT_OF(cases) - (peer == NULL), keys);
    bench_figure(cases[0].ns, "ns", "%s: one key", setting);
    bench_figure(cases[1].ns, "ns", "%s: batch", setting);
    if (peer != NULL) {
        bench_figure(cases[2].ns, "ns", "%s: libmemcached itself", setting);
    }
}

/* Frees the draft. */
static void report_ring(const char *setting, rondo_draft *draft, const bench_keys *keys) {
    rondo_ring *ring = bench_build(draft);
    bench_case build = {bench_run_build, draft, 0};
    report_lookups(setting, ring, NULL, keys);
    bench_race(&build, 1, NULL);
    bench_figure(build.ns / 1e6, "ms", "%s: build", setting);
    bench_figure((double)rondo_ring_bytes(ring) / 1024, "KiB", "%s: size", setting);
    rondo_ring_release(ring);
    rondo_draft_free(draft);
}

static void report_ring_sizes(const bench_keys *keys) {
    static const size_t sizes[] = {1, 3, 10, 1000, 10000};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char setting[80];
        snprintf(setting, sizeof setting, "scheme libmemcached, %zu node%s", sizes[i],
                 sizes[i] == 1 ? "" : "s");
        report_ring(setting, bench_draft("libmemcached", sizes[i], 0), keys);
    }
}

static void report_other_schemes(const bench_keys *keys) {
    const char *scheme;
    for (size_t i = 0; (scheme = rondo_scheme_name(i)) != NULL; i++) {
        rondo_draft *draft = bench_draft(scheme, BENCH_NODES, 0);
        if (rondo_draft_layout(draft) != RONDO_LAYOUT_CONTINUUM ||
            strcmp(scheme, "libmemcached") == 0) {
            rondo_draft_free(draft);
            continue;
        }
        rondo_error err;
        if (strcmp(scheme, "erlang-ketama") == 0) { /* 40 for each node */
            bench_require(rondo_draft_set_option(draft, "copies", "3840", &err), &err);
        }
        char setting[80];
        snprintf(setting, sizeof setting, "scheme %s", scheme);
        report_ring(setting, draft, keys);
    }
}

static void report_key_sizes(const rondo_ring *ring, const memcached_st *peer) {
    static const size_t sizes[][2] = {{8, 8}, {64, 64}, {250, 250}, {1, 1000}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        char setting[80];
        snprintf(setting, sizeof setting,
                 sizes[i][0] == sizes[i][1] ? "scheme libmemcached, keys of %zu bytes"
                                            : "scheme libmemcached, keys of %zu to %zu bytes",
                 sizes[i][0], sizes[i][1]);
        bench_keys keys = bench_keys_new(FEWER_KEYS, sizes[i][0], sizes[i][1]);
        report_lookups(setting, ring, peer, &keys);
        bench_keys_free(&keys);
    }
}

static void report_orders(const char *setting, const rondo_ring *ring, const bench_keys *keys) {
    order_job jobs[] = {{ring, 3}, {ring, DEEPEST_ORDER}};
    bench_case cases[] = {{run_order_batch, &jobs[0], 0}, {run_order_batch, &jobs[1], 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        bench_figure(cases[i].ns, "ns", "%s: batch, %zu nodes per key", setting, jobs[i].depth);
    }
}

/* A light node's points lie far apart, and an order has to walk to them. */
static void report_uneven_orders(const bench_keys *keys) {
    rondo_error err;
    rondo_draft *draft = bench_draft("nginx", DEEPEST_ORDER - 2, 0);
    const char *heavy = "heavy-1:80 1000, heavy-2:80 1000";
    bench_require(rondo_draft_read_list(draft, heavy, strlen(heavy), NULL, &err), &err);
    rondo_ring *ring = bench_build(draft);
    bench_keys few = {keys->keys, FEWER_KEYS / 8, NULL};
    report_orders("scheme nginx, 2 of 16 nodes 1,000 times as heavy", ring, &few);
    rondo_ring_release(ring);
    rondo_draft_free(draft);
}

static void report_the_rest(const memcached_st *peer, const bench_keys *keys) {
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    report_ring_sizes(keys);
    report_other_schemes(keys);
    report_key_sizes(ring, peer);
    report_orders("scheme libmemcached", ring, keys);
    report_uneven_orders(keys);
    rondo_ring_release(ring);
}

int main(int argc, char **argv) {
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    race_one_key(peer, &keys);
    race_batch(peer, &keys, "avx512", 25);
    race_batch(peer, &keys, "avx2", 12);
    race_batch(peer, &keys, "baseline", 0);
    race_build();
    if (argc < 2 || strcmp(argv[1], "targets") != 0) {
        report_the_rest(peer, &keys);
    }
    memcached_free(peer);
    bench_keys_free(&keys);
    return 0;
}

/* The continuum schemes beside libmemcached. With the argument `targets`, only those. */
#include "harness.h"

#include "base/support.h"

#include <stdio.h>
#include <string.h>

enum {
    ORDER_DEPTH = 3,
    ORDER_BATCH = 1024,
    FEWER_KEYS = BENCH_KEYS / 8 /* where keys are long */
};

static uint64_t run_libmemcached_build(const void *subject, const bench_keys *keys) {
    (void)subject, (void)keys;
    memcached_st *peer = bench_libmemcached(BENCH_NODES);
    uint64_t servers = memcached_server_count(peer);
    memcached_free(peer);
    return servers;
}

static uint64_t run_build(const void *draft, const bench_keys *keys) {
    (void)keys;
    rondo_ring *ring = bench_build(draft);
    uint64_t bytes = rondo_ring_bytes(ring);
    rondo_ring_release(ring);
    return bytes;
}

static uint64_t run_order_batch(const void *ring, const bench_keys *keys) {
    uint64_t sum = 0;
    for (size_t done = 0; done < keys->count; done += ORDER_BATCH) {
        rondo_index orders[ORDER_BATCH * ORDER_DEPTH];
        size_t count = min_size(keys->count - done, ORDER_BATCH);
        rondo_ring_order_batch(ring, &keys->keys[done], count, ORDER_DEPTH, orders);
        sum += orders[0];
    }
    return sum;
}

static void race_one_key(const memcached_st *peer, const bench_keys *keys) {
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    bench_case cases[] = {{bench_run_libmemcached, peer, 0}, {bench_run_owner, ring, 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[0].ns, "ns/key", "libmemcached itself");
    bench_figure(cases[1].ns, "ns/key", "scheme libmemcached, one key");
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
    bench_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[1].ns, "ns/key", "scheme libmemcached, batch, %s", kernel);
    if (target != 0) {
        bench_target(cases[0].ns / cases[1].ns, ">=", target, "x libmemcached",
                     "scheme libmemcached, batch, %s", kernel);
    }
    rondo_ring_release(ring);
    rondo_kernel_force(NULL, NULL);
}

static void race_build(void) {
    rondo_draft *draft = bench_draft("libmemcached", BENCH_NODES, 0);
    bench_case cases[] = {{run_libmemcached_build, NULL, 0}, {run_build, draft, 0}};
    bench_race(cases, COUNT_OF(cases), NULL);
    bench_figure(cases[0].ns / 1e6, "ms", "libmemcached itself, build");
    bench_figure(cases[1].ns / 1e6, "ms", "scheme libmemcached, build");
    bench_target(cases[0].ns / cases[1].ns, ">=", 10, "x libmemcached",
                 "scheme libmemcached, build");
    rondo_draft_free(draft);
}

/* With `peer`, if it is not NULL, beside it. */
static void report_lookups(const char *title, const rondo_ring *ring, const memcached_st *peer,
                           const bench_keys *keys) {
    bench_case cases[] = {{bench_run_owner, ring, 0},
                          {bench_run_owner_batch, ring, 0},
                          {bench_run_libmemcached, peer, 0}};
    bench_race(cases, COUNT_OF(cases) - (peer == NULL), keys);
    bench_figure(cases[0].ns, "ns/key", "%s, one key", title);
    bench_figure(cases[1].ns, "ns/key", "%s, batch", title);
    if (peer != NULL) {
        bench_figure(cases[2].ns, "ns/key", "%s, libmemcached itself", title);
    }
}

static void report_build(const char *title, const rondo_draft *draft) {
    bench_case build = {run_build, draft, 0};
    bench_race(&build, 1, NULL);
    bench_figure(build.ns / 1e6, "ms", "%s, build", title);
}

static void report_ring_size(size_t nodes, const bench_keys *keys) {
    char title[80];
    snprintf(title, sizeof title, "scheme libmemcached, %zu nodes", nodes);
    rondo_ring *ring = bench_ring("libmemcached", nodes);
    memcached_st *peer = nodes <= 100 ? bench_libmemcached(nodes) : NULL; /* it aborts past 100 */
    report_lookups(title, ring, peer, keys);
    report_build(title, rondo_ring_draft(ring));
    bench_figure((double)rondo_ring_bytes(ring) / 1024, "KiB", "%s, size", title);
    memcached_free(peer);
    rondo_ring_release(ring);
}

static void report_key_size(const memcached_st *peer, size_t shortest, size_t longest) {
    char title[80];
    snprintf(title, sizeof title,
             shortest == longest ? "scheme libmemcached, keys of %zu bytes"
                                 : "scheme libmemcached, keys of %zu to %zu bytes",
             shortest, longest);
    bench_keys keys = bench_keys_new(FEWER_KEYS, shortest, longest);
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    report_lookups(title, ring, peer, &keys);
    rondo_ring_release(ring);
    bench_keys_free(&keys);
}

static void report_orders(const bench_keys *keys) {
    rondo_ring *ring = bench_ring("libmemcached", BENCH_NODES);
    bench_case orders = {run_order_batch, ring, 0};
    bench_race(&orders, 1, keys);
    bench_figure(orders.ns, "ns/key", "scheme libmemcached, batch, three nodes per key");
    rondo_ring_release(ring);
}

static void report_scheme(const char *scheme, const bench_keys *keys) {
    rondo_draft *draft = bench_draft(scheme, BENCH_NODES, 0);
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_CONTINUUM &&
        strcmp(scheme, "libmemcached") != 0) {
        if (strcmp(scheme, "erlang-ketama") == 0) {
            rondo_error err;
            bench_require(rondo_draft_set_option(draft, "copies", "3840", &err),
                          &err); /* 40 each */
        }
        char title[80];
        snprintf(title, sizeof title, "scheme %s", scheme);
        rondo_ring *ring = bench_build(draft);
        report_lookups(title, ring, NULL, keys);
        report_build(title, draft);
        rondo_ring_release(ring);
    }
    rondo_draft_free(draft);
}

static void report_the_rest(const memcached_st *peer, const bench_keys *keys) {
    report_orders(keys);
    report_ring_size(10, keys);
    report_ring_size(1000, keys);
    report_ring_size(10000, keys);
    report_key_size(peer, 8, 8);
    report_key_size(peer, 64, 64);
    report_key_size(peer, 250, 250);
    report_key_size(peer, 1, 1000);
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        report_scheme(rondo_scheme_name(i), keys);
    }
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

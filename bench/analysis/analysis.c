/* Balance, diff, identify and the simulation, against the builds and lookups that they rest on. */
#include "base/support.h"
#include "harness.h"

#include <rondo/claim.h>
#include <rondo/simulate.h>

#include <stdio.h>

enum {
    TEST_KEYS = 1 << 20,
    SAMPLES = 1000,
    REQUESTS = 200000
};

/* A ring, and the same with one more node. */
typedef struct change {
    rondo_draft *drafts[2];
    rondo_ring *rings[2];
    rondo_diff_options options;
} change;

static void claim_if_needed(rondo_draft *draft) {
    rondo_error err;
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        bench_require(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &err), &err);
    }
}

static change change_new(const char *scheme, size_t nodes, size_t zones) {
    rondo_error err;
    change made = {.drafts[0] = bench_draft(scheme, nodes, zones)};
    if (rondo_draft_layout(made.drafts[0]) == RONDO_LAYOUT_PARTITIONS) {
        const char *partitions = nodes > 1000 ? "65536" : nodes > 100 ? "8192" : "1024";
        bench_require(rondo_draft_set_option(made.drafts[0], "partitions", partitions, &err), &err);
    }
    claim_if_needed(made.drafts[0]);
    rondo_node joiner = {.address = "10.9.9.9:11211", .weight = 1, .zone = zones ? "zone-0" : NULL};
    bench_require(rondo_draft_copy(made.drafts[0], &made.drafts[1], &err), &err);
    bench_require(rondo_draft_add(made.drafts[1], &joiner, &err), &err);
    claim_if_needed(made.drafts[1]);
    made.rings[0] = bench_build(made.drafts[0]);
    made.rings[1] = bench_build(made.drafts[1]);
    return made;
}

static void change_free(change *c) {
    for (size_t side = 0; side < 2; side++) {
        rondo_ring_release(c->rings[side]);
        rondo_draft_free(c->drafts[side]);
    }
}

static uint64_t run_build(const void *subject, const bench_keys *keys) {
    (void)keys;
    rondo_ring *ring = bench_build(((const change *)subject)->drafts[0]);
    uint64_t fingerprint = rondo_ring_fingerprint(ring);
    rondo_ring_release(ring);
    return fingerprint;
}

static uint64_t run_balance(const void *subject, const bench_keys *keys) {
    (void)keys;
    rondo_error err;
    rondo_balance *balance = NULL;
    bench_require(rondo_balance_new(((const change *)subject)->rings[0], NULL, &balance, &err),
                  &err);
    uint64_t takes_keys = rondo_balance_summarize(balance)->most > 0;
    rondo_balance_free(balance);
    return takes_keys;
}

static uint64_t run_diff(const void *subject, const bench_keys *keys) {
    (void)keys;
    const change *c = subject;
    rondo_error err;
    rondo_diff *diff = NULL;
    bench_require(rondo_diff_rings(c->rings[0], c->rings[1], &c->options, NULL, &diff, &err), &err);
    uint64_t moves = rondo_diff_summarize(diff)->moved > 0;
    rondo_diff_free(diff);
    return moves;
}

static void exact_against_building(const char *scheme, size_t nodes) {
    change c = change_new(scheme, nodes, 0);
    bench_case cases[] = {{run_build, &c, 0}, {run_balance, &c, 0}, {run_diff, &c, 0}};
    bench_race(cases, COUNT_OF(cases), NULL);
    bench_figure(cases[1].ns / 1e6, "ms", "exact balance, %s, %zu nodes", scheme, nodes);
    bench_figure(cases[2].ns / 1e6, "ms", "exact diff, %s, %zu nodes", scheme, nodes);
    bench_target(cases[1].ns / cases[0].ns, "<=", 1.5, "x",
                 "exact balance / building its ring, %s, %zu nodes", scheme, nodes);
    bench_target(cases[2].ns / (2 * cases[0].ns), "<=", 1.5, "x",
                 "exact diff / building its rings, %s, %zu nodes", scheme, nodes);
    change_free(&c);
}

static void through_the_router(const char *scheme, size_t nodes) {
    change c = change_new(scheme, nodes, 3);
    c.options.replicas = 3;
    change down = {.drafts[0] = bench_draft(scheme, nodes, 3)};
    for (size_t i = 0; i < nodes; i += 10) {
        rondo_error err;
        rondo_node node = *rondo_draft_node(down.drafts[0], i);
        node.state = RONDO_DOWN;
        bench_require(rondo_draft_replace(down.drafts[0], i, &node, &err), &err);
    }
    down.rings[0] = bench_build(down.drafts[0]);
    bench_case cases[] = {{run_build, &c, 0}, {run_balance, &down, 0}, {run_diff, &c, 0}};
    bench_race(cases, COUNT_OF(cases), NULL);
    bench_figure(cases[1].ns / cases[0].ns, "x",
                 "exact balance / building its ring, %s, %zu nodes, 3 zones, a tenth down", scheme,
                 nodes);
    bench_figure(cases[2].ns / (2 * cases[0].ns), "x",
                 "exact diff of 3 replicas / building its rings, %s, %zu nodes, 3 zones", scheme,
                 nodes);
    change_free(&c);
    change_free(&down);
}

static bench_keys decimal_keys(size_t count) {
    bench_keys keys = bench_keys_new(count, 8, 8);
    char *at = keys.bytes;
    for (size_t i = 0; i < count; i++) {
        keys.keys[i] = (rondo_key){at, (size_t)sprintf(at, "%zu", i + 1)};
        at += keys.keys[i].len;
    }
    return keys;
}

static uint64_t run_test(const void *subject, const bench_keys *keys) {
    rondo_balance *balance = (rondo_balance *)subject;
    rondo_error err;
    bench_require(rondo_balance_test(balance, keys->count, NULL, &err), &err);
    return rondo_balance_share(balance, 0)->hits;
}

static void test_against_lookups(const char *scheme, size_t nodes, const bench_keys *keys) {
    rondo_ring *ring = bench_ring(scheme, nodes);
    rondo_error err;
    rondo_balance *balance = NULL;
    bench_require(rondo_balance_new(ring, NULL, &balance, &err), &err);
    bench_case cases[] = {{bench_run_owner_batch, ring, 0}, {run_test, balance, 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[1].ns, "ns/key", "balance test, %s, %zu nodes", scheme, nodes);
    bench_target(cases[1].ns / cases[0].ns, "<=", 1.25, "x",
                 "balance test / batch lookup of the same keys, %s, %zu nodes", scheme, nodes);
    rondo_balance_free(balance);
    rondo_ring_release(ring);
}

static uint64_t run_identify(const void *subject, const bench_keys *keys) {
    const rondo_ring *ring = subject;
    rondo_sample samples[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++) {
        rondo_index owner = rondo_ring_owner(ring, keys->keys[i].bytes, keys->keys[i].len);
        samples[i] = (rondo_sample){keys->keys[i], rondo_ring_node(ring, owner)->address};
    }
    rondo_error err;
    rondo_identification *found = NULL;
    bench_require(rondo_identify(rondo_ring_draft(ring), samples, SAMPLES, NULL, &found, &err),
                  &err);
    uint64_t fits = rondo_identify_summarize(found)->fits;
    rondo_identification_free(found);
    return fits;
}

static uint64_t run_simulation(const void *subject, const bench_keys *keys) {
    (void)keys;
    rondo_error err;
    rondo_sim *sim = NULL;
    bench_require(rondo_sim_new(subject, NULL, &sim, &err), &err);
    bench_require(rondo_sim_run(sim, REQUESTS, NULL, 0, NULL, &err), &err);
    uint64_t served = rondo_sim_count(sim, RONDO_POLICY_RING).served;
    rondo_sim_free(sim);
    return served;
}

/* These take too long to race. */
static double seconds_for(uint64_t (*run)(const void *, const bench_keys *), const void *subject,
                          const bench_keys *keys) {
    double start = bench_seconds();
    run(subject, keys);
    return bench_seconds() - start;
}

static void long_runs(size_t nodes, const bench_keys *keys) {
    change c = {.rings = {bench_ring("ketama", nodes), bench_ring("rondo", nodes)}};
    bench_figure(seconds_for(run_diff, &c, NULL) * 1e3, "ms",
                 "sampled diff, ketama to rondo, %zu nodes", nodes);
    bench_figure(seconds_for(run_identify, c.rings[0], keys) * 1e3, "ms",
                 "identify, %d samples, %zu nodes", SAMPLES, nodes);
    bench_figure(seconds_for(run_simulation, c.rings[1], NULL) * 1e9 / REQUESTS, "ns/request",
                 "simulation of all five policies, %zu nodes", nodes);
    change_free(&c);
}

int main(void) {
    static const size_t sizes[] = {3, BENCH_NODES, 1000, 10000};
    bench_keys keys = decimal_keys(TEST_KEYS);
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        exact_against_building("rondo", sizes[i]);
        exact_against_building("ketama", sizes[i]);
        exact_against_building("riak", sizes[i]);
        test_against_lookups("rondo", sizes[i], &keys);
        test_against_lookups("ketama", sizes[i], &keys);
        long_runs(sizes[i], &keys);
    }
    through_the_router("rondo", BENCH_NODES);
    through_the_router("ketama", BENCH_NODES);
    bench_keys_free(&keys);
    return 0;
}

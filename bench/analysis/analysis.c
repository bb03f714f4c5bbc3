/* Balance, diff, identify and the simulation, against the builds and lookups that they rest on. */
#include "base/support.h"
#include "harness.h"

#include <rondo/claim.h>
#include <rondo/simulate.h>

#include <math.h>
#include <stdio.h>

enum {
    TEST_KEYS = BENCH_KEYS,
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
    return bench_run_build(((const change *)subject)->drafts[0], keys);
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

/* The highest ratios over all schemes and sizes. */
typedef struct worst {
    double balance, diff, test;
} worst;

static void exact_against_building(const change *c, const char *scheme, size_t nodes, worst *seen) {
    bench_case cases[] = {{run_build, c, 0}, {run_balance, c, 0}, {run_diff, c, 0}};
    bench_race(cases, COUNT_OF(cases), NULL);
    bench_figure(cases[1].ns / 1e6, "ms", "%s, %zu nodes: exact balance", scheme, nodes);
    bench_figure(cases[2].ns / 1e6, "ms", "%s, %zu nodes: exact diff", scheme, nodes);
    seen->balance = fmax(seen->balance, cases[1].ns / cases[0].ns);
    seen->diff = fmax(seen->diff, cases[2].ns / (2 * cases[0].ns));
}

static change with_tenths_down(const char *scheme, size_t nodes, size_t zones, size_t tenths) {
    change made = {.drafts[0] = bench_draft(scheme, nodes, zones)};
    for (size_t i = 0; i < nodes; i++) {
        rondo_error err;
        rondo_node node = *rondo_draft_node(made.drafts[0], i);
        node.state = i % 10 < tenths ? RONDO_DOWN : RONDO_UP;
        bench_require(rondo_draft_replace(made.drafts[0], i, &node, &err), &err);
    }
    made.rings[0] = bench_build(made.drafts[0]);
    return made;
}

/* Where the answers are not the ring's own, but those of a router. */
static void through_the_router(const char *scheme, size_t nodes) {
    change changes[] = {with_tenths_down(scheme, nodes, 0, 9),
                        with_tenths_down(scheme, nodes, 3, 1), change_new(scheme, nodes, 0),
                        change_new(scheme, nodes, 3)};
    changes[2].options.replicas = changes[3].options.replicas = 3;
    static const char *const names[] = {"balance, most nodes down",
                                        "balance, 3 zones and a tenth down", "diff of 3 replicas",
                                        "diff of 3 replicas, 3 zones"};
    for (size_t i = 0; i < COUNT_OF(changes); i++) {
        size_t rings = changes[i].rings[1] == NULL ? 1 : 2;
        bench_case cases[] = {{run_build, &changes[i], 0},
                              {rings == 1 ? run_balance : run_diff, &changes[i], 0}};
        bench_race(cases, COUNT_OF(cases), NULL);
        bench_figure(cases[1].ns / ((double)rings * cases[0].ns), "x building",
                     "%s with %zu nodes: %s", scheme, nodes, names[i]);
        change_free(&changes[i]);
    }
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

static void test_against_lookups(const rondo_ring *ring, const char *scheme, size_t nodes,
                                 const bench_keys *keys, worst *seen) {
    rondo_error err;
    rondo_balance *balance = NULL;
    bench_require(rondo_balance_new(ring, NULL, &balance, &err), &err);
    bench_case cases[] = {{bench_run_owner_batch, ring, 0}, {run_test, balance, 0}};
    bench_race(cases, COUNT_OF(cases), keys);
    bench_figure(cases[1].ns, "ns/key", "%s, %zu nodes: balance test", scheme, nodes);
    seen->test = fmax(seen->test, cases[1].ns / cases[0].ns);
    rondo_balance_free(balance);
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
                 "%zu nodes: sampled diff, ketama to rondo", nodes);
    bench_figure(seconds_for(run_identify, c.rings[0], keys) * 1e3, "ms",
                 "%zu nodes: identify, %d samples", nodes, SAMPLES);
    bench_figure(seconds_for(run_simulation, c.rings[1], NULL) * 1e9 / REQUESTS, "ns/request",
                 "%zu nodes: simulation of five policies", nodes);
    change_free(&c);
}

int main(void) {
    static const size_t sizes[] = {3, BENCH_NODES, 1000, 10000};
    bench_keys keys = decimal_keys(TEST_KEYS);
    static const char *const schemes[] = {"rondo", "ketama", "riak"};
    worst seen = {0};
    for (size_t s = 0; s < COUNT_OF(schemes); s++) {
        for (size_t i = 0; i < COUNT_OF(sizes); i++) {
            change c = change_new(schemes[s], sizes[i], 0);
            exact_against_building(&c, schemes[s], sizes[i], &seen);
            test_against_lookups(c.rings[0], schemes[s], sizes[i], &keys, &seen);
            change_free(&c);
        }
    }
    bench_target(seen.balance, "<=", 1.5, "x", "exact balance to building its ring, at worst");
    bench_target(seen.diff, "<=", 1.5, "x", "exact diff to building its rings, at worst");
    bench_target(seen.test, "<=", 1.25, "x", "balance test to a batch of the same keys, at worst");
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        long_runs(sizes[i], &keys);
    }
    through_the_router("rondo", BENCH_NODES);
    through_the_router("rondo", 1000);
    through_the_router("ketama", BENCH_NODES);
    through_the_router("ketama", 1000);
    bench_keys_free(&keys);
    return 0;
}

/* How evenly keys are spread, and how many move when a node joins: medians over random lists. */
#include "base/random.h"
#include "base/support.h"
#include "harness.h"
#include "maglev.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rondo/analysis.h>

enum {
    LISTS = 20
};

/* The same seed with one more node gives the same list, and a joiner. */
static rondo_ring *ring_of(const char *scheme, size_t nodes, bool weighted, uint64_t seed) {
    rondo_error err;
    rondo_draft *draft;
    bench_require(rondo_draft_new(scheme, &draft, &err), &err);
    unsigned network = random_below(&seed, 1 << 16);
    for (size_t i = 0; i < nodes; i++) {
        char address[48];
        snprintf(address, sizeof address, "10.%u.%u.%zu:%zu", network >> 8, network & 255,
                 i % 250 + 1, 11211 + i / 250);
        rondo_node node = {address, .weight = weighted ? 1 + random_below(&seed, 4) : 1};
        bench_require(rondo_draft_add(draft, &node, &err), &err);
    }
    rondo_ring *ring = bench_build(draft);
    rondo_draft_free(draft);
    return ring;
}

typedef struct trial {
    const char *scheme;
    size_t nodes;
    bool weighted;
    const bench_keys *keys;
} trial;

static double busiest_over_mean(const trial *it, uint64_t seed) {
    rondo_error err;
    rondo_ring *ring = ring_of(it->scheme, it->nodes, it->weighted, seed);
    rondo_balance *balance;
    bench_require(rondo_balance_new(ring, NULL, &balance, &err), &err);
    double busiest = rondo_balance_summarize(balance)->most;
    rondo_balance_free(balance);
    rondo_ring_release(ring);
    return busiest;
}

static double moved_over_least(const trial *it, uint64_t seed) {
    rondo_error err;
    rondo_ring *before = ring_of(it->scheme, it->nodes, it->weighted, seed);
    rondo_ring *after = ring_of(it->scheme, it->nodes + 1, it->weighted, seed);
    rondo_diff *diff;
    bench_require(rondo_diff_rings(before, after, NULL, NULL, &diff, &err), &err);
    double ratio = rondo_diff_summarize(diff)->moved / rondo_diff_summarize(diff)->least;
    rondo_diff_free(diff);
    rondo_ring_release(before);
    rondo_ring_release(after);
    return ratio;
}

static double maglev_moved_over_least(const trial *it, uint64_t seed) {
    rondo_ring *lists[] = {ring_of(it->scheme, it->nodes, false, seed),
                           ring_of(it->scheme, it->nodes + 1, false, seed)};
    maglev *before = maglev_new(rondo_ring_draft(lists[0]), MAGLEV_SIZE);
    maglev *after = maglev_new(rondo_ring_draft(lists[1]), MAGLEV_SIZE);
    const rondo_node *joiner = rondo_ring_node(lists[1], it->nodes);
    double moved = 0;
    double joiners = 0;
    for (const rondo_key *key = it->keys->keys, *end = key + it->keys->count; key < end; key++) {
        const rondo_node *owner = maglev_lookup(after, key->bytes, key->len);
        moved += strcmp(maglev_lookup(before, key->bytes, key->len)->address, owner->address) != 0;
        joiners += owner == joiner;
    }
    free(before);
    free(after);
    rondo_ring_release(lists[0]);
    rondo_ring_release(lists[1]);
    return moved / joiners;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double (*measure)(const trial *, uint64_t), trial it) {
    double values[LISTS];
    for (size_t i = 0; i < LISTS; i++) {
        values[i] = measure(&it, i);
    }
    qsort(values, LISTS, sizeof *values, ascending);
    return (values[LISTS / 2 - 1] + values[LISTS / 2]) / 2;
}

int main(void) {
    static const char *const schemes[] = {"rondo", "ketama", "libmemcached", "nginx"};
    bench_keys keys = bench_keys_new(BENCH_KEYS, 20, 32);
    for (size_t nodes = 100; nodes <= 1000; nodes *= 10) {
        bench_target(median(busiest_over_mean, (trial){"rondo", .nodes = nodes}),
                     "<=", nodes == 100 ? 1.04 : 1.17, "x",
                     "rondo, busiest of %zu nodes over the mean", nodes);
        for (size_t i = 0; i < COUNT_OF(schemes); i++) {
            trial equal = {schemes[i], .nodes = nodes};
            trial weighted = {schemes[i], nodes, .weighted = true};
            bench_figure(median(busiest_over_mean, equal), "x", "%s, %zu nodes: busiest over mean",
                         schemes[i], nodes);
            bench_figure(median(moved_over_least, equal), "x",
                         "%s, %zu nodes: moved by a join over least", schemes[i], nodes);
            bench_figure(median(moved_over_least, weighted), "x",
                         "%s, %zu nodes: the same with weights of 1 to 4", schemes[i], nodes);
        }
        bench_figure(median(maglev_moved_over_least, (trial){"ketama", nodes, .keys = &keys}), "x",
                     "Maglev, %zu nodes: moved by a join over least", nodes);
    }
    bench_keys_free(&keys);
    return 0;
}

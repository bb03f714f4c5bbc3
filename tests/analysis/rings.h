/* Rings to analyse, and the answers of a real router to hold the analyses to. */
#ifndef RONDO_TESTS_ANALYSIS_RINGS_H
#define RONDO_TESTS_ANALYSIS_RINGS_H

#include "support/check.h"

#include <rondo/claim.h>
#include <rondo/router.h>
#include <rondo/simulate.h>

#include <math.h>

#define assert_near(got, wanted, slack) check_near((got), (wanted), (slack), __FILE__, __LINE__)

static inline void check_near(double got, double wanted, double slack, const char *file, int line) {
    if (!(fabs(got - wanted) <= slack)) {
        print_error("%.17g is not within %g of %.17g\n", got, slack, wanted);
        _fail(file, line);
    }
}

/* `options` is `name=value` pairs with a space after each. */
static inline rondo_draft *draft_with(const char *scheme, const char *options, const char *list) {
    rondo_draft *draft = NULL;
    assert_ok(rondo_draft_new(scheme, &draft, &error));
    char name[32];
    char value[32];
    for (int used = 0; sscanf(options, "%31[^=]=%31s %n", name, value, &used) == 2;
         options += used) {
        assert_ok(rondo_draft_set_option(draft, name, value, &error));
    }
    if (list[0] != '\0') {
        assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    }
    return draft;
}

/* Takes the draft. */
static inline rondo_ring *finished(rondo_draft *draft) {
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        assert_ok(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &error));
    }
    rondo_ring *ring = NULL;
    assert_ok(rondo_ring_build(draft, &ring, &error));
    rondo_draft_free(draft);
    return ring;
}

static inline rondo_ring *ring_with(const char *scheme, const char *options, const char *list) {
    return finished(draft_with(scheme, options, list));
}

/* Equal servers, in `zones` zones if that is not 0. The text lasts until the next call. */
static inline const char *servers(size_t count, size_t zones) {
    static char list[1 << 16];
    size_t len = 0;
    for (size_t i = 0; i < count; i++) {
        len += (size_t)sprintf(list + len, "10.0.%zu.%zu:11211", i / 250, i % 250 + 1);
        len += (size_t)(zones == 0 ? sprintf(list + len, "\n")
                                   : sprintf(list + len, " zone=z%zu\n", i % zones));
    }
    return list;
}

static inline rondo_router *router_over(const rondo_ring *ring) {
    rondo_router *router = NULL;
    assert_ok(rondo_router_new(ring, NULL, &router, &error));
    return router;
}

static inline rondo_assignment assigned(rondo_router *router, rondo_key key, size_t replicas) {
    rondo_assignment list = {0};
    rondo_router_assign(router, key.bytes, key.len, &(rondo_request){.replicas = replicas}, &list,
                        NULL);
    return list;
}

/* Keys of 8 random bytes, the same on every call. `count` is at most 2^17. */
static inline const rondo_key *random_keys(size_t count) {
    static uint64_t bytes[1 << 17];
    static rondo_key keys[COUNT_OF(bytes)];
    uint64_t seed = 7;
    for (size_t i = 0; i < count; i++) {
        bytes[i] = random_next(&seed);
        keys[i] = (rondo_key){&bytes[i], sizeof bytes[i]};
    }
    return keys;
}

/* How far a share may be from its estimate over `count` keys: five deviations. */
static inline double sampling_slack(double share, size_t count) {
    return 5 * sqrt(share * (1 - share) / (double)count) + 1e-12;
}

/* Follows a run, and stops it at a given report. */
typedef struct watcher {
    size_t stop_at;
    size_t reports;
    double part;
} watcher;

static inline bool watch(void *context, uint64_t done, uint64_t total) {
    watcher *w = context;
    double part = (double)done / (double)total;
    assert_true(part >= w->part && part <= 1);
    w->part = part;
    return ++w->reports != w->stop_at;
}

#endif

/* A router set up for timing, and the ways to drive it. */
#ifndef RONDO_BENCH_ROUTER_SUBJECT_H
#define RONDO_BENCH_ROUTER_SUBJECT_H

#include "harness.h"

#include <rondo/router.h>

enum {
    MIN_FREE_RAM_MB = 512
};

/* Zeros give a healthy ring of BENCH_NODES under scheme `rondo`, and a plain request. */
typedef struct scenario {
    const char *name;
    const char *scheme;
    size_t nodes;
    size_t zones;
    size_t lone_nodes; /* each in a zone of its own */
    bool lopsided;     /* every other weight is a million */
    unsigned down_percent;
    unsigned low_percent;
    double load_factor;
    rondo_request request;
} scenario;

typedef struct subject {
    rondo_router *router;
    rondo_request request;
} subject;

subject subject_new(const scenario *setting, uint32_t cache_entries);

/* Cases for bench_race(). */
uint64_t run_assign(const void *context, const bench_keys *keys);
uint64_t run_batch(const void *context, const bench_keys *keys);
uint64_t run_assign_after_change(const void *context, const bench_keys *keys);
uint64_t run_assign_on_new_ring(const void *context, const bench_keys *keys);
uint64_t run_assign_with_leases(const void *context, const bench_keys *keys);

/* These take as many steps as there are keys. */
uint64_t run_ram_reports(const void *context, const bench_keys *keys);
uint64_t run_failure_reports(const void *context, const bench_keys *keys);
uint64_t run_state_changes(const void *context, const bench_keys *keys);

#endif

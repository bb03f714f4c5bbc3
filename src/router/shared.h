/*
 * What a router's handles share. A change takes the lock, edits in place and moves the epoch on;
 * a handle that sees a new epoch copies what it needs. So no report allocates, and a burst of them
 * costs each handle one copy.
 */
#ifndef RONDO_ROUTER_SHARED_H
#define RONDO_ROUTER_SHARED_H

#include "router/roster.h"

enum {
    CACHE_LINE_PAIR = 128 /* processors fetch neighbouring lines together */
};

typedef struct rondo_shared {
    /* Read by every assignment, so kept away from what every report writes. */
    char before[CACHE_LINE_PAIR];
    _Atomic uint64_t epoch;
    _Atomic int64_t next_lift_ms; /* no mark or pressure ends before this */
    _Atomic uint64_t last_swap_epoch;
    char after[CACHE_LINE_PAIR];

    atomic_bool locked;
    /* Written under the lock, read without it. */
    _Atomic uint64_t ram_revision; /* grows when any free RAM changes */
    _Atomic uint64_t total_load;
    /* Under the lock. */
    rondo_roster *roster;
    rondo_router_options options;
    int64_t clock_ms; /* the latest time that a change has brought */
    uint64_t state_changes;
    uint64_t last_serial;

    atomic_size_t references;
} rondo_shared;

/* It starts with no roster. NULL without memory. */
rondo_shared *rondo_shared_new(const rondo_router_options *options);
rondo_shared *rondo_shared_retain(rondo_shared *shared);
void rondo_shared_release(rondo_shared *shared);

void rondo_shared_wait_for_lock(rondo_shared *shared);

ALWAYS_INLINE void shared_lock(rondo_shared *shared) {
    if (UNLIKELY(atomic_exchange_explicit(&shared->locked, true, memory_order_acquire))) {
        rondo_shared_wait_for_lock(shared);
    }
}

ALWAYS_INLINE void shared_unlock(rondo_shared *shared) {
    atomic_store_explicit(&shared->locked, false, memory_order_release);
}

/* Add to a number that only the lock's holder writes. */
ALWAYS_INLINE void add_under_lock(_Atomic uint64_t *number, uint64_t amount) {
    uint64_t sum = atomic_load_explicit(number, memory_order_relaxed) + amount;
    atomic_store_explicit(number, sum, memory_order_release);
}

/* Lock, and find the node that a handle on `seen` means. RONDO_NO_NODE if it has left. */
ALWAYS_INLINE rondo_index shared_lock_node(rondo_shared *shared, const rondo_roster *seen,
                                           rondo_index node) {
    shared_lock(shared);
    if (UNLIKELY(node >= seen->count)) {
        return RONDO_NO_NODE;
    }
    return LIKELY(seen == shared->roster) ? node : rondo_roster_follow(seen, node, shared->roster);
}

/* These two take the lock themselves. */
void rondo_shared_set_roster(rondo_shared *shared, rondo_roster *roster);
void rondo_shared_set_options(rondo_shared *shared, const rondo_router_options *options);

/* The rest are in health.c, and need the lock held. */

/* Lift every mark and pressure that has ended by `now_ms`. */
void rondo_health_age(rondo_shared *shared, int64_t now_ms);

/* Judge a node's latest report and failures by options that have replaced `old`. */
void rondo_health_rejudge(rondo_shared *shared, size_t node, const rondo_router_options *old);

/* Bring the roster's arrays in line with a node's health. */
void rondo_health_publish(rondo_shared *shared, size_t node);

#endif

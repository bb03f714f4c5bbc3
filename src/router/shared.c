#include "router/shared.h"

#include <stdlib.h>

#if defined(__unix__) || defined(__APPLE__)
#include <sched.h>
#define YIELD() sched_yield()
#else
#define YIELD() ((void)0)
#endif

enum {
    SPINS_BEFORE_YIELDING = 1000
};

rondo_shared *rondo_shared_new(const rondo_router_options *options) {
    rondo_shared *shared = calloc(1, sizeof *shared);
    if (shared != NULL) {
        atomic_init(&shared->next_lift_ms, RONDO_FOREVER);
        atomic_init(&shared->references, 1);
        shared->options = *options;
    }
    return shared;
}

rondo_shared *rondo_shared_retain(rondo_shared *shared) {
    atomic_fetch_add_explicit(&shared->references, 1, memory_order_relaxed);
    return shared;
}

void rondo_shared_release(rondo_shared *shared) {
    if (shared != NULL &&
        atomic_fetch_sub_explicit(&shared->references, 1, memory_order_acq_rel) == 1) {
        rondo_roster_release(shared->roster);
        free(shared);
    }
}

/* The lock is held for nanoseconds, so a long wait means that its holder has lost its core. */
void rondo_shared_wait_for_lock(rondo_shared *shared) {
    do {
        for (size_t spins = 0; atomic_load_explicit(&shared->locked, memory_order_relaxed);
             spins++) {
            if (spins >= SPINS_BEFORE_YIELDING) {
                YIELD();
            }
        }
    } while (atomic_exchange_explicit(&shared->locked, true, memory_order_acquire));
}

void rondo_shared_set_roster(rondo_shared *shared, rondo_roster *roster) {
    shared_lock(shared);
    rondo_roster *old = shared->roster;
    shared->roster = rondo_roster_retain(roster);
    uint64_t total_load = 0;
    for (size_t node = 0; node < roster->count; node++) {
        rondo_member *member = &roster->members[node];
        rondo_index was = old != NULL ? rondo_roster_follow(roster, node, old) : RONDO_NO_NODE;
        if (was != RONDO_NO_NODE) {
            *member = old->members[was];
        } else {
            member->serial = ++shared->last_serial;
        }
        uint64_t load = (uint64_t)member->leases + member->reported_load;
        atomic_init(&roster->load[node], load);
        total_load += load;
        rondo_health_publish(shared, node);
    }
    atomic_store_explicit(&shared->total_load, total_load, memory_order_relaxed);
    add_under_lock(&shared->epoch, 1);
    atomic_store(&shared->last_swap_epoch, atomic_load(&shared->epoch));
    shared_unlock(shared);
    rondo_roster_release(old);
}

static bool same_options(const rondo_router_options *a, const rondo_router_options *b) {
    return a->min_free_ram_mb == b->min_free_ram_mb && a->hysteresis_mb == b->hysteresis_mb &&
           a->pressure_failures == b->pressure_failures &&
           a->pressure_window_ms == b->pressure_window_ms && a->load_factor == b->load_factor &&
           a->load_floor == b->load_floor && a->slow_start_ms == b->slow_start_ms &&
           a->cache_entries == b->cache_entries && a->strict == b->strict;
}

void rondo_shared_set_options(rondo_shared *shared, const rondo_router_options *options) {
    shared_lock(shared);
    rondo_router_options old = shared->options;
    if (!same_options(&old, options)) {
        shared->options = *options;
        for (size_t node = 0; node < shared->roster->count; node++) {
            rondo_health_rejudge(shared, node, &old);
        }
        add_under_lock(&shared->epoch, 1);
    }
    shared_unlock(shared);
}

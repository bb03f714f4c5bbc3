/* From reports, failures and marks to a node's standing. */
#include "router/router.h"

#include <string.h>

/* The three states that a node is in or out of, as bits. */
static unsigned states_of(const rondo_health *health) {
    return (unsigned)(health->down_until_ms != 0) |
           (unsigned)(health->pressure_until_ms != 0) << 1 | (unsigned)health->low_ram << 2;
}

static rondo_standing standing_of(const rondo_roster *roster, size_t node) {
    const rondo_health *health = &roster->members[node].health;
    if (roster->nodes[node].state == RONDO_DOWN || health->down_until_ms != 0) {
        return STANDING_DOWN;
    }
    if (roster->nodes[node].state == RONDO_DRAINING) {
        return STANDING_DRAINING;
    }
    if (roster->layout == RONDO_LAYOUT_PARTITIONS) {
        return STANDING_GOOD;
    }
    if (health->pressure_until_ms != 0) {
        return STANDING_PRESSED;
    }
    return health->low_ram ? STANDING_LOW : STANDING_GOOD;
}

static void publish_ram(rondo_shared *shared, size_t node, uint32_t free_ram_mb) {
    if (shared->roster->free_ram_mb[node] != free_ram_mb) {
        shared->roster->free_ram_mb[node] = free_ram_mb;
        add_under_lock(&shared->ram_revision, 1);
    }
}

static int64_t sooner_end(int64_t soonest_ms, int64_t until_ms) {
    return until_ms != 0 && until_ms < soonest_ms ? until_ms : soonest_ms;
}

static int64_t next_lift(int64_t soonest_ms, const rondo_health *health) {
    return sooner_end(sooner_end(soonest_ms, health->down_until_ms), health->pressure_until_ms);
}

void rondo_health_publish(rondo_shared *shared, size_t node) {
    rondo_roster *roster = shared->roster;
    const rondo_health *health = &roster->members[node].health;
    publish_ram(shared, node, health->ram_reported ? health->free_ram_mb : UINT32_MAX);

    int64_t soonest_ms = atomic_load_explicit(&shared->next_lift_ms, memory_order_relaxed);
    if (next_lift(soonest_ms, health) < soonest_ms) {
        atomic_store(&shared->next_lift_ms, next_lift(soonest_ms, health));
    }
    uint8_t standing = (uint8_t)standing_of(roster, node);
    if (roster->standing[node] != standing) {
        roster->standing[node] = standing;
        add_under_lock(&shared->epoch, 1);
    }
}

/* Finish an edit of a node's health, which began in the states `before`. */
static void commit(rondo_shared *shared, size_t node, unsigned before) {
    unsigned changed = before ^ states_of(&shared->roster->members[node].health);
    shared->state_changes += (unsigned)__builtin_popcount(changed);
    rondo_health_publish(shared, node);
}

static NEVER_INLINE void lift_what_has_ended(rondo_shared *shared, int64_t now_ms) {
    int64_t soonest_ms = RONDO_FOREVER;
    for (size_t node = 0; node < shared->roster->count; node++) {
        rondo_health *health = &shared->roster->members[node].health;
        unsigned before = states_of(health);
        if (health->down_until_ms <= now_ms && health->down_until_ms != RONDO_FOREVER) {
            health->down_until_ms = 0;
        }
        if (health->pressure_until_ms <= now_ms) {
            health->pressure_until_ms = 0;
        }
        if (states_of(health) != before) {
            commit(shared, node, before);
        }
        soonest_ms = next_lift(soonest_ms, health);
    }
    /* Last, so that a handle which sees the later time also sees the new epoch. */
    atomic_store(&shared->next_lift_ms, soonest_ms);
}

void rondo_health_age(rondo_shared *shared, int64_t now_ms) {
    shared->clock_ms = now_ms;
    if (UNLIKELY(now_ms >= atomic_load_explicit(&shared->next_lift_ms, memory_order_relaxed))) {
        lift_what_has_ended(shared, now_ms);
    }
}

static bool is_low(const rondo_router_options *options, const rondo_health *health) {
    uint64_t recovery_mb = (uint64_t)options->min_free_ram_mb + options->hysteresis_mb;
    if (options->min_free_ram_mb == 0 || !health->ram_reported) {
        return false;
    }
    return health->low_ram ? health->free_ram_mb <= recovery_mb
                           : health->free_ram_mb < options->min_free_ram_mb;
}

/* When too few of the queued failures will still count, or 0 if that is so already. */
static int64_t pressure_end(const rondo_shared *shared, const rondo_health *health) {
    if (health->failure_count < shared->options.pressure_failures) {
        return 0;
    }
    int64_t failed_ms =
        health->failures_ms[health->failure_count - shared->options.pressure_failures];
    int64_t end_ms = time_after(failed_ms, shared->options.pressure_window_ms);
    return end_ms > shared->clock_ms ? end_ms : 0;
}

void rondo_health_rejudge(rondo_shared *shared, size_t node, const rondo_router_options *old) {
    const rondo_router_options *options = &shared->options;
    rondo_health *health = &shared->roster->members[node].health;
    unsigned before = states_of(health);
    /* Imported states hold until the rule behind them changes. */
    if (options->min_free_ram_mb != old->min_free_ram_mb ||
        options->hysteresis_mb != old->hysteresis_mb) {
        health->low_ram = is_low(options, health);
    }
    if (options->pressure_failures != old->pressure_failures ||
        options->pressure_window_ms != old->pressure_window_ms) {
        health->pressure_until_ms = pressure_end(shared, health);
    }
    commit(shared, node, before);
}

void rondo_router_report_ram(rondo_router *router, rondo_index node, uint32_t free_ram_mb,
                             int64_t now_ms) {
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        rondo_health *health = &shared->roster->members[node].health;
        health->ram_reported = true;
        health->free_ram_mb = free_ram_mb;
        health->ram_reported_ms = now_ms;
        publish_ram(shared, node, free_ram_mb);
        if (UNLIKELY(is_low(&shared->options, health) != health->low_ram)) {
            unsigned before = states_of(health);
            health->low_ram = !health->low_ram;
            commit(shared, node, before);
        }
    }
    shared_unlock(shared);
}

/* Keep the newest failures in sequence. Those relayed from elsewhere can arrive late. */
static void queue_failure(rondo_health *health, int64_t failed_ms) {
    int64_t *queue = health->failures_ms;
    if (health->failure_count == RONDO_MAX_FAILURES) {
        if (failed_ms <= queue[0]) {
            return;
        }
        health->failure_count--;
        memmove(queue, queue + 1, (RONDO_MAX_FAILURES - 1) * sizeof *queue);
    }
    size_t at = health->failure_count++;
    for (; at > 0 && queue[at - 1] > failed_ms; at--) {
        queue[at] = queue[at - 1];
    }
    queue[at] = failed_ms;
}

void rondo_router_record_failure(rondo_router *router, rondo_index node, int64_t now_ms) {
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        rondo_health_age(shared, now_ms);
        rondo_health *health = &shared->roster->members[node].health;
        unsigned before = states_of(health);
        queue_failure(health, now_ms);
        int64_t end_ms = pressure_end(shared, health);
        if (end_ms > health->pressure_until_ms) {
            health->pressure_until_ms = end_ms;
        }
        if (states_of(health) != before) {
            commit(shared, node, before);
        }
    }
    shared_unlock(shared);
}

static void mark(rondo_router *router, rondo_index node, int64_t down_until_ms) {
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        rondo_health *health = &shared->roster->members[node].health;
        if (health->down_until_ms != down_until_ms) {
            unsigned before = states_of(health);
            health->down_until_ms = down_until_ms;
            commit(shared, node, before);
        }
    }
    shared_unlock(shared);
}

void rondo_router_mark_down(rondo_router *router, rondo_index node) {
    mark(router, node, RONDO_FOREVER);
}

void rondo_router_mark_up(rondo_router *router, rondo_index node) {
    mark(router, node, 0);
}

rondo_health rondo_router_health(rondo_router *router, rondo_index node, int64_t now_ms) {
    rondo_shared *shared = router->shared;
    rondo_health health = {0};
    node = shared_lock_node(shared, router->roster, node);
    rondo_health_age(shared, now_ms);
    if (node != RONDO_NO_NODE) {
        health = shared->roster->members[node].health;
    }
    uint32_t window_ms = shared->options.pressure_window_ms;
    shared_unlock(shared);

    uint32_t queued = health.failure_count;
    health.failure_count = 0;
    for (uint32_t i = 0; i < queued; i++) {
        int64_t failed_ms = health.failures_ms[i];
        health.failures_ms[i] = 0;
        if (time_after(failed_ms, window_ms) > now_ms) {
            health.failures_ms[health.failure_count++] = failed_ms;
        }
    }
    return health;
}

void rondo_router_set_health(rondo_router *router, rondo_index node, const rondo_health *health) {
    rondo_health clean = *health;
    clean.failure_count = 0;
    for (size_t i = 0; i < min_size(health->failure_count, RONDO_MAX_FAILURES); i++) {
        queue_failure(&clean, health->failures_ms[i]);
    }
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        unsigned before = states_of(&shared->roster->members[node].health);
        shared->roster->members[node].health = clean;
        commit(shared, node, before);
    }
    shared_unlock(shared);
}

/* The router: lists with their reasons, health and the cache. */
#include "base/support.h"
#include "reply.h"

#include <rondo/router.h>

enum {
    MOST_CACHE_ENTRIES_SHOWN = 16
};

BINDING rondo_status router_new(const rondo_ring *ring, uint32_t min_free_ram_mb,
                                uint32_t hysteresis_mb, uint32_t cache_entries, rondo_router **out,
                                rondo_error *err) {
    rondo_router_options options = rondo_router_defaults();
    options.min_free_ram_mb = min_free_ram_mb;
    options.hysteresis_mb = hysteresis_mb;
    options.cache_entries = cache_entries;
    return rondo_router_new(ring, &options, out, err);
}

BINDING rondo_status router_assign(rondo_router *router, const char *key, size_t len,
                                   rondo_error *err) {
    rondo_assignment assignment;
    rondo_status status =
        rondo_router_assign(router, key, len, &(rondo_request){0}, &assignment, err);
    if (status == RONDO_OK) {
        reply_indexes("nodes", assignment.nodes, assignment.count);
        reply_flag("cached", assignment.cached);
    }
    return status;
}

static void reply_steps(const char *name, const rondo_step *steps, size_t count) {
    reply_list(name);
    for (size_t i = 0; i < count; i++) {
        reply_object(NULL);
        reply_node("node", steps[i].node);
        reply_number("place", steps[i].place);
        reply_text("reason", rondo_reason_name(steps[i].reason));
        reply_end();
    }
    reply_end();
}

BINDING rondo_status router_explain(rondo_router *router, const char *key, size_t len,
                                    rondo_error *err) {
    rondo_explanation why;
    rondo_status status = rondo_router_explain(router, key, len, &(rondo_request){0}, &why, err);
    if (status == RONDO_OK) {
        reply_turn("turn", why.hash);
        reply_steps("taken", why.taken, why.taken_count);
        reply_steps("walk", why.walk, why.walk_count);
    }
    return status;
}

BINDING void router_health(rondo_router *router, rondo_index node, int64_t now_ms) {
    rondo_health health = rondo_router_health(router, node, now_ms);
    int64_t window_ms = rondo_router_get_options(router).pressure_window_ms;
    reply_flag("lowRam", health.low_ram);
    reply_flag("pressure", health.pressure_until_ms > now_ms);
    reply_list("failuresLeftMs");
    for (size_t i = 0; i < health.failure_count; i++) {
        reply_number(NULL, (double)(health.failures_ms[i] + window_ms - now_ms));
    }
    reply_end();
}

BINDING rondo_status router_cache(rondo_router *router, rondo_error *err) {
    rondo_status status = rondo_router_refresh(router, 0, err);
    if (status != RONDO_OK) {
        return status;
    }
    rondo_counters counters = rondo_router_counters(router);
    reply_count("epoch", counters.epoch);
    reply_count("hits", counters.cache_hits);
    reply_count("misses", counters.cache_misses);
    reply_count("evictions", counters.cache_evictions);

    rondo_cache_entry entries[MOST_CACHE_ENTRIES_SHOWN];
    size_t count = rondo_router_cache(router, entries, COUNT_OF(entries));
    reply_list("entries");
    for (size_t i = 0; i < count; i++) {
        reply_object(NULL);
        reply_bytes("key", entries[i].key.bytes, entries[i].key.len);
        reply_indexes("nodes", entries[i].nodes, entries[i].count);
        reply_end();
    }
    reply_end();
    return RONDO_OK;
}

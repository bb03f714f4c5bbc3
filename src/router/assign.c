/* Assigning one key. */
#include "ring/slots/lookups.h"
#include "router/route.h"

static rondo_list list_through_cache(rondo_route *route, const void *key, size_t len,
                                     uint64_t *hash, bool *cached) {
    rondo_router *router = route->router;
    rondo_cache_line *line = rondo_cache_touch(&router->cache, key, len, route->depth);
    *cached = line->depth >= route->depth;
    if (!*cached) {
        line->hash = router->roster->ring->lookups.hash(router->roster->ring, key, len);
        rondo_list list = rondo_route_list(route, line->hash);
        for (size_t i = 0; i < list.count; i++) {
            line->nodes[i] = list.nodes[i];
        }
        line->count = (uint8_t)list.count;
        line->depth = (uint8_t)route->depth;
        line->reason = (uint8_t)list.reason;
    }
    *hash = line->hash;
    return (rondo_list){line->nodes, (uint32_t)min_size(line->count, route->depth), line->reason};
}

static NEVER_INLINE rondo_status assign_in_full(rondo_router *router, const void *key, size_t len,
                                                const rondo_request *request, rondo_assignment *out,
                                                rondo_error *err) {
    *out = (rondo_assignment){.reason = RONDO_REASON_DOWN};
    rondo_route route;
    rondo_status status = route_begin(&route, router, request, len, err);
    if (UNLIKELY(status != RONDO_OK)) {
        return status;
    }
    uint64_t hash = 0;
    rondo_list list;
    if (cache_is_awake(&router->cache) && !request->own_minimum &&
        len <= RONDO_MAX_CACHED_KEY_BYTES && route.depth <= RONDO_MAX_CACHED_REPLICAS) {
        list = list_through_cache(&route, key, len, &hash, &out->cached);
    } else {
        hash = router->roster->ring->lookups.hash(router->roster->ring, key, len);
        list = rondo_route_list(&route, hash);
    }
    status = route_finish(&route, hash, &list);
    out->nodes = list.nodes;
    out->count = list.count;
    out->reason = list.reason;
    return LIKELY(status == RONDO_OK) ? status : rondo_route_refuse(&route, status, err);
}

/* ---- The express path: a plain request on slots is one hash and one read of a table ---- */

ALWAYS_INLINE bool is_express(const rondo_router *router, const rondo_request *request) {
    return request->replicas <= MEMO_DEPTH && request->pin == NULL && !request->own_minimum &&
           request->tried_count == 0 && request->now_ms >= router->express_from_ms &&
           router_is_current(router, request->now_ms);
}

/* False if the slot's list has yet to be worked out. */
ALWAYS_INLINE bool read_shortlist(rondo_router *router, uint64_t hash, size_t replicas,
                                  rondo_assignment *out) {
    const slots_table *table = router->roster->slots;
    rondo_reason reason = RONDO_REASON_OWNER;
    if (router->work.view.plain) {
        tabled_order(table, table->wide, hash, TABLED, router->shortlist);
    } else if (!memo_recall(router->express_lists, (size_t)(hash >> table->shift),
                            router->shortlist, &reason)) {
        return false;
    }
    *out = (rondo_assignment){router->shortlist, router->express_counts[replicas], reason, false};
    return true;
}

FLATTEN NEVER_INLINE static rondo_status assign_any_key(rondo_router *router, const void *key,
                                                        size_t len, const rondo_request *request,
                                                        rondo_assignment *out, rondo_error *err) {
    if (len <= RONDO_MAX_KEY_BYTES && is_express(router, request) &&
        read_shortlist(router, hash_of(router->roster->ring, key, len), request->replicas, out)) {
        return RONDO_OK;
    }
    return assign_in_full(router, key, len, request, out, err);
}

FLATTEN rondo_status rondo_router_assign(rondo_router *router, const void *key, size_t len,
                                         const rondo_request *request, rondo_assignment *out,
                                         rondo_error *err) {
    if (UNLIKELY(len > SHORT_KEY)) {
        return assign_any_key(router, key, len, request, out, err);
    }
    if (LIKELY(is_express(router, request) &&
               read_shortlist(router, XXH3_64bits(key, len), request->replicas, out))) {
        return RONDO_OK;
    }
    return assign_in_full(router, key, len, request, out, err);
}

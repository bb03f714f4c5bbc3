/* Assigning one key. */
#include "hash/xxh3.h"
#include "router/route.h"

#include <string.h>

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
    return (rondo_list){line->nodes, min_size(line->count, route->depth), line->reason};
}

static NEVER_INLINE rondo_status assign_in_full(rondo_router *router, const void *key, size_t len,
                                                const rondo_request *request, rondo_assignment *out,
                                                rondo_error *err) {
    *out = (rondo_assignment){.reason = RONDO_REASON_DOWN};
    rondo_route route;
    rondo_status status = rondo_route_begin(&route, router, request, len, err);
    if (UNLIKELY(status != RONDO_OK)) {
        return status;
    }
    uint64_t hash = 0;
    rondo_list list = {0};
    if (UNLIKELY(route.query.view->open == 0)) {
        /* Only a pin can help. */
    } else if (router->cache.capacity > 0 && !request->own_minimum &&
               len <= RONDO_MAX_CACHED_KEY_BYTES && route.depth <= RONDO_MAX_CACHED_REPLICAS) {
        list = list_through_cache(&route, key, len, &hash, &out->cached);
    } else {
        hash = router->roster->ring->lookups.hash(router->roster->ring, key, len);
        list = rondo_route_list(&route, hash);
    }
    status = rondo_route_finish(&route, hash, &list);
    out->nodes = list.nodes;
    out->count = list.count;
    out->reason = list.reason;
    return LIKELY(status == RONDO_OK) ? status : rondo_route_refuse(&route, status, err);
}

rondo_status rondo_router_assign(rondo_router *router, const void *key, size_t len,
                                 const rondo_request *request, rondo_assignment *out,
                                 rondo_error *err) {
    return assign_in_full(router, key, len, request, out, err);
}

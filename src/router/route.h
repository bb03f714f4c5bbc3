/* The steps of one assignment, which single keys, batches and explanations share. */
#ifndef RONDO_ROUTER_ROUTE_H
#define RONDO_ROUTER_ROUTE_H

#include "router/router.h"

/* A request, resolved against one snapshot. */
typedef struct rondo_route {
    rondo_router *router;
    const rondo_request *request;
    rondo_view *view;
    rondo_query query;
    size_t replicas;
    size_t depth;     /* the replicas that the ring can supply */
    rondo_index pin;  /* RONDO_NO_NODE unless it holds */
    bool tries_order; /* the start of a key's order is the first guess at its list */
    bool ramping;     /* some node is still in slow start */
    bool steered;     /* a pin, a retry or the load may change the primary */
} rondo_route;

/* ---- From a hash to a ranked list, in shortlist.c ---- */

/* A ranked list as health alone makes it, by the quickest way. */
rondo_list rondo_route_list(rondo_route *route, uint64_t hash);

/* Part of a batch. */
typedef struct rondo_chunk {
    const uint64_t *hashes;
    size_t count;
    rondo_index *nodes;
    rondo_reason *reasons; /* or NULL */
    uint16_t *unsettled;
} rondo_chunk;

/* Write the answers that tables give. List the places of the others, and return how many. */
size_t rondo_route_answer_quickly(const rondo_route *route, const rondo_chunk *chunk);

/* ---- From a ranked list to an answer, in route.c ---- */

/* Apply slow start, strictness, the pin, retries and the load bound, to `query.hash`'s list. */
rondo_status rondo_route_adjust(rondo_route *route, rondo_list *list);

/* Put into words why the hash last finished got no answer. */
rondo_status rondo_route_refuse(const rondo_route *route, rondo_status status, rondo_error *err);

/* Whether the request's pin holds, and if not, why. */
rondo_step rondo_route_judge_pin(const rondo_route *route);

/* ---- The first and last steps, which for most requests are a few comparisons ---- */

ALWAYS_INLINE bool own_view_is_current(const rondo_router *router, const rondo_request *request) {
    return router->own_epoch == router->epoch &&
           router->own_minimum_mb == request->min_free_ram_mb &&
           router->own_ram_revision ==
               atomic_load_explicit(&router->shared->ram_revision, memory_order_acquire);
}

/* Slots have a memo for short lists, and a scan is too dear for a guess at long ones. */
ALWAYS_INLINE bool is_worth_trying_order(const rondo_route *route) {
    return route->view->plain || route->depth == 1 ||
           (route->query.roster->layout == RONDO_LAYOUT_CONTINUUM && route->depth <= MEMO_DEPTH);
}

/* Catch up and check the request. Errors: RONDO_ERR_EMPTY, RONDO_ERR_LIMIT, RONDO_ERR_NO_MEMORY. */
ALWAYS_INLINE rondo_status route_begin(rondo_route *route, rondo_router *router,
                                       const rondo_request *request, size_t longest_key,
                                       rondo_error *err) {
    if (UNLIKELY(!router_is_current(router, request->now_ms) ||
                 (request->own_minimum && !own_view_is_current(router, request)))) {
        rondo_status status = rondo_router_catch_up(router, request, err);
        if (status != RONDO_OK) {
            return status;
        }
    }
    const rondo_roster *roster = router->roster;
    route->router = router;
    route->request = request;
    route->view = request->own_minimum ? &router->work.own_view : &router->work.view;
    route->query = (rondo_query){roster, route->view, 0, RONDO_FOREVER};
    route->replicas = request->replicas != 0 ? request->replicas : RONDO_DEFAULT_REPLICAS;
    route->depth = min_size(route->replicas, roster->longest_list);
    route->pin = RONDO_NO_NODE;
    if (request->pin != NULL) {
        rondo_step pin = rondo_route_judge_pin(route);
        route->pin = pin.place == 0 ? pin.node : RONDO_NO_NODE;
    }
    route->tries_order = is_worth_trying_order(route);
    route->ramping = request->now_ms < router->ramps_end_ms;
    route->steered =
        route->pin != RONDO_NO_NODE || request->tried_count > 0 || router->options.load_factor != 0;
    if (UNLIKELY(route->replicas > RONDO_MAX_NODES)) {
        return FAIL(err, RONDO_ERR_LIMIT, "%zu replicas are more than the limit of %d",
                    route->replicas, RONDO_MAX_NODES);
    }
    bool fits = longest_key <= RONDO_MAX_KEY_BYTES && route->depth > 0;
    return LIKELY(fits) ? RONDO_OK : rondo_ring_check(roster->ring, longest_key, err);
}

/* Turn a hash's ranked list into its answer. An empty answer has the status that says why. */
ALWAYS_INLINE rondo_status route_finish(rondo_route *route, uint64_t hash, rondo_list *list) {
    route->query.hash = hash;
    bool as_ranked =
        !route->steered && !route->ramping && !route->router->options.strict && list->count > 0;
    return LIKELY(as_ranked) ? RONDO_OK : rondo_route_adjust(route, list);
}

#endif

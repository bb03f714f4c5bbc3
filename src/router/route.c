/* What each request brings to a ranked list: its time, its pin, its retries and the load. */
#include "router/route.h"

#include "base/random.h"

bool rondo_route_has_tried(const rondo_route *route, rondo_index node) {
    for (size_t i = 0; i < route->request->tried_count; i++) {
        if (route->request->tried[i] == node) {
            return true;
        }
    }
    return false;
}

rondo_step rondo_route_judge_pin(const rondo_route *route) {
    rondo_index node = rondo_draft_find(route->query.roster->ring->draft, route->request->pin);
    if (node == RONDO_NO_NODE) {
        return (rondo_step){node, -1, RONDO_REASON_UNKNOWN_PIN};
    }
    if (route->query.view->standing[node] == STANDING_DOWN) {
        return (rondo_step){node, -1, RONDO_REASON_DOWN};
    }
    if (rondo_route_has_tried(route, node)) {
        return (rondo_step){node, -1, RONDO_REASON_TRIED};
    }
    return (rondo_step){node, 0, RONDO_REASON_PINNED};
}

static bool own_view_is_current(const rondo_router *router, const rondo_request *request) {
    return router->own_epoch == router->epoch &&
           router->own_minimum_mb == request->min_free_ram_mb &&
           router->own_ram_revision ==
               atomic_load_explicit(&router->shared->ram_revision, memory_order_acquire);
}

/* Slots have a memo for short lists, and a scan is too dear for a guess at long ones. */
static bool is_worth_trying_order(const rondo_roster *roster, const rondo_view *view,
                                  size_t depth) {
    return view->plain || depth == 1 ||
           (roster->layout == RONDO_LAYOUT_CONTINUUM && depth <= MEMO_DEPTH);
}

rondo_status rondo_route_begin(rondo_route *route, rondo_router *router,
                               const rondo_request *request, size_t longest_key, rondo_error *err) {
    if (UNLIKELY(!router_is_current(router, request->now_ms) ||
                 (request->own_minimum && !own_view_is_current(router, request)))) {
        rondo_status status = rondo_router_catch_up(router, request, err);
        if (status != RONDO_OK) {
            return status;
        }
    }
    const rondo_roster *roster = router->roster;
    const rondo_view *view = request->own_minimum ? &router->work.own_view : &router->work.view;
    size_t replicas = request->replicas != 0 ? request->replicas : RONDO_DEFAULT_REPLICAS;
    *route = (rondo_route){
        .router = router,
        .request = request,
        .query = {roster, view, 0, RONDO_FOREVER},
        .replicas = replicas,
        .depth = min_size(replicas, roster->longest_list),
        .pin = RONDO_NO_NODE,
        .ramping = request->now_ms < router->ramps_end_ms,
    };
    route->tries_order = is_worth_trying_order(roster, view, route->depth);
    if (request->pin != NULL) {
        rondo_step pin = rondo_route_judge_pin(route);
        route->pin = pin.place == 0 ? pin.node : RONDO_NO_NODE;
    }
    route->steered =
        route->pin != RONDO_NO_NODE || request->tried_count > 0 || router->options.load_factor != 0;
    if (UNLIKELY(replicas > RONDO_MAX_NODES)) {
        return FAIL(err, RONDO_ERR_LIMIT, "%zu replicas are more than the limit of %d", replicas,
                    RONDO_MAX_NODES);
    }
    bool fits = longest_key <= RONDO_MAX_KEY_BYTES && roster->ring->depth > 0;
    return LIKELY(fits) ? RONDO_OK : rondo_ring_check(roster->ring, longest_key, err);
}

/* ---- Slow start ---- */

/*
 * Each key waits its own part of the ramp, the same for every node, so it moves once. The hash is
 * mixed because a node's keys share their top bits. The longest-standing nodes have nobody to take
 * keys over from, and admit them all.
 */
static int64_t admitted_by(const rondo_route *route, uint64_t hash) {
    uint32_t wait_ms = random_below(&hash, route->router->options.slow_start_ms);
    int64_t first_ms = route->query.roster->first_joined_ms;
    int64_t now_ms = route->request->now_ms;
    return now_ms > time_after(first_ms, wait_ms) ? now_ms - wait_ms - 1 : first_ms;
}

static bool is_all_admitted(const rondo_query *query, const rondo_list *list) {
    bool admitted = list->reason == RONDO_REASON_OWNER;
    for (size_t i = 0; i < list->count; i++) {
        admitted = admitted && query_admits(query, list->nodes[i]);
    }
    return admitted;
}

/* ---- Pins, retries and bounded load ---- */

/*
 * Bounded loads (Mirrokni, Thorup and Zadimoghaddam, 2016), with weights and a floor. Shares are
 * among the nodes that can take a spill and count the new request, so one of those has room.
 */
static bool has_room(const rondo_route *route, rondo_index node) {
    const rondo_router *router = route->router;
    const rondo_loads *loads = route->request->loads;
    if (router->options.load_factor == 0) {
        return true;
    }
    uint64_t load = loads != NULL
                        ? loads->of(loads->context, node)
                        : atomic_load_explicit(&router->roster->load[node], memory_order_relaxed);
    if (load < router->options.load_floor) {
        return true;
    }
    uint64_t total = loads != NULL
                         ? loads->total
                         : atomic_load_explicit(&router->shared->total_load, memory_order_relaxed);
    return (double)load * route->query.view->fair_weight <
           router->options.load_factor * ((double)total + 1) * router->roster->nodes[node].weight;
}

/* Rank further, and say whether the list grew. `*depth` is what it was last asked for. */
static bool deepen(rondo_route *route, rondo_list *list, size_t *depth) {
    size_t longest = route->query.roster->longest_list;
    size_t had = list->count;
    if (had < *depth || *depth == longest) {
        return false;
    }
    *depth = min_size(3 * *depth + 1, longest);
    *list = rondo_rank(&route->router->work.ranker, &route->query, *depth);
    return list->count > had;
}

/* The first untried node with room, else the first untried, else a node under pressure. */
static rondo_step choose_primary(rondo_route *route, rondo_list *list, size_t *depth) {
    rondo_step untried = {RONDO_NO_NODE, 0, RONDO_REASON_LAST_RESORT};
    for (size_t at = 0; at < list->count || deepen(route, list, depth); at++) {
        rondo_index node = list->nodes[at];
        if (rondo_route_has_tried(route, node)) {
            continue;
        }
        bool first = untried.node == RONDO_NO_NODE;
        if (first) {
            untried = (rondo_step){node, 0, at == 0 ? list->reason : RONDO_REASON_STAND_IN};
        }
        if (has_room(route, node)) {
            return first ? untried : (rondo_step){node, 0, RONDO_REASON_SPILL};
        }
    }
    if (untried.node == RONDO_NO_NODE) {
        untried.node = rondo_rank_last_resort(&route->router->work.ranker, &route->query,
                                              route->request->tried, route->request->tried_count);
    }
    return untried;
}

/* The primary, and then the ranked list without it. */
static rondo_list steer(rondo_route *route, rondo_list list) {
    size_t depth = route->depth;
    rondo_step primary = route->pin != RONDO_NO_NODE
                             ? (rondo_step){route->pin, 0, RONDO_REASON_PINNED}
                             : choose_primary(route, &list, &depth);
    if (primary.node == RONDO_NO_NODE) {
        return (rondo_list){0};
    }
    rondo_index *answer = route->router->work.answer;
    size_t count = 0;
    answer[count++] = primary.node;
    bool primary_seen = false; /* a preference list can repeat it */
    for (size_t at = 0;
         count < route->replicas && (at < list.count || deepen(route, &list, &depth)); at++) {
        rondo_index node = list.nodes[at];
        if (node == primary.node && !primary_seen) {
            primary_seen = true;
        } else if (route->query.view->standing[node] != STANDING_PRESSED &&
                   !rondo_route_has_tried(route, node)) {
            answer[count++] = node;
        }
    }
    return (rondo_list){answer, count, primary.reason};
}

/* ---- Together ---- */

static bool owner_is_lost(const rondo_route *route, const rondo_list *list) {
    if (list->reason == RONDO_REASON_OWNER && route->request->tried_count == 0) {
        return false;
    }
    rondo_index owner = rondo_rank_owner(&route->router->work.ranker, &route->query);
    return route->query.view->standing[owner] == STANDING_DOWN ||
           rondo_route_has_tried(route, owner);
}

rondo_status rondo_route_finish(rondo_route *route, uint64_t hash, rondo_list *list) {
    rondo_query *query = &route->query;
    query->hash = hash;
    if (route->ramping) {
        query->admitted_by_ms = admitted_by(route, hash);
        if (list->count > 0 && !is_all_admitted(query, list)) {
            *list = rondo_rank(&route->router->work.ranker, query, route->depth);
        }
    }
    if (route->router->options.strict && route->pin == RONDO_NO_NODE && list->count > 0 &&
        owner_is_lost(route, list)) {
        *list = (rondo_list){.reason = RONDO_REASON_DOWN};
        return RONDO_ERR_OWNER_DOWN;
    }
    if (route->steered) {
        *list = steer(route, *list);
    }
    if (list->count == 0) {
        list->reason = RONDO_REASON_DOWN;
        return RONDO_ERR_ALL_DOWN;
    }
    return RONDO_OK;
}

rondo_status rondo_route_refuse(const rondo_route *route, rondo_status status, rondo_error *err) {
    const rondo_roster *roster = route->query.roster;
    if (status == RONDO_ERR_OWNER_DOWN) {
        rondo_index owner = rondo_rank_owner(&route->router->work.ranker, &route->query);
        return FAIL(err, status, "the key's owner '%s' is down, and strict mode takes no stand-in",
                    rondo_node_identity(&roster->nodes[owner]));
    }
    if (route->query.view->open > 0) {
        return FAIL(err, status, "every node that is up has been tried");
    }
    bool draining = false;
    for (size_t i = 0; i < roster->ring->depth; i++) {
        draining = draining || route->query.view->standing[roster->by_zone[i]] == STANDING_DRAINING;
    }
    return FAIL(err, status, "every node is down%s", draining ? " or draining" : "");
}

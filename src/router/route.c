/* What each request brings to a ranked list: its time, its pin, its retries and the load. */
#include "router/route.h"

#include "base/random.h"

#include <string.h>

enum {
    LONGEST_NOT_KEPT = 9 /* see long_list() */
};

static bool has_tried(const rondo_route *route, rondo_index node) {
    for (size_t i = 0; i < route->request->tried_count; i++) {
        if (route->request->tried[i] == node) {
            return true;
        }
    }
    return false;
}

rondo_step rondo_route_judge_pin(const rondo_route *route) {
    rondo_index node = rondo_roster_find(route->query.roster, route->request->pin);
    if (node == RONDO_NO_NODE) {
        return (rondo_step){node, -1, RONDO_REASON_UNKNOWN_PIN};
    }
    if (route->query.view->standing[node] == STANDING_DOWN) {
        return (rondo_step){node, -1, RONDO_REASON_DOWN};
    }
    if (has_tried(route, node)) {
        return (rondo_step){node, -1, RONDO_REASON_TRIED};
    }
    return (rondo_step){node, 0, RONDO_REASON_PINNED};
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

/*
 * The weight of the nodes that can take a spill, a joining one's in part. Counted whole, it would
 * push the others over their bounds before it had relieved them of any keys.
 */
static double ramped_weight(const rondo_route *route) {
    rondo_view *view = route->view;
    const rondo_roster *roster = route->query.roster;
    int64_t now_ms = route->request->now_ms;
    if (view->ramped_ms == now_ms) {
        return view->ramped_weight;
    }
    view->ramped_ms = now_ms;
    view->ramped_weight = 0;
    for (size_t i = 0; i < roster->ring->depth; i++) {
        const rondo_node *node = &roster->nodes[roster->by_zone[i]];
        double part =
            ((double)now_ms - (double)node->joined_ms) / route->router->options.slow_start_ms;
        part = part > 1 || node->joined_ms == roster->first_joined_ms ? 1 : part;
        if (view->standing[roster->by_zone[i]] < STANDING_PRESSED && part > 0) {
            view->ramped_weight += part * node->weight;
        }
    }
    return view->ramped_weight;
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
    double weight = route->ramping ? ramped_weight(route) : route->view->fair_weight;
    return (double)load * weight <
           router->options.load_factor * ((double)total + 1) * router->roster->nodes[node].weight;
}

/* A key that spills far is a hot one and will be back, so the last long list is kept. */
static rondo_list long_list(const rondo_route *route, size_t *depth) {
    rondo_workspace *work = &route->router->work;
    rondo_long_list *kept = &work->long_list;
    const rondo_query *query = &route->query;
    if (kept->query.view != query->view || kept->query.hash != query->hash ||
        kept->query.admitted_by_ms != query->admitted_by_ms || kept->depth < *depth) {
        rondo_list list = rondo_rank(&work->ranker, query, *depth);
        if (*depth <= LONGEST_NOT_KEPT) {
            return list;
        }
        memcpy(kept->nodes, list.nodes, list.count * sizeof *list.nodes);
        *kept = (rondo_long_list){*query, *depth, kept->nodes, list.count, list.reason};
    }
    *depth = kept->depth;
    return (rondo_list){kept->nodes, kept->count, kept->reason};
}

/* Rank further, and say whether the list grew. `*depth` is what it was last asked for. */
static bool deepen(const rondo_route *route, rondo_list *list, size_t *depth) {
    size_t longest = route->query.roster->longest_list;
    size_t had = list->count;
    if (had < *depth || *depth == longest) {
        return false;
    }
    *depth = min_size(3 * *depth, longest);
    *list = long_list(route, depth);
    return list->count > had;
}

/* The first untried node with room, else the first untried, else a node under pressure. */
static rondo_step choose_primary(rondo_route *route, rondo_list *list, size_t *depth) {
    rondo_step untried = {RONDO_NO_NODE, 0, RONDO_REASON_LAST_RESORT};
    for (size_t at = 0; at < list->count || deepen(route, list, depth); at++) {
        rondo_index node = list->nodes[at];
        if (route->router->work.tried[node]) {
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

static bool keeps_its_head(const rondo_route *route, const rondo_list *list) {
    if (list->count == 0 || route->request->tried_count > 0) {
        return false;
    }
    return route->pin != RONDO_NO_NODE ? route->pin == list->nodes[0]
                                       : has_room(route, list->nodes[0]);
}

/* The primary, and then the ranked list without it. */
static rondo_list reorder(rondo_route *route, rondo_list list) {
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
                   !route->router->work.tried[node]) {
            answer[count++] = node;
        }
    }
    return (rondo_list){answer, (uint32_t)count, primary.reason};
}

static NEVER_INLINE rondo_list steer(rondo_route *route, rondo_list list) {
    const rondo_request *request = route->request;
    bool *tried = route->router->work.tried;
    flag_nodes(tried, route->query.roster, request->tried, request->tried_count, true);
    list = reorder(route, list);
    flag_nodes(tried, route->query.roster, request->tried, request->tried_count, false);
    return list;
}

/* ---- Together ---- */

static bool owner_is_lost(const rondo_route *route, const rondo_list *list) {
    if (list->reason == RONDO_REASON_OWNER && route->request->tried_count == 0) {
        return false;
    }
    rondo_index owner = rondo_rank_owner(&route->router->work.ranker, &route->query);
    return route->query.view->standing[owner] == STANDING_DOWN || has_tried(route, owner);
}

rondo_status rondo_route_adjust(rondo_route *route, rondo_list *list) {
    rondo_query *query = &route->query;
    if (route->ramping) {
        query->admitted_by_ms = admitted_by(route, query->hash);
        if (list->count > 0 && !is_all_admitted(query, list)) {
            *list = rondo_rank(&route->router->work.ranker, query, route->depth);
        }
    }
    if (route->router->options.strict && route->pin == RONDO_NO_NODE && list->count > 0 &&
        owner_is_lost(route, list)) {
        *list = (rondo_list){.reason = RONDO_REASON_DOWN};
        return RONDO_ERR_OWNER_DOWN;
    }
    if (route->steered && !keeps_its_head(route, list)) {
        *list = steer(route, *list);
    } else if (route->pin != RONDO_NO_NODE) {
        list->reason = RONDO_REASON_PINNED;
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

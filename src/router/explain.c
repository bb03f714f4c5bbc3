/* The reasons behind an answer. They are read off it, so they cannot disagree with it. */
#include "router/route.h"

/* Give each node the reason that it would have if it were skipped. */
static void judge_by_standing(const rondo_route *route, rondo_step *verdicts) {
    static const rondo_reason by_standing[] = {
        [STANDING_GOOD] = RONDO_REASON_NOT_NEEDED,  [STANDING_LOW] = RONDO_REASON_LOW_RAM,
        [STANDING_PRESSED] = RONDO_REASON_PRESSURE, [STANDING_DRAINING] = RONDO_REASON_DRAINING,
        [STANDING_DOWN] = RONDO_REASON_DOWN,
    };
    const rondo_query *query = &route->query;
    for (rondo_index node = 0; node < query->roster->count; node++) {
        uint8_t standing = query->view->standing[node];
        bool joining = standing < OPEN_STANDINGS && !query_admits(query, node);
        verdicts[node] =
            (rondo_step){node, -1, joining ? RONDO_REASON_JOINING : by_standing[standing]};
    }
    for (size_t i = 0; i < route->request->tried_count; i++) {
        if (route->request->tried[i] < query->roster->count) {
            verdicts[route->request->tried[i]].reason = RONDO_REASON_TRIED;
        }
    }
}

/* A spill passed over every untried node before it in the ranked list. */
static void judge_spill(const rondo_route *route, rondo_index primary, rondo_step *verdicts) {
    rondo_list ranked =
        rondo_rank(&route->router->work.ranker, &route->query, route->query.roster->longest_list);
    for (const rondo_index *node = ranked.nodes; *node != primary; node++) {
        if (verdicts[*node].reason != RONDO_REASON_TRIED) {
            verdicts[*node].reason = RONDO_REASON_OVERLOADED;
        }
    }
}

/* `verdict` is why the node would otherwise have been skipped. */
static rondo_reason reason_for_backup(rondo_reason verdict, bool owns_key) {
    if (verdict == RONDO_REASON_OVERLOADED) {
        return verdict;
    }
    if (verdict == RONDO_REASON_JOINING) {
        return RONDO_REASON_LAST_RESORT;
    }
    if (owns_key) {
        return RONDO_REASON_OWNER;
    }
    return verdict == RONDO_REASON_LOW_RAM ? RONDO_REASON_LOW_RAM_BACKUP : RONDO_REASON_BACKUP;
}

static void mark_fallbacks(const rondo_route *route, rondo_step *taken, size_t count) {
    rondo_ranker *ranker = &route->router->work.ranker;
    rondo_list ranked = rondo_rank(ranker, &route->query, route->depth);
    for (size_t i = 1; i < min_size(count, ranked.count); i++) {
        if (ranker->preferences[i].fallback && taken[i].node == ranked.nodes[i] &&
            taken[i].reason == RONDO_REASON_BACKUP) {
            taken[i].reason = RONDO_REASON_FALLBACK;
        }
    }
}

static void judge_taken(const rondo_route *route, rondo_list answer, rondo_step *verdicts) {
    rondo_workspace *work = &route->router->work;
    for (size_t i = 0; i < answer.count; i++) {
        work->taken[i] = (rondo_step){answer.nodes[i], (int32_t)i, answer.reason};
    }
    if (answer.reason == RONDO_REASON_SPILL) {
        judge_spill(route, work->taken[0].node, verdicts);
    }
    rondo_index owner = rondo_rank_owner(&work->ranker, &route->query);
    for (size_t i = 1; i < answer.count; i++) {
        rondo_index node = work->taken[i].node;
        bool owns_key = i == 1 && node == owner && work->taken[0].node != owner;
        work->taken[i].reason = reason_for_backup(verdicts[node].reason, owns_key);
    }
    if (route->query.roster->layout == RONDO_LAYOUT_PARTITIONS && answer.count > 0) {
        mark_fallbacks(route, work->taken, answer.count);
    }
    for (size_t i = answer.count; i-- > 0;) {
        verdicts[work->taken[i].node] = work->taken[i];
    }
}

/* Settling for less, or for fewer, took a look at every node. */
static bool needed_whole_order(const rondo_route *route, const rondo_explanation *out) {
    bool whole = out->taken_count < route->depth;
    for (size_t i = 0; i < out->taken_count; i++) {
        rondo_reason reason = out->taken[i].reason;
        whole =
            whole || reason == RONDO_REASON_LOW_RAM_BACKUP || reason == RONDO_REASON_LAST_RESORT;
    }
    return whole;
}

/* Lay the verdicts out in the key's order. Returns how far the last one taken by rank lies. */
static size_t lay_out_walk(const rondo_route *route, const rondo_step *verdicts, rondo_step *walk) {
    const rondo_roster *roster = route->query.roster;
    rondo_index *order = route->router->work.ranker.order;
    size_t count = rondo_ring_order_hashed(roster->ring, route->query.hash, roster->count, order);
    size_t reach = 1;
    for (size_t i = 0; i < count; i++) {
        walk[i] = verdicts[order[i]];
        reach = walk[i].place >= 0 && walk[i].reason != RONDO_REASON_PINNED ? i + 1 : reach;
    }
    /* Nothing but its zone lets a good node be passed by a later one. */
    for (size_t i = 0; i + 1 < reach; i++) {
        if (walk[i].reason == RONDO_REASON_NOT_NEEDED) {
            walk[i].reason = RONDO_REASON_SAME_ZONE;
        }
    }
    return reach;
}

rondo_status rondo_router_explain(rondo_router *router, const void *key, size_t len,
                                  const rondo_request *request, rondo_explanation *out,
                                  rondo_error *err) {
    *out = (rondo_explanation){.pin = {RONDO_NO_NODE, -1, RONDO_REASON_UNKNOWN_PIN}};
    rondo_route route;
    rondo_status status = route_begin(&route, router, request, len, err);
    if (status != RONDO_OK) {
        return status;
    }
    rondo_workspace *work = &router->work;
    out->hash = rondo_ring_hash(router->roster->ring, key, len);
    out->epoch = router->epoch;
    if (request->pin != NULL) {
        out->pin = rondo_route_judge_pin(&route);
    }
    rondo_list answer = rondo_route_list(&route, out->hash);
    status = route_finish(&route, out->hash, &answer);

    judge_by_standing(&route, work->verdicts);
    judge_taken(&route, answer, work->verdicts);
    out->taken = work->taken;
    out->taken_count = answer.count;
    out->walk = work->walk;
    out->walk_count = lay_out_walk(&route, work->verdicts, work->walk);
    if (status != RONDO_ERR_OWNER_DOWN && needed_whole_order(&route, out)) {
        out->walk_count = router->roster->ring->depth;
    }
    return status == RONDO_OK ? status : rondo_route_refuse(&route, status, err);
}

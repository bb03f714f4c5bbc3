/* The start of a key's ranked list, from the cheapest source that has it. */
#include "router/route.h"

static bool all_good(const rondo_view *view, const rondo_index *nodes, size_t count) {
    unsigned standings = STANDING_GOOD;
    for (size_t i = 0; i < count; i++) {
        standings |= view->standing[nodes[i]];
    }
    return standings == STANDING_GOOD;
}

/* Rank as deep as a memo goes, into the handle's shortlist. */
static rondo_reason rank_shortlist(rondo_router *router, const rondo_query *query) {
    size_t depth = min_size(MEMO_DEPTH, query->roster->longest_list);
    rondo_list list = rondo_rank(&router->work.ranker, query, depth);
    for (size_t i = 0; i < MEMO_DEPTH; i++) {
        router->shortlist[i] = i < list.count ? list.nodes[i] : RONDO_NO_NODE;
    }
    return list.reason;
}

/* The list that the slot would have if every node were good. No change of health dates it. */
static void find_ideal_shortlist(rondo_router *router, const rondo_query *query, size_t slot) {
    const rondo_roster *roster = query->roster;
    rondo_reason reason;
    if (roster->zone_count == 1) {
        roster->ring->lookups.place(roster->ring, query->hash, MEMO_DEPTH, router->shortlist);
    } else if (!memo_recall(&roster->ideal_lists, slot, router->shortlist, &reason)) {
        reason = rank_shortlist(router,
                                &(rondo_query){roster, &roster->ideal, query->hash, RONDO_FOREVER});
        memo_note(&roster->ideal_lists, slot, router->shortlist, reason);
    }
}

/* Each node of a list is the best of those left, so the ill health of others cannot change it. */
static rondo_reason find_shortlist(rondo_router *router, const rondo_query *query, size_t slot) {
    if (query->roster->longest_list >= MEMO_DEPTH) {
        find_ideal_shortlist(router, query, slot);
        if (all_good(query->view, router->shortlist, MEMO_DEPTH)) {
            return RONDO_REASON_OWNER;
        }
    }
    return rank_shortlist(router, query);
}

static rondo_list list_of_slot(rondo_router *router, const rondo_query *query, size_t depth) {
    size_t slot = (size_t)(query->hash >> query->roster->slots->shift);
    rondo_list list = {.nodes = router->shortlist};
    if (query->view != &router->work.view) {
        list.reason = find_shortlist(router, query, slot);
    } else if (!memo_recall(&router->memo, slot, router->shortlist, &list.reason)) {
        list.reason = find_shortlist(router, query, slot);
        memo_note(&router->memo, slot, router->shortlist, list.reason);
    }
    for (size_t i = 0; i < depth; i++) {
        list.count += list.nodes[i] != RONDO_NO_NODE;
    }
    return list;
}

rondo_list rondo_route_list(rondo_route *route, uint64_t hash) {
    rondo_router *router = route->router;
    const rondo_roster *roster = router->roster;
    rondo_query query = {roster, route->query.view, hash, RONDO_FOREVER};
    if (query.view->plain) {
        roster->ring->lookups.place(roster->ring, hash, route->depth, router->work.ranker.list);
        return (rondo_list){router->work.ranker.list, route->depth, RONDO_REASON_OWNER};
    }
    if (roster->slots != NULL && route->depth <= MEMO_DEPTH) {
        return list_of_slot(router, &query, route->depth);
    }
    return rondo_rank(&router->work.ranker, &query, route->depth);
}

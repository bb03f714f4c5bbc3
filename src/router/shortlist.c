/* The start of a key's ranked list, from the cheapest source that has it. */
#include "ring/slots/lookups.h"
#include "router/route.h"

#include <string.h>

/*
 * Whether these first nodes of an order, or of an ideal list, also begin the key's list. Each node
 * of a list is the best of those left, so the ill health of others cannot change it.
 */
ALWAYS_INLINE bool stands(const rondo_query *query, const rondo_index *nodes, size_t count) {
    unsigned standings = STANDING_GOOD;
    for (size_t i = 1; i < count; i++) {
        standings |= query->view->standing[nodes[i]];
    }
    return (standings == STANDING_GOOD) & query->view->is_open[nodes[0]];
}

/* Whether no zone preference could reorder these first nodes of an order. */
ALWAYS_INLINE bool is_spread(const rondo_roster *roster, const rondo_index *nodes, size_t count) {
    bool spread = true;
    for (size_t i = 1; roster->zone_count > 1 && i < count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++) {
            spread &= roster->zone[nodes[earlier]] != roster->zone[nodes[i]];
        }
    }
    return spread;
}

/* Rank as deep as a memo goes, into the handle's shortlist. */
static rondo_reason rank_shortlist(rondo_router *router, const rondo_query *query) {
    size_t depth = min_size(MEMO_DEPTH, query->roster->longest_list);
    rondo_list list = rondo_rank(&router->work.ranker, query, depth);
    for (size_t i = 0; i < MEMO_DEPTH; i++) {
        router->shortlist[i] = i < list.count ? list.nodes[i] : 0;
    }
    return list.reason;
}

/* The slot's list if every node were good, which no change of health dates. */
static void find_ideal_shortlist(rondo_router *router, const rondo_query *query, size_t slot) {
    const rondo_roster *roster = query->roster;
    rondo_reason reason;
    if (roster->zone_count > 1 &&
        memo_recall(&roster->ideal.lists, slot, router->shortlist, &reason)) {
        return;
    }
    tabled_order(roster->slots, roster->slots->wide, query->hash, TABLED, router->shortlist);
    if (roster->zone_count > 1) {
        if (!is_spread(roster, router->shortlist, min_size(MEMO_DEPTH, roster->longest_list))) {
            rank_shortlist(router,
                           &(rondo_query){roster, &roster->ideal, query->hash, RONDO_FOREVER});
        }
        rondo_memo_note_for_good(&roster->ideal.lists, slot, router->shortlist, RONDO_REASON_OWNER);
    }
}

static rondo_reason find_shortlist(rondo_router *router, const rondo_query *query, size_t slot) {
    find_ideal_shortlist(router, query, slot);
    size_t depth = min_size(MEMO_DEPTH, query->roster->longest_list);
    return stands(query, router->shortlist, depth) ? RONDO_REASON_OWNER
                                                   : rank_shortlist(router, query);
}

static rondo_list list_of_slot(rondo_route *route, const rondo_query *query, size_t depth) {
    rondo_router *router = route->router;
    rondo_view *view = route->view;
    size_t slot = (size_t)(query->hash >> query->roster->slots->shift);
    rondo_list list = {.nodes = router->shortlist};
    if (!memo_recall(roster_lists(query->roster, view), slot, router->shortlist, &list.reason)) {
        list.reason = find_shortlist(router, query, slot);
        if (!view->healthy) {
            rondo_memo_note(&view->lists, slot, router->shortlist, list.reason);
        }
    }
    bool pressed_head = view->standing[list.nodes[0]] == STANDING_PRESSED;
    list.count = (uint32_t)min_size(depth, view->backups + pressed_head);
    return list;
}

rondo_list rondo_route_list(rondo_route *route, uint64_t hash) {
    rondo_router *router = route->router;
    const rondo_roster *roster = router->roster;
    rondo_query query = {roster, route->query.view, hash, RONDO_FOREVER};
    size_t depth = route->depth;
    if (query.view->open == 0) {
        return (rondo_list){0};
    }
    if (route->tries_order) {
        rondo_index *nodes = router->work.ranker.list;
        roster->ring->lookups.place(roster->ring, hash, depth, nodes);
        if (query.view->plain ||
            (is_spread(roster, nodes, depth) && stands(&query, nodes, depth))) {
            return (rondo_list){nodes, (uint32_t)depth, RONDO_REASON_OWNER};
        }
    }
    if (roster->slots != NULL && depth <= MEMO_DEPTH) {
        return list_of_slot(route, &query, depth);
    }
    return rondo_rank(&router->work.ranker, &query, depth);
}

/* ---- The same for many hashes, so that they wait for memory together ---- */

/* These two write the answers that they can, list the places of the rest, and count those. */
static size_t answer_from_orders(const rondo_route *route, const rondo_chunk *chunk) {
    const rondo_query *query = &route->query;
    const rondo_ring *ring = query->roster->ring;
    size_t depth = route->depth;
    ring->lookups.place_batch(ring, chunk->hashes, chunk->count, depth, route->replicas,
                              chunk->nodes);
    for (size_t i = 0; chunk->reasons != NULL && i < chunk->count; i++) {
        chunk->reasons[i] = RONDO_REASON_OWNER;
    }
    size_t left = 0;
    for (size_t i = 0; !query->view->plain && i < chunk->count; i++) {
        const rondo_index *nodes = &chunk->nodes[i * route->replicas];
        chunk->unsettled[left] = (uint16_t)i;
        bool spread = is_spread(query->roster, nodes, depth);
        left += !(stands(query, nodes, depth) & spread);
    }
    return left;
}

static size_t answer_from_memo(const rondo_route *route, rondo_chunk chunk, size_t length) {
    const rondo_memo memo = *roster_lists(route->query.roster, route->view);
    unsigned shift = route->query.roster->slots->shift;
    bool strict = route->router->options.strict;
    for (size_t i = 0; i < chunk.count; i++) {
        memo_prefetch(&memo, (size_t)(chunk.hashes[i] >> shift));
    }
    size_t left = 0;
    for (size_t i = 0; i < chunk.count; i++, chunk.nodes += route->replicas) {
        rondo_index three[MEMO_DEPTH];
        rondo_reason reason;
        memo_recall(&memo, (size_t)(chunk.hashes[i] >> shift), three, &reason);
        /* Backwards, so that a shorter list needs no branch. */
        chunk.nodes[length - 1] = three[2];
        chunk.nodes[length > 1] = three[1];
        chunk.nodes[0] = three[0];
        if (chunk.reasons != NULL) {
            chunk.reasons[i] = reason;
        }
        chunk.unsettled[left] = (uint16_t)i;
        left += (reason == RONDO_REASON_DOWN) | (strict & (reason != RONDO_REASON_OWNER));
    }
    return left;
}

static void pad(const rondo_route *route, const rondo_chunk *chunk, size_t length) {
    _Static_assert(RONDO_NO_NODE == 0xFFFF, "padding is all ones");
    if (length < route->replicas) {
        memset(chunk->nodes, 0xFF, chunk->count * route->replicas * sizeof *chunk->nodes);
    }
}

size_t rondo_route_answer_quickly(const rondo_route *route, const rondo_chunk *chunk) {
    const rondo_view *view = route->view;
    if (!route->steered && !route->ramping && view->open > 0) {
        if (route->tries_order) {
            pad(route, chunk, route->depth);
            return answer_from_orders(route, chunk);
        }
        if (route->query.roster->slots != NULL && route->depth <= MEMO_DEPTH && view->even) {
            size_t length = min_size(route->depth, view->backups);
            pad(route, chunk, length);
            return answer_from_memo(route, *chunk, length);
        }
    }
    for (size_t i = 0; i < chunk->count; i++) {
        chunk->unsettled[i] = (uint16_t)i;
    }
    return chunk->count;
}

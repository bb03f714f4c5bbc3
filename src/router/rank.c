/*
 * A ranked list is its head and then a few passes over the order, each taking the nodes of one
 * kind. The view says how many of that kind there are, so a pass reads only as much of the order
 * as it must, and none of it for a kind that has run out.
 */
#include "router/rank.h"

#include "ring/continuum/continuum.h"

#include <stdlib.h>

enum {
    /* On slots, timing one node by itself costs about as much as scanning this many together. */
    NODES_SCANNED_PER_TIMING = 24,
    SPARE_STEPS = 6 /* on a continuum, walking a little too far is cheaper than walking twice */
};

typedef struct ranking {
    rondo_ranker *room;
    rondo_query query;
    size_t depth; /* of the list that is asked for */
    size_t known; /* how much of the order is in `room` */
    size_t count;
    size_t zones_taken;
    size_t taken[OPEN_STANDINGS];
} ranking;

typedef struct pass {
    rondo_standing standing;
    bool new_zones; /* only nodes of zones that are not yet in the list */
    size_t left;    /* at most so many nodes still qualify */
    size_t at;      /* in the order */
} pass;

bool rondo_ranker_init(rondo_ranker *ranker, size_t room) {
    *ranker = (rondo_ranker){
        .order = malloc(room * sizeof *ranker->order),
        .list = malloc(room * sizeof *ranker->list),
        .preferences = malloc(room * sizeof *ranker->preferences),
        .few = malloc(room * sizeof *ranker->few),
        .wanted = calloc(room, sizeof *ranker->wanted),
        .node_taken = calloc(room, sizeof *ranker->node_taken),
        .zone_taken = calloc(room, sizeof *ranker->zone_taken),
        .taken_zones = malloc(room * sizeof *ranker->taken_zones),
    };
    return ranker->order != NULL && ranker->list != NULL && ranker->preferences != NULL &&
           ranker->few != NULL && ranker->wanted != NULL && ranker->node_taken != NULL &&
           ranker->zone_taken != NULL && ranker->taken_zones != NULL;
}

void rondo_ranker_free(rondo_ranker *ranker) {
    free(ranker->order);
    free(ranker->list);
    free(ranker->preferences);
    free(ranker->few);
    free(ranker->wanted);
    free(ranker->node_taken);
    free(ranker->zone_taken);
    free(ranker->taken_zones);
}

/* ---- Finding the next node of a kind ---- */

static uint32_t slot_of(const ranking *r) {
    return (uint32_t)(r->query.hash >> r->query.roster->slots->shift);
}

static void read_order(ranking *r, size_t depth) {
    const rondo_roster *roster = r->query.roster;
    const rondo_ring *ring = roster->ring;
    r->known = min_size(depth, ring->depth);
    if (roster->slots != NULL && r->known > TABLED) {
        r->known =
            rondo_slots_scan_on(roster->slots, slot_of(r), r->known, ring->depth, r->room->order);
    } else {
        ring->lookups.place(ring, r->query.hash, r->known, r->room->order);
    }
}

static bool is_available(const ranking *r, rondo_index node) {
    return !r->room->node_taken[node] && query_admits(&r->query, node);
}

static bool qualifies(const ranking *r, const pass *p, rondo_index node) {
    return r->query.view->standing[node] == p->standing && is_available(r, node) &&
           !(p->new_zones && r->room->zone_taken[r->query.roster->zone[node]]);
}

/* List the nodes that qualify in `room->few`, a zone at a time, and count them. */
static size_t list_qualified(const ranking *r, const pass *p) {
    const uint16_t *zone = r->query.roster->zone;
    const rondo_group *group = &r->query.view->groups[p->standing];
    size_t count = 0;
    for (size_t i = 0; i < group->count; i++) {
        rondo_index node = group->nodes[i];
        if (p->new_zones && r->room->zone_taken[zone[node]]) {
            i += group->in_zone[zone[node]] - 1U;
        } else {
            r->room->few[count] = node;
            count += is_available(r, node);
        }
    }
    return count;
}

/* When few nodes qualify they lie deep in the order, and it is quicker to ask after just those. */
static rondo_index first_of_few(const ranking *r, const pass *p) {
    const rondo_roster *roster = r->query.roster;
    size_t count = list_qualified(r, p);
    if (count <= 1) {
        return count == 1 ? r->room->few[0] : RONDO_NO_NODE;
    }
    if (roster->slots != NULL) {
        return rondo_slots_first_among(roster->slots, slot_of(r), r->room->few, count);
    }
    flag_nodes(r->room->wanted, roster, r->room->few, count, true);
    rondo_index first = rondo_continuum_first_among(roster->ring, r->query.hash, r->room->wanted);
    flag_nodes(r->room->wanted, roster, r->room->few, count, false);
    return first;
}

/* Enough of the order to finish the list nine times in ten, since a second scan is dear. */
static size_t ample_depth(const ranking *r, const pass *p) {
    return r->known + (r->depth - r->count + 2) * r->query.roster->ring->depth / p->left;
}

/* `wanted` is how many more nodes the list has room for. */
static rondo_index next_of(ranking *r, pass *p, size_t wanted) {
    const rondo_roster *roster = r->query.roster;
    size_t nodes = roster->ring->depth;
    wanted = min_size(wanted, p->left);
    for (; p->at < nodes; p->at++) {
        if (p->at == r->known) {
            /* Weights can upset the guess, so a second one goes much further. */
            size_t depth = max_size(r->known + wanted * nodes / p->left + 1,
                                    r->known > TABLED ? 3 * r->known : 0);
            size_t scan_cost = roster->slots != NULL ? nodes / NODES_SCANNED_PER_TIMING : 0;
            if (p->left * wanted <= scan_cost + 2 * depth) {
                return first_of_few(r, p);
            }
            read_order(r, max_size(depth, min_size(scan_cost / 4, ample_depth(r, p))));
        }
        if (qualifies(r, p, r->room->order[p->at])) {
            return r->room->order[p->at++];
        }
    }
    return RONDO_NO_NODE;
}

/* ---- Building the list ---- */

static void take_zone(ranking *r, uint16_t zone) {
    if (!r->room->zone_taken[zone]) {
        r->room->zone_taken[zone] = true;
        r->room->taken_zones[r->zones_taken++] = zone;
    }
}

static void forget_zones(ranking *r) {
    while (r->zones_taken > 0) {
        r->room->zone_taken[r->room->taken_zones[--r->zones_taken]] = false;
    }
}

static void take(ranking *r, rondo_index node) {
    r->room->list[r->count++] = node;
    r->room->node_taken[node] = true;
    r->taken[r->query.view->standing[node]]++;
    take_zone(r, r->query.roster->zone[node]);
}

static void take_all(ranking *r, rondo_standing standing, bool new_zones, size_t depth) {
    if (r->count >= depth) {
        return;
    }
    const rondo_group *group = &r->query.view->groups[standing];
    pass p = {standing, new_zones, group->count - (new_zones ? 0 : r->taken[standing]), 0};
    for (size_t i = 0; new_zones && i < r->zones_taken; i++) {
        p.left -= group->in_zone[r->room->taken_zones[i]];
    }
    while (r->count < depth && p.left > 0) {
        rondo_index node = next_of(r, &p, depth - r->count);
        if (node == RONDO_NO_NODE) {
            return;
        }
        take(r, node);
        p.left -= new_zones ? group->in_zone[r->query.roster->zone[node]] : 1;
    }
}

static void take_backups(ranking *r, size_t depth) {
    if (r->query.roster->zone_count > 1) {
        take_all(r, STANDING_GOOD, true, depth);
        take_all(r, STANDING_LOW, true, depth);
    }
    take_all(r, STANDING_GOOD, false, depth);
    take_all(r, STANDING_LOW, false, depth);
}

/* The longest-standing node admits every key, so this ends. */
static rondo_index find_owner(ranking *r) {
    for (size_t at = 0;; at++) {
        if (at == r->known) {
            read_order(r, 2 * at + 1);
        }
        if (query_admits(&r->query, r->room->order[at])) {
            return r->room->order[at];
        }
    }
}

/* The stand-in is the owner's first backup, which holds a copy, so the owner's zone counts. */
static rondo_reason take_head(ranking *r) {
    rondo_index owner = find_owner(r);
    if (r->query.view->is_open[owner]) {
        take(r, owner);
        return owner == r->room->order[0] ? RONDO_REASON_OWNER : RONDO_REASON_PREVIOUS_OWNER;
    }
    take_zone(r, r->query.roster->zone[owner]);
    take_backups(r, 1);
    forget_zones(r);
    if (r->count == 0) {
        return RONDO_REASON_LAST_RESORT;
    }
    take_zone(r, r->query.roster->zone[r->room->list[0]]);
    return RONDO_REASON_STAND_IN;
}

static rondo_list preference_list(rondo_ranker *ranker, const rondo_query *query, size_t depth) {
    const rondo_ring *ring = query->roster->ring;
    size_t count = rondo_ring_preference_list(ring, query->hash, depth,
                                              query->view->healthy ? NULL : query->view->is_open,
                                              ranker->preferences);
    for (size_t i = 0; i < count; i++) {
        ranker->list[i] = ranker->preferences[i].node;
    }
    const rondo_preference *head = &ranker->preferences[0];
    bool at_home = query->view->healthy ||
                   (!head->fallback && head->position == rondo_ring_partition(ring, query->hash));
    return (rondo_list){ranker->list, (uint32_t)count,
                        at_home ? RONDO_REASON_OWNER : RONDO_REASON_STAND_IN};
}

rondo_list rondo_rank(rondo_ranker *ranker, const rondo_query *query, size_t depth) {
    if (query->roster->layout == RONDO_LAYOUT_PARTITIONS) {
        return preference_list(ranker, query, depth);
    }
    ranking r = {.room = ranker, .query = *query, .depth = depth};
    read_order(&r, query->roster->slots != NULL ? TABLED : depth + SPARE_STEPS);
    rondo_reason reason = take_head(&r);
    take_backups(&r, depth);
    if (query->admitted_by_ms != RONDO_FOREVER) {
        r.query.admitted_by_ms = RONDO_FOREVER;
        take_all(&r, STANDING_GOOD, false, depth);
        take_all(&r, STANDING_LOW, false, depth);
    }
    take_all(&r, STANDING_PRESSED, false, 1);

    forget_zones(&r);
    for (size_t i = 0; i < r.count; i++) {
        ranker->node_taken[ranker->list[i]] = false;
    }
    return (rondo_list){ranker->list, (uint32_t)r.count, reason};
}

rondo_index rondo_rank_owner(rondo_ranker *ranker, const rondo_query *query) {
    return find_owner(&(ranking){.room = ranker, .query = *query});
}

rondo_index rondo_rank_last_resort(rondo_ranker *ranker, const rondo_query *query,
                                   const rondo_index *tried, size_t tried_count) {
    ranking r = {.room = ranker, .query = *query};
    r.query.admitted_by_ms = RONDO_FOREVER;
    pass p = {STANDING_PRESSED, false, query->view->groups[STANDING_PRESSED].count, 0};
    flag_nodes(ranker->node_taken, query->roster, tried, tried_count, true);
    rondo_index node = p.left > 0 ? next_of(&r, &p, 1) : RONDO_NO_NODE;
    flag_nodes(ranker->node_taken, query->roster, tried, tried_count, false);
    return node;
}

/* First drafts of a ring, for the search to mend. */
#include "base/random.h"
#include "base/support.h"
#include "ring/partitions/claim/heap.h"
#include "ring/partitions/claim/problem.h"

#include <stdlib.h>

/* ---- From the origins ---- */

bool rondo_claim_hand_over(const claim_problem *problem, const uint32_t *counts,
                           rondo_index *owners) {
    uint32_t *progress = calloc(problem->count, sizeof *progress);
    heap takers = {calloc(problem->count, sizeof *takers.entries), 0};
    bool ok = progress != NULL && takers.entries != NULL;
    uint64_t seed = 0;
    const claimant *claimants = problem->claimants;

    /* Each giver and each taker keeps an even pace round the ring, from a phase of its own. */
    for (size_t i = 0; ok && i < problem->count; i++) {
        if (counts[i] > claimants[i].held) {
            progress[i] = counts[i] - claimants[i].held;
            heap_push(&takers, UINT32_MAX, i);
        } else {
            progress[i] = random_below(&seed, claimants[i].held);
        }
    }
    for (size_t position = 0; ok && position < problem->partitions; position++) {
        rondo_index owner = problem->origins[position];
        if (owner != RONDO_NO_NODE && claimants[owner].held > counts[owner]) {
            progress[owner] += claimants[owner].held - counts[owner];
            if (progress[owner] >= claimants[owner].held) {
                progress[owner] -= claimants[owner].held;
                owner = RONDO_NO_NODE;
            }
        }
        if (owner == RONDO_NO_NODE) {
            owner = heap_pop(&takers);
            if (--progress[owner] > 0) {
                uint64_t owed = counts[owner] - claimants[owner].held;
                heap_push(&takers, ((uint64_t)progress[owner] << 31) / owed, owner);
            }
        }
        owners[position] = owner;
    }
    free(progress);
    free(takers.entries);
    return ok;
}

/* ---- In columns ---- */

/*
 * Cut the ring into as many rows as the largest count, and fill them a column at a time, largest
 * first. A claimant's positions then lie at least a row apart, across the wrap too.
 */
bool rondo_claim_deal_columns(const claim_problem *problem, const uint32_t *counts,
                              rondo_index *owners) {
    heap queue = {calloc(problem->count, sizeof *queue.entries), 0};
    if (queue.entries == NULL) {
        return false;
    }
    size_t rows = 1;
    for (size_t i = 0; i < problem->count; i++) {
        heap_push(&queue, counts[i], i);
        rows = max_size(rows, counts[i]);
    }
    size_t width = problem->partitions / rows;
    size_t wider_rows = problem->partitions % rows;
    for (size_t cell = 0; queue.count > 0;) {
        rondo_index owner = heap_pop(&queue);
        for (size_t end = cell + counts[owner]; cell < end; cell++) {
            size_t row = cell % rows;
            owners[row * width + min_size(row, wider_rows) + cell / rows] = owner;
        }
    }
    free(queue.entries);
    return true;
}

/* ---- By need ---- */

enum {
    MAX_PASSED = 65 /* one more than the widest spacing: among so many, one fits */
};

typedef struct zone_hand {
    heap claimants; /* by what they have left to place */
    uint32_t left;
    uint32_t first; /* its lowest position, or UINT32_MAX */
} zone_hand;

typedef struct dealer {
    const claim_problem *problem;
    rondo_index *owners;
    uint32_t position;
    uint32_t *left;
    zone_hand *hands;
    heap zones; /* by the length of ring that they still need */
} dealer;

typedef struct offer {
    rondo_index claimant;
    uint64_t cost;
} offer;

static void queue_zone(dealer *deal, size_t zone) {
    const zone_hand *hand = &deal->hands[zone];
    if (hand->left > 0) {
        size_t busiest = deal->left[heap_top(&hand->claimants)];
        size_t need = max_size((size_t)hand->left * deal->problem->zone_spacing,
                               busiest * deal->problem->spacing);
        heap_push(&deal->zones, (uint64_t)need << 16 | min_size(hand->left, UINT16_MAX), zone);
    }
}

/* The claimant already dealt at `offset` from the position, or RONDO_NO_NODE. */
static rondo_index dealt_at(const dealer *deal, uint32_t offset) {
    uint32_t position = (deal->position + offset) & (deal->problem->partitions - 1);
    return position < deal->position ? deal->owners[position] : RONDO_NO_NODE;
}

static uint64_t node_cost(const dealer *deal, rondo_index candidate) {
    uint64_t cost = 0;
    for (uint32_t distance = 1; distance < deal->problem->spacing; distance++) {
        uint64_t weight = node_clash_weight(deal->problem, distance);
        cost += dealt_at(deal, distance) == candidate ? weight : 0;
        cost += dealt_at(deal, 0 - distance) == candidate ? weight : 0;
    }
    return cost;
}

static bool in_zone(const dealer *deal, uint32_t offset, size_t zone) {
    rondo_index owner = dealt_at(deal, offset);
    return owner != RONDO_NO_NODE && deal->problem->claimants[owner].zone == zone;
}

/* A zone too full to be spaced gains most room from each clash by taking two in a row. */
static uint64_t zone_cost(const dealer *deal, size_t zone) {
    uint64_t spacing = deal->problem->zone_spacing;
    uint64_t cost = 0;
    for (uint32_t distance = 1; distance < spacing; distance++) {
        cost += (uint64_t)in_zone(deal, distance, zone) + in_zone(deal, 0 - distance, zone);
    }
    const zone_hand *hand = &deal->hands[zone];
    uint64_t room = (uint64_t)deal->problem->partitions - deal->position + hand->first;
    bool too_full = spacing * (hand->left + 1) - 1 > room;
    return cost - (cost > 0 && too_full && in_zone(deal, 0 - 1U, zone));
}

/* The neediest of a zone's claimants among those that clash least here. It may be dealt. */
static offer best_in_zone(dealer *deal, size_t zone, bool deal_it) {
    heap *queue = &deal->hands[zone].claimants;
    rondo_index passed[MAX_PASSED];
    size_t count = 0;
    offer best = {RONDO_NO_NODE, UINT64_MAX};
    while (best.cost > 0 && queue->count > 0 && count < MAX_PASSED) {
        rondo_index candidate = passed[count++] = heap_pop(queue);
        uint64_t cost = node_cost(deal, candidate) << 8;
        best = cost < best.cost ? (offer){candidate, cost} : best;
    }
    while (count-- > 0) {
        deal->left[passed[count]] -= deal_it && passed[count] == best.claimant;
        if (deal->left[passed[count]] > 0) {
            heap_push(queue, deal->left[passed[count]], passed[count]);
        }
    }
    return best;
}

static void deal_next(dealer *deal) {
    uint16_t passed[MAX_PASSED];
    size_t count = 0;
    size_t chosen = 0;
    uint64_t least = UINT64_MAX;
    while (least > 0 && deal->zones.count > 0 && count < MAX_PASSED) {
        uint16_t zone = passed[count++] = heap_pop(&deal->zones);
        uint64_t cost = best_in_zone(deal, zone, false).cost + zone_cost(deal, zone);
        chosen = cost < least ? zone : chosen;
        least = cost < least ? cost : least;
    }
    zone_hand *hand = &deal->hands[chosen];
    deal->owners[deal->position] = best_in_zone(deal, chosen, true).claimant;
    hand->left--;
    hand->first = (uint32_t)min_size(hand->first, deal->position);
    while (count-- > 0) {
        queue_zone(deal, passed[count]);
    }
}

/* Give each zone its stretch of `entries`, and queue its claimants there. */
static void take_up_hands(dealer *deal, const uint32_t *counts, uint64_t *entries) {
    const claim_problem *problem = deal->problem;
    for (size_t i = 0; i < problem->count; i++) {
        deal->hands[problem->claimants[i].zone].claimants.count++;
    }
    for (size_t zone = 0; zone < problem->zone_count; zone++) {
        size_t size = deal->hands[zone].claimants.count;
        deal->hands[zone] = (zone_hand){{entries, 0}, 0, UINT32_MAX};
        entries += size;
    }
    for (size_t i = 0; i < problem->count; i++) {
        zone_hand *hand = &deal->hands[problem->claimants[i].zone];
        hand->left += deal->left[i] = counts[i];
        if (counts[i] > 0) {
            heap_push(&hand->claimants, counts[i], i);
        }
    }
    deal->zones.entries = entries;
    for (size_t zone = 0; zone < problem->zone_count; zone++) {
        queue_zone(deal, zone);
    }
}

/* Each position goes to the neediest zone, and its neediest claimant, that fit there. */
bool rondo_claim_deal_by_need(const claim_problem *problem, const uint32_t *counts,
                              rondo_index *owners) {
    dealer deal = {problem, owners, .left = calloc(problem->count, sizeof *deal.left),
                   .hands = calloc(problem->zone_count, sizeof *deal.hands)};
    uint64_t *entries = calloc(problem->count + problem->zone_count, sizeof *entries);
    bool ok = deal.left != NULL && deal.hands != NULL && entries != NULL;
    if (ok) {
        take_up_hands(&deal, counts, entries);
        for (; deal.position < problem->partitions; deal.position++) {
            deal_next(&deal);
        }
    }
    free(deal.left);
    free(deal.hands);
    free(entries);
    return ok;
}

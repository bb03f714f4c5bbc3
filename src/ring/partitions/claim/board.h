/* A ring being rearranged. It prices a change in a few instructions and remembers its best. */
#ifndef RONDO_RING_PARTITIONS_CLAIM_BOARD_H
#define RONDO_RING_PARTITIONS_CLAIM_BOARD_H

#include "base/support.h"
#include "ring/partitions/claim/problem.h"

#include <string.h>

typedef uint16_t lanes __attribute__((vector_size(16)));

enum {
    LANE_COUNT = sizeof(lanes) / sizeof(uint16_t),
    MAX_WINDOW = 128 /* a position and those within the widest spacing of it, in whole vectors */
};

/* The positions that the board keeps track of. Of each clashing pair, at least one. */
typedef enum position_kind {
    NODE_CLASHING,
    ZONE_CLASHING,
    MOVED,
    UNSAVED, /* `best` is out of date there */
    POSITION_KINDS
} position_kind;

/* Positions, each at most once. One may linger after its reason has gone, until it is drawn. */
typedef struct position_set {
    uint32_t *positions;
    uint32_t count;
} position_set;

/* A circular list of positions for each claimant. */
typedef struct position_lists {
    uint32_t *next;
    uint32_t *previous;
    uint32_t *cursors; /* UINT32_MAX for an empty list */
} position_lists;

typedef struct board {
    const claim_problem *problem;
    uint32_t mask;
    uint32_t reach; /* the farthest apart that two positions can clash */
    uint32_t window;
    uint16_t node_weights[MAX_WINDOW]; /* of a clash with each position, from -reach on */
    uint16_t zone_weights[MAX_WINDOW];

    /* Both continue past each end, so that a window never wraps. */
    rondo_index *owners;
    uint16_t *zones;
    const rondo_index *origins;
    uint32_t *counts;
    claim_score score;

    position_lists by_owner;
    position_lists by_origin;
    position_set sets[POSITION_KINDS];
    uint8_t *marks; /* for each position, a bit for each set that holds it */

    rondo_index *best;
    claim_score best_score;
    void *memory;
} board;

/* Start from `owners`, which from then on holds the best seen. False without memory. */
bool rondo_board_open(board *ring, const claim_problem *problem, rondo_index *owners);
void rondo_board_close(board *ring);

void rondo_board_give(board *ring, uint32_t position, rondo_index taker);

/* Save the owners if they are the best yet. */
void rondo_board_save(board *ring);

/* Save them regardless. */
void rondo_board_settle(board *ring);

/* The weight of the positions around `cell` that hold `value`. */
ALWAYS_INLINE int32_t weigh_window(const board *ring, const uint16_t *cell, const uint16_t *weights,
                                   uint16_t value) {
    lanes sum = {0};
    uint32_t at = 0;
    do {
        lanes held;
        lanes weight;
        memcpy(&held, cell - ring->reach + at, sizeof held);
        memcpy(&weight, weights + at, sizeof weight);
        sum += (lanes)(held == value) & weight;
    } while (UNLIKELY((at += LANE_COUNT) < ring->window));
    uint64_t halves[2];
    memcpy(halves, &sum, sizeof halves);
    return (int32_t)((halves[0] + halves[1]) * 0x0001000100010001U >> 48);
}

ALWAYS_INLINE int32_t node_clashes_at(const board *ring, uint32_t position, rondo_index owner) {
    return weigh_window(ring, &ring->owners[position], ring->node_weights, owner);
}

ALWAYS_INLINE int32_t zone_clashes_at(const board *ring, uint32_t position, uint16_t zone) {
    return weigh_window(ring, &ring->zones[position], ring->zone_weights, zone);
}

ALWAYS_INLINE bool is_of_kind(const board *ring, uint32_t position, position_kind kind) {
    switch (kind) {
    case NODE_CLASHING:
        return node_clashes_at(ring, position, ring->owners[position]) > 0;
    case ZONE_CLASHING:
        return zone_clashes_at(ring, position, ring->zones[position]) > 0;
    default:
        return ring->origins != NULL && ring->owners[position] != ring->origins[position];
    }
}

ALWAYS_INLINE void set_remove(board *ring, position_kind kind, uint32_t entry) {
    position_set *set = &ring->sets[kind];
    ring->marks[set->positions[entry]] &= (uint8_t) ~(1U << kind);
    set->positions[entry] = set->positions[--set->count];
}

/* The change in the score, balance aside, if a position went to `taker`, who does not own it. */
ALWAYS_INLINE claim_score price_handing(const board *ring, uint32_t position, rondo_index taker) {
    rondo_index giver = ring->owners[position];
    rondo_index origin = ring->origins != NULL ? ring->origins[position] : RONDO_NO_NODE;
    return (claim_score){
        .node_clashes =
            node_clashes_at(ring, position, taker) - node_clashes_at(ring, position, giver),
        .zone_clashes = zone_clashes_at(ring, position, ring->problem->claimants[taker].zone) -
                        zone_clashes_at(ring, position, ring->zones[position]),
        .transfers = (giver == origin) - (taker == origin),
    };
}

/* The change in imbalance if `giver` had one partition fewer and `taker` one more. */
ALWAYS_INLINE int64_t price_counts(const board *ring, rondo_index giver, rondo_index taker) {
    const claimant *from = &ring->problem->claimants[giver];
    const claimant *to = &ring->problem->claimants[taker];
    return giver == taker
               ? 0
               : (ring->counts[giver] <= from->least) - (ring->counts[giver] > from->most) +
                     (ring->counts[taker] >= to->most) - (ring->counts[taker] < to->least);
}

ALWAYS_INLINE claim_score price_gift(const board *ring, uint32_t position, rondo_index taker) {
    claim_score change = price_handing(ring, position, taker);
    change.imbalance = price_counts(ring, ring->owners[position], taker);
    return change;
}

/* The change if two positions with different owners exchanged them. */
ALWAYS_INLINE claim_score price_swap(const board *ring, uint32_t a, uint32_t b) {
    claim_score change =
        score_sum(price_handing(ring, a, ring->owners[b]), price_handing(ring, b, ring->owners[a]));
    /* Each was priced as if the other stayed. On a tiny ring they meet both ways round. */
    for (uint32_t at = (b - a + ring->reach) & ring->mask; at <= 2 * ring->reach;
         at += ring->mask + 1) {
        change.node_clashes -= 2 * ring->node_weights[at];
        change.zone_clashes -= ring->zones[a] != ring->zones[b] ? 2 * ring->zone_weights[at] : 0;
    }
    return change;
}

#endif

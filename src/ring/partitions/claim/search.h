/* Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983) over a board, in whole numbers. */
#ifndef RONDO_RING_PARTITIONS_CLAIM_SEARCH_H
#define RONDO_RING_PARTITIONS_CLAIM_SEARCH_H

#include "ring/partitions/claim/board.h"

/* What a rise of one in each part of the score costs. Each 100 halves a change's chance. */
typedef claim_score claim_prices;

/* A run of trials, over which the prices move steadily from `first` to `last`. */
typedef struct claim_stage {
    claim_prices first;
    claim_prices last;
    uint32_t effort;   /* trials for each position that has moved or clashes */
    bool clashes_only; /* look only near clashes, and stop once they are down to the goal */
} claim_stage;

/* Go on from where the board stands, until the stage ends or the best is as good as `goal`. */
void rondo_claim_anneal(board *ring, const claim_stage *stage, const claim_score *goal);

/*
 * Break up a regular pattern at no cost to the score. Stripes leave no room for a later change, and
 * send all the fallbacks for one node to one other.
 */
void rondo_claim_shuffle(board *ring);

#endif

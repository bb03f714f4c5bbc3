/* First drafts of a ring from nothing, for the search to mend. */
#include "base/support.h"
#include "ring/partitions/claim/dealing.h"

#include <stdlib.h>
#include <string.h>

offer rondo_claim_take_fittest(const claim_problem *problem, const rondo_index *owners,
                               uint32_t position, bool zones_count, heap *queue) {
    uint64_t passed[MAX_PASSED];
    size_t count = 0;
    size_t patience = 2 * max_size(problem->spacing, problem->zone_spacing);
    offer best = {RONDO_NO_NODE, UINT64_MAX};
    while (best.cost > 0 && queue->count > 0 && count < patience) {
        passed[count++] = queue->entries[0];
        rondo_index candidate = heap_pop(queue);
        uint64_t cost = clash_cost(problem, owners, position, candidate, zones_count);
        best = cost < best.cost ? (offer){candidate, cost} : best;
    }
    while (count-- > 0) {
        if (entry_number(passed[count]) != best.claimant) {
            heap_push(queue, entry_urgency(passed[count]), entry_number(passed[count]));
        }
    }
    return best;
}

heap *rondo_claim_zone_queues(const claim_problem *problem) {
    size_t count = problem->zone_count + 1;
    heap *queues = calloc(1, count * sizeof *queues + 2 * sizeof(uint64_t) * problem->count);
    if (queues == NULL) {
        return NULL;
    }
    for (size_t i = 0; i < problem->count; i++) {
        queues[problem->claimants[i].zone].count++;
    }
    uint64_t *entries = (uint64_t *)(queues + count);
    for (size_t zone = 0; zone < count; zone++) {
        size_t room = queues[zone].count;
        queues[zone] = (heap){entries, 0};
        entries += room;
    }
    return queues;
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

typedef struct zone_tally {
    uint32_t left;
    uint32_t first; /* its lowest position, or UINT32_MAX */
} zone_tally;

typedef struct dealer {
    const claim_problem *problem;
    rondo_index *owners;
    uint32_t position;
    uint32_t *left;
    zone_tally *tallies;
    heap *claimants; /* for each zone, by what they have left to place */
    heap *zones;     /* by the length of ring that they still need */
} dealer;

static void queue_claimant(dealer *deal, size_t number) {
    if (deal->left[number] > 0) {
        heap_push(&deal->claimants[deal->problem->claimants[number].zone], deal->left[number],
                  number);
    }
}

static void queue_zone(dealer *deal, size_t zone) {
    size_t left = deal->tallies[zone].left;
    if (left > 0) {
        size_t busiest = deal->left[heap_top(&deal->claimants[zone])];
        size_t need =
            max_size(left * deal->problem->zone_spacing, busiest * deal->problem->spacing);
        heap_push(deal->zones, (uint64_t)need << 16 | min_size(left, UINT16_MAX), zone);
    }
}

/* A zone too full to be spaced gains most room from each clash by taking two in a row. */
static bool must_double(const dealer *deal, size_t zone) {
    const claim_problem *problem = deal->problem;
    const zone_tally *tally = &deal->tallies[zone];
    uint64_t room = (uint64_t)problem->partitions - deal->position + tally->first;
    return (uint64_t)problem->zone_spacing * (tally->left + 1) - 1 > room &&
           in_zone(problem, owner_near(problem, deal->owners, deal->position - 1), zone);
}

/* The zone's best claimant for the position, taken out of its queue. */
static offer offer_of(dealer *deal, size_t zone) {
    const claim_problem *problem = deal->problem;
    offer best = rondo_claim_take_fittest(problem, deal->owners, deal->position, false,
                                          &deal->claimants[zone]);
    best.cost = clash_cost(problem, deal->owners, deal->position, best.claimant, true);
    best.cost -= best.cost > 0 && must_double(deal, zone);
    return best;
}

static void deal_next(dealer *deal) {
    rondo_index passed[MAX_PASSED];
    size_t count = 0;
    offer best = {RONDO_NO_NODE, UINT64_MAX};
    do {
        offer next = offer_of(deal, heap_pop(deal->zones));
        passed[count++] = next.claimant;
        best = count == 1 || next.cost < best.cost ? next : best;
    } while (best.cost > 0 && deal->zones->count > 0 && count < MAX_PASSED);

    deal->owners[deal->position] = best.claimant;
    deal->left[best.claimant]--;
    zone_tally *tally = &deal->tallies[deal->problem->claimants[best.claimant].zone];
    tally->left--;
    tally->first = (uint32_t)min_size(tally->first, deal->position);
    while (count-- > 0) {
        queue_claimant(deal, passed[count]);
        queue_zone(deal, deal->problem->claimants[passed[count]].zone);
    }
}

static void deal_all(dealer *deal, const uint32_t *counts) {
    const claim_problem *problem = deal->problem;
    deal->zones = &deal->claimants[problem->zone_count];
    for (size_t i = 0; i < problem->count; i++) {
        deal->left[i] = counts[i];
        deal->tallies[problem->claimants[i].zone].left += counts[i];
        queue_claimant(deal, i);
    }
    for (size_t zone = 0; zone < problem->zone_count; zone++) {
        deal->tallies[zone].first = UINT32_MAX;
        queue_zone(deal, zone);
    }
    memset(deal->owners, 0xFF, problem->partitions * sizeof *deal->owners);
    for (; deal->position < problem->partitions; deal->position++) {
        deal_next(deal);
    }
}

/* Each position goes to the neediest zone, and its neediest claimant, that fit there. */
bool rondo_claim_deal_by_need(const claim_problem *problem, const uint32_t *counts,
                              rondo_index *owners) {
    dealer deal = {problem, owners, .left = calloc(problem->count, sizeof *deal.left),
                   .tallies = calloc(problem->zone_count, sizeof *deal.tallies),
                   .claimants = rondo_claim_zone_queues(problem)};
    bool ok = deal.left != NULL && deal.tallies != NULL && deal.claimants != NULL;
    if (ok) {
        deal_all(&deal, counts);
    }
    free(deal.left);
    free(deal.tallies);
    free(deal.claimants);
    return ok;
}

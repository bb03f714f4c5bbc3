/* How many partitions each claimant is due, and what follows from those numbers alone. */
#include "base/support.h"
#include "ring/partitions/claim/heap.h"
#include "ring/partitions/claim/problem.h"

#include <stdlib.h>

/* Share out what the capped claimants leave. Returns whether that put another over the cap. */
static bool share_out(claim_problem *problem, double cap) {
    const double slip = 1e-7; /* of rounding; all claimants' together stay far below one */
    double left = problem->partitions;
    double weight = 0;
    for (size_t i = 0; i < problem->count; i++) {
        left -= problem->claimants[i].capped ? cap : 0;
        weight += problem->claimants[i].capped ? 0 : problem->claimants[i].node->weight;
    }
    bool overflowed = false;
    for (size_t i = 0; i < problem->count; i++) {
        claimant *each = &problem->claimants[i];
        each->quota = each->capped ? cap : left * (each->node->weight / weight);
        each->least = (uint32_t)(each->quota + slip);
        each->most = each->least + (each->quota > each->least + slip);
        if (each->most > cap) {
            overflowed = each->capped = true;
        }
    }
    return overflowed;
}

void rondo_claim_set_quotas(claim_problem *problem, size_t spacing) {
    size_t partitions = problem->partitions;
    spacing = min_size(spacing, partitions);
    size_t even = (partitions + problem->count - 1) / problem->count;
    size_t cap = problem->count < spacing ? partitions : max_size(partitions / spacing, even);
    while (share_out(problem, (double)cap)) {
    }
    problem->spacing = (uint32_t)min_size(spacing, problem->count);
    for (size_t i = 0; i < problem->count; i++) {
        problem->crowded |= problem->claimants[i].most > partitions / problem->spacing;
    }
}

/* How much a claimant deserves to have its quota rounded up. It only falls as others are. */
static uint64_t merit(const claim_problem *problem, const claimant *each, uint32_t zone_total) {
    uint32_t room = problem->partitions / problem->zone_spacing;
    bool spaced = each->most <= problem->partitions / problem->spacing;
    bool saves_transfer = problem->origins != NULL && each->held > each->least;
    uint64_t zone_ease = 3 - min_size(zone_total < room ? 0 : zone_total - room + 1, 3);
    uint64_t remainder = (uint64_t)((each->quota - each->least) * UINT16_MAX);
    return (uint64_t)spaced << 20 | zone_ease << 18 | (uint64_t)saves_transfer << 17 | remainder;
}

bool rondo_claim_round_quotas(const claim_problem *problem, uint32_t *counts) {
    heap queue = {calloc(problem->count + problem->zone_count, sizeof *queue.entries), 0};
    if (queue.entries == NULL) {
        return false;
    }
    uint64_t *zone_totals = queue.entries + problem->count;
    uint32_t left = problem->partitions;
    for (size_t i = 0; i < problem->count; i++) {
        counts[i] = problem->claimants[i].least;
        zone_totals[problem->claimants[i].zone] += counts[i];
        left -= counts[i];
        if (problem->claimants[i].most > counts[i]) {
            heap_push(&queue, UINT32_MAX, i);
        }
    }
    while (left > 0) {
        uint64_t promised = entry_urgency(queue.entries[0]);
        uint16_t next = heap_pop(&queue);
        const claimant *each = &problem->claimants[next];
        uint64_t now = merit(problem, each, (uint32_t)zone_totals[each->zone]);
        if (now < promised) {
            heap_push(&queue, now, next);
        } else {
            counts[next]++;
            zone_totals[each->zone]++;
            left--;
        }
    }
    free(queue.entries);
    return true;
}

/* All move but what each claimant can keep, with quotas rounded up where that keeps more. */
size_t rondo_claim_least_transfers(const claim_problem *problem) {
    if (problem->origins == NULL) {
        return 0;
    }
    size_t kept = 0;
    size_t could_keep_more = 0;
    size_t rounded_up = problem->partitions;
    for (size_t i = 0; i < problem->count; i++) {
        const claimant *each = &problem->claimants[i];
        kept += min_size(each->held, each->least);
        could_keep_more += each->held > each->least && each->most > each->least;
        rounded_up -= each->least;
    }
    return problem->partitions - kept - min_size(could_keep_more, rounded_up);
}

/* A node clashes least when its gaps are even. */
static int64_t least_node_clashes(const claim_problem *problem, const uint32_t *counts) {
    int64_t clashes = 0;
    for (size_t i = 0; i < problem->count; i++) {
        if (counts[i] > 0) {
            uint32_t gap = problem->partitions / counts[i];
            int64_t wider = problem->partitions % counts[i];
            clashes += wider * node_clash_weight(problem, gap + 1) +
                       (counts[i] - wider) * node_clash_weight(problem, gap);
        }
    }
    return clashes;
}

/* A zone's gaps add up to the ring, and each clash shortens one by less than the spacing. */
static int64_t least_zone_clashes(const claim_problem *problem, const uint32_t *counts,
                                  uint32_t *zone_totals) {
    for (size_t i = 0; i < problem->count; i++) {
        zone_totals[problem->claimants[i].zone] += counts[i];
    }
    int64_t spacing = problem->zone_spacing;
    int64_t shortfall = 0;
    for (size_t zone = 0; zone < problem->zone_count; zone++) {
        int64_t needed = spacing * zone_totals[zone];
        shortfall += needed > problem->partitions ? needed - problem->partitions : 0;
    }
    return spacing == 1 ? 0 : (shortfall + spacing - 2) / (spacing - 1);
}

bool rondo_claim_bound(const claim_problem *problem, claim_score *bound) {
    claim_problem fresh = *problem;
    fresh.origins = NULL;
    uint32_t *counts = calloc(problem->count + problem->zone_count, sizeof *counts);
    bool ok = counts != NULL && rondo_claim_round_quotas(&fresh, counts);
    if (ok) {
        *bound = (claim_score){
            .node_clashes = least_node_clashes(problem, counts),
            .zone_clashes = least_zone_clashes(problem, counts, counts + problem->count),
            .transfers = (int64_t)rondo_claim_least_transfers(problem),
        };
    }
    free(counts);
    return ok;
}

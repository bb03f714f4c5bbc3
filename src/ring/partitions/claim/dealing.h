/* What the ways of dealing share. A position not yet dealt holds RONDO_NO_NODE. */
#ifndef RONDO_RING_PARTITIONS_CLAIM_DEALING_H
#define RONDO_RING_PARTITIONS_CLAIM_DEALING_H

#include "ring/partitions/claim/heap.h"
#include "ring/partitions/claim/problem.h"

enum {
    MAX_PASSED = 128, /* more than can clash with one position: among so many, one fits */
    NODE_CLASH_COST = 256
};

static inline rondo_index owner_near(const claim_problem *problem, const rondo_index *owners,
                                     uint32_t position) {
    return owners[position & (problem->partitions - 1)];
}

static inline bool in_zone(const claim_problem *problem, rondo_index owner, size_t zone) {
    return owner != RONDO_NO_NODE && problem->claimants[owner].zone == zone;
}

/* The clashes that `candidate` would have at `position`. Each of a zone costs 1. */
static inline uint64_t clash_cost(const claim_problem *problem, const rondo_index *owners,
                                  uint32_t position, rondo_index candidate, bool zones_count) {
    uint64_t cost = 0;
    for (uint32_t distance = 1; distance < problem->spacing; distance++) {
        uint64_t weight = (uint64_t)node_clash_weight(problem, distance) * NODE_CLASH_COST;
        cost += owner_near(problem, owners, position + distance) == candidate ? weight : 0;
        cost += owner_near(problem, owners, position - distance) == candidate ? weight : 0;
    }
    size_t zone = problem->claimants[candidate].zone;
    for (uint32_t distance = 1; zones_count && distance < problem->zone_spacing; distance++) {
        cost += in_zone(problem, owner_near(problem, owners, position + distance), zone);
        cost += in_zone(problem, owner_near(problem, owners, position - distance), zone);
    }
    return cost;
}

typedef struct offer {
    rondo_index claimant;
    uint64_t cost;
} offer;

/* Take from `queue` the most urgent of those that clash least at `position`. It is not empty. */
offer rondo_claim_take_fittest(const claim_problem *problem, const rondo_index *owners,
                               uint32_t position, bool zones_count, heap *queue);

/* An empty queue for each zone with room for its claimants, then one with room for all. */
heap *rondo_claim_zone_queues(const claim_problem *problem);

#endif

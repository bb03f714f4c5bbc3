/* A claim reduced to numbers, and the steps that solve it. */
#ifndef RONDO_RING_PARTITIONS_CLAIM_PROBLEM_H
#define RONDO_RING_PARTITIONS_CLAIM_PROBLEM_H

#include <rondo/claim.h>

/* A node of positive weight. They are numbered by identity, so the list's order plays no part. */
typedef struct claimant {
    const rondo_node *node;
    double quota;
    uint32_t least; /* the quota, rounded down */
    uint32_t most;  /* and up */
    uint32_t held;  /* the partitions it had */
    uint16_t zone;
    bool capped;
} claimant;

typedef struct claim_problem {
    uint32_t partitions;
    uint32_t count;
    claimant *claimants;
    uint32_t zone_count;
    uint32_t spacing;      /* as much of the option as there are claimants and partitions for */
    uint32_t zone_spacing; /* 1 when zones ask for nothing */
    bool crowded;          /* some quota is too large to be spaced */
    /* Each position's former claimant; RONDO_NO_NODE if it left. NULL for a claim from nothing. */
    const rondo_index *origins;
    const rondo_index *heirs; /* the same for each member of the recorded owners */
    size_t max_transfers;
} claim_problem;

/* What is wrong with a choice of owners, worst first. A clash is a pair that lies too close. */
typedef struct claim_score {
    int64_t imbalance;
    int64_t node_clashes;
    int64_t zone_clashes;
    int64_t transfers;
} claim_score;

static inline claim_score score_sum(claim_score a, claim_score b) {
    return (claim_score){a.imbalance + b.imbalance, a.node_clashes + b.node_clashes,
                         a.zone_clashes + b.zone_clashes, a.transfers + b.transfers};
}

static inline bool clashes_less(const claim_score *a, const claim_score *b) {
    return a->imbalance != b->imbalance         ? a->imbalance < b->imbalance
           : a->node_clashes != b->node_clashes ? a->node_clashes < b->node_clashes
                                                : a->zone_clashes < b->zone_clashes;
}

static inline bool score_less(const claim_score *a, const claim_score *b) {
    return clashes_less(a, b) || (!clashes_less(b, a) && a->transfers < b->transfers);
}

/* Where clashes cannot be avoided, the closer ones count for more: they double up replicas. */
static inline uint16_t node_clash_weight(const claim_problem *problem, uint32_t distance) {
    if (distance == 0 || distance >= problem->spacing) {
        return 0;
    }
    uint32_t shortfall = problem->spacing - distance < 16 ? problem->spacing - distance : 16;
    return (uint16_t)(problem->crowded ? shortfall * shortfall : 1);
}

/* ---- quota.c ---- */

/* Set each claimant's quota, capped if the claimants are enough for `spacing`. */
void rondo_claim_set_quotas(claim_problem *problem, size_t spacing);

/* Round each quota so that they add up, sparing full zones first and transfers next. */
bool rondo_claim_round_quotas(const claim_problem *problem, uint32_t *counts);

size_t rondo_claim_least_transfers(const claim_problem *problem);

/* The least that counting alone allows, for each goal by itself. */
bool rondo_claim_bound(const claim_problem *problem, claim_score *bound);

/* ---- hand_over.c and deal.c: first drafts, in which claimant i has `counts[i]` positions ---- */

/*
 * Move only what the counts require, avoiding clashes where that is easy. With a `pattern`, each
 * position also goes to the zone that it names; those must add up to the counts.
 */
bool rondo_claim_hand_over(const claim_problem *problem, const uint32_t *counts,
                           const uint8_t *pattern, rondo_index *owners);

/* From nothing. Spaces the nodes whenever that is possible, and ignores zones. */
bool rondo_claim_deal_columns(const claim_problem *problem, const uint32_t *counts,
                              rondo_index *owners);

/* From nothing. Spaces nodes and zones at once, but may leave a few clashes. */
bool rondo_claim_deal_by_need(const claim_problem *problem, const uint32_t *counts,
                              rondo_index *owners);

/* ---- weave.c ---- */

/* Whether the zones are few enough to be woven. */
bool rondo_claim_can_weave(const claim_problem *problem);

/*
 * Choose each position's zone, for the fewest clashes and then the fewest changes of zone. A few
 * positions keep the zone they have in `anchor`. Each zone keeps an even pace round the ring, or,
 * if `follows_origins`, the pace it had. Sets `*woven` if the counts could be met that way.
 */
bool rondo_claim_weave(const claim_problem *problem, const uint32_t *counts,
                       const rondo_index *anchor, bool follows_origins, uint8_t *pattern,
                       bool *woven);

/* ---- align.c ---- */

/* Turn, mirror and relabel `owners` to resemble the origins. The clashes stay as they are. */
bool rondo_claim_align(const claim_problem *problem, rondo_index *owners);

/* ---- solve.c ---- */

typedef struct claim_costs {
    size_t zone_transfers;
    bool held_back; /* the limit on transfers left zone clashes that could have been mended */
} claim_costs;

/* Like the steps above, this returns false only when memory runs out. */
bool rondo_claim_solve(const claim_problem *problem, rondo_index *owners, claim_costs *costs);

/* ---- plan.c ---- */

rondo_status rondo_claim_write_plan(const rondo_draft *draft, const claim_problem *problem,
                                    const rondo_index *owners, const claim_costs *costs,
                                    rondo_plan **out, rondo_error *err);

#endif

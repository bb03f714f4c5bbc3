/*
 * The order in which a claim tries things.
 *
 * It first mends the ring that exists. If that leaves more clashes than counting says it must, it
 * deals a reference ring from the nodes alone, and the result may clash no more than that does. So
 * a claim's result meets a standard that does not depend on history, and a ring that meets the
 * standard is left alone: that is why claiming twice moves nothing.
 */
#include "ring/partitions/claim/search.h"

#include <stdlib.h>

/* Prices of imbalance, a node clash, a zone clash and a transfer. */
static claim_stage quench = {{600, 600, 600, 400}, {2000, 3000, 2000, 1000}, 200, false};
static claim_stage melt = {{100, 400, 400, 150}, {1000, 2000, 1500, 500}, 4000, false};
static claim_stage mend = {{300, 600, 500, 50}, {800, 1600, 1000, 50}, 1000, true};
static claim_stage polish = {{300, 1500, 1200, 150}, {1500, 4000, 3000, 700}, 1500, false};

typedef enum care {
    JUST_SCORE,
    KEEP_PATTERN,
    REARRANGE
} care;

typedef struct attempt {
    rondo_index *owners;
    claim_score score;
} attempt;

typedef bool dealing(const claim_problem *problem, const uint32_t *counts, rondo_index *owners);

static bool deal(const claim_problem *problem, dealing *how, attempt *ring) {
    uint32_t *counts = calloc(problem->count, sizeof *counts);
    bool ok = counts != NULL && rondo_claim_round_quotas(problem, counts) &&
              how(problem, counts, ring->owners);
    free(counts);
    return ok;
}

static bool improve(const claim_problem *problem, const claim_score *goal, care how,
                    attempt *ring) {
    board work;
    if (!rondo_board_open(&work, problem, ring->owners)) {
        return false;
    }
    uint64_t seed = 0;
    if (how == REARRANGE) {
        rondo_claim_anneal(&work, &quench, goal, &seed);
        rondo_claim_anneal(&work, &melt, goal, &seed);
        if (clashes_less(goal, &work.score)) {
            rondo_claim_anneal(&work, &mend, goal, &seed);
        }
        rondo_board_restore(&work);
    }
    if (how != JUST_SCORE) {
        rondo_claim_anneal(&work, &polish, goal, &seed);
    }
    ring->score = work.best_score;
    rondo_board_close(&work);
    return true;
}

static void keep_better(const claim_problem *problem, attempt *best, const attempt *other) {
    if (score_less(&other->score, &best->score)) {
        memcpy(best->owners, other->owners, problem->partitions * sizeof *best->owners);
        best->score = other->score;
    }
}

/* The best ring that can be had from the nodes alone. */
static bool deal_reference(const claim_problem *problem, const claim_score *bound, attempt *ring,
                           attempt *spare) {
    claim_problem fresh = *problem;
    fresh.origins = NULL;
    claim_score goal = *bound;
    goal.transfers = 0;
    if (!deal(&fresh, rondo_claim_deal_by_need, ring) || !improve(&fresh, &goal, REARRANGE, ring)) {
        return false;
    }
    if (clashes_less(&goal, &ring->score)) {
        if (!deal(&fresh, rondo_claim_deal_columns, spare) ||
            !improve(&fresh, &goal, REARRANGE, spare)) {
            return false;
        }
        keep_better(problem, ring, spare);
    }
    return true;
}

static bool fit_onto_origins(const claim_problem *problem, const claim_score *goal, attempt *ring) {
    return rondo_claim_align(problem, ring->owners) && improve(problem, goal, KEEP_PATTERN, ring);
}

/* Make `ring`, which is balanced, meet the standard. `spares` are two rings to work in. */
static bool meet_standard(const claim_problem *problem, attempt *ring, attempt *spares) {
    claim_score goal;
    if (!rondo_claim_bound(problem, &goal) || !improve(problem, &goal, JUST_SCORE, ring)) {
        return false;
    }
    bool untouched = ring->score.transfers == 0;
    if (untouched && !clashes_less(&goal, &ring->score)) {
        return true;
    }
    attempt *reference = &spares[0];
    if (untouched) {
        if (!deal_reference(problem, &goal, reference, &spares[1])) {
            return false;
        }
        if (!clashes_less(&reference->score, &ring->score)) {
            return true;
        }
    }
    if (!improve(problem, &goal, REARRANGE, ring)) {
        return false;
    }
    if (!score_less(&goal, &ring->score)) {
        return true;
    }
    if (!untouched && !deal_reference(problem, &goal, reference, &spares[1])) {
        return false;
    }
    if (!clashes_less(&ring->score, &reference->score)) {
        if (!fit_onto_origins(problem, &goal, reference)) {
            return false;
        }
        keep_better(problem, ring, reference);
    }
    return true;
}

static bool start_from_origins(const claim_problem *problem, const claim_score *bound,
                               attempt *ring) {
    if (bound->transfers == 0) {
        memcpy(ring->owners, problem->origins, problem->partitions * sizeof *ring->owners);
        return true;
    }
    return deal(problem, rondo_claim_hand_over, ring);
}

/* `rings` are the result and three more to work in. */
static bool solve(const claim_problem *limited, attempt *rings, claim_costs *costs) {
    claim_problem problem = *limited;
    problem.max_transfers = RONDO_ANY_TRANSFERS;
    claim_score bound;
    if (!rondo_claim_bound(&problem, &bound)) {
        return false;
    }
    if (problem.origins == NULL) {
        return deal_reference(&problem, &bound, &rings[0], &rings[1]);
    }
    if (!start_from_origins(&problem, &bound, &rings[0]) ||
        !meet_standard(&problem, &rings[0], &rings[2])) {
        return false;
    }
    if (problem.zone_spacing == 1 || rings[0].score.transfers == bound.transfers) {
        return true;
    }

    /* What zones cost is the difference from a claim that ignores them. */
    attempt *plain = &rings[1];
    problem.zone_spacing = 1;
    if (!start_from_origins(&problem, &bound, plain) ||
        !meet_standard(&problem, plain, &rings[2])) {
        return false;
    }
    int64_t needed = plain->score.transfers;
    if (rings[0].score.transfers > needed &&
        (size_t)rings[0].score.transfers > limited->max_transfers) {
        problem = *limited;
        problem.max_transfers = max_size(limited->max_transfers, (size_t)needed);
        if (!improve(&problem, &bound, REARRANGE, plain)) {
            return false;
        }
        costs->held_back = clashes_less(&rings[0].score, &plain->score);
        rings[0].score.imbalance = INT64_MAX;
        keep_better(&problem, &rings[0], plain);
    }
    int64_t extra = rings[0].score.transfers - needed;
    costs->zone_transfers = extra > 0 ? (size_t)extra : 0;
    return true;
}

bool rondo_claim_solve(const claim_problem *problem, rondo_index *owners, claim_costs *costs) {
    attempt rings[4] = {{.owners = owners}};
    rondo_index *spare = calloc(3 * (size_t)problem->partitions, sizeof *spare);
    for (size_t i = 1; spare != NULL && i < COUNT_OF(rings); i++) {
        rings[i].owners = spare + (i - 1) * problem->partitions;
    }
    bool ok = spare != NULL && solve(problem, rings, costs);
    free(spare);
    return ok;
}

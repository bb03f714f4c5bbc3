/*
 * The order in which a claim tries things.
 *
 * It first mends the ring that exists. If that falls short of what counting allows, it deals a
 * reference ring from the nodes alone, and the result may clash no more than that does. So every
 * result meets a standard that does not depend on history, and a ring that meets the standard is
 * left alone: that is why claiming twice moves nothing.
 */
#include "ring/partitions/claim/search.h"

#include <stdlib.h>

/* Each stage has the first and the last prices of imbalance, the two clashes and a transfer. */

/* Clear clashes without a further transfer. */
static const claim_stage nudge = {{20000, 600, 600, 9000}, {20000, 2000, 1500, 9000}, 1500, true};
/* Clear clashes in a ring that has the right pattern, without losing it. */
static const claim_stage tidy = {{90000, 700, 9000, 200}, {90000, 9000, 9000, 1200}, 200, false};
/* Clear node clashes and leave the zones alone. */
static const claim_stage untangle = {{90000, 500, 9000, 50}, {90000, 1500, 9000, 50}, 500, true};
/* Look far afield. */
static const claim_stage melt = {{500, 500, 500, 150}, {3000, 1500, 1200, 300}, 3000, false};
/* Clear the last clashes at almost any cost. */
static const claim_stage mend = {{1000, 600, 500, 100}, {3000, 1600, 1000, 100}, 500, true};
/* Save transfers by way of a few clashes. */
static const claim_stage polish = {{700, 1000, 900, 150}, {9000, 6000, 5000, 1200}, 1000, false};
/* Save transfers within the pattern. */
static const claim_stage finish = {{90000, 900, 9000, 300}, {90000, 9000, 9000, 1500}, 800, false};

#define STAGES(...) ((const claim_stage *const[]){__VA_ARGS__, NULL})

typedef struct attempt {
    rondo_index *owners;
    claim_score score;
} attempt;

/* Once memory has run out every step does nothing, so that the steps read as a plain list. */
typedef struct solver {
    claim_problem problem;
    claim_score goal;
    uint32_t *counts;
    uint8_t *pattern;
    attempt trial;
    bool ok;
} solver;

static bool at_goal(const solver *job, const attempt *ring) {
    return !job->ok || !score_less(&job->goal, &ring->score);
}

static void copy_attempt(const solver *job, attempt *to, const attempt *from) {
    memcpy(to->owners, from->owners, job->problem.partitions * sizeof *to->owners);
    to->score = from->score;
}

static void keep_better(const solver *job, attempt *best, const attempt *other) {
    if (job->ok && score_less(&other->score, &best->score)) {
        copy_attempt(job, best, other);
    }
}

/* Run the stages, if any, and leave the best ring they saw with its score. */
static void search(solver *job, attempt *ring, const claim_stage *const *stages) {
    board work;
    job->ok = job->ok && rondo_board_open(&work, &job->problem, ring->owners);
    if (job->ok) {
        for (; *stages != NULL; stages++) {
            rondo_claim_anneal(&work, *stages, &job->goal);
        }
        ring->score = work.best_score;
        rondo_board_close(&work);
    }
}

static void shuffle(solver *job, attempt *ring) {
    board work;
    job->ok = job->ok && rondo_board_open(&work, &job->problem, ring->owners);
    if (job->ok) {
        rondo_claim_shuffle(&work);
        ring->score = work.best_score;
        rondo_board_close(&work);
    }
}

static void round_quotas(solver *job) {
    job->ok = job->ok && rondo_claim_round_quotas(&job->problem, job->counts);
}

static void take_counts(solver *job, const attempt *ring) {
    memset(job->counts, 0, job->problem.count * sizeof *job->counts);
    for (size_t position = 0; position < job->problem.partitions; position++) {
        job->counts[ring->owners[position]]++;
    }
}

/* Weave the zones for the present counts, deal nodes into them, and keep that if it is better. */
static void try_weaving(solver *job, attempt *best, bool follows_origins) {
    const claim_problem *problem = &job->problem;
    if (at_goal(job, best) || !rondo_claim_can_weave(problem)) {
        return;
    }
    bool woven = false;
    job->ok = rondo_claim_weave(problem, job->counts, best->owners, follows_origins, job->pattern,
                                &woven);
    if (job->ok && woven) {
        job->ok = rondo_claim_hand_over(problem, job->counts, job->pattern, job->trial.owners);
        search(job, &job->trial, STAGES(&tidy));
        if (job->trial.score.node_clashes > job->goal.node_clashes) {
            search(job, &job->trial, STAGES(&untangle, &tidy));
        }
        keep_better(job, best, &job->trial);
    }
}

/* The best ring that can be had from the nodes alone. */
static void deal_reference(solver *outer, attempt *ring) {
    solver job = *outer;
    job.problem.origins = NULL;
    job.goal.transfers = 0;
    round_quotas(&job);
    job.ok = job.ok && rondo_claim_deal_by_need(&job.problem, job.counts, ring->owners);
    search(&job, ring, STAGES(&tidy));
    try_weaving(&job, ring, false);
    search(&job, ring, STAGES(&mend, &polish));
    if (job.ok && ring->score.node_clashes > job.goal.node_clashes) {
        job.ok = rondo_claim_deal_columns(&job.problem, job.counts, job.trial.owners);
        search(&job, &job.trial, STAGES(&tidy, &polish));
        keep_better(&job, ring, &job.trial);
    }
    outer->ok = job.ok;
}

/* Whether the origins, being balanced, meet the standard. Leaves them in `ring`. */
static bool origins_stand(solver *job, attempt *ring, attempt *reference) {
    memcpy(ring->owners, job->problem.origins, job->problem.partitions * sizeof *ring->owners);
    search(job, ring, STAGES(NULL));
    if (at_goal(job, ring)) {
        return true;
    }
    deal_reference(job, reference);
    return !clashes_less(&reference->score, &ring->score);
}

/* Leave in `ring` the fewest transfers found that meet the standard. */
static void meet_standard(solver *job, attempt *ring, attempt *reference) {
    bool balanced = job->goal.transfers == 0;
    if (balanced && origins_stand(job, ring, reference)) {
        return;
    }
    round_quotas(job);
    job->ok = job->ok && rondo_claim_hand_over(&job->problem, job->counts, NULL, ring->owners);
    search(job, ring, STAGES(&nudge));
    try_weaving(job, ring, true);
    try_weaving(job, ring, false);
    if (at_goal(job, ring)) {
        return;
    }

    job->ok = rondo_claim_hand_over(&job->problem, job->counts, NULL, job->trial.owners);
    search(job, &job->trial, STAGES(&melt, &mend, &tidy));
    keep_better(job, ring, &job->trial);
    if (!balanced && !at_goal(job, ring)) {
        deal_reference(job, reference);
    }
    if (!at_goal(job, ring) && clashes_less(&reference->score, &ring->score)) {
        take_counts(job, reference);
        try_weaving(job, ring, false);
    }
    if (!at_goal(job, ring) && !clashes_less(&ring->score, &reference->score)) {
        job->ok = rondo_claim_align(&job->problem, reference->owners);
        search(job, reference, STAGES(&tidy, &finish));
        keep_better(job, ring, reference);
    }
    search(job, ring, STAGES(&polish));
    search(job, ring, STAGES(&finish));
}

static void set_problem(solver *job, const claim_problem *problem, uint32_t zone_spacing,
                        size_t max_transfers) {
    job->problem = *problem;
    job->problem.zone_spacing = zone_spacing;
    job->problem.max_transfers = max_transfers;
    job->ok = job->ok && rondo_claim_bound(&job->problem, &job->goal);
}

/* What zones cost is the difference from a claim that ignores them, which a limit falls back on. */
static void price_zones(solver *job, const claim_problem *problem, attempt *ring, attempt *spares,
                        claim_costs *costs) {
    attempt *plain = &spares[0];
    set_problem(job, problem, 1, RONDO_ANY_TRANSFERS);
    meet_standard(job, plain, &spares[1]);
    size_t needed = (size_t)plain->score.transfers;
    size_t allowed = max_size(problem->max_transfers, needed);
    if (job->ok && (size_t)ring->score.transfers > allowed) {
        set_problem(job, problem, problem->zone_spacing, allowed);
        search(job, plain, STAGES(&nudge, &melt, &polish));
        costs->held_back = clashes_less(&ring->score, &plain->score);
        copy_attempt(job, ring, plain);
    }
    costs->zone_transfers = max_size((size_t)ring->score.transfers, needed) - needed;
}

bool rondo_claim_solve(const claim_problem *problem, rondo_index *owners, claim_costs *costs) {
    size_t size = problem->partitions;
    rondo_index *room = calloc(3 * size, sizeof *room);
    solver job = {.counts = calloc(problem->count, sizeof *job.counts), .pattern = malloc(size)};
    job.ok = room != NULL && job.counts != NULL && job.pattern != NULL;
    set_problem(&job, problem, problem->zone_spacing, RONDO_ANY_TRANSFERS);
    if (job.ok) {
        attempt ring = {.owners = owners};
        attempt spares[] = {{.owners = room}, {.owners = room + size}};
        job.trial.owners = room + 2 * size;
        if (problem->origins == NULL) {
            deal_reference(&job, &ring);
        } else {
            meet_standard(&job, &ring, spares);
        }
        if (problem->origins == NULL || ring.score.transfers > (int64_t)size / 2) {
            shuffle(&job, &ring);
        }
        if (job.ok && problem->zone_spacing > 1 && ring.score.transfers > job.goal.transfers) {
            price_zones(&job, problem, &ring, spares, costs);
        }
    }
    free(room);
    free(job.counts);
    free(job.pattern);
    return job.ok;
}

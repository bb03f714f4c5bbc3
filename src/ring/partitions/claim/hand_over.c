/* A first draft from the origins: one sweep, in which givers and takers keep an even pace. */
#include "base/random.h"
#include "base/support.h"
#include "ring/partitions/claim/dealing.h"

#include <stdlib.h>

/* A claimant that has too many, or too few. */
typedef struct account {
    uint32_t held;
    uint32_t change; /* how many it is to give or take */
    uint32_t left;   /* of those */
    uint32_t ahead;  /* a giver's positions that the sweep has not passed */
    uint64_t credit; /* a giver is due to give while this is at least `held` */
} account;

typedef struct sweep {
    const claim_problem *problem;
    const uint32_t *counts;
    const uint8_t *pattern;
    rondo_index *owners;
    account *accounts;
    heap *takers; /* by zone under a pattern, else all in the last */
} sweep;

static heap *takers_of(const sweep *pass, size_t zone) {
    return &pass->takers[pass->pattern != NULL ? zone : pass->problem->zone_count];
}

static void queue_taker(sweep *pass, size_t number) {
    const account *taker = &pass->accounts[number];
    if (taker->left > 0) {
        uint64_t share_left = (((uint64_t)taker->left << 32) - (1U << 31)) / taker->change;
        heap_push(takers_of(pass, pass->problem->claimants[number].zone), share_left, number);
    }
}

static void open_accounts(sweep *pass) {
    const claim_problem *problem = pass->problem;
    for (size_t position = 0; position < problem->partitions; position++) {
        rondo_index origin = problem->origins != NULL ? problem->origins[position] : RONDO_NO_NODE;
        if (pass->pattern != NULL && !in_zone(problem, origin, pass->pattern[position])) {
            origin = RONDO_NO_NODE;
        }
        pass->owners[position] = origin;
        if (origin != RONDO_NO_NODE) {
            pass->accounts[origin].held++;
        }
    }
    uint64_t seed = 0;
    for (size_t i = 0; i < problem->count; i++) {
        account *each = &pass->accounts[i];
        if (each->held < pass->counts[i]) {
            each->left = each->change = pass->counts[i] - each->held;
            queue_taker(pass, i);
        } else {
            each->left = each->change = each->held - pass->counts[i];
            each->ahead = each->held;
            /* A head start makes up for waiting until a taker fits. */
            each->credit = random_below(&seed, each->held) +
                           (uint64_t)each->held * min_size(each->change / 16, 4);
        }
    }
}

static void settle_position(sweep *pass, uint32_t position) {
    rondo_index origin = pass->owners[position];
    account nobody = {.left = 1, .ahead = 1}; /* gives up a position that has no owner */
    account *giver = origin != RONDO_NO_NODE ? &pass->accounts[origin] : &nobody;
    if (giver->ahead == 0 || giver->left == 0) {
        return;
    }
    bool must_go = giver->left == giver->ahead--;
    giver->credit += giver->change;
    if (!must_go && giver->credit < giver->held) {
        return;
    }
    heap *takers = takers_of(pass, pass->pattern != NULL ? pass->pattern[position] : 0);
    bool zones_count = pass->pattern == NULL;
    offer best =
        rondo_claim_take_fittest(pass->problem, pass->owners, position, zones_count, takers);
    if (must_go ||
        best.cost <= clash_cost(pass->problem, pass->owners, position, origin, zones_count) ||
        giver->credit > 8 * (uint64_t)giver->held) {
        pass->owners[position] = best.claimant;
        pass->accounts[best.claimant].left--;
        giver->left--;
        giver->credit -= giver->credit < giver->held ? giver->credit : giver->held;
    }
    queue_taker(pass, best.claimant);
}

bool rondo_claim_hand_over(const claim_problem *problem, const uint32_t *counts,
                           const uint8_t *pattern, rondo_index *owners) {
    sweep pass = {problem,
                  counts,
                  pattern,
                  owners,
                  calloc(problem->count, sizeof(account)),
                  rondo_claim_zone_queues(problem)};
    bool ok = pass.accounts != NULL && pass.takers != NULL;
    if (ok) {
        open_accounts(&pass);
        for (uint32_t position = 0; position < problem->partitions; position++) {
            settle_position(&pass, position);
        }
    }
    free(pass.accounts);
    free(pass.takers);
    return ok;
}

/* Fitting a ring that was dealt from nothing onto the one that exists. */
#include "base/support.h"
#include "ring/partitions/claim/problem.h"

#include <stdlib.h>
#include <string.h>

enum {
    FEW = 16,       /* with more claimants than this, only the zones are hard to rearrange */
    WORK = 1 << 21, /* positions compared, over all the turns tried */
    MIN_TURNS = 8
};

typedef struct fit {
    uint32_t turn;
    uint32_t direction; /* 1 or -1 */
    rondo_index labels[FEW];
    size_t kept;
} fit;

static rondo_index turned(const claim_problem *problem, const rondo_index *owners, const fit *how,
                          uint32_t position) {
    return owners[(how->turn + how->direction * position) & (problem->partitions - 1)];
}

static size_t zones_kept(const claim_problem *problem, const rondo_index *owners, const fit *how) {
    size_t kept = 0;
    for (uint32_t position = 0; position < problem->partitions; position++) {
        rondo_index origin = problem->origins[position];
        rondo_index owner = turned(problem, owners, how, position);
        kept += origin != RONDO_NO_NODE &&
                problem->claimants[origin].zone == problem->claimants[owner].zone;
    }
    return kept;
}

static bool interchangeable(const claim_problem *problem, size_t a, size_t b) {
    const claimant *one = &problem->claimants[a];
    const claimant *other = &problem->claimants[b];
    return one->least == other->least && one->most == other->most &&
           (one->zone == other->zone || problem->zone_spacing == 1);
}

/* Exchange the labels of like claimants for as long as that keeps more in place. */
static size_t relabel(const claim_problem *problem, const rondo_index *owners, fit *how) {
    uint32_t shared[FEW][FEW + 1] = {{0}};
    for (uint32_t position = 0; position < problem->partitions; position++) {
        shared[turned(problem, owners, how, position)][min_size(problem->origins[position], FEW)]++;
    }
    rondo_index *labels = how->labels;
    for (rondo_index i = 0; i < problem->count; i++) {
        labels[i] = i;
    }
    for (bool gained = true; gained;) {
        gained = false;
        for (size_t a = 0; a < problem->count; a++) {
            for (size_t b = 0; b < a; b++) {
                rondo_index label = labels[a];
                if (shared[a][labels[b]] + shared[b][label] >
                        shared[a][label] + shared[b][labels[b]] &&
                    interchangeable(problem, a, b)) {
                    labels[a] = labels[b];
                    labels[b] = label;
                    gained = true;
                }
            }
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < problem->count; i++) {
        kept += shared[i][labels[i]];
    }
    return kept;
}

bool rondo_claim_align(const claim_problem *problem, rondo_index *owners) {
    size_t partitions = problem->partitions;
    rondo_index *dealt = malloc(partitions * sizeof *dealt);
    if (dealt == NULL) {
        return false;
    }
    memcpy(dealt, owners, partitions * sizeof *dealt);
    bool few = problem->count <= FEW;
    size_t stride = max_size(partitions / max_size(WORK / 2 / partitions, MIN_TURNS), 1);
    fit best = {0};
    for (uint32_t i = 0; i < 2 * (partitions / stride); i++) {
        /* An odd stride spreads the turns round the ring, and over the phases of a short cycle. */
        fit next = {i / 2 * ((uint32_t)stride | 1), i % 2 ? 0 - 1U : 1, {0}, 0};
        next.kept = few ? relabel(problem, dealt, &next) : zones_kept(problem, dealt, &next);
        best = i == 0 || next.kept > best.kept ? next : best;
    }
    for (uint32_t position = 0; position < partitions; position++) {
        rondo_index owner = turned(problem, dealt, &best, position);
        owners[position] = few ? best.labels[owner] : owner;
    }
    free(dealt);
    return true;
}

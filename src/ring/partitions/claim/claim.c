/* From a draft to the numbers that the solver works on. */
#include "base/support.h"
#include "ring/draft.h"
#include "ring/partitions/chash.h"
#include "ring/partitions/claim/problem.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *zone_of(const claimant *each) {
    return each->node->zone != NULL ? each->node->zone : "";
}

static int by_zone(const void *a, const void *b) {
    return strcmp(zone_of(a), zone_of(b));
}

static int by_identity(const void *a, const void *b) {
    return strcmp(rondo_node_identity(((const claimant *)a)->node),
                  rondo_node_identity(((const claimant *)b)->node));
}

/* Nodes without a zone share one. */
static void gather_claimants(claim_problem *problem, const rondo_draft *draft) {
    claimant *claimants = problem->claimants;
    for (size_t i = 0; i < draft->count; i++) {
        if (draft->nodes[i].weight > 0) {
            claimants[problem->count++].node = &draft->nodes[i];
        }
    }
    qsort(claimants, problem->count, sizeof *claimants, by_zone);
    for (size_t i = 0; i < problem->count; i++) {
        problem->zone_count += i == 0 || by_zone(&claimants[i - 1], &claimants[i]) != 0;
        claimants[i].zone = (uint16_t)(problem->zone_count - 1);
    }
    qsort(claimants, problem->count, sizeof *claimants, by_identity);
    size_t zone_spacing = problem->zone_count > 1 ? draft->options.number[OPTION_ZONE_SPACING] : 1;
    problem->zone_spacing = (uint32_t)min_size(zone_spacing, problem->partitions);
}

/* An owner is the node of that identity or, failing that, a named node at that address. */
static void find_heirs(const claim_problem *problem, const rondo_draft *draft, rondo_index *heirs) {
    const rondo_chash *before = draft->owners;
    memset(heirs, 0xFF, before->member_count * sizeof *heirs);
    for (size_t i = 0; i < problem->count; i++) {
        const rondo_node *node = problem->claimants[i].node;
        size_t by_name = rondo_chash_find_member(before, rondo_node_identity(node));
        size_t by_address = rondo_chash_find_member(before, node->address);
        if (by_name != RONDO_NO_NODE) {
            heirs[by_name] = (rondo_index)i;
        } else if (by_address != RONDO_NO_NODE &&
                   rondo_draft_find_identity(draft, node->address) == RONDO_NO_NODE) {
            heirs[by_address] = (rondo_index)i;
        }
    }
}

static bool trace_origins(claim_problem *problem, const rondo_draft *draft) {
    const rondo_chash *before = draft->owners;
    rondo_index *origins = calloc(problem->partitions + before->member_count, sizeof *origins);
    if (origins == NULL) {
        return false;
    }
    find_heirs(problem, draft, origins + problem->partitions);
    problem->heirs = origins + problem->partitions;
    for (size_t position = 0; position < problem->partitions; position++) {
        origins[position] = problem->heirs[before->owners[position]];
        if (origins[position] != RONDO_NO_NODE) {
            problem->claimants[origins[position]].held++;
        }
    }
    problem->origins = origins;
    return true;
}

/* The caller drops the problem, after a failure too. */
static rondo_status pose_problem(const rondo_draft *draft, claim_problem *problem,
                                 rondo_error *err) {
    if (rondo_draft_layout(draft) != RONDO_LAYOUT_PARTITIONS) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED, "scheme %s has no partitions; use scheme riak",
                    draft->scheme->name);
    }
    size_t partitions = 0;
    rondo_status status = rondo_draft_partitions(draft, &partitions, err);
    if (status != RONDO_OK) {
        return status;
    }
    problem->partitions = (uint32_t)partitions;
    problem->claimants = calloc(draft->count + 1, sizeof *problem->claimants);
    if (problem->claimants == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    gather_claimants(problem, draft);
    if (problem->count == 0) {
        return FAIL(err, RONDO_ERR_EMPTY,
                    "no node can claim a partition; add one with a positive weight");
    }
    rondo_claim_set_quotas(problem, draft->options.number[OPTION_SPACING]);
    if (draft->owners != NULL && !trace_origins(problem, draft)) {
        return FAIL_NO_MEMORY(err);
    }
    return RONDO_OK;
}

static void drop_problem(claim_problem *problem) {
    free(problem->claimants);
    free((void *)problem->origins);
}

rondo_status rondo_claim(const rondo_draft *draft, size_t max_transfers, rondo_plan **out,
                         rondo_error *err) {
    *out = NULL;
    claim_problem problem = {.max_transfers = max_transfers};
    rondo_status status = pose_problem(draft, &problem, err);
    if (status == RONDO_OK) {
        claim_costs costs = {0};
        rondo_index *owners = calloc(problem.partitions, sizeof *owners);
        if (owners != NULL && rondo_claim_solve(&problem, owners, &costs)) {
            status = rondo_claim_write_plan(draft, &problem, owners, &costs, out, err);
        } else {
            status = FAIL_NO_MEMORY(err);
        }
        free(owners);
    }
    drop_problem(&problem);
    return status;
}

rondo_status rondo_claim_review(const rondo_ring *ring, rondo_plan **out, rondo_error *err) {
    *out = NULL;
    const rondo_draft *draft = rondo_ring_draft(ring);
    claim_problem problem = {0};
    rondo_status status = pose_problem(draft, &problem, err);
    if (status == RONDO_OK) {
        status =
            rondo_claim_write_plan(draft, &problem, problem.origins, &(claim_costs){0}, out, err);
    }
    drop_problem(&problem);
    return status;
}

/* The owners may be all that says how many partitions the ring has, so the option takes over. */
static rondo_status forget_owners(rondo_draft *draft, rondo_error *err) {
    size_t partitions = 0;
    rondo_status status = rondo_draft_partitions(draft, &partitions, err);
    if (status == RONDO_OK && partitions != draft->options.number[OPTION_PARTITIONS]) {
        char text[24];
        snprintf(text, sizeof text, "%zu", partitions);
        status = rondo_draft_set_option(draft, "partitions", text, err);
    }
    return status == RONDO_OK ? rondo_draft_set_owners(draft, NULL, err) : status;
}

rondo_status rondo_draft_claim(rondo_draft *draft, size_t max_transfers, rondo_plan **plan,
                               rondo_error *err) {
    rondo_plan *made = NULL;
    bool empty = draft->count == 0 && rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS;
    rondo_status status =
        empty ? forget_owners(draft, err) : rondo_claim(draft, max_transfers, &made, err);
    if (made != NULL) {
        status = rondo_draft_set_owners(draft, made->owners, err);
    }
    if (plan != NULL) {
        *plan = made;
    } else {
        rondo_plan_free(made);
    }
    return status;
}

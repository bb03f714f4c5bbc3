/* Writing up a solved claim: its transfers, what each node holds, and why a goal was missed. */
#include "base/support.h"
#include "ring/draft.h"
#include "ring/partitions/chash.h"
#include "ring/partitions/claim/problem.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_WARNINGS = 6
};

/* A plan, and the memory behind it. */
typedef struct stored_plan {
    rondo_plan plan;
    rondo_holding *holdings; /* their identities follow them in the same allocation */
    uint32_t *transfers;
    const char *warnings[MAX_WARNINGS];
    rondo_error messages[MAX_WARNINGS];
} stored_plan;

typedef struct outcome {
    const claim_problem *problem;
    const rondo_index *owners;
    uint32_t *tally; /* a number for each claimant or zone */
} outcome;

static rondo_key chosen_owner(void *context, size_t position) {
    const outcome *result = context;
    const claimant *owner = &result->problem->claimants[result->owners[position]];
    const char *identity = rondo_node_identity(owner->node);
    return (rondo_key){identity, strlen(identity)};
}

static bool list_transfers(stored_plan *stored, const outcome *result) {
    const claim_problem *problem = result->problem;
    if (problem->origins == NULL) {
        return true;
    }
    size_t count = 0;
    for (size_t position = 0; position < problem->partitions; position++) {
        count += result->owners[position] != problem->origins[position];
    }
    stored->plan.transfers = stored->transfers = calloc(count + 1, sizeof *stored->transfers);
    for (uint32_t position = 0; stored->transfers && position < problem->partitions; position++) {
        if (result->owners[position] != problem->origins[position]) {
            stored->transfers[stored->plan.transfer_count++] = position;
        }
    }
    return stored->transfers != NULL;
}

/* Positions whose owner, or zone, recurs within `spacing`. The second lap sees across the wrap. */
static size_t count_violations(const outcome *result, size_t spacing, bool of_zones) {
    const claim_problem *problem = result->problem;
    size_t violations = 0;
    for (uint32_t step = 0; step < 2 * problem->partitions; step++) {
        rondo_index owner = result->owners[step & (problem->partitions - 1)];
        uint32_t *last = &result->tally[of_zones ? problem->claimants[owner].zone : owner];
        violations +=
            step >= problem->partitions && step - *last < min_size(spacing, problem->partitions);
        *last = step;
    }
    return violations;
}

/* ---- Holdings ---- */

static int by_identity(const void *a, const void *b) {
    return strcmp(((const rondo_holding *)a)->identity, ((const rondo_holding *)b)->identity);
}

static rondo_holding *holding_of(const stored_plan *stored, const char *identity) {
    rondo_holding wanted = {.identity = identity};
    return bsearch(&wanted, stored->holdings, stored->plan.holding_count, sizeof wanted,
                   by_identity);
}

/* A holding for each node and each owner that left. The plan keeps the chash that names those. */
static bool name_holdings(stored_plan *stored, const rondo_draft *draft, const rondo_index *heirs) {
    size_t members = draft->owners != NULL ? draft->owners->member_count : 0;
    size_t bytes = (draft->count + members) * sizeof(rondo_holding);
    for (size_t i = 0; i < draft->count; i++) {
        bytes += strlen(rondo_node_identity(&draft->nodes[i])) + 1;
    }
    rondo_holding *holdings = stored->holdings = calloc(1, bytes + 1);
    if (holdings == NULL) {
        return false;
    }
    char *text = (char *)(holdings + draft->count + members);
    size_t count = 0;
    for (; count < draft->count; count++) {
        const char *identity = rondo_node_identity(&draft->nodes[count]);
        size_t size = strlen(identity) + 1;
        holdings[count].identity = memcpy(text, identity, size);
        text += size;
    }
    for (size_t i = 0; i < members; i++) {
        if (heirs[i] == RONDO_NO_NODE &&
            rondo_draft_find_identity(draft, draft->owners->members[i]) == RONDO_NO_NODE) {
            holdings[count++].identity = draft->owners->members[i];
        }
    }
    qsort(holdings, count, sizeof *holdings, by_identity);
    stored->plan.holdings = holdings;
    stored->plan.holding_count = count;
    return true;
}

static void tally_owners(uint32_t *tally, size_t count, const uint16_t *owners, size_t size) {
    memset(tally, 0, count * sizeof *tally);
    for (size_t position = 0; position < size; position++) {
        tally[owners[position]]++;
    }
}

static void fill_holdings(stored_plan *stored, const outcome *result) {
    const claim_problem *problem = result->problem;
    const rondo_chash *before = stored->plan.before;
    if (before != NULL) {
        tally_owners(result->tally, before->member_count, before->owners, before->size);
        for (size_t i = 0; i < before->member_count; i++) {
            if (problem->heirs[i] == RONDO_NO_NODE) {
                holding_of(stored, before->members[i])->before = result->tally[i];
            }
        }
    }
    tally_owners(result->tally, problem->count, result->owners, problem->partitions);
    for (size_t i = 0; i < problem->count; i++) {
        const claimant *each = &problem->claimants[i];
        rondo_holding *holding = holding_of(stored, rondo_node_identity(each->node));
        holding->before = each->held;
        holding->after = result->tally[i];
        holding->quota = each->quota;
        holding->capped = each->capped;
    }
}

/* ---- Warnings ---- */

static rondo_error *next_warning(stored_plan *stored) {
    rondo_error *warning = &stored->messages[stored->plan.warning_count];
    stored->warnings[stored->plan.warning_count++] = warning->message;
    return warning;
}

#define WARN(stored, ...) rondo_error_set(next_warning(stored), RONDO_OK, __VA_ARGS__)

static void explain_quotas(stored_plan *stored, const claim_problem *problem) {
    const claimant *first = NULL;
    size_t capped = 0;
    size_t held = 0;
    for (size_t i = problem->count; i-- > 0;) {
        first = problem->claimants[i].capped ? &problem->claimants[i] : first;
        capped += problem->claimants[i].capped;
        held += problem->claimants[i].held;
    }
    if (first != NULL) {
        WARN(stored,
             "node '%s'%s capped at %u of %u partitions, since more could not be spaced %zu apart; "
             "add nodes, or even out the weights",
             rondo_node_identity(first->node), capped == 1 ? " is" : " and others are", first->most,
             problem->partitions, stored->plan.spacing);
    }
    if (stored->plan.before != NULL && held == 0) {
        WARN(stored,
             "no owner, such as '%s', is among the nodes, so every partition moves; an owner must "
             "be a node's name or its address",
             stored->plan.before->members[0]);
    }
}

/* The most partitions of one node or zone that can lie `spacing` apart. */
static size_t room_for(const claim_problem *problem, size_t spacing) {
    return spacing > 0 && problem->partitions / spacing > 0 ? problem->partitions / spacing : 1;
}

static void explain_spacing(stored_plan *stored, const claim_problem *problem) {
    const rondo_plan *plan = &stored->plan;
    size_t room = room_for(problem, plan->spacing);
    if (plan->node_violations > 0) {
        WARN(stored,
             "spacing %zu is missed at %zu of %u partitions: it takes %zu nodes, and the ring has "
             "%u; add nodes, or lower the spacing",
             plan->spacing, plan->node_violations, problem->partitions,
             (problem->partitions + room - 1) / room, problem->count);
    }
}

/* A claimant of the zone with the most partitions, whose number is left in `*total`. */
static const claimant *fullest_zone(const outcome *result, size_t *total) {
    const claim_problem *problem = result->problem;
    memset(result->tally, 0, problem->zone_count * sizeof *result->tally);
    const claimant *fullest = problem->claimants;
    for (size_t position = 0; position < problem->partitions; position++) {
        const claimant *owner = &problem->claimants[result->owners[position]];
        fullest = ++result->tally[owner->zone] > result->tally[fullest->zone] ? owner : fullest;
    }
    *total = result->tally[fullest->zone];
    return fullest;
}

static void explain_zones(stored_plan *stored, const outcome *result, bool held_back) {
    const rondo_plan *plan = &stored->plan;
    const claim_problem *problem = result->problem;
    if (plan->zone_violations == 0) {
        return;
    }
    size_t total = 0;
    const char *zone = fullest_zone(result, &total)->node->zone;
    size_t room = room_for(problem, plan->zone_spacing);
    rondo_error *warning = &stored->messages[plan->warning_count];
    if (held_back) {
        WARN(stored, "doing better takes more than the %zu transfers allowed; allow more",
             problem->max_transfers);
    } else if (total > room) {
        WARN(stored, "zone '%s' holds %zu, and only %zu can be spaced; add nodes in other zones",
             zone != NULL ? zone : "(none)", total, room);
    } else {
        WARN(stored, "no ring was found that keeps the nodes apart as well; add nodes to the "
                     "small zones");
    }
    rondo_error_prefix(warning, "zone spacing %zu is missed at %zu of %u partitions",
                       plan->zone_spacing, plan->zone_violations, problem->partitions);
}

static void explain_transfers(stored_plan *stored, const claim_problem *problem) {
    if (stored->plan.transfer_count > problem->max_transfers) {
        WARN(stored, "balance and node spacing take %zu transfers, more than the %zu allowed",
             stored->plan.transfer_count, problem->max_transfers);
    }
}

/* ---- The plan ---- */

static bool fill_plan(stored_plan *stored, const rondo_draft *draft, const outcome *result,
                      const claim_costs *costs) {
    const claim_problem *problem = result->problem;
    rondo_plan *plan = &stored->plan;
    plan->before = draft->owners != NULL ? rondo_chash_retain(draft->owners) : NULL;
    if (!list_transfers(stored, result) || !name_holdings(stored, draft, problem->heirs)) {
        return false;
    }
    fill_holdings(stored, result);
    plan->least_transfers = rondo_claim_least_transfers(problem);
    plan->zone_transfers = costs->zone_transfers;
    plan->spacing = draft->options.number[OPTION_SPACING];
    plan->node_violations = count_violations(result, plan->spacing, false);
    if (problem->zone_count > 1 || problem->claimants[0].node->zone != NULL) {
        plan->zone_spacing = draft->options.number[OPTION_ZONE_SPACING];
        plan->zone_violations = count_violations(result, plan->zone_spacing, true);
    }
    plan->warnings = stored->warnings;
    explain_quotas(stored, problem);
    if (result->owners != problem->origins) { /* a review has tried nothing */
        explain_spacing(stored, problem);
        explain_zones(stored, result, costs->held_back);
        explain_transfers(stored, problem);
    }
    return true;
}

rondo_status rondo_claim_write_plan(const rondo_draft *draft, const claim_problem *problem,
                                    const rondo_index *owners, const claim_costs *costs,
                                    rondo_plan **out, rondo_error *err) {
    size_t members = draft->owners != NULL ? draft->owners->member_count : 0;
    outcome result = {problem, owners, calloc(problem->count + members, sizeof(uint32_t))};
    stored_plan *stored = calloc(1, sizeof *stored);
    rondo_chash *chosen = NULL;
    bool ok =
        stored != NULL && result.tally != NULL && fill_plan(stored, draft, &result, costs) &&
        rondo_chash_collect(problem->partitions, chosen_owner, &result, &chosen, NULL) == RONDO_OK;
    free(result.tally);
    if (!ok) {
        rondo_plan_free((rondo_plan *)stored);
        return FAIL_NO_MEMORY(err);
    }
    stored->plan.owners = chosen;
    *out = &stored->plan;
    return RONDO_OK;
}

void rondo_plan_free(rondo_plan *plan) {
    stored_plan *stored = (stored_plan *)plan;
    if (stored != NULL) {
        rondo_chash_release((rondo_chash *)plan->before);
        rondo_chash_release((rondo_chash *)plan->owners);
        free(stored->holdings);
        free(stored->transfers);
        free(stored);
    }
}

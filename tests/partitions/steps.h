/* The changes of membership that Riak's version 4 claim was recorded on, made by rondo. */
#ifndef RONDO_TESTS_PARTITIONS_STEPS_H
#define RONDO_TESTS_PARTITIONS_STEPS_H

#include "partitions/vectors.h"

#include <rondo/claim.h>

typedef struct recorded_step {
    size_t partitions, zones, nodes_before, nodes_after;
    bool forms, can_fit;
    size_t transfers, lower_bound, spread, node_violations, zone_violations;
    char owners[65]; /* a letter each; recorded only for 64 partitions, else empty */
} recorded_step;

typedef struct recorded_steps {
    vectors figures;
    vectors rings;
} recorded_steps;

static inline void open_steps(recorded_steps *steps) {
    open_vectors(&steps->figures, "claim-baseline");
    open_vectors(&steps->rings, "claim-rings");
}

static inline bool next_step(recorded_steps *steps, recorded_step *step) {
    const vectors *row = &steps->figures;
    while (next_row(&steps->figures)) {
        *step = (recorded_step){
            .partitions = number_in(row, 1),
            .zones = number_in(row, 2),
            .forms = strcmp(row->column[3], "form") == 0,
            .nodes_before = number_in(row, 4),
            .nodes_after = number_in(row, 5),
            .transfers = number_in(row, 8),
            .lower_bound = number_in(row, 9),
            .spread = number_in(row, 10),
            .node_violations = number_in(row, 11),
            .zone_violations = number_in(row, 12),
            .can_fit = strcmp(row->column[13], "no") != 0,
        };
        if (step->partitions == 64 && next_row(&steps->rings)) {
            snprintf(step->owners, sizeof step->owners, "%s", steps->rings.column[6]);
        }
        if (strcmp(row->column[0], "v4") == 0) {
            return true;
        }
    }
    fclose(steps->rings.file);
    return false;
}

static inline void must(rondo_status status) {
    if (status != RONDO_OK) {
        abort();
    }
}

/* Owners a, b, c and so on. */
static inline rondo_chash *chash_of_letters(const char *letters) {
    char text[2 * 1024];
    size_t len = 0;
    for (; *letters != '\0'; letters++) {
        text[len++] = *letters;
        text[len++] = '\n';
    }
    rondo_chash *chash = NULL;
    must(rondo_chash_read(text, len, NULL, &chash, NULL));
    return chash;
}

/* Nodes a, b, c and so on, dealt into zones. It is c that leaves. */
static inline rondo_draft *lettered_draft(size_t partitions, size_t nodes, size_t zones,
                                          bool without_c) {
    rondo_draft *draft = NULL;
    char text[24];
    snprintf(text, sizeof text, "%zu", partitions);
    must(rondo_draft_new("riak", &draft, NULL));
    must(rondo_draft_set_option(draft, "partitions", text, NULL));
    for (size_t i = 0; i < nodes; i++) {
        char name[] = {(char)('a' + i), '\0'};
        char zone[] = {(char)(zones > 0 ? 'A' + i % zones : 0), '\0'};
        if (!(without_c && name[0] == 'c')) {
            must(rondo_draft_add(draft, &(rondo_node){.address = name, .zone = zone, .weight = 1},
                                 NULL));
        }
    }
    return draft;
}

/* Where no ring was recorded, the step starts from one that Riak would stripe. */
static inline rondo_draft *draft_for_step(const recorded_step *step) {
    char letters[1025] = {0};
    size_t head = 0; /* runs of four, until the rest divides or has a long enough tail */
    size_t nodes = step->nodes_before;
    while (nodes > 1 && ((step->partitions - head) % nodes + nodes - 1) % nodes < 3) {
        head += 4;
    }
    for (size_t i = 0; i < step->partitions; i++) {
        letters[i] = (char)('a' + (i < head ? i % 4 : (i - head) % nodes));
    }
    rondo_chash *owners = chash_of_letters(step->owners[0] != '\0' ? step->owners : letters);
    bool leaves = step->nodes_after < nodes;
    rondo_draft *draft =
        lettered_draft(step->partitions, leaves ? nodes : step->nodes_after, step->zones, leaves);
    must(rondo_draft_set_owners(draft, owners, NULL));
    rondo_chash_release(owners);
    return draft;
}

static inline size_t spread_of(const rondo_plan *plan) {
    size_t most = 0;
    size_t fewest = SIZE_MAX;
    for (size_t i = 0; i < plan->holding_count; i++) {
        size_t after = plan->holdings[i].after;
        most = after > most ? after : most;
        fewest = plan->holdings[i].quota > 0 && after < fewest ? after : fewest;
    }
    return most - fewest;
}

static inline bool worse_than_riak(const rondo_plan *plan, const recorded_step *step) {
    bool as_many = plan->node_violations == step->node_violations &&
                   plan->zone_violations == step->zone_violations;
    return spread_of(plan) > step->spread || plan->node_violations > step->node_violations ||
           plan->zone_violations > step->zone_violations ||
           (as_many && plan->transfer_count > step->transfers);
}

#endif

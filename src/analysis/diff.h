/* The inside of a diff. Sizes count keys, or values of the key hash when the diff is exact. */
#ifndef RONDO_ANALYSIS_DIFF_H
#define RONDO_ANALYSIS_DIFF_H

#include "analysis/placer.h"

/* One of the two rings. Its arrays have a row per node, and a last one for RONDO_NO_NODE. */
typedef struct diff_side {
    rondo_placer placer;
    size_t count;
    uint32_t *address; /* the row of `tallies`; a last one stands for no node */
    uint64_t *sizes;   /* as primary */
    uint64_t total;
} diff_side;

typedef struct diff_tally {
    uint64_t gained;
    uint64_t lost;
    uint64_t copies_gained;
    uint64_t copies_lost;
    uint8_t listed; /* scratch: which sides' lists it is in */
} diff_tally;

typedef struct diff_flow {
    uint64_t size; /* 0 in an unused bucket */
    uint64_t cold;
    uint32_t pair; /* the old primary in the top half, the new in the bottom */
} diff_flow;

struct rondo_diff {
    diff_side before;
    diff_side after;
    diff_tally *tallies;
    diff_flow *flows; /* open addressing */
    unsigned flow_bits;
    size_t flow_count;
    uint64_t total;
    uint64_t lists_changed;

    rondo_diff_summary summary;
    rondo_diff_node *nodes;
    size_t node_count;
    rondo_move *moves;
    rondo_diff_transfer *transfers;
    size_t transfer_capacity;
};

/* Who hears of the keys whose lists change. */
typedef struct diff_listener {
    const rondo_key *keys;
    rondo_key_change_handler *handle;
    void *context;
} diff_listener;

/*
 * Count the differences between the two placers' latest lists. Without `sizes` each counts as 1.
 * `listener` may be NULL.
 */
rondo_status rondo_diff_tally(rondo_diff *diff, const uint64_t *sizes, size_t count,
                              const diff_listener *listener, rondo_error *err);

static inline size_t diff_row(const diff_side *side, rondo_index node) {
    return node < side->count ? node : side->count;
}

static inline uint32_t diff_address(const diff_side *side, rondo_index node) {
    return side->address[diff_row(side, node)];
}

#endif

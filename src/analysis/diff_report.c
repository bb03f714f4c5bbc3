/* Turning a diff's counts into shares, moves and transfers. */
#include "analysis/diff.h"
#include "analysis/power.h"
#include "base/support.h"
#include "ring/ring.h"

#include <stdlib.h>
#include <string.h>

static double part_of(uint64_t size, uint64_t total) {
    return total == 0 ? 0 : (double)size / (double)total;
}

static int largest_first(const void *left, const void *right) {
    const diff_flow *a = left;
    const diff_flow *b = right;
    if (a->size != b->size) {
        return a->size > b->size ? -1 : 1;
    }
    return a->pair < b->pair ? -1 : 1;
}

static rondo_index source_of(const diff_flow *flow) {
    return (rondo_index)(flow->pair >> 16);
}

static rondo_index destination_of(const diff_flow *flow) {
    return (rondo_index)flow->pair;
}

static bool is_readdressed(const rondo_move *move) {
    return move->from != NULL && move->to != NULL && move->from->name != NULL &&
           move->to->name != NULL && strcmp(move->from->name, move->to->name) == 0;
}

/* The table of flows is left as it is, so that a diff can take more keys and finish again. */
static diff_flow *sorted_flows(const rondo_diff *diff) {
    diff_flow *flows = calloc(diff->flow_count + 1, sizeof *flows);
    if (flows == NULL) {
        return NULL;
    }
    for (size_t i = 0, count = 0; count < diff->flow_count; i++) {
        flows[count] = diff->flows[i];
        count += flows[count].size != 0;
    }
    qsort(flows, diff->flow_count, sizeof *flows, largest_first);
    return flows;
}

/* In a list of one, the only copy goes with the primary. */
static void copy_primaries(rondo_diff *diff, uint64_t moved) {
    diff->lists_changed = moved;
    for (size_t i = 0; i < diff->node_count; i++) {
        diff->tallies[i].copies_gained = diff->tallies[i].gained;
        diff->tallies[i].copies_lost = diff->tallies[i].lost;
    }
}

static void list_moves(rondo_diff *diff, const diff_flow *flows) {
    for (size_t i = 0; i <= diff->node_count; i++) {
        diff->tallies[i].gained = diff->tallies[i].lost = 0;
    }
    uint64_t moved = 0;
    uint64_t cold = 0;
    uint64_t readdressed = 0;
    rondo_diff_summary *summary = &diff->summary;
    for (size_t i = 0; i < diff->flow_count; i++) {
        const diff_flow *flow = &flows[i];
        diff->moves[i] =
            (rondo_move){rondo_ring_node(summary->before, source_of(flow)),
                         rondo_ring_node(summary->after, destination_of(flow)),
                         part_of(flow->size, diff->total), part_of(flow->cold, diff->total)};
        diff->tallies[diff_address(&diff->before, source_of(flow))].lost += flow->size;
        diff->tallies[diff_address(&diff->after, destination_of(flow))].gained += flow->size;
        moved += flow->size;
        cold += flow->cold;
        readdressed += is_readdressed(&diff->moves[i]) ? flow->size : 0;
    }
    if (summary->replicas == 1) {
        copy_primaries(diff, moved);
    }
    summary->moves = diff->flow_count;
    summary->keys = summary->method == RONDO_DIFF_EXACT ? 0 : diff->total;
    summary->keys_moved = summary->method == RONDO_DIFF_EXACT ? 0 : moved;
    summary->moved = part_of(moved, diff->total);
    summary->cold = part_of(cold, diff->total);
    summary->readdressed = part_of(readdressed, diff->total);
}

static double primary_share(const rondo_diff *diff, const diff_side *side, size_t node) {
    return part_of(side->sizes[node], side->total != 0 ? side->total : diff->total);
}

static void list_nodes(rondo_diff *diff) {
    uint64_t copies = 0;
    for (size_t i = 0; i < diff->node_count; i++) {
        const diff_tally *tally = &diff->tallies[i];
        diff->nodes[i] = (rondo_diff_node){
            .gained = part_of(tally->gained, diff->total),
            .lost = part_of(tally->lost, diff->total),
            .copies_gained = part_of(tally->copies_gained, diff->total),
            .copies_lost = part_of(tally->copies_lost, diff->total),
        };
        copies += tally->copies_gained;
    }
    /* Backwards, so that the first of several nodes at one address stands for it. */
    for (size_t i = diff->before.count; i-- > 0;) {
        rondo_diff_node *node = &diff->nodes[diff->before.address[i]];
        node->before = rondo_ring_node(diff->summary.before, i);
        node->share_before += primary_share(diff, &diff->before, i);
    }
    for (size_t i = diff->after.count; i-- > 0;) {
        rondo_diff_node *node = &diff->nodes[diff->after.address[i]];
        node->after = rondo_ring_node(diff->summary.after, i);
        node->share_after += primary_share(diff, &diff->after, i);
    }
    diff->summary.copies_made = part_of(copies, diff->total);
    diff->summary.lists_changed = part_of(diff->lists_changed, diff->total);
}

/* An address need only gain or lose; as much as it does of both is needless. */
static void find_least(rondo_diff *diff) {
    uint64_t least = 0;
    uint64_t needless = 0;
    for (size_t i = 0; i <= diff->node_count; i++) {
        const diff_tally *tally = &diff->tallies[i];
        uint64_t both = tally->gained < tally->lost ? tally->gained : tally->lost;
        needless += both;
        least += tally->gained - both;
    }
    diff->summary.least = part_of(least, diff->total);
    diff->summary.needless = part_of(needless, diff->total);
}

static void estimate_least(rondo_diff *diff) {
    double gains = 0;
    double losses = 0;
    for (size_t i = 0; i < diff->node_count; i++) {
        double change = diff->nodes[i].share_after - diff->nodes[i].share_before;
        gains += change > 0 ? change : 0;
        losses -= change < 0 ? change : 0;
    }
    rondo_diff_summary *summary = &diff->summary;
    double least = gains > losses ? gains : losses;
    summary->least = least < summary->moved ? least : summary->moved;
    summary->needless = summary->moved - summary->least;
    /* Agresti and Coull's interval, which does not shrink to nothing at 0 and 1. */
    double keys = (double)summary->keys + 4;
    double moved = ((double)summary->keys_moved + 2) / keys;
    summary->margin = 1.96 * power(moved * (1 - moved) / keys, 0.5);
}

static size_t partitions_of(const rondo_ring *ring) {
    size_t partitions = 0;
    if (rondo_draft_layout(rondo_ring_draft(ring)) == RONDO_LAYOUT_PARTITIONS) {
        for (size_t i = 0; i < rondo_ring_count(ring); i++) {
            partitions += rondo_ring_points(ring, i);
        }
    }
    return partitions;
}

/* A partition takes the hashes just below its index. */
static void find_owners(const rondo_diff_summary *rings, size_t partitions, size_t first,
                        size_t count, rondo_index *before, rondo_index *after) {
    uint64_t hashes[CHUNK];
    uint64_t increment = UINT64_MAX / partitions + 1;
    for (size_t i = 0; i < count; i++) {
        hashes[i] = (first + i) * increment - 1;
    }
    rondo_ring_order_hashed_batch(rings->before, hashes, count, 1, before);
    rondo_ring_order_hashed_batch(rings->after, hashes, count, 1, after);
}

static bool reserve_transfers(rondo_diff *diff, size_t wanted) {
    if (wanted > diff->transfer_capacity) {
        size_t capacity = max_size(wanted, 2 * diff->transfer_capacity);
        rondo_diff_transfer *grown = realloc(diff->transfers, capacity * sizeof *grown);
        if (grown == NULL) {
            return false;
        }
        diff->transfers = grown;
        diff->transfer_capacity = capacity;
    }
    return true;
}

static bool list_transfers(rondo_diff *diff) {
    rondo_diff_summary *summary = &diff->summary;
    size_t partitions = partitions_of(summary->before);
    if (partitions != partitions_of(summary->after)) {
        return true;
    }
    const rondo_node *old_nodes = summary->before->draft->nodes;
    const rondo_node *new_nodes = summary->after->draft->nodes;
    size_t found = 0;
    for (size_t first = 0; first < partitions; first += CHUNK) {
        rondo_index from[CHUNK];
        rondo_index to[CHUNK];
        size_t count = min_size(CHUNK, partitions - first);
        if (!reserve_transfers(diff, found + count)) {
            return false;
        }
        find_owners(summary, partitions, first, count, from, to);
        for (size_t i = 0; i < count; i++) {
            diff->transfers[found] =
                (rondo_diff_transfer){first + i, &old_nodes[from[i]], &new_nodes[to[i]]};
            found += diff->before.address[from[i]] != diff->after.address[to[i]];
        }
    }
    summary->partitions = partitions;
    summary->transfers = found;
    return true;
}

rondo_status rondo_diff_finish(rondo_diff *diff, rondo_error *err) {
    diff_flow *flows = sorted_flows(diff);
    rondo_move *moves = calloc(diff->flow_count + 1, sizeof *moves);
    if (flows == NULL || moves == NULL || !list_transfers(diff)) {
        free(flows);
        free(moves);
        return FAIL_NO_MEMORY(err);
    }
    free(diff->moves);
    diff->moves = moves;
    list_moves(diff, flows);
    free(flows);
    list_nodes(diff);
    if (diff->summary.method == RONDO_DIFF_SAMPLED) {
        estimate_least(diff);
    } else {
        find_least(diff);
    }
    return RONDO_OK;
}

const rondo_diff_summary *rondo_diff_summarize(const rondo_diff *diff) {
    return &diff->summary;
}

const rondo_diff_node *rondo_diff_node_at(const rondo_diff *diff, size_t number) {
    return number < diff->node_count ? &diff->nodes[number] : NULL;
}

const rondo_move *rondo_diff_move_at(const rondo_diff *diff, size_t number) {
    return number < diff->summary.moves ? &diff->moves[number] : NULL;
}

const rondo_diff_transfer *rondo_diff_transfer_at(const rondo_diff *diff, size_t number) {
    return number < diff->summary.transfers ? &diff->transfers[number] : NULL;
}

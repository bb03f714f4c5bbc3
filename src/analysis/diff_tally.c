/* Comparing the lists that two rings give, and counting the differences. */
#include "analysis/diff.h"
#include "base/support.h"

#include <stdlib.h>

enum {
    IN_BEFORE = 1,
    IN_AFTER = 2
};

static diff_flow *bucket_of(diff_flow *flows, unsigned bits, uint32_t pair) {
    size_t mask = ((size_t)1 << bits) - 1;
    size_t at = (size_t)((pair * 0x9E3779B97F4A7C15U) >> (64 - bits));
    while (flows[at].size != 0 && flows[at].pair != pair) {
        at = (at + 1) & mask;
    }
    return &flows[at];
}

/* Keep the table at most half full after `more` new pairs, so that adding one cannot fail. */
static bool reserve_flows(rondo_diff *diff, size_t more) {
    uint64_t pairs = (uint64_t)(diff->before.count + 1) * (diff->after.count + 1);
    uint64_t wanted = diff->flow_count + more < pairs ? diff->flow_count + more : pairs;
    unsigned bits = diff->flow_bits;
    while (((uint64_t)1 << bits) < 2 * wanted) {
        bits++;
    }
    if (bits == diff->flow_bits) {
        return true;
    }
    diff_flow *flows = calloc((size_t)1 << bits, sizeof *flows);
    if (flows == NULL) {
        return false;
    }
    for (size_t i = 0; diff->flows != NULL && i < (size_t)1 << diff->flow_bits; i++) {
        if (diff->flows[i].size != 0) {
            *bucket_of(flows, bits, diff->flows[i].pair) = diff->flows[i];
        }
    }
    free(diff->flows);
    diff->flows = flows;
    diff->flow_bits = bits;
    return true;
}

ALWAYS_INLINE void add_flow(rondo_diff *diff, rondo_index from, rondo_index to, uint64_t size,
                            bool cold) {
    uint32_t pair = (uint32_t)from << 16 | to;
    diff_flow *flow = bucket_of(diff->flows, diff->flow_bits, pair);
    diff->flow_count += flow->size == 0;
    flow->pair = pair;
    flow->size += size;
    flow->cold += cold ? size : 0;
}

static size_t mark_list(rondo_diff *diff, const diff_side *side, const rondo_index *list,
                        uint8_t mark) {
    size_t count = 0;
    for (; count < side->placer.replicas && list[count] != RONDO_NO_NODE; count++) {
        diff->tallies[side->address[list[count]]].listed |= mark;
    }
    return count;
}

/* Clearing the marks on the way makes an address that repeats in a list count once. */
static void count_copies(rondo_diff *diff, const diff_side *side, const rondo_index *list,
                         size_t count, uint64_t size) {
    for (size_t i = 0; i < count; i++) {
        diff_tally *tally = &diff->tallies[side->address[list[i]]];
        tally->copies_lost += tally->listed == IN_BEFORE ? size : 0;
        tally->copies_gained += tally->listed == IN_AFTER ? size : 0;
        tally->listed = 0;
    }
}

static void count_change(rondo_diff *diff, rondo_key_change *change, uint64_t size) {
    change->before_count = mark_list(diff, &diff->before, change->before, IN_BEFORE);
    change->after_count = mark_list(diff, &diff->after, change->after, IN_AFTER);
    uint32_t to = diff_address(&diff->after, change->after[0]);
    change->cold = diff->tallies[to].listed == IN_AFTER;
    count_copies(diff, &diff->before, change->before, change->before_count, size);
    count_copies(diff, &diff->after, change->after, change->after_count, size);
    diff->lists_changed += size;
    if (diff_address(&diff->before, change->before[0]) != to) {
        add_flow(diff, change->before[0], change->after[0], size, change->cold);
    }
}

/* For lists of one, all else follows from the flows; see copy_primaries(). */
static void count_moves(rondo_diff *diff, const uint64_t *sizes, const uint16_t *changed,
                        size_t changes) {
    const rondo_index *from = diff->before.placer.lists;
    const rondo_index *to = diff->after.placer.lists;
    for (size_t c = 0; c < changes; c++) {
        size_t i = changed[c];
        add_flow(diff, from[i], to[i], sizes == NULL ? 1 : sizes[i], to[i] != RONDO_NO_NODE);
    }
}

/* Add to each primary's size, and note where the lists differ. Returns how many do. */
ALWAYS_INLINE size_t sift(const rondo_diff *diff, const uint64_t *sizes, size_t count,
                          size_t replicas, uint16_t *changed) {
    const diff_side before = diff->before;
    const diff_side after = diff->after;
    size_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        const rondo_index *old_list = before.placer.lists + i * replicas;
        const rondo_index *new_list = after.placer.lists + i * replicas;
        uint64_t size = sizes == NULL ? 1 : sizes[i];
        before.sizes[diff_row(&before, old_list[0])] += size;
        after.sizes[diff_row(&after, new_list[0])] += size;
        bool differs = false;
        for (size_t j = 0; j < replicas; j++) {
            differs |= diff_address(&before, old_list[j]) != diff_address(&after, new_list[j]);
        }
        changed[changes] = (uint16_t)i;
        changes += differs;
    }
    return changes;
}

rondo_status rondo_diff_tally(rondo_diff *diff, const uint64_t *sizes, size_t count,
                              const diff_listener *listener, rondo_error *err) {
    uint16_t changed[CHUNK];
    size_t replicas = diff->summary.replicas;
    size_t changes = replicas == 1 ? sift(diff, sizes, count, 1, changed)
                                   : sift(diff, sizes, count, replicas, changed);
    if (changes > 0 && !reserve_flows(diff, changes)) {
        return FAIL_NO_MEMORY(err);
    }
    if (replicas == 1 && listener == NULL) {
        count_moves(diff, sizes, changed, changes);
        return RONDO_OK;
    }
    for (size_t c = 0; c < changes; c++) {
        size_t i = changed[c];
        rondo_key_change change = {.before = diff->before.placer.lists + i * replicas,
                                   .after = diff->after.placer.lists + i * replicas};
        count_change(diff, &change, sizes == NULL ? 1 : sizes[i]);
        if (listener != NULL) {
            change.key = listener->keys[i];
            if (!listener->handle(listener->context, &change)) {
                return FAIL(err, RONDO_ERR_CANCELLED, "cancelled");
            }
        }
    }
    return RONDO_OK;
}

/*
 * A slot's order, worked out on demand. A vector pass shortlists the contenders that may have
 * arrived by some time, and only those get an exact time and are sorted.
 */
#include "base/support.h"
#include "ring/slots/slots.h"

#include <string.h>

enum {
    GROUP = 64,       /* contenders shortlisted at a time: the bits of a mask */
    PASS_DEPTH = 512, /* a deeper order takes several passes, since nothing is allocated */
    COUNTED_BITS = 8,
    MOST_COUNTED = 1 << COUNTED_BITS /* arrivals that are sorted by counting */
};

/* Times are never negative, so their bit patterns sort as they do. */
typedef struct arrival {
    int64_t time;
    size_t number;
} arrival;

/* The arrivals that come after `last` and by `latest`, as far as the contender `next`. */
typedef struct arrivals {
    uint32_t slot;
    float reach;
    arrival last;
    int64_t latest;
    size_t next;
    size_t count;
    arrival list[2 * PASS_DEPTH];
} arrivals;

ALWAYS_INLINE int64_t sortable(double time) {
    int64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits;
}

ALWAYS_INLINE bool before(arrival a, arrival b) {
    return (a.time < b.time) | ((a.time == b.time) & (a.number < b.number));
}

#define KERNEL_SOURCE "ring/slots/scan_lanes.h"
#include "hash/each_kernel.h"

static void sift_down(arrival *heap, size_t count, size_t at, arrival moving) {
    for (size_t child; (child = 2 * at + 1) < count; at = child) {
        child += child + 1 < count && before(heap[child], heap[child + 1]);
        if (!before(moving, heap[child])) {
            break;
        }
        heap[at] = heap[child];
    }
    heap[at] = moving;
}

/* qsort() may allocate. */
static void heapsort_arrivals(arrival *list, size_t count) {
    for (size_t i = count / 2; i-- > 0;) {
        sift_down(list, count, i, list[i]);
    }
    while (--count > 0) {
        arrival last = list[count];
        list[count] = list[0];
        sift_down(list, count, 0, last);
    }
}

/* The rank that a contender of pace 1 cannot pass by `horizon`, since -log2(1 - u) > 1.44 u. */
static float reach_by(const slots_table *table, double horizon) {
    double reach = horizon * table->pace_unit * (1U << table->bits) * (0x1p-48 / 1.44);
    return (float)(reach < 1 ? 1 : reach > 1e28 ? 1e28 : reach);
}

/* Sort the arrivals that come after `found->last` and by `horizon`, or at least PASS_DEPTH. */
static void gather(const slots_table *table, double horizon, arrivals *found) {
    static __typeof__(collect_baseline) *const collects[] = KERNEL_TABLE(collect);
    static __typeof__(sort_few_baseline) *const sorts[] = KERNEL_TABLE(sort_few);
    rondo_kernel kernel = rondo_kernel_active();
    found->reach = reach_by(table, horizon);
    found->latest = sortable(horizon);
    found->next = found->count = 0;
    for (;;) {
        collects[kernel](table, found);
        (found->count <= MOST_COUNTED ? sorts[kernel] : heapsort_arrivals)(found->list,
                                                                           found->count);
        if (found->next >= table->count) {
            return;
        }
        found->count = PASS_DEPTH;
        found->latest = found->list[PASS_DEPTH - 1].time;
    }
}

size_t rondo_slots_scan_on(const slots_table *table, uint32_t slot, size_t least, size_t most,
                           rondo_index *order) {
    arrivals found;
    found.slot = slot;
    found.last = (arrival){-1, 0};
    double horizon = 0;
    size_t done = 0;
    while (done < least) {
        size_t goal = min_size(least, done + PASS_DEPTH);
        double expected = rondo_slots_horizon(table, goal, 1.25 * (double)goal + 3);
        horizon = expected > 2 * horizon ? expected : 2 * horizon;
        gather(table, horizon, &found);
        size_t usable = min_size(found.count, most - done);
        for (size_t i = 0; i < usable; i++) {
            order[done++] = table->contenders[found.list[i].number].index;
        }
        found.last = usable > 0 ? found.list[usable - 1] : found.last;
    }
    return done;
}

void rondo_slots_scan(const slots_table *table, uint32_t slot, size_t depth, rondo_index *order) {
    rondo_slots_scan_on(table, slot, depth, depth, order);
}

rondo_index rondo_slots_first_among(const slots_table *table, uint32_t slot,
                                    const rondo_index *nodes, size_t count) {
    arrival first = {INT64_MAX, 0};
    for (size_t i = 0; i < count; i++) {
        size_t number = table->numbers[nodes[i]];
        arrival next = {sortable(rondo_slots_time(table, number, slot)), number};
        bool earlier = before(next, first);
        first.time = earlier ? next.time : first.time;
        first.number = earlier ? next.number : first.number;
    }
    return table->contenders[first.number].index;
}

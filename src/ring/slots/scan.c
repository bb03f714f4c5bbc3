/*
 * A slot's order, worked out on demand. A vector pass shortlists the contenders that may have
 * arrived by some time, and only those get an exact time and are sorted.
 */
#include "base/support.h"
#include "ring/slots/slots.h"

#include <string.h>

#define KERNEL_SOURCE "ring/slots/scan_lanes.h"
#include "hash/each_kernel.h"

enum {
    GROUP = 64,       /* contenders shortlisted at a time: the bits of a mask */
    PASS_DEPTH = 512, /* a deeper order takes several passes, since nothing is allocated */
    FEW = 32
};

/* Times are never negative, so their bit patterns sort as they do. */
typedef struct arrival {
    int64_t time;
    size_t number;
} arrival;

typedef struct arrivals {
    size_t count;
    arrival list[2 * PASS_DEPTH];
} arrivals;

static int64_t sortable(double time) {
    int64_t bits;
    memcpy(&bits, &time, sizeof bits);
    return bits;
}

static bool before(arrival a, arrival b) {
    return (a.time < b.time) | ((a.time == b.time) & (a.number < b.number));
}

/* Counting what comes before each beats any sort that branches, for the usual handful. */
static void sort_few(arrival *list, size_t count) {
    arrival sorted[FEW];
    for (size_t i = 0; i < count; i++) {
        size_t place = 0;
        for (size_t j = 0; j < count; j++) {
            place += list[j].time < list[i].time + (j < i); /* gathered in order of number */
        }
        sorted[place] = list[i];
    }
    memcpy(list, sorted, count * sizeof *list);
}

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

/* A heapsort, because qsort() may allocate. */
static void sort(arrival *list, size_t count) {
    if (count <= FEW) {
        sort_few(list, count);
        return;
    }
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

/* Sort the arrivals that come after `last` and by `horizon`; at least PASS_DEPTH are kept. */
static void gather(const slots_table *table, uint32_t slot, arrival last, double horizon,
                   arrivals *found) {
    static __typeof__(shortlist_baseline) *const shortlists[] = KERNEL_TABLE(shortlist);
    __typeof__(shortlist_baseline) *shortlist = shortlists[rondo_kernel_active()];
    float reach = reach_by(table, horizon);
    int64_t latest = sortable(horizon);
    size_t count = 0;
    for (size_t first = 0; first < table->count; first += GROUP) {
        if (count + GROUP > COUNT_OF(found->list)) {
            sort(found->list, count);
            count = PASS_DEPTH;
            latest = found->list[count - 1].time;
        }
        uint32_t ranks[GROUP];
        uint64_t near =
            shortlist(&table->blocks[first / BLOCK_SIZE], min_size(table->count - first, GROUP),
                      slot, table->bits, reach, ranks);
        for (; near != 0; near &= near - 1) {
            size_t i = (size_t)__builtin_ctzll(near);
            double time = arrival_time(&table->contenders[first + i], ranks[i], table->bits);
            arrival next = {sortable(time), first + i};
            found->list[count] = next;
            count += (next.time <= latest) & before(last, next);
        }
    }
    sort(found->list, count);
    found->count = count;
}

void rondo_slots_scan(const slots_table *table, uint32_t slot, size_t depth, rondo_index *order) {
    arrivals found;
    arrival last = {-1, 0};
    double horizon = 0;
    for (size_t done = 0; done < depth;) {
        size_t goal = min_size(depth, done + PASS_DEPTH);
        double expected = rondo_slots_horizon(table, goal, 1.25 * (double)goal + 3);
        horizon = expected > 2 * horizon ? expected : 2 * horizon;
        gather(table, slot, last, horizon, &found);
        for (size_t i = 0; i < found.count && done < goal; i++) {
            last = found.list[i];
            order[done++] = table->contenders[last.number].index;
        }
    }
}

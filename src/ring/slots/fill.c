/*
 * Filling the table in about m ln n steps, not m n. Each contender walks its slots in rank order
 * up to a time limit, and each slot keeps its four earliest marks: a rough time above the
 * contender's number. Rough times decide only where they differ by more than they can err; close
 * calls get exact times, and the few slots that the walks left open get a scan.
 */
#include "base/support.h"
#include "ring/slots/slots.h"

#include <stdlib.h>

enum {
    STRIDE = 256,                      /* ranks walked at a time */
    MOST_TIME_BITS = 19,               /* float rounding then errs by under a quarter of a tick */
    CURVED_RANKS = 1 << LOG_TABLE_BITS /* among the last, the wait bends between two ranks */
};

typedef int32_t cell __attribute__((vector_size(16), aligned(8)));

typedef struct race {
    slots_table *table;
    cell *cells;
    float *waits; /* the unit wait at each whole rank */
    double limit;
    double ticks_per_time;
    unsigned number_bits;
} race;

ALWAYS_INLINE void mark_ranks(const race *run, size_t number, uint32_t first, uint32_t count,
                              int32_t *marks) {
    const contender *node = &run->table->contenders[number];
    unsigned bits = run->table->bits;
    unsigned shift = run->number_bits;
    /* At rank 0 a wait can be so short that its own rounding shows. */
    if (first == 0 || first >= (1U << bits) - CURVED_RANKS) {
        for (uint32_t i = 0; i < count; i++) {
            double ticks = arrival_time(node, first + i, bits) * run->ticks_per_time;
            marks[i] = (int32_t)ticks << shift | (int32_t)number;
        }
        return;
    }
    float along = (float)node->fraction * 0x1p-32F;
    float ticks_per_wait = (float)(run->ticks_per_time / node->weight);
    const float *waits = &run->waits[first];
    for (size_t i = 0; i < count; i++) {
        float wait = waits[i] + along * (waits[i + 1] - waits[i]);
        marks[i] = (int32_t)(wait * ticks_per_wait) << shift | (int32_t)number;
    }
}

#define KERNEL_SOURCE "ring/slots/fill_lanes.h"
#include "hash/each_kernel.h"

/* How many of its slots a contender reaches by the limit. */
static uint32_t ranks_within(const race *run, const contender *node) {
    uint32_t low = 0;
    uint32_t high = 1U << run->table->bits;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        bool within = arrival_time(node, middle, run->table->bits) <= run->limit;
        low = within ? middle + 1 : low;
        high = within ? high : middle;
    }
    return low;
}

static void walk_all(const race *run) {
    static __typeof__(walk_baseline) *const walks[] = KERNEL_TABLE(walk);
    const slots_table *table = run->table;
    uint32_t straight_end = (1U << table->bits) - CURVED_RANKS;
    uint32_t waits_known = 0;
    for (size_t number = 0; number < table->count; number++) {
        uint32_t end = ranks_within(run, &table->contenders[number]);
        for (; waits_known <= min_size(end, straight_end); waits_known++) {
            run->waits[waits_known] = (float)(int64_t)unit_wait(waits_known, 0, table->bits);
        }
        /* Runs end at rank 1 and at each multiple of STRIDE, so none spans two ways of marking. */
        for (uint32_t first = 0, next; first < end; first = next) {
            next = first == 0 ? 1 : (uint32_t)min_size((first | (STRIDE - 1)) + 1, end);
            walks[rondo_kernel_active()](run, number, first, next - first);
        }
    }
}

static bool too_close(const race *run, int32_t earlier, int32_t later) {
    return (later >> run->number_bits) - (earlier >> run->number_bits) < 2;
}

static size_t number_in(const race *run, int32_t mark) {
    return (uint32_t)mark & ((1U << run->number_bits) - 1);
}

/* The cell holds the right contenders, but perhaps not in the right order. */
static void order_exactly(const race *run, uint32_t slot, size_t depth, rondo_index *order) {
    size_t numbers[TABLED];
    double times[TABLED];
    for (size_t i = 0; i < depth; i++) {
        numbers[i] = number_in(run, run->cells[slot][i]);
        times[i] = rondo_slots_time(run->table, numbers[i], slot);
    }
    for (size_t i = 0; i < depth; i++) {
        size_t place = 0;
        for (size_t j = 0; j < depth; j++) {
            place += times[j] < times[i] || (times[j] == times[i] && numbers[j] < numbers[i]);
        }
        order[place] = run->table->contenders[numbers[i]].index;
    }
}

ALWAYS_INLINE void settle(const race *run, uint32_t slot, size_t depth, rondo_index *order) {
    const int32_t *marks = (const int32_t *)&run->cells[slot];
    if (UNLIKELY(too_close(run, marks[depth - 1], marks[depth]))) {
        rondo_slots_scan(run->table, slot, depth, order);
        return;
    }
    bool close_call = false;
    for (size_t i = 0; i < depth; i++) {
        order[i] = run->table->contenders[number_in(run, marks[i])].index;
        close_call |= i > 0 && too_close(run, marks[i - 1], marks[i]);
    }
    if (UNLIKELY(close_call)) {
        order_exactly(run, slot, depth, order);
    }
}

ALWAYS_INLINE void put(void *column, bool wide, size_t at, rondo_index index) {
    if (wide) {
        ((rondo_index *)column)[at] = index;
    } else {
        ((uint8_t *)column)[at] = (uint8_t)index;
    }
}

ALWAYS_INLINE void settle_all(race run, size_t depth, uint32_t *points) {
    slots_table table = *run.table; /* a copy, which the byte stores below cannot alias */
    for (uint32_t slot = 0; slot < 1U << table.bits; slot++) {
        rondo_index order[TABLED] = {0};
        settle(&run, slot, depth, order);
        points[order[0]]++;
        put(table.owners, table.wide, slot, order[0]);
        put(table.backups, table.wide, 2 * (size_t)slot, order[1]);
        put(table.backups, table.wide, 2 * (size_t)slot + 1, order[2]);
    }
}

bool rondo_slots_fill(slots_table *table, uint32_t *points) {
    size_t slots = (size_t)1 << table->bits;
    size_t depth = min_size(table->count, TABLED);
    race run = {
        .table = table,
        .cells = malloc(slots * sizeof *run.cells),
        .waits = malloc(slots * sizeof *run.waits),
        .number_bits = 32 - (unsigned)__builtin_clz((unsigned)table->count),
    };
    bool allocated = run.cells != NULL && run.waits != NULL;
    if (allocated) {
        /* A scan costs more with more nodes, so fewer slots should be left to need one. */
        run.limit = rondo_slots_horizon(table, depth, 5 + 0.5 * run.number_bits);
        int32_t last_tick = (1 << min_size(31 - run.number_bits, MOST_TIME_BITS)) - 2;
        run.ticks_per_time = last_tick / run.limit;
        for (size_t slot = 0; slot < slots; slot++) {
            run.cells[slot] = (cell){0} + (last_tick << run.number_bits);
        }
        walk_all(&run);
        if (depth == TABLED) {
            settle_all(run, TABLED, points);
        } else {
            settle_all(run, depth, points);
        }
    }
    free(run.cells);
    free(run.waits);
    return allocated;
}

/* From points to the table. */
#include "ring/continuum/table.h"

#include "base/support.h"
#include "ring/continuum/continuum.h"

#include <stdlib.h>
#include <string.h>

enum {
    DIGITS = 3,
    DIGIT_BITS = 11,
    DIGIT_VALUES = 1 << DIGIT_BITS
};

/* Turn each point into the end of the arc that it takes. A narrow end covers every low half. */
static void points_to_ends(continuum_point *points, size_t count, pick_rule pick, bool wide) {
    uint64_t mirror = pick == PICK_AT_OR_BELOW ? UINT64_MAX : 0;
    uint64_t ignored = wide ? 0 : UINT32_MAX;
    uint64_t step_back = pick == PICK_ABOVE ? ignored + 1 : 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t position = (uint64_t)points[i].high << 32 | points[i].low;
        uint64_t end = ((position ^ mirror) | ignored) - step_back;
        points[i].high = (uint32_t)(end >> 32);
        points[i].low = (uint32_t)end;
    }
}

static size_t digit_of(const continuum_point *point, unsigned place) {
    return point->high >> place * DIGIT_BITS & (DIGIT_VALUES - 1);
}

/* A radix sort, which is stable and as quick for clustered points. They end up in `spare`. */
static void sort_by_high_half(continuum_point *points, continuum_point *spare, size_t count) {
    uint32_t starts[DIGITS][DIGIT_VALUES] = {{0}};
    for (size_t i = 0; i < count; i++) {
        for (unsigned place = 0; place < DIGITS; place++) {
            starts[place][digit_of(&points[i], place)]++;
        }
    }
    for (unsigned place = 0; place < DIGITS; place++) {
        for (uint32_t digit = 0, sum = 0; digit < DIGIT_VALUES; digit++) {
            uint32_t size = starts[place][digit];
            starts[place][digit] = sum;
            sum += size;
        }
        const continuum_point *from = place % 2 == 0 ? points : spare;
        continuum_point *to = place % 2 == 0 ? spare : points;
        for (size_t i = 0; i < count; i++) {
            to[starts[place][digit_of(&from[i], place)]++] = from[i];
        }
    }
}

/* Few points share a high half, so an insertion sort finishes the job. */
static void sort_by_low_half(continuum_point *points, size_t count) {
    for (size_t i = 1; i < count; i++) {
        for (continuum_point *at = &points[i];
             at > points && at[-1].high == at->high && at[-1].low > at->low; at--) {
            continuum_point before = at[-1];
            at[-1] = *at;
            *at = before;
        }
    }
}

/* Drop the losers of ties, tally each node's points, and join neighbours of one node into arcs. */
static size_t ends_to_arcs(continuum_point *ends, size_t count, uint32_t *tallies) {
    size_t last = 0;
    continuum_point kept = ends[0];
    tallies[kept.node]++;
    for (size_t i = 1; i < count; i++) {
        continuum_point end = ends[i];
        if (LIKELY(end.high != kept.high || end.low != kept.low)) {
            tallies[end.node]++;
            last += end.node != kept.node;
            ends[last] = kept = end;
        }
    }
    return last + 1;
}

static size_t bucket_count(const continuum_table *table) {
    return (size_t)1 << (64 - table->shift);
}

static void fill_index(continuum_table *table) {
    uint32_t *first_arcs = table->first_arcs;
    size_t buckets = bucket_count(table);
    memset(first_arcs, 0, (buckets + 1) * sizeof *first_arcs);
    for (size_t i = 0, count = table->count; i < count; i++) {
        first_arcs[(table->arcs[i] >> table->shift) + 1]++;
    }
    for (uint32_t i = 0, sum = 0; i <= buckets; i++) {
        first_arcs[i] = sum += first_arcs[i];
    }
    for (size_t i = 0; i <= buckets >> REGION_BITS; i++) {
        table->region_arcs[i] = first_arcs[i << REGION_BITS];
    }
}

/* One allocation, with at least as many buckets as arcs. */
static continuum_table *new_table(size_t count, bool wide, size_t *bytes) {
    unsigned bits = 1;
    while ((size_t)1 << bits < count) {
        bits++;
    }
    size_t buckets = (size_t)1 << bits;
    size_t index_len = (buckets + 1) + ((buckets >> REGION_BITS) + 1);
    *bytes = sizeof(continuum_table) + (count + SCAN_ARCS) * sizeof(uint64_t) +
             (index_len + (wide ? count : 0)) * sizeof(uint32_t);
    continuum_table *table = malloc(*bytes);
    if (table != NULL) {
        table->shift = 64 - bits;
        table->count = (uint32_t)count;
        table->first_arcs = (uint32_t *)(table->arcs + count + SCAN_ARCS);
        table->region_arcs = table->first_arcs + buckets + 1;
        table->low_ends = wide ? table->first_arcs + index_len : NULL;
    }
    return table;
}

static void fill_arcs(continuum_table *table, const continuum_point *ends) {
    size_t count = table->count;
    for (size_t i = 0; i < count; i++) {
        table->arcs[i] = (uint64_t)ends[i].high << 32 | ends[i].node;
    }
    for (size_t i = 0; i < SCAN_ARCS; i++) {
        table->arcs[count + i] = (uint64_t)UINT32_MAX << 32 | ends[0].node;
    }
    for (size_t i = 0; table->low_ends != NULL && i < count; i++) {
        table->low_ends[i] = ends[i].low;
    }
}

bool rondo_continuum_make_table(rondo_ring *ring, pick_rule pick, continuum_point *points,
                                size_t count) {
    bool wide = rondo_hash_bits(rondo_ring_key_hash(ring)) == 64;
    continuum_point *sorted = points + count;
    points_to_ends(points, count, pick, wide);
    sort_by_high_half(points, sorted, count);
    if (wide) {
        sort_by_low_half(sorted, count);
    }
    continuum_table *table =
        new_table(ends_to_arcs(sorted, count, ring->points), wide, &ring->bytes);
    if (table == NULL) {
        return false;
    }
    table->mirror = pick == PICK_AT_OR_BELOW ? UINT64_MAX : 0;
    fill_arcs(table, sorted);
    fill_index(table);

    ring->table = table;
    ring->arc_count = rondo_continuum_arc_count(table);
    for (size_t i = 0; i < ring->draft->count; i++) {
        ring->depth += ring->points[i] > 0;
    }
    rondo_continuum_bind(ring);
    return true;
}

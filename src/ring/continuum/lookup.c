/* Reading the table. */
#include "base/support.h"
#include "ring/continuum/continuum.h"
#include "ring/continuum/table.h"

#include <string.h>

enum {
    SHORT_ORDER = 4,    /* the deepest for which searching the order beats a bitmap of nodes */
    AHEAD = 64,         /* keys whose arcs are fetched before the first is scanned */
    NEAR_ARCS = 1 << 15 /* a table of up to this many stays in a core's own cache */
};

static uint64_t end_of(const continuum_table *table, size_t arc) {
    uint32_t low = table->low_ends != NULL ? table->low_ends[arc] : UINT32_MAX;
    return (table->arcs[arc] >> 32) << 32 | low;
}

/* For a crowded bucket, or a position whose high half is that of an arc's end. */
static NEVER_INLINE __attribute__((pure, cold)) size_t search(const continuum_table *table,
                                                              uint64_t position, size_t first) {
    for (size_t end = table->first_arcs[(position >> table->shift) + 1]; first < end;) {
        size_t middle = (first + end) / 2;
        if (end_of(table, middle) < position) {
            first = middle + 1;
        } else {
            end = middle;
        }
    }
    return first;
}

ALWAYS_INLINE const uint32_t *bucket_of(const continuum_table *table, uint64_t position) {
    return &table->first_arcs[position >> table->shift];
}

/* The arc of a position, from the first of its bucket. */
ALWAYS_INLINE size_t scan(const continuum_table *table, uint64_t position, size_t arc) {
    uint64_t high_half = position >> 32 << 32;
    const uint64_t *arcs = &table->arcs[arc];
    for (int i = 0; i < SCAN_ARCS; i++) {
        arc += arcs[i] < high_half;
    }
    return LIKELY(table->arcs[arc] > (position | UINT32_MAX)) ? arc : search(table, position, arc);
}

ALWAYS_INLINE size_t arc_of(const continuum_table *table, uint64_t hash) {
    uint64_t position = hash ^ table->mirror;
    return scan(table, position, *bucket_of(table, position));
}

ALWAYS_INLINE rondo_index node_of(const continuum_table *table, size_t arc) {
    return (rondo_index)table->arcs[arc];
}

/* The arc at `count` is the first one again. */
ALWAYS_INLINE size_t arc_after(const continuum_table *table, size_t arc) {
    return arc == table->count ? 1 : arc + 1;
}

ALWAYS_INLINE void walk_short(const continuum_table *table, size_t arc, size_t depth,
                              rondo_index *order) {
    for (size_t len = 0; len < depth; arc = arc_after(table, arc)) {
        rondo_index node = node_of(table, arc);
        bool is_new = true;
        for (size_t i = 0; i < len; i++) {
            is_new &= order[i] != node;
        }
        if (LIKELY(is_new)) {
            order[len++] = node;
        }
    }
}

static NEVER_INLINE void walk_long(const rondo_ring *ring, size_t arc, size_t depth,
                                   rondo_index *order) {
    const continuum_table *table = ring->table;
    uint64_t seen[RONDO_MAX_NODES / 64 + 1];
    memset(seen, 0, (ring->draft->count / 64 + 1) * sizeof *seen);
    for (size_t len = 0; len < depth; arc = arc_after(table, arc)) {
        rondo_index node = node_of(table, arc);
        order[len] = node;
        len += ~seen[node / 64] >> node % 64 & 1;
        seen[node / 64] |= (uint64_t)1 << node % 64;
    }
}

ALWAYS_INLINE void walk(const rondo_ring *ring, size_t arc, size_t depth, rondo_index *order) {
    if (depth <= SHORT_ORDER) {
        walk_short(ring->table, arc, depth, order);
    } else {
        walk_long(ring, arc, depth, order);
    }
}

static inline void place(const rondo_ring *ring, uint64_t hash, size_t depth, rondo_index *order) {
    walk(ring, arc_of(ring->table, hash), depth, order);
}

static rondo_index find_owner(const rondo_ring *ring, const void *key, size_t len) {
    const continuum_table *table = ring->table;
    return node_of(table, arc_of(table, ring->hasher.one(key, len)));
}

/*
 * In a large table the bucket misses the cache, and then so do its arcs. Points are spread evenly
 * enough to guess from the region where the arcs are, and wait for both at once.
 */
ALWAYS_INLINE void fetch_likely_arcs(const continuum_table *table, uint64_t hash) {
    size_t bucket = (hash ^ table->mirror) >> table->shift;
    const uint32_t *region = &table->region_arcs[bucket >> REGION_BITS];
    size_t ahead = (region[1] - region[0]) * (bucket % (1 << REGION_BITS)) >> REGION_BITS;
    const uint64_t *guess = &table->arcs[region[0] + ahead];
    __builtin_prefetch(guess - min_size(region[0], SCAN_ARCS));
    __builtin_prefetch(guess + SCAN_ARCS);
}

static void place_far(const rondo_ring *ring, uint64_t hash, size_t depth, rondo_index *order) {
    fetch_likely_arcs(ring->table, hash);
    place(ring, hash, depth, order);
}

static rondo_index find_far_owner(const rondo_ring *ring, const void *key, size_t len) {
    const continuum_table *table = ring->table;
    uint64_t hash = ring->hasher.one(key, len);
    fetch_likely_arcs(table, hash);
    return node_of(table, arc_of(table, hash));
}

rondo_index rondo_continuum_first_among(const rondo_ring *ring, uint64_t hash, const bool *wanted) {
    const continuum_table *table = ring->table;
    size_t arc = arc_of(table, hash);
    while (!wanted[node_of(table, arc)]) {
        arc = arc_after(table, arc);
    }
    return node_of(table, arc);
}

/* A lookup in a large table misses the cache twice. Many at once wait for memory together. */
static void fetch_arcs(const continuum_table *table, const uint64_t *hashes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(bucket_of(table, hashes[i] ^ table->mirror));
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t *arcs = &table->arcs[*bucket_of(table, hashes[i] ^ table->mirror)];
        __builtin_prefetch(arcs);
        __builtin_prefetch(arcs + SCAN_ARCS);
    }
}

static void place_batch(const rondo_ring *ring, const uint64_t *hashes, size_t count, size_t depth,
                        size_t stride, rondo_index *orders) {
    const continuum_table *table = ring->table;
    size_t step = table->count > NEAR_ARCS ? AHEAD : count;
    for (size_t first = 0; first < count; first += step) {
        size_t end = min_size(first + step, count);
        if (table->count > NEAR_ARCS) {
            fetch_arcs(table, hashes + first, end - first);
        }
        if (depth == 1) {
#pragma GCC unroll 4
            for (size_t i = first; i < end; i++) {
                orders[i * stride] = node_of(table, arc_of(table, hashes[i]));
            }
        } else {
            for (size_t i = first; i < end; i++) {
                place(ring, hashes[i], depth, &orders[i * stride]);
            }
        }
    }
}

void rondo_continuum_bind(rondo_ring *ring) {
    bool is_far = ((const continuum_table *)ring->table)->count > NEAR_ARCS;
    ring->lookups.owner = is_far ? find_far_owner : find_owner;
    ring->lookups.place = is_far ? place_far : place;
    ring->lookups.place_batch = place_batch;
}

/* The arc that crosses the top of the circle is cut in two there. */
size_t rondo_continuum_arc_count(const continuum_table *table) {
    return table->count + (end_of(table, table->count - 1) != UINT64_MAX);
}

void rondo_continuum_arc_starts(const rondo_ring *ring, size_t first, size_t count,
                                uint64_t *starts) {
    const continuum_table *table = ring->table;
    for (size_t i = 0; i < count; i++) {
        size_t arc = first + i;
        starts[i] = arc == 0             ? 0
                    : table->mirror != 0 ? ~end_of(table, ring->arc_count - 1 - arc)
                                         : end_of(table, arc - 1) + 1;
    }
}

/*
 * The table behind a continuum: a sorted list of arcs, and an index on the top bits of a position.
 *
 * Every pick rule is turned into one, that a position belongs to the first arc that ends at or
 * above it. For "above", each arc ends just short of its point; for "at or below", the circle is
 * mirrored. Neighbouring points of one node make one arc, which changes no order.
 */
#ifndef RONDO_RING_CONTINUUM_TABLE_H
#define RONDO_RING_CONTINUUM_TABLE_H

#include "ring/ring.h"

enum {
    SCAN_ARCS = 3,  /* compared at once, without a branch */
    REGION_BITS = 6 /* a region is 64 buckets */
};

typedef struct continuum_table {
    uint64_t mirror; /* all ones or zero; a position is a hash XOR this */
    unsigned shift;  /* a position shifted right by this is its bucket */
    uint32_t count;

    uint32_t *first_arcs;  /* for each bucket and one more, the first arc to end in it or later */
    uint32_t *region_arcs; /* the same for regions: few enough to stay in the cache */
    uint32_t *low_ends;    /* the low half of each arc's end; NULL if hashes have only 32 bits */
    /*
     * The high half of each arc's end, above its node. After `count` arcs come SCAN_ARCS copies of
     * the one that runs to the top of the circle and on to the first.
     */
    uint64_t arcs[];
} continuum_table;

/* Set the ring's lookups to read its table. */
void rondo_continuum_bind(rondo_ring *ring);

size_t rondo_continuum_arc_count(const continuum_table *table);
void rondo_continuum_arc_starts(const rondo_ring *ring, size_t first, size_t count,
                                uint64_t *starts);

#endif

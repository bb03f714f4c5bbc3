/* The slots layout: each slot's first nodes in a table, and what it takes to work out the rest. */
#ifndef RONDO_RING_SLOTS_SLOTS_H
#define RONDO_RING_SLOTS_SLOTS_H

#include "ring/ring.h"
#include "ring/slots/arrival.h"

enum {
    TABLED = 3,     /* nodes of each order in the table */
    BLOCK_SIZE = 16 /* contenders in a block: the lanes of the widest kernel */
};

/* The contenders' inverse permutations, laid out for lanes. */
typedef struct contender_block {
    uint32_t add[ROUNDS][BLOCK_SIZE];
    uint32_t inverse[ROUNDS][BLOCK_SIZE];
    float pace[BLOCK_SIZE]; /* weight / `pace_unit`; negative past the last contender */
} contender_block;

typedef struct slots_table {
    /* Bytes up to 256 nodes, else rondo_index. Owners lie apart, to take less of the cache. */
    void *owners;
    void *backups;  /* TABLED - 1 per slot */
    unsigned shift; /* from a hash to its slot */
    unsigned bits;
    bool wide;

    size_t count;
    contender *contenders;
    uint16_t *numbers; /* of each node that is a contender */
    contender_block *blocks;
    double *lighter_weight; /* [i] is the total weight less the i heaviest */
    double pace_unit;
} slots_table;

/* Fill in all of `table` from `count` on. False without memory. */
bool rondo_slots_enlist(slots_table *table, const rondo_draft *draft);

/* When contender `number` arrives at `slot`. */
double rondo_slots_time(const slots_table *table, size_t number, uint32_t slot);

/* The time by which `arrivals` are expected from all but the `depth` - 1 heaviest contenders. */
double rondo_slots_horizon(const slots_table *table, size_t depth, double arrivals);

/* Work out a slot's order without the table, in time linear in the nodes. */
void rondo_slots_scan(const slots_table *table, uint32_t slot, size_t depth, rondo_index *order);

/* The same for `least` nodes and any more, up to `most`, that come for free. Returns how many. */
size_t rondo_slots_scan_on(const slots_table *table, uint32_t slot, size_t least, size_t most,
                           rondo_index *order);

/* Which of `count` nodes, at least one and all contenders, comes first in the slot's order. */
rondo_index rondo_slots_first_among(const slots_table *table, uint32_t slot,
                                    const rondo_index *nodes, size_t count);

/* Fill `owners` and `backups`, and count each node's slots into `points`. False without memory. */
bool rondo_slots_fill(slots_table *table, uint32_t *points);

void rondo_slots_bind_lookups(rondo_ring *ring);

#endif

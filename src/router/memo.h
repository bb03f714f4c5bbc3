/*
 * The first three of each slot's list, noted when first worked out. Past the ring's own table a
 * slot's order costs a scan of the nodes, which this pays once per slot and not once per key.
 *
 * A cell is one word: three nodes, the head's reason, the slot's bits that the cell's place does
 * not give, and a stamp. Changing the stamp forgets every cell at once.
 */
#ifndef RONDO_ROUTER_MEMO_H
#define RONDO_ROUTER_MEMO_H

#include "base/support.h"

#include <rondo/router.h>

#include <stdatomic.h>

enum {
    MEMO_DEPTH = 3,
    MEMO_MAX_CELLS = 1 << 18,
    MEMO_REASON_SHIFT = 48,
    MEMO_LABEL_SHIFT = 51,
    MEMO_TAGS = RONDO_MAX_POINTS / MEMO_MAX_CELLS,
    MEMO_STAMPS = (1 << (64 - MEMO_LABEL_SHIFT)) / MEMO_TAGS
};

_Static_assert(RONDO_REASON_LAST_RESORT < 1 << (MEMO_LABEL_SHIFT - MEMO_REASON_SHIFT),
               "a cell has room for the reason of any list's head");

typedef struct rondo_memo {
    _Atomic uint64_t *cells;
    size_t count;
    uint32_t stamp; /* from 1 */
} rondo_memo;

bool rondo_memo_init(rondo_memo *memo, size_t slots);
void rondo_memo_free(rondo_memo *memo);
void rondo_memo_forget(rondo_memo *memo);

ALWAYS_INLINE _Atomic uint64_t *memo_cell(const rondo_memo *memo, size_t slot) {
    return &memo->cells[slot % MEMO_MAX_CELLS];
}

ALWAYS_INLINE uint64_t memo_label(const rondo_memo *memo, size_t slot) {
    return memo->stamp * MEMO_TAGS + slot / MEMO_MAX_CELLS;
}

/* On a hit, `nodes` gets MEMO_DEPTH entries, padded as they were noted. */
ALWAYS_INLINE bool memo_recall(const rondo_memo *memo, size_t slot, rondo_index *nodes,
                               rondo_reason *reason) {
    uint64_t cell = atomic_load_explicit(memo_cell(memo, slot), memory_order_relaxed);
    if (UNLIKELY(cell >> MEMO_LABEL_SHIFT != memo_label(memo, slot))) {
        return false;
    }
    for (size_t i = 0; i < MEMO_DEPTH; i++) {
        nodes[i] = (rondo_index)(cell >> 16 * i);
    }
    *reason = (rondo_reason)((cell & ((1ULL << MEMO_LABEL_SHIFT) - 1)) >> MEMO_REASON_SHIFT);
    return true;
}

ALWAYS_INLINE void memo_note(const rondo_memo *memo, size_t slot, const rondo_index *nodes,
                             rondo_reason reason) {
    uint64_t cell = memo_label(memo, slot) << MEMO_LABEL_SHIFT;
    cell |= (uint64_t)reason << MEMO_REASON_SHIFT;
    for (size_t i = 0; i < MEMO_DEPTH; i++) {
        cell |= (uint64_t)nodes[i] << 16 * i;
    }
    atomic_store_explicit(memo_cell(memo, slot), cell, memory_order_relaxed);
}

#endif

/*
 * The first three of each slot's list, noted when first worked out. Past the ring's own table a
 * slot's order costs a scan of the nodes, which this pays once per slot and not once per key.
 *
 * A cell is one word, so threads can share a memo: the head's reason, or 0 for an empty cell, under
 * three nodes. Reading one is mostly a wait for memory, so the word is as narrow as will do.
 */
#ifndef RONDO_ROUTER_MEMO_H
#define RONDO_ROUTER_MEMO_H

#include "base/support.h"

#include <rondo/router.h>

#include <stdatomic.h>

enum {
    MEMO_DEPTH = 3,
    MEMO_REASON_BITS = 2,
    MEMO_NARROW_BITS = 10, /* of a node, in a cell of 32 */
    MEMO_WIDE_BITS = 16
};

typedef struct rondo_memo {
    void *cells;
    size_t slots;
    bool wide;
    uint32_t *noted; /* the first slots noted, so that forgetting a few need not clear all */
    size_t noted_count;
} rondo_memo;

/* Memory is taken only as cells are filled in. Free the memo even after a failure. */
bool rondo_memo_init(rondo_memo *memo, size_t slots, size_t nodes);
void rondo_memo_free(rondo_memo *memo);

/* Safe from many threads. `reason` is one that a list's head can have outside slow start. */
void rondo_memo_note_for_good(const rondo_memo *memo, size_t slot, const rondo_index *nodes,
                              rondo_reason reason);

/* The same, for a memo of one thread's own that it will forget. */
void rondo_memo_note(rondo_memo *memo, size_t slot, const rondo_index *nodes, rondo_reason reason);
void rondo_memo_forget(rondo_memo *memo);

extern const uint8_t rondo_memo_reasons[1 << MEMO_REASON_BITS];

ALWAYS_INLINE bool memo_unpack(uint64_t cell, unsigned bits, rondo_index *nodes,
                               rondo_reason *reason) {
    for (unsigned i = 0; i < MEMO_DEPTH; i++) {
        nodes[i] = (rondo_index)(cell >> (MEMO_REASON_BITS + bits * i) & ((1U << bits) - 1));
    }
    *reason = rondo_memo_reasons[cell % COUNT_OF(rondo_memo_reasons)];
    return cell != 0;
}

/* Writes MEMO_DEPTH nodes. An empty cell gives false, RONDO_REASON_DOWN and meaningless nodes. */
ALWAYS_INLINE bool memo_recall(const rondo_memo *memo, size_t slot, rondo_index *nodes,
                               rondo_reason *reason) {
    if (memo->wide) {
        _Atomic uint64_t *cell = (_Atomic uint64_t *)memo->cells + slot;
        return memo_unpack(atomic_load_explicit(cell, memory_order_relaxed), MEMO_WIDE_BITS, nodes,
                           reason);
    }
    _Atomic uint32_t *cell = (_Atomic uint32_t *)memo->cells + slot;
    return memo_unpack(atomic_load_explicit(cell, memory_order_relaxed), MEMO_NARROW_BITS, nodes,
                       reason);
}

ALWAYS_INLINE void memo_prefetch(const rondo_memo *memo, size_t slot) {
    __builtin_prefetch((const uint32_t *)memo->cells + (slot << memo->wide));
}

#endif

#include "router/memo.h"

#include <stdlib.h>
#include <string.h>

enum {
    SLOTS_PER_NOTED = 64 /* with more noted than one in so many, clearing all is as quick */
};

const uint8_t rondo_memo_reasons[] = {RONDO_REASON_DOWN, RONDO_REASON_OWNER, RONDO_REASON_STAND_IN,
                                      RONDO_REASON_LAST_RESORT};

static size_t cell_size(const rondo_memo *memo) {
    return memo->wide ? sizeof(uint64_t) : sizeof(uint32_t);
}

bool rondo_memo_init(rondo_memo *memo, size_t slots, size_t nodes) {
    *memo = (rondo_memo){.slots = slots, .wide = nodes > 1 << MEMO_NARROW_BITS};
    memo->cells = calloc(slots, cell_size(memo));
    memo->noted = malloc(slots / SLOTS_PER_NOTED * sizeof *memo->noted);
    return memo->cells != NULL && memo->noted != NULL;
}

void rondo_memo_free(rondo_memo *memo) {
    free(memo->cells);
    free(memo->noted);
}

static void write_cell(const rondo_memo *memo, size_t slot, uint64_t cell) {
    if (memo->wide) {
        atomic_store_explicit((_Atomic uint64_t *)memo->cells + slot, cell, memory_order_relaxed);
    } else {
        atomic_store_explicit((_Atomic uint32_t *)memo->cells + slot, (uint32_t)cell,
                              memory_order_relaxed);
    }
}

void rondo_memo_note_for_good(const rondo_memo *memo, size_t slot, const rondo_index *nodes,
                              rondo_reason reason) {
    uint64_t cell = 1;
    while (cell + 1 < COUNT_OF(rondo_memo_reasons) && rondo_memo_reasons[cell] != reason) {
        cell++;
    }
    unsigned bits = memo->wide ? MEMO_WIDE_BITS : MEMO_NARROW_BITS;
    for (unsigned i = 0; i < MEMO_DEPTH; i++) {
        cell |= (uint64_t)nodes[i] << (MEMO_REASON_BITS + bits * i);
    }
    write_cell(memo, slot, cell);
}

void rondo_memo_note(rondo_memo *memo, size_t slot, const rondo_index *nodes, rondo_reason reason) {
    rondo_memo_note_for_good(memo, slot, nodes, reason);
    if (memo->noted_count < memo->slots / SLOTS_PER_NOTED) {
        memo->noted[memo->noted_count] = (uint32_t)slot;
    }
    memo->noted_count++;
}

void rondo_memo_forget(rondo_memo *memo) {
    if (memo->noted_count > memo->slots / SLOTS_PER_NOTED) {
        memset(memo->cells, 0, memo->slots * cell_size(memo));
    } else {
        for (size_t i = 0; i < memo->noted_count; i++) {
            write_cell(memo, memo->noted[i], 0);
        }
    }
    memo->noted_count = 0;
}

#include "router/memo.h"

#include <stdlib.h>
#include <string.h>

bool rondo_memo_init(rondo_memo *memo, size_t slots) {
    size_t count = min_size(slots, MEMO_MAX_CELLS);
    *memo = (rondo_memo){calloc(count + 1, sizeof *memo->cells), count, 1};
    return memo->cells != NULL;
}

void rondo_memo_free(rondo_memo *memo) {
    free((void *)memo->cells);
}

void rondo_memo_forget(rondo_memo *memo) {
    if (++memo->stamp == MEMO_STAMPS) {
        memset((void *)memo->cells, 0, memo->count * sizeof *memo->cells);
        memo->stamp = 1;
    }
}

/* The little arithmetic that 160-bit indexes and Erlang's integers need. */
#ifndef RONDO_RING_PARTITIONS_WIDE_H
#define RONDO_RING_PARTITIONS_WIDE_H

#include <rondo/partitions.h>

enum {
    WIDE_WORDS = 6
};

/* These take `count` words, most significant first, and change them in place. */

/* Returns what was carried out of the top. */
uint32_t rondo_words_multiply_add(uint32_t *words, size_t count, uint32_t factor, uint32_t addend);

/* Returns the remainder. */
uint32_t rondo_words_divide(uint32_t *words, size_t count, uint32_t divisor);

/* Errors: RONDO_ERR_INVALID for anything but digits, RONDO_ERR_LIMIT if they do not fit. */
rondo_status rondo_words_parse(uint32_t *words, size_t count, const char *text, unsigned base);

/* Below, at or above 0, as `a` is to `b`. */
int rondo_wide_compare(const rondo_wide *a, const rondo_wide *b);

#endif

/*
 * The definition of scheme `rondo`, as in docs/scheme-rondo.md: when a node arrives at a slot.
 * It is weighted rendezvous hashing (Schindelhauer and Schomaker, 2005), with a permutation in
 * place of a hash per pair so that a node's earliest slots can be listed without trying the rest.
 * Nothing here may ever change.
 */
#ifndef RONDO_RING_SLOTS_ARRIVAL_H
#define RONDO_RING_SLOTS_ARRIVAL_H

#include <rondo/draft.h>

enum {
    ROUNDS = 4,
    LOG_TABLE_BITS = 10,
    LOG_FRACTION_BITS = 48
};

/* A node of positive weight. They are numbered by identity, so the lower number wins a tie. */
typedef struct contender {
    uint32_t add[ROUNDS];
    uint32_t multiply[ROUNDS];
    uint32_t fraction;
    rondo_index index;
    double weight;
} contender;

/* One round from rank towards slot, and one back. They serve vectors and scalars alike. */
#define ROUND_FORWARD(x, add, multiply, bits)                                                      \
    ((x) = (((x) + (add)) * (multiply)) & ((1U << (bits)) - 1), (x) ^= (x) >> (((bits) + 1) / 2))
#define ROUND_BACK(x, add, inverse, bits)                                                          \
    ((x) ^= (x) >> (((bits) + 1) / 2), (x) = ((x) * (inverse) - (add)) & ((1U << (bits)) - 1))

extern const uint64_t rondo_log2_table[(1 << LOG_TABLE_BITS) + 1];

/* -log2(1 - u) in fixed point, where u = (rank + fraction / 2^32) / 2^bits. */
static inline uint64_t unit_wait(uint32_t rank, uint32_t fraction, unsigned bits) {
    uint64_t rest = ((uint64_t)1 << (bits + 32)) - ((uint64_t)rank << 32 | fraction);
    unsigned exponent = 63 - (unsigned)__builtin_clzll(rest);
    uint64_t mantissa = rest << (63 - exponent) << 1;
    const uint64_t *knot = &rondo_log2_table[mantissa >> (64 - LOG_TABLE_BITS)];

    /* rise x along / 2^46, exactly, in two halves that fit 64 bits */
    uint64_t rise = knot[1] - knot[0];
    uint64_t along = mantissa << LOG_TABLE_BITS >> 18;
    uint64_t between = (rise * (along >> 23) + (rise * (along & 0x7FFFFF) >> 23)) >> 23;
    return ((uint64_t)(bits + 32 - exponent) << LOG_FRACTION_BITS) - knot[0] - between;
}

static inline double arrival_time(const contender *node, uint32_t rank, unsigned bits) {
    return (double)(int64_t)unit_wait(rank, node->fraction, bits) / node->weight;
}

#endif

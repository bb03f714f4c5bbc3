/* Hashing and reading the table, for the lookups that compile both in. */
#ifndef RONDO_RING_SLOTS_LOOKUPS_H
#define RONDO_RING_SLOTS_LOOKUPS_H

#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/slots/slots.h"

#define FLATTEN __attribute__((flatten))

/* XXH3 has a routine for each range of lengths. The first takes few registers and no stack. */
enum {
    SHORT_KEY = 32,
    MEDIUM_KEY = 128
};

ALWAYS_INLINE uint64_t hash_of(const rondo_ring *ring, const void *key, size_t len) {
    return LIKELY(len <= MEDIUM_KEY) ? XXH3_64bits(key, len) : ring->hasher.one(key, len);
}

ALWAYS_INLINE rondo_index entry(const void *column, bool wide, size_t at) {
    return wide ? ((const rondo_index *)column)[at] : ((const uint8_t *)column)[at];
}

ALWAYS_INLINE rondo_index owner_at(const slots_table *table, bool wide, uint64_t hash) {
    return entry(table->owners, wide, (size_t)(hash >> table->shift));
}

ALWAYS_INLINE void tabled_order(const slots_table *table, bool wide, uint64_t hash, size_t depth,
                                rondo_index *order) {
    size_t slot = (size_t)(hash >> table->shift);
    order[0] = entry(table->owners, wide, slot);
    if (depth > 1) {
        order[1] = entry(table->backups, wide, 2 * slot);
    }
    if (depth > 2) {
        order[2] = entry(table->backups, wide, 2 * slot + 1);
    }
}

#endif

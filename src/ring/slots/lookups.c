/* Lookups in the table, with the hash compiled in and a copy for each width of entry. */
#include "base/support.h"
#include "hash/xxh3.h"
#include "ring/slots/slots.h"

ALWAYS_INLINE rondo_index get(const void *column, bool wide, size_t at) {
    return wide ? ((const rondo_index *)column)[at] : ((const uint8_t *)column)[at];
}

ALWAYS_INLINE void place(const slots_table *table, bool wide, uint64_t hash, size_t depth,
                         rondo_index *order) {
    size_t slot = (size_t)(hash >> table->shift);
    if (UNLIKELY(depth > TABLED)) {
        rondo_slots_scan(table, (uint32_t)slot, depth, order);
        return;
    }
    order[0] = get(table->owners, wide, slot);
    if (depth > 1) {
        order[1] = get(table->backups, wide, 2 * slot);
    }
    if (depth > 2) {
        order[2] = get(table->backups, wide, 2 * slot + 1);
    }
}

ALWAYS_INLINE void place_batch(const slots_table *table, bool wide, const uint64_t *hashes,
                               size_t count, size_t depth, size_t stride, rondo_index *orders) {
    for (size_t i = 0; i < count; i++) {
        place(table, wide, hashes[i], depth, &orders[i * stride]);
    }
}

/* Most keys are short. Telling the compiler so keeps the long paths' registers out of theirs. */
enum {
    SHORT_KEY = 32
};

#define DEFINE_LOOKUPS(width, wide)                                                                \
    NEVER_INLINE static rondo_index width##_owner_of_long(const rondo_ring *ring, const void *key, \
                                                          size_t len) {                            \
        const slots_table *table = ring->table;                                                    \
        return get(table->owners, wide, (size_t)(ring->hasher.one(key, len) >> table->shift));     \
    }                                                                                              \
    static rondo_index width##_owner(const rondo_ring *ring, const void *key, size_t len) {        \
        if (UNLIKELY(len > SHORT_KEY)) {                                                           \
            return width##_owner_of_long(ring, key, len);                                          \
        }                                                                                          \
        const slots_table *table = ring->table;                                                    \
        return get(table->owners, wide, (size_t)(XXH3_64bits(key, len) >> table->shift));          \
    }                                                                                              \
    static size_t width##_order(const rondo_ring *ring, const void *key, size_t len, size_t depth, \
                                rondo_index *order) {                                              \
        if (UNLIKELY(len > SHORT_KEY || depth > TABLED)) {                                         \
            return rondo_composed_lookups.order(ring, key, len, depth, order);                     \
        }                                                                                          \
        place(ring->table, wide, XXH3_64bits(key, len), depth, order);                             \
        return depth;                                                                              \
    }                                                                                              \
    static void width##_place(const rondo_ring *ring, uint64_t hash, size_t depth,                 \
                              rondo_index *order) {                                                \
        place(ring->table, wide, hash, depth, order);                                              \
    }                                                                                              \
    static void width##_place_batch(const rondo_ring *ring, const uint64_t *hashes, size_t count,  \
                                    size_t depth, size_t stride, rondo_index *orders) {            \
        place_batch(ring->table, wide, hashes, count, depth, stride, orders);                      \
    }

DEFINE_LOOKUPS(narrow, false)
DEFINE_LOOKUPS(wide, true)

void rondo_slots_bind_lookups(rondo_ring *ring) {
    bool wide = ((const slots_table *)ring->table)->wide;
    ring->lookups.owner = wide ? wide_owner : narrow_owner;
    ring->lookups.order = wide ? wide_order : narrow_order;
    ring->lookups.place = wide ? wide_place : narrow_place;
    ring->lookups.place_batch = wide ? wide_place_batch : narrow_place_batch;
}

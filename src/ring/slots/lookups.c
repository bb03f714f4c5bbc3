/* Lookups in the table, with the hash compiled in and a copy for each width of entry. */
#include "ring/slots/lookups.h"

ALWAYS_INLINE void place_batch(const slots_table *shared, bool wide, const uint64_t *hashes,
                               size_t count, size_t depth, size_t stride, rondo_index *orders) {
    const slots_table table = *shared; /* a copy stays in registers */
    if (depth > TABLED) {
        for (size_t i = 0; i < count; i++) {
            rondo_slots_scan(shared, (uint32_t)(hashes[i] >> table.shift), depth,
                             &orders[i * stride]);
        }
        return;
    }
    if (stride == 1) {
        for (size_t i = 0; i < count; i++) {
            orders[i] = owner_at(&table, wide, hashes[i]);
        }
        return;
    }
    for (size_t i = 0; i < count; i++) {
        tabled_order(&table, wide, hashes[i], depth, &orders[i * stride]);
    }
}

#define DEFINE_LOOKUPS(width, wide)                                                                \
    FLATTEN NEVER_INLINE static rondo_index width##_owner_of_any(const rondo_ring *ring,           \
                                                                 const void *key, size_t len) {    \
        return owner_at(ring->table, wide, hash_of(ring, key, len));                               \
    }                                                                                              \
    FLATTEN static rondo_index width##_owner(const rondo_ring *ring, const void *key,              \
                                             size_t len) {                                         \
        return LIKELY(len <= SHORT_KEY) ? owner_at(ring->table, wide, XXH3_64bits(key, len))       \
                                        : width##_owner_of_any(ring, key, len);                    \
    }                                                                                              \
    FLATTEN static size_t width##_order(const rondo_ring *ring, const void *key, size_t len,       \
                                        size_t depth, rondo_index *order) {                        \
        if (UNLIKELY(len > SHORT_KEY || depth > TABLED)) {                                         \
            return rondo_composed_lookups.order(ring, key, len, depth, order);                     \
        }                                                                                          \
        tabled_order(ring->table, wide, XXH3_64bits(key, len), depth, order);                      \
        return depth;                                                                              \
    }                                                                                              \
    static void width##_place(const rondo_ring *ring, uint64_t hash, size_t depth,                 \
                              rondo_index *order) {                                                \
        place_batch(ring->table, wide, &hash, 1, depth, 0, order);                                 \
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

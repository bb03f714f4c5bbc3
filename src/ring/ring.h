/* The inside of a ring, for the layouts that fill it in and the router that reads it. */
#ifndef RONDO_RING_RING_H
#define RONDO_RING_RING_H

#include "hash/hasher.h"
#include "ring/draft.h"

#include <stdatomic.h>

/*
 * How a ring answers. A layout must set `place`; the others start as plain compositions, which it
 * may replace with fused or specialised ones. A hash tag is not its concern.
 * `depth` is from 1 to the ring's depth. In a batch, order i goes to `orders[i * stride]`.
 */
typedef struct rondo_lookups {
    rondo_index (*owner)(const rondo_ring *ring, const void *key, size_t len);
    size_t (*order)(const rondo_ring *ring, const void *key, size_t len, size_t depth,
                    rondo_index *order); /* returns `depth` */
    void (*order_batch)(const rondo_ring *ring, const rondo_key *keys, size_t count, size_t depth,
                        size_t stride, rondo_index *orders);
    uint64_t (*hash)(const rondo_ring *ring, const void *key, size_t len);
    void (*hash_batch)(const rondo_ring *ring, const rondo_key *keys, size_t count,
                       uint64_t *hashes);
    void (*place)(const rondo_ring *ring, uint64_t hash, size_t depth, rondo_index *order);
    void (*place_batch)(const rondo_ring *ring, const uint64_t *hashes, size_t count, size_t depth,
                        size_t stride, rondo_index *orders);
} rondo_lookups;

enum {
    RING_MAX_WARNINGS = 4
};

struct rondo_ring {
    /* Set by the layout. */
    rondo_lookups lookups;
    void *table;
    size_t depth;
    size_t arc_count;
    size_t bytes;
    uint32_t *points;           /* per node; allocated and zeroed before the layout runs */
    uint64_t owners_digest;     /* what decides placement besides options and nodes */
    const char *no_keys_advice; /* the fix for a node left without keys; static */

    /* Set before the layout runs. */
    rondo_hasher hasher;
    char tag[2]; /* the hash tag's brackets, or zeros */
    rondo_draft *draft;

    uint64_t fingerprint;
    size_t warning_count;
    rondo_error warnings[RING_MAX_WARNINGS];
    atomic_size_t references;
};

extern const rondo_lookups rondo_composed_lookups;

/* Adapt the layout's lookups to a hash tag or an empty ring. */
void rondo_ring_finish_lookups(rondo_ring *ring);

/* Where to write the next warning with rondo_error_set(), or NULL when there are enough. */
rondo_error *rondo_ring_next_warning(rondo_ring *ring);

uint64_t rondo_fingerprint_of(const rondo_ring *ring);

#endif

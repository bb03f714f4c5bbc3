/*
 * A ring says which nodes own a key. It knows nothing of health; for that see <rondo/router.h>.
 *
 * Ownership: rings are counted. What a ring hands out is borrowed, and lasts as long as it does.
 * Threads: a ring never changes, so any number of threads may use one. Only building allocates.
 */
#ifndef RONDO_RING_H
#define RONDO_RING_H

#include <rondo/draft.h>
#include <rondo/hash.h>

RONDO_BEGIN_DECLS

typedef struct rondo_ring rondo_ring;

/*
 * Build a ring from a copy of `draft`, which may have no nodes. On success `*out` holds one
 * reference, which the caller drops with rondo_ring_release(); on failure it is NULL.
 *
 * Errors:
 *   RONDO_ERR_INVALID      every weight is 0, or a partition ring's owners do not fit its nodes
 *   RONDO_ERR_EXISTS       the scheme hashes two nodes alike
 *   RONDO_ERR_UNSUPPORTED  the scheme cannot honour a node
 *   RONDO_ERR_LIMIT        too many points
 *   RONDO_ERR_NO_MEMORY
 */
RONDO_API rondo_status rondo_ring_build(const rondo_draft *draft, rondo_ring **out,
                                        rondo_error *err);

/*
 * Build a ring from a plain server list in one step, under `scheme` (NULL for the default) and
 * its default options. Errors: those of rondo_draft_read_list() and rondo_ring_build().
 */
RONDO_API rondo_status rondo_ring_from_list(const char *scheme, const char *list, rondo_ring **out,
                                            rondo_error *err);

/* Take one more reference. Returns `ring`. */
RONDO_API rondo_ring *rondo_ring_retain(const rondo_ring *ring);

/* Drop one reference. NULL is allowed. */
RONDO_API void rondo_ring_release(rondo_ring *ring);

/* ---- Lookups ---- */

/*
 * Find the node that owns a key. On failure `*owner` is NULL.
 * Errors: RONDO_ERR_EMPTY, and RONDO_ERR_LIMIT for a key over RONDO_MAX_KEY_BYTES.
 */
RONDO_API rondo_status rondo_ring_lookup(const rondo_ring *ring, const void *key, size_t len,
                                         const rondo_node **owner, rondo_error *err);

/*
 * The errors of rondo_ring_lookup(), without the lookup. The calls below cannot fail; a front
 * that must explain an empty answer or bound its keys asks here.
 */
RONDO_API rondo_status rondo_ring_check(const rondo_ring *ring, size_t key_len, rondo_error *err);

/* The index of a key's owner, or RONDO_NO_NODE on an empty ring. */
RONDO_API rondo_index rondo_ring_owner(const rondo_ring *ring, const void *key, size_t len);

/*
 * Write the first `depth` nodes of a key's order, best first and each once. Returns how many were
 * written: the lesser of `depth` and rondo_ring_depth().
 */
RONDO_API size_t rondo_ring_order(const rondo_ring *ring, const void *key, size_t len, size_t depth,
                                  rondo_index *order);

/*
 * The same for `count` keys, hashed across vector lanes; a depth of 1 gives their owners. Key i's
 * order begins at `orders[i * depth]`. Returns the length of each.
 */
RONDO_API size_t rondo_ring_order_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                                        size_t depth, rondo_index *orders);

/* ---- Prehashed lookups: hash once, then ask any ring that hashes alike ---- */

/* A key's position under this ring's key hash, hash tag and bucket. */
RONDO_API uint64_t rondo_ring_hash(const rondo_ring *ring, const void *key, size_t len);
RONDO_API void rondo_ring_hash_batch(const rondo_ring *ring, const rondo_key *keys, size_t count,
                                     uint64_t *hashes);

RONDO_API size_t rondo_ring_order_hashed(const rondo_ring *ring, uint64_t hash, size_t depth,
                                         rondo_index *order);
RONDO_API size_t rondo_ring_order_hashed_batch(const rondo_ring *ring, const uint64_t *hashes,
                                               size_t count, size_t depth, rondo_index *orders);

RONDO_API rondo_hash_kind rondo_ring_key_hash(const rondo_ring *ring);

/* Whether the two give every key the same hash. */
RONDO_API bool rondo_ring_hashes_alike(const rondo_ring *a, const rondo_ring *b);

/* ---- What a ring is made of ---- */

typedef enum rondo_layout_kind {
    RONDO_LAYOUT_SLOTS,
    RONDO_LAYOUT_CONTINUUM,
    RONDO_LAYOUT_PARTITIONS
} rondo_layout_kind;

RONDO_API rondo_layout_kind rondo_draft_layout(const rondo_draft *draft);

/* The scheme, options and nodes. To edit a ring, copy this, change the copy and build it. */
RONDO_API const rondo_draft *rondo_ring_draft(const rondo_ring *ring);

RONDO_API size_t rondo_ring_count(const rondo_ring *ring);

/* NULL if `index` is past the end, as RONDO_NO_NODE is. */
RONDO_API const rondo_node *rondo_ring_node(const rondo_ring *ring, size_t index);

/* The length of a whole order. Nodes of weight 0, or without points, are in none. */
RONDO_API size_t rondo_ring_depth(const rondo_ring *ring);

/* The points, slots or partitions that a node owns; 0 if `index` is past the end. */
RONDO_API size_t rondo_ring_points(const rondo_ring *ring, size_t index);

/* The memory that the ring's lookup tables take. */
RONDO_API size_t rondo_ring_bytes(const rondo_ring *ring);

/*
 * A digest of all that decides where keys go, through a router too: the scheme, its options, the
 * owners, and each node's address, weight, zone and state. Shown as 16 hex digits.
 */
RONDO_API uint64_t rondo_ring_fingerprint(const rondo_ring *ring);

/* Each warning from the build in turn, such as a node left without keys; NULL past the last. */
RONDO_API const char *rondo_ring_warning(const rondo_ring *ring, size_t number);

/*
 * The circle is cut into arcs, and all hashes of one arc have the same order. Arc 0 starts at hash
 * 0, and each ends where the next starts. An empty ring has none.
 */
RONDO_API size_t rondo_ring_arc_count(const rondo_ring *ring);

/* Write the first hash of each of `count` arcs, from arc `first`. They must exist. */
RONDO_API void rondo_ring_arc_starts(const rondo_ring *ring, size_t first, size_t count,
                                     uint64_t *starts);

RONDO_END_DECLS

#endif

/*
 * Partition rings: fixed ranges of a 160-bit circle, each with a recorded owner. They give the
 * answers of Riak Core's `chash` and `riak_core_apl`. To choose owners, see <rondo/claim.h>.
 *
 * Ownership: a chash is counted. A call that makes one leaves a reference in `*out`, or NULL on
 * failure. What a chash hands out is borrowed, and lasts as long as it does.
 * Threads: a chash never changes, so any number of threads may use one.
 * Errors: a call that makes a chash can also fail with RONDO_ERR_NO_MEMORY. No other allocates.
 */
#ifndef RONDO_PARTITIONS_H
#define RONDO_PARTITIONS_H

#include <rondo/ring.h>

RONDO_BEGIN_DECLS

/* ---- Hashes and indexes ---- */

/* A whole number from 0 to 2^160, most significant word first. A hash or an index is below that. */
typedef struct rondo_wide {
    uint32_t words[6];
} rondo_wide;

#define RONDO_WIDE_TEXT_BYTES 50 /* room for either form, and a terminator */

/* Read digits in `base`, 10 or 16. Errors: RONDO_ERR_INVALID, also from 2^160 up. */
RONDO_API rondo_status rondo_wide_parse(const char *text, unsigned base, rondo_wide *number,
                                        rondo_error *err);

/* Write decimal digits, as Riak prints an index. Returns `text`. */
RONDO_API char *rondo_wide_decimal(rondo_wide number, char text[RONDO_WIDE_TEXT_BYTES]);

/* Write 40 hex digits, or 41 for 2^160. Returns `text`. */
RONDO_API char *rondo_wide_hex(rondo_wide number, char text[RONDO_WIDE_TEXT_BYTES]);

/* ---- key_of: the SHA-1 of a value as Erlang serialises it. Each part is under 4 GiB. ---- */

RONDO_API rondo_wide rondo_key_of_binary(rondo_key binary);

/* An object: {bucket, key}, or {{type, bucket}, key} if `type` is not NULL, be it "default". */
RONDO_API rondo_wide rondo_key_of_object(const rondo_key *type, rondo_key bucket, rondo_key key);

RONDO_API rondo_wide rondo_key_of_integer(int64_t integer);

/*
 * An integer of any size, from decimal digits after an optional minus sign.
 * Errors: RONDO_ERR_INVALID, and RONDO_ERR_LIMIT for a magnitude of more than 255 bytes.
 */
RONDO_API rondo_status rondo_key_of_decimal(const char *text, rondo_wide *hash, rondo_error *err);

/* ---- Making a chash ---- */

/*
 * A chash has an entry at each multiple of its increment below 2^160. The entry at `position`,
 * counted from 0, has the index `position * increment`. If the number of partitions is not a power
 * of two there is one entry more than that, and the chash cannot be a draft's owners.
 *
 * An owner is a node's identity: 1 to RONDO_MAX_NAME_BYTES of UTF-8 without control characters.
 * Anything else is RONDO_ERR_INVALID, and more than RONDO_MAX_NODES of them RONDO_ERR_LIMIT.
 */

/* Give every entry to `owner`. Errors: those of rondo_chash_increment(). */
RONDO_API rondo_status rondo_chash_fresh(size_t partitions, const char *owner, rondo_chash **out,
                                         rondo_error *err);

/*
 * Give position i to `owners[i]`.
 * Errors: RONDO_ERR_INVALID unless `count` is a power of two, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_chash_from_owners(const char *const *owners, size_t count,
                                               rondo_chash **out, rondo_error *err);

/*
 * The same from an owners file: a name per line, in position order. A BOM, CRs, empty lines, `#`
 * comments and the space around a name are dropped. `text` needs no terminator. Messages begin
 * with `source`, if it is not NULL, and the line.
 */
RONDO_API rondo_status rondo_chash_read(const char *text, size_t len, const char *source,
                                        rondo_chash **out, rondo_error *err);

/* A copy with one entry given to `owner`. Errors: RONDO_ERR_NOT_FOUND if none has that index. */
RONDO_API rondo_status rondo_chash_update(const rondo_chash *chash, rondo_wide index,
                                          const char *owner, rondo_chash **out, rondo_error *err);

/*
 * Take each entry's owner from `a` or `b` by a fair coin. Equal seeds give equal results.
 * Errors: RONDO_ERR_INVALID if their numbers of partitions differ.
 */
RONDO_API rondo_status rondo_chash_merge(const rondo_chash *a, const rondo_chash *b, uint64_t seed,
                                         rondo_chash **out, rondo_error *err);

/* Take one more reference. Returns `chash`. */
RONDO_API rondo_chash *rondo_chash_retain(const rondo_chash *chash);

/* Drop one reference. NULL is allowed. */
RONDO_API void rondo_chash_release(rondo_chash *chash);

/* ---- Reading a chash ---- */

/*
 * Riak's `ring_increment`: 2^160 / `partitions`, rounded down.
 * Errors: RONDO_ERR_INVALID for 0, RONDO_ERR_LIMIT above RONDO_MAX_POINTS.
 */
RONDO_API rondo_status rondo_chash_increment(size_t partitions, rondo_wide *increment,
                                             rondo_error *err);

RONDO_API size_t rondo_chash_partitions(const rondo_chash *chash);

/* The number of entries. */
RONDO_API size_t rondo_chash_size(const rondo_chash *chash);

/* Riak's `nodes`, an entry at a time. Past the last they give NULL and 2^160. */
RONDO_API const char *rondo_chash_owner(const rondo_chash *chash, size_t position);
RONDO_API rondo_wide rondo_chash_index(const rondo_chash *chash, size_t position);

/* Each distinct owner in turn, sorted by bytes; NULL past the last. */
RONDO_API const char *rondo_chash_member(const rondo_chash *chash, size_t number);
RONDO_API size_t rondo_chash_member_count(const rondo_chash *chash);

RONDO_API bool rondo_chash_contains_name(const rondo_chash *chash, const char *name);

/*
 * Find the owner of the entry with exactly this index. On failure `*owner` is NULL.
 * Errors: RONDO_ERR_NOT_FOUND.
 */
RONDO_API rondo_status rondo_chash_lookup(const rondo_chash *chash, rondo_wide index,
                                          const char **owner, rondo_error *err);

/* ---- Walking from a hash. A key starts at the first index strictly above its hash. ---- */

RONDO_API rondo_wide rondo_chash_next_index(const rondo_chash *chash, rondo_wide hash);

/* The lesser of `n` and the number of partitions. */
RONDO_API size_t rondo_chash_max_n(const rondo_chash *chash, size_t n);

/* Write the position of every entry, upwards from the hash. Returns rondo_chash_size(). */
RONDO_API size_t rondo_chash_ordered_from(const rondo_chash *chash, rondo_wide hash,
                                          uint32_t *positions);

/*
 * Write the first max_n of those, and return how many. When max_n is the number of partitions the
 * extra entry comes too, so leave room for max_n + 1.
 */
RONDO_API size_t rondo_chash_successors(const rondo_chash *chash, rondo_wide hash, size_t n,
                                        uint32_t *positions);

/* Write max_n positions downwards, from the highest index not above the hash. Returns max_n. */
RONDO_API size_t rondo_chash_predecessors(const rondo_chash *chash, rondo_wide hash, size_t n,
                                          uint32_t *positions);

/* ---- Rings of the scheme `riak`. Hashes come from rondo_ring_hash(). ---- */

/* The position where a hash starts; 0 if the ring is empty or has another layout. */
RONDO_API size_t rondo_ring_partition(const rondo_ring *ring, uint64_t hash);

typedef struct rondo_preference {
    uint32_t position; /* a fallback has that of the primary it stands in for */
    rondo_index node;
    bool fallback;
} rondo_preference;

/*
 * Write a key's preference list for `n` replicas: those of its first `n` partitions whose owners
 * are up, then a fallback for each of the others, taken from the partitions that follow. A node
 * may appear more than once. `up` has a flag for each node of the ring; NULL means all are up.
 *
 * Returns the length: at most `n` and the number of partitions, less if fallbacks run out, and 0
 * if the ring is empty or has another layout.
 */
RONDO_API size_t rondo_ring_preference_list(const rondo_ring *ring, uint64_t hash, size_t n,
                                            const bool *up, rondo_preference *list);

RONDO_END_DECLS

#endif

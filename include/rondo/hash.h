/* Key hashes, and the vector kernels that compute many at once. All are safe from any thread. */
#ifndef RONDO_HASH_H
#define RONDO_HASH_H

#include <rondo/base.h>

RONDO_BEGIN_DECLS

/*
 * A hash is a position on a circle of 2^64. One of 32 bits fills the top half of the number and
 * leaves the bottom half zero; a longer one keeps its top 64 bits.
 */
typedef enum rondo_hash_kind {
    RONDO_HASH_XXH3,
    RONDO_HASH_MD5,     /* the digest's first word, little-endian, as ketama reads it */
    RONDO_HASH_MD5_BE,  /* the digest's first word, big-endian */
    RONDO_HASH_MD5_128, /* the whole digest, big-endian */
    RONDO_HASH_SHA1,    /* the whole digest, big-endian */
    RONDO_HASH_ONE_AT_A_TIME,
    RONDO_HASH_CRC16,
    RONDO_HASH_CRC32, /* twemproxy's: 15 bits of the CRC-32 */
    RONDO_HASH_CRC32A,
    RONDO_HASH_FNV1_64,
    RONDO_HASH_FNV1A_64,
    RONDO_HASH_FNV1_32,
    RONDO_HASH_FNV1A_32,
    RONDO_HASH_HSIEH,
    RONDO_HASH_MURMUR,
    RONDO_HASH_JENKINS,
    RONDO_HASH_KINDS
} rondo_hash_kind;

/* The static name that the `key-hash` option takes, such as "fnv1a_64". */
RONDO_API const char *rondo_hash_name(rondo_hash_kind kind);

/* How many of the top bits a hash of this kind fills: 32 or 64. */
RONDO_API unsigned rondo_hash_bits(rondo_hash_kind kind);

/* Hash one key. No byte outside the key is read. */
RONDO_API uint64_t rondo_hash(rondo_hash_kind kind, const void *key, size_t len);

/* Hash `count` keys of any lengths into `hashes`, across vector lanes where that is faster. */
RONDO_API void rondo_hash_batch(rondo_hash_kind kind, const rondo_key *keys, size_t count,
                                uint64_t *hashes);

/* The static name of the kernel in use: "avx512", "avx2" or "baseline" (128 bits). */
RONDO_API const char *rondo_kernel_name(void);

/*
 * Use the named kernel in the whole process, or the best one if `name` is NULL. Every kernel
 * gives the same answers; this is for tests and benchmarks. Call it before building rings.
 *
 * Errors: RONDO_ERR_INVALID for an unknown name, RONDO_ERR_UNSUPPORTED if this CPU lacks it.
 */
RONDO_API rondo_status rondo_kernel_force(const char *name, rondo_error *err);

RONDO_END_DECLS

#endif

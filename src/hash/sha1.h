/* SHA-1 (FIPS 180-4), shaped for hashing many keys behind one prefix. */
#ifndef RONDO_HASH_SHA1_H
#define RONDO_HASH_SHA1_H

#include "hash/hasher.h"

enum {
    SHA1_WORDS = 5,
    SHA1_BLOCK_BYTES = 64
};

/* The start of a message, with its whole blocks already hashed. */
typedef struct rondo_sha1 {
    uint8_t tail[SHA1_BLOCK_BYTES]; /* the bytes past the last whole block, then zeros */
    uint32_t state[SHA1_WORDS];
    uint64_t len;
    bool counts_key; /* the key's length goes before the key, as 4 big-endian bytes */
} rondo_sha1;

extern const rondo_sha1 rondo_sha1_empty;

void rondo_sha1_append(rondo_sha1 *prefix, const void *bytes, size_t len);

/* The digest of `prefix` and then `key`. */
void rondo_sha1_finish(const rondo_sha1 *prefix, const void *key, size_t len,
                       uint32_t digest[SHA1_WORDS]);

/* The top 64 bits of that digest. */
typedef uint64_t rondo_sha1_one(const rondo_sha1 *prefix, const void *key, size_t len);

/* The function for the active kernel. */
rondo_sha1_one *rondo_sha1_one_for_kernel(void);

void rondo_sha1_batch(const rondo_sha1 *prefix, const rondo_key *keys, size_t count,
                      uint64_t *hashes);

/* The same without a prefix. */
rondo_hasher rondo_sha1_hasher(void);

#endif

/* MD5, which places keys and points in most ketama clients. */
#ifndef RONDO_HASH_MD5_H
#define RONDO_HASH_MD5_H

#include "hash/hasher.h"

/* The digest as four little-endian words. */
typedef struct md5_digest {
    uint32_t words[4];
} md5_digest;

md5_digest rondo_md5_digest(const void *key, size_t len);
void rondo_md5_digest_batch(const rondo_key *keys, size_t count, md5_digest *digests);

uint64_t rondo_md5(const void *key, size_t len);
void rondo_md5_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

uint64_t rondo_md5_be(const void *key, size_t len);
void rondo_md5_be_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

uint64_t rondo_md5_128(const void *key, size_t len);
void rondo_md5_128_batch(const rondo_key *keys, size_t count, uint64_t *hashes);

static inline uint64_t md5_top_half(const md5_digest *digest) {
    return __builtin_bswap64(digest->words[0] | (uint64_t)digest->words[1] << 32);
}

#endif

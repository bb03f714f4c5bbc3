/* XXH3-64 as a ring's key hash. */
#ifndef RONDO_HASH_XXH3_HASHER_H
#define RONDO_HASH_XXH3_HASHER_H

#include "hash/hasher.h"

/* The functions for the active kernel. */
rondo_hasher rondo_xxh3_hasher(void);

uint64_t rondo_xxh3_one_avx512(const void *key, size_t len);
void rondo_xxh3_batch_avx512(const rondo_key *keys, size_t count, uint64_t *hashes);

#endif

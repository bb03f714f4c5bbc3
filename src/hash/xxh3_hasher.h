/* XXH3-64 as a ring's key hash. */
#ifndef RONDO_HASH_XXH3_HASHER_H
#define RONDO_HASH_XXH3_HASHER_H

#include "base/support.h"
#include "hash/hasher.h"

/*
 * Keys mostly lie in a row, and the CPU stops fetching ahead of them while a batch is placed. So
 * fetch what lies a page on. A prefetch reads nothing and cannot fault, so it may point anywhere.
 */
ALWAYS_INLINE void fetch_page_after(const void *address, size_t offset) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    __builtin_prefetch((const void *)((uintptr_t)address + offset + 4096));
}

/* The same for a key and every cache line of its bytes. */
ALWAYS_INLINE void fetch_page_after_key(const rondo_key *key) {
    const size_t line = 64;
    fetch_page_after(key, 0);
    fetch_page_after(key->bytes, 0);
    for (size_t at = line; UNLIKELY(key->len > 2 * line) && at < key->len; at += line) {
        fetch_page_after(key->bytes, at);
    }
}

/* The functions for the active kernel. */
rondo_hasher rondo_xxh3_hasher(void);

uint64_t rondo_xxh3_one_avx512(const void *key, size_t len);
void rondo_xxh3_batch_avx512(const rondo_key *keys, size_t count, uint64_t *hashes);

#endif

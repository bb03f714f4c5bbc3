#include "hash/xxh3_hasher.h"

#include "hash/kernel.h"
#include "hash/xxh3.h"

static uint64_t hash_one(const void *key, size_t len) {
    return XXH3_64bits(key, len);
}

static void hash_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        fetch_page_after_key(&keys[i]);
        hashes[i] = XXH3_64bits(keys[i].bytes, keys[i].len);
    }
}

rondo_hasher rondo_xxh3_hasher(void) {
#if defined(__x86_64__)
    if (rondo_kernel_active() == RONDO_KERNEL_AVX512) {
        return (rondo_hasher){rondo_xxh3_one_avx512, rondo_xxh3_batch_avx512};
    }
#endif
    return (rondo_hasher){hash_one, hash_batch};
}

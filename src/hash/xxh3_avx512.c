/*
 * XXH3 with AVX-512. Long keys get xxHash's own wide code. It has none for short ones, so the
 * commonest, of 17 to 32 bytes, are hashed here eight at a time.
 */
#if defined(__x86_64__)
#include <immintrin.h>

#if defined(__clang__)
#pragma clang attribute push(__attribute__((target("avx512f,avx512dq,bmi2"))), apply_to = function)
#else
#pragma GCC target("avx512f,avx512dq,bmi2")
#endif
#define XXH_VECTOR XXH_AVX512
#endif

#include "base/support.h"
#include "hash/xxh3_hasher.h"

#if defined(__x86_64__)
#include "hash/xxh3.h"

typedef uint64_t lanes __attribute__((vector_size(64)));

enum {
    WIDTH = 8,
    HALF = 16 /* such a key is read as its first and its last 16 bytes */
};

ALWAYS_INLINE lanes times_low_halves(lanes a, lanes b) {
    return (lanes)_mm512_mul_epu32((__m512i)a, (__m512i)b);
}

/* The two halves of the 128-bit product, XORed. */
ALWAYS_INLINE lanes folded_product(lanes a, lanes b) {
    lanes low = times_low_halves(a, b);
    lanes middle = times_low_halves(a >> 32, b) + (low >> 32);
    lanes cross = times_low_halves(a, b >> 32) + (middle & UINT32_MAX);
    lanes high = times_low_halves(a >> 32, b >> 32) + (middle >> 32) + (cross >> 32);
    return high ^ (cross << 32 | (low & UINT32_MAX));
}

ALWAYS_INLINE __m128i half_of(const rondo_key *key, bool last) {
    return _mm_loadu_si128((const void *)((const char *)key->bytes + (last ? key->len - HALF : 0)));
}

ALWAYS_INLINE __m512i halves_of_every_other(const rondo_key *keys, bool last) {
    __m256i low = _mm256_set_m128i(half_of(&keys[2], last), half_of(&keys[0], last));
    __m256i high = _mm256_set_m128i(half_of(&keys[6], last), half_of(&keys[4], last));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

ALWAYS_INLINE lanes mix_halves(const rondo_key *keys, bool last) {
    __m512i even = halves_of_every_other(&keys[0], last);
    __m512i odd = halves_of_every_other(&keys[1], last);
    const uint8_t *secret = &XXH3_kSecret[last ? HALF : 0];
    return folded_product((lanes)_mm512_unpacklo_epi64(even, odd) ^ XXH_readLE64(secret),
                          (lanes)_mm512_unpackhi_epi64(even, odd) ^ XXH_readLE64(secret + 8));
}

/* False, with nothing done, unless all eight keys have 17 to 32 bytes. */
ALWAYS_INLINE bool hash_eight(const rondo_key *keys, uint64_t *hashes) {
    lanes lens = (lanes)_mm512_permutex2var_epi64(_mm512_loadu_si512(&keys[0]),
                                                  (__m512i)(lanes){1, 3, 5, 7, 9, 11, 13, 15},
                                                  _mm512_loadu_si512(&keys[WIDTH / 2]));
    if (_mm512_cmpge_epu64_mask((__m512i)(lens - (HALF + 1)), _mm512_set1_epi64(HALF)) != 0) {
        return false;
    }
    lanes hash = lens * XXH_PRIME64_1 + mix_halves(keys, false) + mix_halves(keys, true);
    hash = (hash ^ hash >> 37) * 0x165667919E3779F9U;
    _mm512_storeu_si512(hashes, (__m512i)(hash ^ hash >> 32));
    return true;
}

uint64_t rondo_xxh3_one_avx512(const void *key, size_t len) {
    return XXH3_64bits(key, len);
}

NEVER_INLINE __attribute__((flatten)) static void hash_each(const rondo_key *keys, size_t count,
                                                            uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        hashes[i] = XXH3_64bits(keys[i].bytes, keys[i].len);
    }
}

void rondo_xxh3_batch_avx512(const rondo_key *keys, size_t count, uint64_t *hashes) {
    for (size_t done = 0; done < count;) {
        while (count - done >= WIDTH && hash_eight(&keys[done], &hashes[done])) {
            done += WIDTH;
        }
        /* Where one group has other lengths, so will its neighbours. */
        size_t step = min_size(count - done, 8 * WIDTH);
        hash_each(&keys[done], step, &hashes[done]);
        done += step;
    }
}

#if defined(__clang__)
#pragma clang attribute pop
#endif
#endif

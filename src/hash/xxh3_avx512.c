/*
 * XXH3 with AVX-512. Long keys get xxHash's own wide code. It has none for short ones, so the
 * commonest, of 17 to 128 bytes, are hashed here eight at a time.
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
    PIECE = 16, /* such a key is read in pieces, from both ends inwards */
    LONGEST = 128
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

/* The piece `inset` bytes from a key's start or end, or any piece of it if it has none there. */
ALWAYS_INLINE __m128i piece_of(const rondo_key *key, size_t inset, bool from_end) {
    size_t last = key->len - PIECE;
    size_t within = min_size(inset, last);
    return _mm_loadu_si128(
        (const void *)((const char *)key->bytes + (from_end ? last - within : within)));
}

ALWAYS_INLINE __m512i pieces_of_every_other(const rondo_key *keys, size_t inset, bool from_end) {
    __m256i low =
        _mm256_set_m128i(piece_of(&keys[2], inset, from_end), piece_of(&keys[0], inset, from_end));
    __m256i high =
        _mm256_set_m128i(piece_of(&keys[6], inset, from_end), piece_of(&keys[4], inset, from_end));
    return _mm512_inserti64x4(_mm512_castsi256_si512(low), high, 1);
}

ALWAYS_INLINE lanes mix_pieces(const rondo_key *keys, size_t inset, bool from_end) {
    __m512i even = pieces_of_every_other(&keys[0], inset, from_end);
    __m512i odd = pieces_of_every_other(&keys[1], inset, from_end);
    const uint8_t *secret = &XXH3_kSecret[2 * inset + (from_end ? PIECE : 0)];
    return folded_product((lanes)_mm512_unpacklo_epi64(even, odd) ^ XXH_readLE64(secret),
                          (lanes)_mm512_unpackhi_epi64(even, odd) ^ XXH_readLE64(secret + 8));
}

ALWAYS_INLINE __mmask8 above(lanes values, size_t bound) {
    return _mm512_cmpgt_epu64_mask((__m512i)values, _mm512_set1_epi64((long long)bound));
}

/* False, with nothing done, unless all eight keys have 17 to 128 bytes. */
ALWAYS_INLINE bool hash_eight(const rondo_key *keys, uint64_t *hashes) {
    lanes lens = (lanes)_mm512_permutex2var_epi64(_mm512_loadu_si512(&keys[0]),
                                                  (__m512i)(lanes){1, 3, 5, 7, 9, 11, 13, 15},
                                                  _mm512_loadu_si512(&keys[WIDTH / 2]));
    if (above(lens - (PIECE + 1), LONGEST - (PIECE + 1)) != 0) {
        return false;
    }
    lanes hash = lens * XXH_PRIME64_1 + mix_pieces(keys, 0, false) + mix_pieces(keys, 0, true);
    for (size_t inset = PIECE; UNLIKELY(above(lens, 2 * inset) != 0); inset += PIECE) {
        lanes mixed = mix_pieces(keys, inset, false) + mix_pieces(keys, inset, true);
        hash += (lanes)_mm512_maskz_mov_epi64(above(lens, 2 * inset), (__m512i)mixed);
    }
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
        fetch_page_after_key(&keys[i]);
        hashes[i] = XXH3_64bits(keys[i].bytes, keys[i].len);
    }
}

void rondo_xxh3_batch_avx512(const rondo_key *keys, size_t count, uint64_t *hashes) {
    for (size_t done = 0; done < count;) {
        while (count - done >= WIDTH && hash_eight(&keys[done], &hashes[done])) {
            fetch_page_after(&keys[done], 0);
            fetch_page_after(&keys[done + WIDTH / 2], 0);
            for (size_t i = 0; i < WIDTH; i++) {
                fetch_page_after(keys[done++].bytes, 0);
            }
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

/*
 * Moving keys into lanes and hashes out of them; the only vector code that differs by kernel.
 * Included by each kernel source, and so once for each kernel.
 */
#include "hash/bytes.h"
#include "hash/lanes.h"

#undef VECTOR
#undef SIGNED_VECTOR
#undef INTERLEAVE
#define VECTOR KERNEL(vector)
#define SIGNED_VECTOR KERNEL(signed_vector)
typedef uint32_t VECTOR __attribute__((vector_size(4 * LANES)));
typedef int32_t SIGNED_VECTOR __attribute__((vector_size(4 * LANES)));

/* Alternate the words of the low (`lo`) or high (`hi`) halves of each 128 bits of two vectors. */
#if LANES == 16
#define INTERLEAVE(half, a, b) (VECTOR) _mm512_unpack##half##_epi32((__m512i)(a), (__m512i)(b))
#elif LANES == 8
#define INTERLEAVE(half, a, b) (VECTOR) _mm256_unpack##half##_epi32((__m256i)(a), (__m256i)(b))
#else
#define INTERLEAVE(half, a, b) INTERLEAVE_##half(a, b)
#define INTERLEAVE_lo(a, b) ((VECTOR){(a)[0], (b)[0], (a)[1], (b)[1]})
#define INTERLEAVE_hi(a, b) ((VECTOR){(a)[2], (b)[2], (a)[3], (b)[3]})
#endif

/* Transpose the 4 x 4 words in each 128 bits of four vectors. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(transpose)(const VECTOR in[4], VECTOR out[4]) {
    VECTOR even_low = INTERLEAVE(lo, in[0], in[2]);
    VECTOR even_high = INTERLEAVE(hi, in[0], in[2]);
    VECTOR odd_low = INTERLEAVE(lo, in[1], in[3]);
    VECTOR odd_high = INTERLEAVE(hi, in[1], in[3]);
    out[0] = INTERLEAVE(lo, even_low, odd_low);
    out[1] = INTERLEAVE(hi, even_low, odd_low);
    out[2] = INTERLEAVE(lo, even_high, odd_high);
    out[3] = INTERLEAVE(hi, even_high, odd_high);
}

/* Where `all` is all ones, `yes`; where it is zero, `no`. */
KERNEL_TARGET ALWAYS_INLINE VECTOR KERNEL(choose)(SIGNED_VECTOR all, VECTOR yes, VECTOR no) {
    return (yes & (VECTOR)all) | (no & ~(VECTOR)all);
}

KERNEL_TARGET ALWAYS_INLINE SIGNED_VECTOR KERNEL(load_lengths)(const rondo_key *keys) {
    SIGNED_VECTOR lengths;
#if LANES == 16
    const __m512i *from = (const __m512i *)keys;
    __m512i places = _mm512_broadcast_i64x4(
        _mm256_setr_epi32(2, 6, 10, 14, 18, 22, 26, 30)); /* of `len` in eight keys */
    lengths = (SIGNED_VECTOR)_mm512_mask_blend_epi32(
        0xFF00,
        _mm512_permutex2var_epi32(_mm512_loadu_si512(from), places, _mm512_loadu_si512(from + 1)),
        _mm512_permutex2var_epi32(_mm512_loadu_si512(from + 2), places,
                                  _mm512_loadu_si512(from + 3)));
#else
    for (int lane = 0; lane < LANES; lane++) {
        lengths[lane] = (int32_t)keys[lane].len;
    }
#endif
    return lengths;
}

#if LANES == 16
/* A masked load touches only the bytes that it keeps. */
KERNEL_TARGET ALWAYS_INLINE __m512i KERNEL(load_pair)(const rondo_key *keys, size_t offset,
                                                      const uint32_t *masks, int lane) {
    __m256i rows[2];
    for (int i = 0; i < 2; i++) {
        uintptr_t row = (uintptr_t)keys[lane + 4 * i].bytes + offset; /* may be past the key */
        /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
        rows[i] = _mm256_maskz_loadu_epi8(masks[lane + 4 * i], (const void *)row);
    }
    return _mm512_inserti64x4(_mm512_castsi256_si512(rows[0]), rows[1], 1);
}
#endif

/*
 * Load the row at `offset` of WAYS x LANES keys, with zeros past each key's end. Lane i of
 * `words[w][way]` gets word w of key `way * LANES + i`.
 */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(load_rows)(const rondo_key *keys,
                                                   const SIGNED_VECTOR lengths[WAYS], size_t offset,
                                                   VECTOR words[ROW_WORDS][WAYS]) {
#if LANES == 16
    uint32_t masks[WAYS * LANES];
    for (int way = 0; way < WAYS; way++) {
        __m512i left = _mm512_max_epi32((__m512i)(lengths[way] - (int32_t)offset), (__m512i){0});
        _mm512_storeu_si512(masks + way * LANES, ~_mm512_sllv_epi32(~(__m512i){0}, left));
    }
    __asm__("" : "+m"(masks)); /* loading a mask is cheaper than extracting it */
#else
    (void)lengths;
    _Alignas(32) uint8_t rows[WAYS * LANES][ROW_BYTES];
    for (int i = 0; i < WAYS * LANES; i++) {
        memset(rows[i], 0, ROW_BYTES);
        if (keys[i].len > offset) {
            copy_short(rows[i], (const uint8_t *)keys[i].bytes + offset,
                       min_size(keys[i].len - offset, ROW_BYTES));
        }
    }
#endif
    UNROLL
    for (int way = 0; way < WAYS; way++) {
        VECTOR halves[2][4];
        UNROLL
        for (int i = 0, lane = way * LANES; i < 4; i++, lane++) {
#if LANES == 16
            __m512i low = KERNEL(load_pair)(keys, offset, masks, lane);
            __m512i high = KERNEL(load_pair)(keys, offset, masks, lane + 8);
            halves[0][i] = (VECTOR)_mm512_shuffle_i32x4(low, high, 0x88);
            halves[1][i] = (VECTOR)_mm512_shuffle_i32x4(low, high, 0xDD);
#else
            for (int half = 0; half < 2; half++) {
#if LANES == 8
                halves[half][i] = (VECTOR)_mm256_loadu2_m128i((__m128i *)rows[lane + 4] + half,
                                                              (__m128i *)rows[lane] + half);
#else
                memcpy(&halves[half][i], rows[lane] + 16 * half, 16);
#endif
            }
#endif
        }
        for (int half = 0; half < 2; half++) {
            VECTOR columns[4];
            KERNEL(transpose)(halves[half], columns);
            for (int i = 0; i < 4; i++) {
                words[4 * half + i][way] = columns[i];
            }
        }
    }
}

/*
 * Start fetching one of the FETCH_PARTS of a group: its keys' bytes at `offset`, and the keys that
 * would follow them. A prefetch reads nothing and cannot fault, so it may point anywhere.
 */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(fetch_part)(const rondo_key *keys, size_t offset,
                                                    size_t part) {
    const size_t size = WAYS * LANES / FETCH_PARTS;
    /* NOLINTBEGIN(performance-no-int-to-ptr) */
    UNROLL
    for (size_t i = 0; i < size; i++) {
        const rondo_key *key = &keys[part * size + i];
        __builtin_prefetch((const void *)((uintptr_t)key->bytes + offset));
        if (i % 4 == 0) {
            __builtin_prefetch((const void *)((uintptr_t)key + sizeof *key * WAYS * LANES));
        }
    }
    /* NOLINTEND(performance-no-int-to-ptr) */
}

/* Write each lane's 32-bit hash as a position on the circle. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(store_hashes)(const VECTOR hashes[WAYS], void *results) {
    uint32_t narrow[WAYS * LANES];
    memcpy(narrow, hashes, sizeof narrow);
    for (size_t i = 0; i < COUNT_OF(narrow); i++) {
        uint64_t hash = widen(narrow[i]);
        memcpy((uint8_t *)results + i * sizeof hash, &hash, sizeof hash);
    }
}

/* The CRC-32 of zlib and gzip: by tables everywhere, and by carry-less products on x86. */
#include "hash/crc32.h"

#include "hash/bytes.h"
#include "hash/kernel.h"

/* A CRC is linear, so the entries for a byte's eight bits give a whole table. */
#define ENTRIES_1(sum, a) (sum), (sum) ^ (a)
#define ENTRIES_2(sum, a, b) ENTRIES_1(sum, a), ENTRIES_1((sum) ^ (b), a)
#define ENTRIES_4(sum, a, b, c, d)                                                                 \
    ENTRIES_2(sum, a, b), ENTRIES_2((sum) ^ (c), a, b), ENTRIES_2((sum) ^ (d), a, b),              \
        ENTRIES_2((sum) ^ (c) ^ (d), a, b)
#define ENTRIES_6(sum, a, b, c, d, e, f)                                                           \
    ENTRIES_4(sum, a, b, c, d), ENTRIES_4((sum) ^ (e), a, b, c, d),                                \
        ENTRIES_4((sum) ^ (f), a, b, c, d), ENTRIES_4((sum) ^ (e) ^ (f), a, b, c, d)
#define TABLE(a, b, c, d, e, f, g, h)                                                              \
    {                                                                                              \
        ENTRIES_6(0U, a, b, c, d, e, f), ENTRIES_6(g, a, b, c, d, e, f),                           \
            ENTRIES_6(h, a, b, c, d, e, f), ENTRIES_6((g) ^ (h), a, b, c, d, e, f)                 \
    }

/* Table n holds what each byte adds to the CRC when n more bytes follow it. */
/* clang-format off */
static const uint32_t tables[8][256] = {
    TABLE(0x77073096, 0xEE0E612C, 0x076DC419, 0x0EDB8832,
          0x1DB71064, 0x3B6E20C8, 0x76DC4190, 0xEDB88320),
    TABLE(0x191B3141, 0x32366282, 0x646CC504, 0xC8D98A08,
          0x4AC21251, 0x958424A2, 0xF0794F05, 0x3B83984B),
    TABLE(0x01C26A37, 0x0384D46E, 0x0709A8DC, 0x0E1351B8,
          0x1C26A370, 0x384D46E0, 0x709A8DC0, 0xE1351B80),
    TABLE(0xB8BC6765, 0xAA09C88B, 0x8F629757, 0xC5B428EF,
          0x5019579F, 0xA032AF3E, 0x9B14583D, 0xED59B63B),
    TABLE(0x3D6029B0, 0x7AC05360, 0xF580A6C0, 0x30704BC1,
          0x60E09782, 0xC1C12F04, 0x58F35849, 0xB1E6B092),
    TABLE(0xCB5CD3A5, 0x4DC8A10B, 0x9B914216, 0xEC53826D,
          0x03D6029B, 0x07AC0536, 0x0F580A6C, 0x1EB014D8),
    TABLE(0xA6770BB4, 0x979F1129, 0xF44F2413, 0x33EF4E67,
          0x67DE9CCE, 0xCFBD399C, 0x440B7579, 0x8816EAF2),
    TABLE(0xCCAA009E, 0x4225077D, 0x844A0EFA, 0xD3E51BB5,
          0x7CBB312B, 0xF9766256, 0x299DC2ED, 0x533B85DA),
};
/* clang-format on */

/* Take in the `count` bytes of `bytes`, from 1 to 8. Zeros before them would change nothing. */
ALWAYS_INLINE uint32_t take_bytes(uint32_t crc, uint64_t bytes, size_t count) {
    uint64_t word = (bytes ^ crc) << (64 - 8 * count);
    uint32_t sum = (uint32_t)((uint64_t)crc >> 4 * count >> 4 * count);
    UNROLL
    for (int i = 0; i < 8; i++) {
        sum ^= tables[7 - i][word >> 8 * i & 0xFF];
    }
    return sum;
}

uint32_t rondo_crc32_append_word(uint32_t crc, uint32_t word) {
    return ~take_bytes(~crc, word, sizeof word);
}

static uint64_t crc32a_by_tables(const void *key, size_t len) {
    if (len == 0) {
        return 0;
    }
    uint32_t crc = UINT32_MAX;
    size_t at = 0;
    for (; len - at > 8; at += 8) {
        crc = take_bytes(crc, load_u64((const uint8_t *)key + at), 8);
    }
    return widen(~take_bytes(crc, load_last(key, len, len - at), len - at));
}

static void crc32a_by_tables_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    hash_in_turn(crc32a_by_tables, keys, count, hashes);
}

#if defined(__x86_64__)
#include <immintrin.h>

#define CARRY_LESS __attribute__((target("avx2,pclmul")))

CARRY_LESS ALWAYS_INLINE __m128i load_128(const void *bytes) {
    return _mm_loadu_si128(bytes);
}

/* The constants below are powers of x modulo the polynomial, with their bits reversed. */
CARRY_LESS ALWAYS_INLINE __m128i fold(__m128i sum, __m128i next) {
    const __m128i x160_x96 = _mm_set_epi64x(0x0CCAA009E, 0x1751997D0);
    return _mm_clmulepi64_si128(sum, x160_x96, 0x00) ^ _mm_clmulepi64_si128(sum, x160_x96, 0x11) ^
           next;
}

/* Fold 128 bits to 96 and to 64, then take the remainder by Barrett's method. */
CARRY_LESS ALWAYS_INLINE uint32_t reduce(__m128i sum) {
    const __m128i x96_x64 = _mm_set_epi64x(0x163CD6124, 0x0CCAA009E);
    const __m128i polynomial_inverse = _mm_set_epi64x(0x1F7011641, 0x1DB710641);
    const __m128i low_word = _mm_cvtsi32_si128(-1);
    sum = _mm_clmulepi64_si128(sum, x96_x64, 0x00) ^ _mm_srli_si128(sum, 8);
    sum = _mm_clmulepi64_si128(sum & low_word, x96_x64, 0x10) ^ _mm_srli_si128(sum, 4);
    __m128i quotient = _mm_clmulepi64_si128(sum & low_word, polynomial_inverse, 0x10);
    sum ^= _mm_clmulepi64_si128(quotient & low_word, polynomial_inverse, 0x00);
    return (uint32_t)_mm_extract_epi32(sum, 1);
}

/* Each 16 bytes are multiplied past the next 16 and added to them. */
CARRY_LESS static uint64_t crc32a_by_products(const void *key, size_t len) {
    /* From `16 - n` on, a shuffle that moves bytes up by n; from `16 + n` on, down by n. */
    static const int8_t slides[48] = {-1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1,
                                      -1, -1, -1, -1, 0,  1,  2,  3,  4,  5,  6,  7,
                                      8,  9,  10, 11, 12, 13, 14, 15, -1, -1, -1, -1,
                                      -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1};
    if (len <= 16) {
        return crc32a_by_tables(key, len);
    }
    /* The odd bytes go first, behind zeros, so that the rest are whole blocks. */
    size_t odd = (len - 1) % 16 + 1;
    const uint8_t *bytes = key;
    const __m128i start = _mm_cvtsi32_si128(-1);
    __m128i sum = _mm_shuffle_epi8(load_128(bytes) ^ start, load_128(slides + odd));
    sum = fold(sum, load_128(bytes + odd) ^ _mm_shuffle_epi8(start, load_128(slides + 16 + odd)));
    for (size_t at = odd + 16; at < len; at += 16) {
        sum = fold(sum, load_128(bytes + at));
    }
    return widen(~reduce(sum));
}

CARRY_LESS static void crc32a_by_products_batch(const rondo_key *keys, size_t count,
                                                uint64_t *hashes) {
    hash_in_turn(crc32a_by_products, keys, count, hashes);
}
#endif

rondo_hasher rondo_crc32a_hasher(void) {
#if defined(__x86_64__)
    if (rondo_kernel_active() != RONDO_KERNEL_BASELINE && __builtin_cpu_supports("pclmul")) {
        return (rondo_hasher){crc32a_by_products, crc32a_by_products_batch};
    }
#endif
    return (rondo_hasher){crc32a_by_tables, crc32a_by_tables_batch};
}

static uint64_t fifteen_bits(uint64_t crc32a) {
    return widen(crc32a >> 48 & 0x7FFF);
}

uint64_t rondo_crc32(const void *key, size_t len) {
    return fifteen_bits(rondo_crc32a_hasher().one(key, len));
}

void rondo_crc32_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    rondo_crc32a_hasher().batch(keys, count, hashes);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = fifteen_bits(hashes[i]);
    }
}

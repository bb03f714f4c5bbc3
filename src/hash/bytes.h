/* Little-endian loads that stay inside a key. */
#ifndef RONDO_HASH_BYTES_H
#define RONDO_HASH_BYTES_H

#include "base/support.h"

#include <string.h>

#if defined(__has_feature)
#define HAS_FEATURE(name) __has_feature(name)
#else
#define HAS_FEATURE(name) 0
#endif

/* Unroll the next loop whole. Given a count, clang starts before it knows the loop's bounds. */
#if defined(__SANITIZE_ADDRESS__) || HAS_FEATURE(address_sanitizer)
#define UNROLL /* with a check at every access, the kernels would take minutes to compile */
#elif defined(__clang__)
#define UNROLL _Pragma("clang loop unroll(full)")
#else
#define UNROLL _Pragma("GCC unroll 80")
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the hashes load little-endian words");

/* For a 32-bit number or a vector of them. */
#define ROTATE_LEFT(word, bits) ((word) << (bits) | (word) >> (32 - (bits)))

ALWAYS_INLINE uint32_t load_u32(const uint8_t *bytes) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

ALWAYS_INLINE uint64_t load_u64(const uint8_t *bytes) {
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

/* A whole key of at most 8 bytes. The loads overlap, so that near lengths branch alike. */
ALWAYS_INLINE uint64_t load_short(const uint8_t *key, size_t len) {
    if (len >= 4) {
        return load_u32(key) | (uint64_t)load_u32(key + len - 4) << 8 * (len - 4);
    }
    if (len == 0) {
        return 0;
    }
    return key[0] | (uint64_t)key[len / 2] << 8 * (len / 2) |
           (uint64_t)key[len - 1] << 8 * (len - 1);
}

/* The last `count` bytes of a key, at most 8. */
ALWAYS_INLINE uint64_t load_last(const uint8_t *key, size_t len, size_t count) {
    uint64_t last =
        len >= 8 ? load_u64(key + len - 8) : load_short(key, len) << (64 - 8 * len) % 64;
    return last >> (32 - 4 * count) >> (32 - 4 * count);
}

/* Copy at most 32 bytes without a call. */
ALWAYS_INLINE void copy_short(uint8_t *to, const uint8_t *from, size_t len) {
    if (len >= 16) {
        memcpy(to, from, 16);
        memcpy(to + len - 16, from + len - 16, 16);
    } else if (len >= 8) {
        memcpy(to, from, 8);
        memcpy(to + len - 8, from + len - 8, 8);
    } else {
        uint64_t word = load_short(from, len);
        memcpy(to, &word, sizeof word);
    }
}

/* A 32-bit hash as a position on the circle. */
ALWAYS_INLINE uint64_t widen(uint32_t hash) {
    return hash * (UINT64_C(1) << 32);
}

#endif

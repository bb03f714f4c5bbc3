/*
 * The steps of MD5 (RFC 1321), for 32-bit numbers and vectors of them alike. Callers unroll their
 * loop over the steps, which folds every table and choice here into a constant.
 */
#ifndef RONDO_HASH_MD5_STEPS_H
#define RONDO_HASH_MD5_STEPS_H

#include "hash/bytes.h"

enum {
    MD5_BLOCK_BYTES = 64,
    MD5_LENGTH_BYTES = 8,
    MD5_STEPS = 64,
    MD5_FIRST_WORD_STEPS = 61 /* the rest change only the digest's other words */
};

static const uint32_t md5_start[4] = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476};

static const uint32_t md5_sines[MD5_STEPS] = {
    0xD76AA478, 0xE8C7B756, 0x242070DB, 0xC1BDCEEE, 0xF57C0FAF, 0x4787C62A, 0xA8304613, 0xFD469501,
    0x698098D8, 0x8B44F7AF, 0xFFFF5BB1, 0x895CD7BE, 0x6B901122, 0xFD987193, 0xA679438E, 0x49B40821,
    0xF61E2562, 0xC040B340, 0x265E5A51, 0xE9B6C7AA, 0xD62F105D, 0x02441453, 0xD8A1E681, 0xE7D3FBC8,
    0x21E1CDE6, 0xC33707D6, 0xF4D50D87, 0x455A14ED, 0xA9E3E905, 0xFCEFA3F8, 0x676F02D9, 0x8D2A4C8A,
    0xFFFA3942, 0x8771F681, 0x6D9D6122, 0xFDE5380C, 0xA4BEEA44, 0x4BDECFA9, 0xF6BB4B60, 0xBEBFBC70,
    0x289B7EC6, 0xEAA127FA, 0xD4EF3085, 0x04881D05, 0xD9D4D039, 0xE6DB99E5, 0x1FA27CF8, 0xC4AC5665,
    0xF4292244, 0x432AFF97, 0xAB9423A7, 0xFC93A039, 0x655B59C3, 0x8F0CCC92, 0xFFEFF47D, 0x85845DD1,
    0x6FA87E4F, 0xFE2CE6E0, 0xA3014314, 0x4E0811A1, 0xF7537E82, 0xBD3AF235, 0x2AD7D2BB, 0xEB86D391,
};

static const uint8_t md5_rotations[4][4] = {
    {7, 12, 17, 22}, {5, 9, 14, 20}, {4, 11, 16, 23}, {6, 10, 15, 21}};

/* Which of the block's words a step takes in. */
ALWAYS_INLINE unsigned md5_word_of(unsigned step) {
    static const uint8_t first[4] = {0, 1, 5, 0};
    static const uint8_t stride[4] = {1, 5, 3, 7};
    return (first[step / 16] + stride[step / 16] * step) % 16;
}

/* The blocks that a key fills, with its closing 0x80 and its length. */
ALWAYS_INLINE size_t md5_blocks_of(size_t len) {
    return (len + MD5_LENGTH_BYTES) / MD5_BLOCK_BYTES + 1;
}

/* Where a step's words a, b, c and d (`role` 0 to 3) are in the state. Each step replaces its a. */
ALWAYS_INLINE unsigned md5_slot_of(unsigned step, unsigned role) {
    return (MD5_STEPS + role - step) % 4;
}

ALWAYS_INLINE unsigned md5_rotation_of(unsigned step) {
    return md5_rotations[step / 16][step % 4];
}

/* Hides a value from the compiler, which then cannot fold it or regroup the sums around it. */
#define SETTLE(value) __asm__("" : "+r"(value))

#define MD5_MIX(step, b, c, d)                                                                     \
    ((step) < 16   ? (d) ^ ((b) & ((c) ^ (d)))                                                     \
     : (step) < 32 ? (c) ^ ((d) & ((b) ^ (c)))                                                     \
     : (step) < 48 ? (b) ^ ((c) ^ (d))                                                             \
                   : (c) ^ ((b) | ~(d)))

#endif

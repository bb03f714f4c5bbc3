/* SHA-1's 80 rounds, written once for a 32-bit word or a vector of them. */
#ifndef RONDO_HASH_SHA1_ROUNDS_H
#define RONDO_HASH_SHA1_ROUNDS_H

#include "hash/bytes.h"

/* Mix the 16 words `w`, which it overwrites, into the 5 words `state`. Both are of `type`. */
#define SHA1_COMPRESS(type, state, w)                                                              \
    do {                                                                                           \
        type a = (state)[0], b = (state)[1], c = (state)[2], d = (state)[3], e = (state)[4];       \
        _Pragma("GCC unroll 80") for (int t = 0; t < 80; t++) {                                    \
            if (t >= 16) {                                                                         \
                type mixed = (w)[t & 15] ^ (w)[(t + 2) & 15] ^ (w)[(t + 8) & 15];                  \
                mixed ^= (w)[(t + 13) & 15];                                                       \
                (w)[t & 15] = ROTATE_LEFT(mixed, 1);                                               \
            }                                                                                      \
            type sum = e + (w)[t & 15] + sha1_constants[t / 20];                                   \
            sum += t < 20 ? d ^ (b & (c ^ d)) : t / 20 == 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d; \
            sum += ROTATE_LEFT(a, 5);                                                              \
            e = d, d = c, c = ROTATE_LEFT(b, 30), b = a, a = sum;                                  \
        }                                                                                          \
        (state)[0] += a, (state)[1] += b, (state)[2] += c, (state)[3] += d, (state)[4] += e;       \
    } while (0)

static const uint32_t sha1_constants[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};

#endif

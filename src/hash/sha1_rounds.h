/* SHA-1's 80 rounds, written once for a 32-bit word or a vector of them. */
#ifndef RONDO_HASH_SHA1_ROUNDS_H
#define RONDO_HASH_SHA1_ROUNDS_H

#include "hash/bytes.h"

enum {
    SHA1_ROUNDS = 80
};

static const uint32_t sha1_constants[] = {0x5A827999, 0x6ED9EBA1, 0x8F1BBCDC, 0xCA62C1D6};

/*
 * Round `t` on the five words `v` and the last 16 message words `w`, all of `type`. The newest word
 * of `v` is added last, since each round waits for it; `settle` holds the compiler to that.
 */
#define SHA1_ROUND(type, t, v, w, settle)                                                          \
    do {                                                                                           \
        if ((t) >= 16) {                                                                           \
            type mixed = (w)[(t) % 16] ^ (w)[((t) + 2) % 16] ^ (w)[((t) + 8) % 16];                \
            mixed ^= (w)[((t) + 13) % 16];                                                         \
            (w)[(t) % 16] = ROTATE_LEFT(mixed, 1);                                                 \
        }                                                                                          \
        type a = (v)[0], b = (v)[1], c = (v)[2], d = (v)[3];                                       \
        type sum = (v)[4] + (w)[(t) % 16] + sha1_constants[(t) / 20];                              \
        sum += (t) < 20 ? d ^ (b & (c ^ d)) : (t) / 20 == 2 ? (b & c) | (d & (b | c)) : b ^ c ^ d; \
        settle(sum);                                                                               \
        (v)[0] = sum + ROTATE_LEFT(a, 5);                                                          \
        (v)[1] = a, (v)[2] = ROTATE_LEFT(b, 30), (v)[3] = c, (v)[4] = d;                           \
    } while (0)

#endif

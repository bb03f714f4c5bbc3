/*
 * The hashes that take a key a byte at a time, for 32-bit numbers and vectors of them alike. Each
 * byte is sign-extended, as in twemproxy and libmemcached on x86.
 */
#ifndef RONDO_HASH_BYTEWISE_STEPS_H
#define RONDO_HASH_BYTEWISE_STEPS_H

/* X(name, start, STEP, FINISH) for each. The clients keep the low half of the 64-bit FNVs. */
#define EACH_BYTEWISE_HASH(X)                                                                      \
    X(one_at_a_time, 0U, ONE_AT_A_TIME_STEP, ONE_AT_A_TIME_FINISH)                                 \
    X(crc16, 0U, CRC16_STEP, AS_IT_IS)                                                             \
    X(fnv1_64, 0x84222325U, FNV1_64_STEP, AS_IT_IS)                                                \
    X(fnv1a_64, 0x84222325U, FNV1A_64_STEP, AS_IT_IS)                                              \
    X(fnv1_32, 0x811C9DC5U, FNV1_32_STEP, AS_IT_IS)                                                \
    X(fnv1a_32, 0x811C9DC5U, FNV1A_32_STEP, AS_IT_IS)

#define AS_IT_IS(hash) (hash)

#define FNV1_64_STEP(hash, byte) ((hash) = 0x1B3U * (hash) ^ (byte))
#define FNV1A_64_STEP(hash, byte) ((hash) = 0x1B3U * ((hash) ^ (byte)))
#define FNV1_32_STEP(hash, byte) ((hash) = 0x01000193U * (hash) ^ (byte))
#define FNV1A_32_STEP(hash, byte) ((hash) = 0x01000193U * ((hash) ^ (byte)))

#define ONE_AT_A_TIME_STEP(hash, byte)                                                             \
    ((hash) += (byte), (hash) += (hash) << 10, (hash) ^= (hash) >> 6)
#define ONE_AT_A_TIME_FINISH(hash)                                                                 \
    ((hash) += (hash) << 3, (hash) ^= (hash) >> 11, (hash) + ((hash) << 15))

/* CRC-16/XMODEM without a table. twemproxy keeps the bits that are shifted past the 16th. */
#define CRC16_STEP(hash, byte)                                                                     \
    ((byte) = ((hash) >> 8 ^ (byte)) & 0xFF, (byte) ^= (byte) >> 4,                                \
     (hash) = (hash) << 8 ^ (((byte) << 12 ^ (byte) << 5 ^ (byte)) & 0xFFFF))

#endif

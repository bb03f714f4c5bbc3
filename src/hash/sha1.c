#include "hash/sha1.h"

#include "hash/sha1_instructions.h"
#include "hash/sha1_message.h"
#include "hash/sha1_rounds.h"

#define KERNEL_SOURCE "hash/sha1_kernel.h"
#include "hash/each_kernel.h"

const rondo_sha1 rondo_sha1_empty = {
    .state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}};

#if defined(__ARM_FEATURE_SHA2) /* part of the baseline when the compiler's target has them */
#include <arm_neon.h>

static void compress(uint32_t *state, const uint8_t *block) {
    uint32x4_t abcd = vld1q_u32(state);
    uint32_t e = state[4];
    uint32x4_t words[4];
    UNROLL
    for (int step = 0; step < 20; step++) {
        uint32x4_t *next = &words[step % 4];
        *next =
            step < 4
                ? vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(block + 16 * step)))
                : vsha1su1q_u32(vsha1su0q_u32(*next, words[(step + 1) % 4], words[(step + 2) % 4]),
                                words[(step + 3) % 4]);
        uint32x4_t input = vaddq_u32(*next, vdupq_n_u32(sha1_constants[step / 5]));
        uint32_t next_e = vsha1h_u32(vgetq_lane_u32(abcd, 0));
        abcd = step < 5        ? vsha1cq_u32(abcd, e, input)
               : step / 5 == 2 ? vsha1mq_u32(abcd, e, input)
                               : vsha1pq_u32(abcd, e, input);
        e = next_e;
    }
    vst1q_u32(state, vaddq_u32(vld1q_u32(state), abcd));
    state[4] += e;
}
#else
static void compress(uint32_t *state, const uint8_t *block) {
    uint32_t words[16];
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = __builtin_bswap32(load_u32(block + 4 * i));
    }
    uint32_t next[SHA1_WORDS];
    memcpy(next, state, sizeof next);
    UNROLL
    for (int round = 0; round < SHA1_ROUNDS; round++) {
        SHA1_ROUND(uint32_t, round, next, words, (void));
    }
    for (size_t i = 0; i < SHA1_WORDS; i++) {
        state[i] += next[i];
    }
}
#endif

void rondo_sha1_append(rondo_sha1 *prefix, const void *bytes, size_t len) {
    for (size_t i = 0; i < len; i++) {
        prefix->tail[prefix->len++ % SHA1_BLOCK_BYTES] = ((const uint8_t *)bytes)[i];
        if (prefix->len % SHA1_BLOCK_BYTES == 0) {
            compress(prefix->state, prefix->tail);
            memset(prefix->tail, 0, sizeof prefix->tail);
        }
    }
}

/* Copy what falls in the block at `at` of the bytes that run from `from` to `to`. */
ALWAYS_INLINE void place(uint8_t *block, size_t at, const uint8_t *bytes, size_t from, size_t to) {
    size_t first = max_size(from, at);
    size_t last = min_size(to, at + SHA1_BLOCK_BYTES);
    if (first < last) {
        memcpy(block + (first - at), bytes + (first - from), last - first);
    }
}

/* The block at offset `at`: inside the key if it can be, else put together in `block`. */
ALWAYS_INLINE const uint8_t *block_at(const sha1_message *message, size_t at, uint8_t *block) {
    if (sha1_is_inside_key(message, at)) {
        return message->key + (at - message->key_at);
    }
    if (at == 0) {
        memcpy(block, message->prefix->tail, SHA1_BLOCK_BYTES);
    } else {
        memset(block, 0, SHA1_BLOCK_BYTES);
    }
    uint32_t count = __builtin_bswap32((uint32_t)(message->key_end - message->key_at));
    place(block, at, (const uint8_t *)&count, message->count_at, message->key_at);
    place(block, at, message->key, message->key_at, message->key_end);
    if (message->key_end - at < SHA1_BLOCK_BYTES) {
        block[message->key_end - at] = 0x80;
    }
    if (at + SHA1_BLOCK_BYTES == message->end) {
        uint64_t bits = __builtin_bswap64(message->bits);
        memcpy(block + SHA1_BLOCK_BYTES - sizeof bits, &bits, sizeof bits);
    }
    return block;
}

static void finish_portable(const rondo_sha1 *prefix, const void *key, size_t len,
                            uint32_t digest[SHA1_WORDS]) {
    sha1_message message = sha1_message_of(prefix, key, len);
    memcpy(digest, prefix->state, sizeof prefix->state);
    for (size_t at = 0; at < message.end; at += SHA1_BLOCK_BYTES) {
        uint8_t block[SHA1_BLOCK_BYTES];
        compress(digest, block_at(&message, at, block));
    }
}

static uint64_t one_portable(const rondo_sha1 *prefix, const void *key, size_t len) {
    uint32_t digest[SHA1_WORDS];
    finish_portable(prefix, key, len, digest);
    return (uint64_t)digest[0] << 32 | digest[1];
}

static const sha1_functions *functions_for_kernel(void) {
    static const sha1_functions portable = {finish_portable, one_portable};
    const sha1_functions *native = rondo_sha1_instructions(rondo_kernel_active());
    return native != NULL ? native : &portable;
}

void rondo_sha1_finish(const rondo_sha1 *prefix, const void *key, size_t len,
                       uint32_t digest[SHA1_WORDS]) {
    functions_for_kernel()->finish(prefix, key, len, digest);
}

rondo_sha1_one *rondo_sha1_one_for_kernel(void) {
    return functions_for_kernel()->one;
}

void rondo_sha1_batch(const rondo_sha1 *prefix, const rondo_key *keys, size_t count,
                      uint64_t *hashes) {
    lanes_hash hash = {.prefix = prefix,
                       .many = KERNEL_TABLE(hash_group),
                       .one_after = rondo_sha1_one_for_kernel()};
    rondo_lanes_run(&hash, keys, count, hashes);
}

static uint64_t plain_one(const void *key, size_t len) {
    return rondo_sha1_one_for_kernel()(&rondo_sha1_empty, key, len);
}

static void plain_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    rondo_sha1_batch(&rondo_sha1_empty, keys, count, hashes);
}

rondo_hasher rondo_sha1_hasher(void) {
    return (rondo_hasher){plain_one, plain_batch};
}

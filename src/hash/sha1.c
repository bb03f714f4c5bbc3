#include "hash/sha1.h"

#include "hash/sha1_instructions.h"
#include "hash/sha1_message.h"
#include "hash/sha1_rounds.h"

#define KERNEL_SOURCE "hash/sha1_kernel.h"
#include "hash/each_kernel.h"

const rondo_sha1 rondo_sha1_empty = {
    .state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}};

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

void rondo_sha1_append(rondo_sha1 *prefix, const void *bytes, size_t len) {
    for (size_t i = 0; i < len; i++) {
        prefix->tail[prefix->len++ % SHA1_BLOCK_BYTES] = ((const uint8_t *)bytes)[i];
        if (prefix->len % SHA1_BLOCK_BYTES == 0) {
            compress(prefix->state, prefix->tail);
            memset(prefix->tail, 0, sizeof prefix->tail);
        }
    }
}

static void finish_portable(const rondo_sha1 *prefix, const void *key, size_t len,
                            uint32_t digest[SHA1_WORDS]) {
    sha1_finish_by(compress, prefix, key, len, digest);
}

static uint64_t one_portable(const rondo_sha1 *prefix, const void *key, size_t len) {
    uint32_t digest[SHA1_WORDS];
    finish_portable(prefix, key, len, digest);
    return sha1_top_of(digest);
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

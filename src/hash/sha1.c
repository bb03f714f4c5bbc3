#include "hash/sha1.h"

#include "hash/sha1_message.h"
#include "hash/sha1_rounds.h"

const rondo_sha1 rondo_sha1_empty = {
    .state = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0}};

static void compress(uint32_t state[SHA1_WORDS], const uint8_t *block) {
    uint32_t words[16];
    memcpy(words, block, sizeof words);
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        words[i] = __builtin_bswap32(words[i]);
    }
    SHA1_COMPRESS(uint32_t, state, words);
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

void rondo_sha1_finish(const rondo_sha1 *prefix, const void *key, size_t len,
                       uint32_t digest[SHA1_WORDS]) {
    sha1_message message = sha1_message_of(prefix, key, len);
    memcpy(digest, prefix->state, sizeof prefix->state);
    for (size_t at = 0; at < message.end; at += SHA1_BLOCK_BYTES) {
        uint8_t block[SHA1_BLOCK_BYTES];
        compress(digest, sha1_block(&message, at, block));
    }
}

static uint64_t one_portable(const rondo_sha1 *prefix, const void *key, size_t len) {
    uint32_t digest[SHA1_WORDS];
    rondo_sha1_finish(prefix, key, len, digest);
    return (uint64_t)digest[0] << 32 | digest[1];
}

rondo_sha1_one *rondo_sha1_one_for_kernel(void) {
    return one_portable;
}

void rondo_sha1_batch(const rondo_sha1 *prefix, const rondo_key *keys, size_t count,
                      uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        hashes[i] = one_portable(prefix, keys[i].bytes, keys[i].len);
    }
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

/* The padded message that a prefix's tail and a key make, a block at a time. */
#ifndef RONDO_HASH_SHA1_MESSAGE_H
#define RONDO_HASH_SHA1_MESSAGE_H

#include "base/support.h"
#include "hash/sha1.h"

#include <string.h>

/* Offsets count from the start of the prefix's tail. */
typedef struct sha1_message {
    const rondo_sha1 *prefix;
    const uint8_t *key;
    size_t count_at;
    size_t key_at;
    size_t key_end;
    size_t end; /* of the last block */
    uint64_t bits;
} sha1_message;

ALWAYS_INLINE sha1_message sha1_message_of(const rondo_sha1 *prefix, const void *key, size_t len) {
    sha1_message message = {prefix, key, .count_at = prefix->len % SHA1_BLOCK_BYTES};
    message.key_at = message.count_at + (prefix->counts_key ? 4 : 0);
    message.key_end = message.key_at + len;
    message.end = ((message.key_end + 8) | (SHA1_BLOCK_BYTES - 1)) + 1;
    message.bits = 8 * (prefix->len - message.count_at + message.key_end);
    return message;
}

/* Copy what falls in the block at `at` of the bytes that run from `from` to `to`. */
ALWAYS_INLINE void sha1_place(uint8_t *block, size_t at, const uint8_t *bytes, size_t from,
                              size_t to) {
    size_t first = max_size(from, at);
    size_t last = min_size(to, at + SHA1_BLOCK_BYTES);
    if (first < last) {
        memcpy(block + (first - at), bytes + (first - from), last - first);
    }
}

ALWAYS_INLINE bool sha1_is_inside_key(const sha1_message *message, size_t at) {
    return at >= message->key_at && at + SHA1_BLOCK_BYTES <= message->key_end;
}

/* The block at offset `at`: inside the key if it can be, else put together in `block`. */
ALWAYS_INLINE const uint8_t *sha1_block(const sha1_message *message, size_t at, uint8_t *block) {
    if (sha1_is_inside_key(message, at)) {
        return message->key + (at - message->key_at);
    }
    if (at == 0) {
        memcpy(block, message->prefix->tail, SHA1_BLOCK_BYTES);
    } else {
        memset(block, 0, SHA1_BLOCK_BYTES);
    }
    uint32_t count = __builtin_bswap32((uint32_t)(message->key_end - message->key_at));
    sha1_place(block, at, (const uint8_t *)&count, message->count_at, message->key_at);
    sha1_place(block, at, message->key, message->key_at, message->key_end);
    if (message->key_end - at < SHA1_BLOCK_BYTES) {
        block[message->key_end - at] = 0x80;
    }
    if (at + SHA1_BLOCK_BYTES == message->end) {
        uint64_t bits = __builtin_bswap64(message->bits);
        memcpy(block + SHA1_BLOCK_BYTES - sizeof bits, &bits, sizeof bits);
    }
    return block;
}

ALWAYS_INLINE void sha1_finish_by(void (*compress)(uint32_t *state, const uint8_t *block),
                                  const rondo_sha1 *prefix, const void *key, size_t len,
                                  uint32_t digest[SHA1_WORDS]) {
    sha1_message message = sha1_message_of(prefix, key, len);
    memcpy(digest, prefix->state, sizeof prefix->state);
    for (size_t at = 0; at < message.end; at += SHA1_BLOCK_BYTES) {
        uint8_t block[SHA1_BLOCK_BYTES];
        compress(digest, sha1_block(&message, at, block));
    }
}

ALWAYS_INLINE uint64_t sha1_top_of(const uint32_t digest[SHA1_WORDS]) {
    return (uint64_t)digest[0] << 32 | digest[1];
}

#endif

/* The padded message that a prefix's tail and a key make. */
#ifndef RONDO_HASH_SHA1_MESSAGE_H
#define RONDO_HASH_SHA1_MESSAGE_H

#include "base/support.h"
#include "hash/sha1.h"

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

ALWAYS_INLINE bool sha1_is_inside_key(const sha1_message *message, size_t at) {
    return at >= message->key_at && at + SHA1_BLOCK_BYTES <= message->key_end;
}

#endif

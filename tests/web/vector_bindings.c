/* What the vectors call and the page does not. It is linked with the page's own objects. */
#include "base/support.h"
#include "reply.h"

#include <rondo/partitions.h>

enum {
    REPLICAS = 3,
    DEEPEST = 64
};

BINDING void ring_order(const rondo_ring *ring, const char *key, size_t len, size_t depth) {
    rondo_index order[DEEPEST];
    size_t count = rondo_ring_order(ring, key, len, min_size(depth, DEEPEST), order);
    reply_indexes("order", order, count);
}

/* `up` has a byte for each node. */
BINDING void ring_preferences(const rondo_ring *ring, uint64_t hash, size_t n, const bool *up) {
    rondo_preference list[DEEPEST];
    size_t count = rondo_ring_preference_list(ring, hash, min_size(n, DEEPEST), up, list);
    reply_list("preferences");
    for (size_t i = 0; i < count; i++) {
        reply_object(NULL);
        reply_count("position", list[i].position);
        reply_node("node", list[i].node);
        reply_flag("fallback", list[i].fallback);
        reply_end();
    }
    reply_end();
}

static void reply_hash(rondo_wide hash) {
    char text[RONDO_WIDE_TEXT_BYTES];
    reply_text("hash", rondo_wide_hex(hash, text));
}

BINDING void key_of_binary(const char *bytes, size_t len) {
    reply_hash(rondo_key_of_binary((rondo_key){bytes, len}));
}

/* `type` is NULL for none. */
BINDING void key_of_object(const char *type, size_t type_len, const char *bucket, size_t bucket_len,
                           const char *key, size_t key_len) {
    reply_hash(rondo_key_of_object(type ? &(rondo_key){type, type_len} : NULL,
                                   (rondo_key){bucket, bucket_len}, (rondo_key){key, key_len}));
}

BINDING rondo_status key_of_decimal(const char *digits, rondo_error *err) {
    rondo_wide hash;
    rondo_status status = rondo_key_of_decimal(digits, &hash, err);
    if (status == RONDO_OK) {
        reply_hash(hash);
    }
    return status;
}

static void reply_indexes_at(const char *name, const rondo_chash *chash, const uint32_t *positions,
                             size_t count) {
    char text[RONDO_WIDE_TEXT_BYTES];
    reply_list(name);
    for (size_t i = 0; i < count; i++) {
        reply_text(NULL, rondo_wide_decimal(rondo_chash_index(chash, positions[i]), text));
    }
    reply_end();
}

BINDING void chash_index(const rondo_chash *chash, size_t position) {
    char text[RONDO_WIDE_TEXT_BYTES];
    reply_text("index", rondo_wide_decimal(rondo_chash_index(chash, position), text));
}

BINDING rondo_status chash_locate(const rondo_chash *chash, const char *hex, rondo_error *err) {
    rondo_wide hash;
    rondo_status status = rondo_wide_parse(hex, 16, &hash, err);
    if (status != RONDO_OK) {
        return status;
    }
    char text[RONDO_WIDE_TEXT_BYTES];
    uint32_t at[REPLICAS + 1];
    reply_text("next", rondo_wide_decimal(rondo_chash_next_index(chash, hash), text));
    reply_indexes_at("successors", chash, at, rondo_chash_successors(chash, hash, REPLICAS, at));
    reply_indexes_at("predecessors", chash, at,
                     rondo_chash_predecessors(chash, hash, REPLICAS, at));
    return RONDO_OK;
}

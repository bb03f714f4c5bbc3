#include "hash/hasher.h"
#include "hash/xxh3.h"

static uint64_t xxh3_one(const void *key, size_t len) {
    return XXH3_64bits(key, len);
}

static void xxh3_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        hashes[i] = XXH3_64bits(keys[i].bytes, keys[i].len);
    }
}

static const struct {
    const char *name;
    unsigned bits;
    rondo_hasher hasher;
} kinds[RONDO_HASH_KINDS] = {
    [RONDO_HASH_XXH3] = {"xxh3", 64, {xxh3_one, xxh3_batch}},
    [RONDO_HASH_SHA1] = {"sha1", 64, {NULL, NULL}},
};

rondo_hasher rondo_hasher_for(rondo_hash_kind kind) {
    return kinds[kind].hasher;
}

const char *rondo_hash_name(rondo_hash_kind kind) {
    return kinds[kind].name;
}

unsigned rondo_hash_bits(rondo_hash_kind kind) {
    return kinds[kind].bits;
}

uint64_t rondo_hash(rondo_hash_kind kind, const void *key, size_t len) {
    return rondo_hasher_for(kind).one(key, len);
}

void rondo_hash_batch(rondo_hash_kind kind, const rondo_key *keys, size_t count, uint64_t *hashes) {
    rondo_hasher_for(kind).batch(keys, count, hashes);
}

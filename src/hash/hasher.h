/* The functions behind a kind of hash, for a ring to bind once and call directly. */
#ifndef RONDO_HASH_HASHER_H
#define RONDO_HASH_HASHER_H

#include <rondo/hash.h>

typedef struct rondo_hasher {
    uint64_t (*one)(const void *key, size_t len);
    void (*batch)(const rondo_key *keys, size_t count, uint64_t *hashes);
} rondo_hasher;

/* The batch of a hash that gains nothing from lanes. */
static inline void hash_in_turn(uint64_t (*one)(const void *key, size_t len), const rondo_key *keys,
                                size_t count, uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        hashes[i] = one(keys[i].bytes, keys[i].len);
    }
}

/* The functions for the active kernel. */
rondo_hasher rondo_hasher_for(rondo_hash_kind kind);

#endif

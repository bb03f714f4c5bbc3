/* Hashing a batch a group at a time, with a key in each lane of a few vectors. */
#ifndef RONDO_HASH_LANES_H
#define RONDO_HASH_LANES_H

#include "hash/kernel.h"

#include <rondo/base.h>

enum {
    WAYS = 4,        /* vectors in flight, so that one's latency is hidden behind the others */
    FETCH_PARTS = 8, /* the next group is fetched in these, spread over the work */
    MAX_GROUP = WAYS * 16,
    ROW_BYTES = 32, /* of each key, loaded at a time */
    ROW_WORDS = ROW_BYTES / 4,
    WIDE_RESULT_BYTES = 16
};

/* Keeps the compiler from regrouping the sums on either side. */
#if defined(__x86_64__)
#define SETTLE_VECTOR(value) __asm__ volatile("" : "+v"(value))
#elif defined(__aarch64__)
#define SETTLE_VECTOR(value) __asm__ volatile("" : "+w"(value))
#else
#define SETTLE_VECTOR(value) (void)(value)
#endif

/* Exactly WAYS x LANES keys. */
typedef struct lanes_group {
    const rondo_key *keys;
    size_t longest;        /* none is longer */
    const rondo_key *next; /* as many more, to be fetched from memory meanwhile; may be `keys` */
    const struct rondo_sha1 *prefix;
} lanes_group;

typedef struct lanes_hash {
    void (*many[RONDO_KERNELS])(const lanes_group *group, void *results);
    /* The same for one key, where lanes would not pay. Whichever is set gives the results' size. */
    uint64_t (*one)(const void *key, size_t len);
    void (*one_wide)(const void *key, size_t len, void *result);
    /* For a hash that goes on from a shared start: that, and a 64-bit `one` which takes it. */
    const struct rondo_sha1 *prefix;
    uint64_t (*one_after)(const struct rondo_sha1 *prefix, const void *key, size_t len);
} lanes_hash;

/* Hash any number of keys of any lengths, grouping those of like length. */
void rondo_lanes_run(const lanes_hash *hash, const rondo_key *keys, size_t count, void *results);

#endif

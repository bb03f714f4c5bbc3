/* The table of hashes. */
#include "hash/bytewise.h"
#include "hash/crc32.h"
#include "hash/md5.h"
#include "hash/sha1.h"
#include "hash/wordwise.h"
#include "hash/xxh3_hasher.h"

#define KIND(name, bits)                                                                           \
    {                                                                                              \
#name, bits, .hasher = { rondo_##name, rondo_##name##_batch }                              \
    }

static const struct {
    const char *name;
    unsigned bits;
    rondo_hasher hasher;
    rondo_hasher (*choose)(void); /* in its place, where the functions depend on the kernel */
} kinds[RONDO_HASH_KINDS] = {
    [RONDO_HASH_XXH3] = {"xxh3", 64, .choose = rondo_xxh3_hasher},
    [RONDO_HASH_MD5] = KIND(md5, 32),
    [RONDO_HASH_MD5_BE] = KIND(md5_be, 32),
    [RONDO_HASH_MD5_128] = KIND(md5_128, 64),
    [RONDO_HASH_SHA1] = {"sha1", 64, .choose = rondo_sha1_hasher},
    [RONDO_HASH_ONE_AT_A_TIME] = KIND(one_at_a_time, 32),
    [RONDO_HASH_CRC16] = KIND(crc16, 32),
    [RONDO_HASH_CRC32] = KIND(crc32, 32),
    [RONDO_HASH_CRC32A] = {"crc32a", 32, .choose = rondo_crc32a_hasher},
    [RONDO_HASH_FNV1_64] = KIND(fnv1_64, 32),
    [RONDO_HASH_FNV1A_64] = KIND(fnv1a_64, 32),
    [RONDO_HASH_FNV1_32] = KIND(fnv1_32, 32),
    [RONDO_HASH_FNV1A_32] = KIND(fnv1a_32, 32),
    [RONDO_HASH_HSIEH] = KIND(hsieh, 32),
    [RONDO_HASH_MURMUR] = KIND(murmur, 32),
    [RONDO_HASH_JENKINS] = KIND(jenkins, 32),
};

rondo_hasher rondo_hasher_for(rondo_hash_kind kind) {
    return kinds[kind].choose != NULL ? kinds[kind].choose() : kinds[kind].hasher;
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

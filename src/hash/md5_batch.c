/* MD5 of many keys. */
#include "hash/md5.h"

#define KERNEL_SOURCE "hash/md5_kernel.h"
#include "hash/each_kernel.h"

enum {
    DIGESTS_AT_ONCE = 256
};

static void whole_digest(const void *key, size_t len, void *result) {
    md5_digest digest = rondo_md5_digest(key, len);
    memcpy(result, &digest, sizeof digest);
}

void rondo_md5_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    static const lanes_hash hash = {KERNEL_TABLE(first_words), .one = rondo_md5};
    rondo_lanes_run(&hash, keys, count, hashes);
}

void rondo_md5_digest_batch(const rondo_key *keys, size_t count, md5_digest *digests) {
    static const lanes_hash hash = {KERNEL_TABLE(whole_digests), .one_wide = whole_digest};
    rondo_lanes_run(&hash, keys, count, digests);
}

void rondo_md5_be_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    rondo_md5_batch(keys, count, hashes);
    for (size_t i = 0; i < count; i++) {
        hashes[i] = __builtin_bswap64(hashes[i] >> 32);
    }
}

void rondo_md5_128_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {
    for (size_t first = 0; first < count; first += DIGESTS_AT_ONCE) {
        md5_digest digests[DIGESTS_AT_ONCE];
        size_t size = min_size(DIGESTS_AT_ONCE, count - first);
        rondo_md5_digest_batch(keys + first, size, digests);
        for (size_t i = 0; i < size; i++) {
            hashes[first + i] = md5_top_half(&digests[i]);
        }
    }
}

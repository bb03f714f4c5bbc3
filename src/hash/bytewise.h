/* Jenkins's one-at-a-time, CRC-16 and the four FNVs. */
#ifndef RONDO_HASH_BYTEWISE_H
#define RONDO_HASH_BYTEWISE_H

#include "hash/bytewise_steps.h"

#include <rondo/base.h>

#define DECLARE_BYTEWISE(name, start, STEP, FINISH)                                                \
    uint64_t rondo_##name(const void *key, size_t len);                                            \
    void rondo_##name##_batch(const rondo_key *keys, size_t count, uint64_t *hashes);
EACH_BYTEWISE_HASH(DECLARE_BYTEWISE)

#endif

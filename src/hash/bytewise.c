#include "hash/bytewise.h"

#define KERNEL_SOURCE "hash/bytewise_kernel.h"
#include "hash/each_kernel.h"

#define DEFINE_BYTEWISE(name, start, STEP, FINISH)                                                 \
    uint64_t rondo_##name(const void *key, size_t len) {                                           \
        uint32_t hash = start;                                                                     \
        for (size_t i = 0; i < len; i++) {                                                         \
            uint32_t byte = (uint32_t)((const int8_t *)key)[i];                                    \
            STEP(hash, byte);                                                                      \
        }                                                                                          \
        return widen(FINISH(hash));                                                                \
    }                                                                                              \
    void rondo_##name##_batch(const rondo_key *keys, size_t count, uint64_t *hashes) {             \
        static const lanes_hash hash = {KERNEL_TABLE(name), .one = rondo_##name};                  \
        rondo_lanes_run(&hash, keys, count, hashes);                                               \
    }
EACH_BYTEWISE_HASH(DEFINE_BYTEWISE)

/* The bytewise hashes across lanes. Compiled once for each kernel. */
#include "hash/bytewise_steps.h"
#include "hash/lanes_kernel.h"

typedef VECTOR KERNEL(step_function)(VECTOR hash, VECTOR byte);

/* Take in one word of each key, which has `left` bytes from there on. */
KERNEL_TARGET ALWAYS_INLINE VECTOR KERNEL(take_word)(KERNEL(step_function) step, VECTOR hash,
                                                     VECTOR word, SIGNED_VECTOR left) {
    UNROLL
    for (int i = 0; i < 4; i++) {
        VECTOR byte = (VECTOR)((SIGNED_VECTOR)(word << (24 - 8 * i)) >> 24);
        hash = KERNEL(choose)(left > i, step(hash, byte), hash);
    }
    return hash;
}

KERNEL_TARGET static NEVER_INLINE void KERNEL(next_rows)(const rondo_key *keys,
                                                         const SIGNED_VECTOR lengths[WAYS],
                                                         size_t offset,
                                                         VECTOR words[ROW_WORDS][WAYS]) {
    KERNEL(load_rows)(keys, lengths, offset, words);
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(take_keys)(KERNEL(step_function) step, uint32_t start,
                                                   const lanes_group *group, VECTOR hashes[WAYS]) {
    SIGNED_VECTOR lengths[WAYS];
    VECTOR words[ROW_WORDS][WAYS];
    for (int way = 0; way < WAYS; way++) {
        lengths[way] = KERNEL(load_lengths)(group->keys + way * LANES);
        hashes[way] = (VECTOR){0} + start;
    }
    for (size_t at = 0; at < group->longest; at += 4) {
        if (at % ROW_BYTES == 0) {
            KERNEL(next_rows)(group->keys, lengths, at, words);
        }
        KERNEL(fetch_part)(group->next, at - at % ROW_BYTES, at / 4 % FETCH_PARTS);
        UNROLL
        for (int way = 0; way < WAYS; way++) {
            hashes[way] = KERNEL(take_word)(step, hashes[way], words[at % ROW_BYTES / 4][way],
                                            lengths[way] - (int32_t)at);
        }
    }
}

#define DEFINE_IN_LANES(name, start, STEP, FINISH)                                                 \
    KERNEL_TARGET ALWAYS_INLINE VECTOR KERNEL(name##_step)(VECTOR hash, VECTOR byte) {             \
        return STEP(hash, byte);                                                                   \
    }                                                                                              \
    KERNEL_TARGET static void KERNEL(name)(const lanes_group *group, void *results) {              \
        VECTOR hashes[WAYS];                                                                       \
        KERNEL(take_keys)(KERNEL(name##_step), start, group, hashes);                              \
        for (int way = 0; way < WAYS; way++) {                                                     \
            hashes[way] = FINISH(hashes[way]);                                                     \
        }                                                                                          \
        KERNEL(store_hashes)(hashes, results);                                                     \
    }
EACH_BYTEWISE_HASH(DEFINE_IN_LANES)
#undef DEFINE_IN_LANES

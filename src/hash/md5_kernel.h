/* MD5 across lanes. Compiled once for each kernel. */
#include "hash/lanes_kernel.h"
#include "hash/md5_steps.h"

/* Put the closing 0x80 and the length where they fall in the first `used` words of a block. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(close_keys)(const SIGNED_VECTOR lengths[WAYS],
                                                    int32_t block, int32_t used,
                                                    VECTOR words[16][WAYS]) {
    UNROLL
    for (int way = 0; way < WAYS; way++) {
        SIGNED_VECTOR closing_word = (lengths[way] >> 2) - block * 16;
        VECTOR closing = ((VECTOR){0} + 0x80) << ((VECTOR)lengths[way] % 4 * 8);
        UNROLL
        for (int32_t i = 0; i < used; i++) {
            words[i][way] |= closing & (VECTOR)(closing_word == i);
        }
        SIGNED_VECTOR is_last = (lengths[way] + MD5_LENGTH_BYTES) >> 6 == block;
        words[14][way] |= (VECTOR)((lengths[way] << 3) & is_last);
    }
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(clear_row)(VECTOR words[ROW_WORDS][WAYS]) {
    UNROLL
    for (int i = 0; i < ROW_WORDS * WAYS; i++) {
        words[i / WAYS][i % WAYS] = (VECTOR){0};
    }
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(run_steps)(VECTOR state[4][WAYS], VECTOR words[16][WAYS],
                                                   unsigned first, unsigned end) {
    const uint32_t *sines = md5_sines;
    SETTLE(sines); /* a broadcast from memory is free, and one from a register is not */
    UNROLL
    for (unsigned step = first; step < end; step++) {
        UNROLL
        for (int way = 0; way < WAYS; way++) {
            VECTOR *a = &state[md5_slot_of(step, 0)][way];
            VECTOR b = state[md5_slot_of(step, 1)][way];
            VECTOR c = state[md5_slot_of(step, 2)][way];
            VECTOR d = state[md5_slot_of(step, 3)][way];
            VECTOR sum = *a + (words[md5_word_of(step)][way] + sines[step]);
            SETTLE_VECTOR(sum);
            sum += MD5_MIX(step, b, c, d);
            *a = b + ROTATE_LEFT(sum, md5_rotation_of(step));
            SETTLE_VECTOR(*a);
        }
    }
}

/* The steps leave the load ports idle, so what comes next is fetched between them. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(run_first_steps)(VECTOR state[4][WAYS],
                                                         VECTOR words[16][WAYS],
                                                         const rondo_key *next, size_t offset) {
    const unsigned size = MD5_STEPS / FETCH_PARTS;
    UNROLL
    for (unsigned part = 0; part < FETCH_PARTS; part++) {
        KERNEL(fetch_part)(next, offset, part);
        unsigned end = part + 1 < FETCH_PARTS ? (part + 1) * size : MD5_FIRST_WORD_STEPS;
        KERNEL(run_steps)(state, words, part * size, end);
    }
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(begin)(const rondo_key *keys, SIGNED_VECTOR lengths[WAYS],
                                               VECTOR state[4][WAYS]) {
    for (int way = 0; way < WAYS; way++) {
        lengths[way] = KERNEL(load_lengths)(keys + way * LANES);
        for (int i = 0; i < 4; i++) {
            state[i][way] = (VECTOR){0} + md5_start[i];
        }
    }
}

/* Only `digests[0]` is right unless `whole`. */
KERNEL_TARGET static void KERNEL(digest_group)(const lanes_group *group, bool whole,
                                               VECTOR digests[4][WAYS]) {
    SIGNED_VECTOR lengths[WAYS];
    KERNEL(begin)(group->keys, lengths, digests);
    int32_t blocks = (int32_t)md5_blocks_of(group->longest);
    for (int32_t block = 0; block < blocks; block++) {
        VECTOR words[16][WAYS];
        for (size_t row = 0; row < 2; row++) {
            size_t offset = (size_t)block * MD5_BLOCK_BYTES + row * ROW_BYTES;
            if (offset < group->longest) {
                KERNEL(load_rows)(group->keys, lengths, offset, words + row * ROW_WORDS);
            } else {
                KERNEL(clear_row)(words + row * ROW_WORDS);
            }
        }
        KERNEL(close_keys)(lengths, block, 16, words);
        VECTOR state[4][WAYS];
        for (int i = 0; i < 4 * WAYS; i++) {
            state[i / WAYS][i % WAYS] = digests[i / WAYS][i % WAYS];
        }
        bool is_last = block + 1 == blocks;
        KERNEL(run_first_steps)
        (state, words, is_last ? group->next : group->keys,
         is_last ? 0 : (size_t)(block + 2) * MD5_BLOCK_BYTES - 1);
        if (whole || !is_last) {
            KERNEL(run_steps)(state, words, MD5_FIRST_WORD_STEPS, MD5_STEPS);
        }
        for (int way = 0; way < WAYS; way++) {
            SIGNED_VECTOR is_over = block * MD5_BLOCK_BYTES > lengths[way] + MD5_LENGTH_BYTES;
            for (int i = 0; i < 4; i++) {
                digests[i][way] += state[i][way] & ~(VECTOR)is_over;
            }
        }
    }
}

/* Keys of one row leave six words of their block zero, which saves a third of the steps an add. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(digest_short_group)(const lanes_group *group,
                                                            VECTOR state[4][WAYS]) {
    SIGNED_VECTOR lengths[WAYS];
    VECTOR words[16][WAYS];
    KERNEL(begin)(group->keys, lengths, state);
    KERNEL(load_rows)(group->keys, lengths, 0, words);
    KERNEL(clear_row)(words + ROW_WORDS);
    KERNEL(close_keys)(lengths, 0, ROW_WORDS + 1, words);

    KERNEL(run_first_steps)(state, words, group->next, 0);
    for (int way = 0; way < WAYS; way++) {
        state[0][way] += md5_start[0];
    }
}

KERNEL_TARGET static void KERNEL(first_words)(const lanes_group *group, void *results) {
    if (group->longest <= ROW_BYTES) {
        VECTOR state[4][WAYS];
        KERNEL(digest_short_group)(group, state);
        KERNEL(store_hashes)(state[0], results);
    } else {
        VECTOR digests[4][WAYS];
        KERNEL(digest_group)(group, false, digests);
        KERNEL(store_hashes)(digests[0], results);
    }
}

KERNEL_TARGET static void KERNEL(whole_digests)(const lanes_group *group, void *results) {
    VECTOR digests[4][WAYS];
    KERNEL(digest_group)(group, true, digests);
    for (int way = 0; way < WAYS; way++) {
        VECTOR words[4] = {digests[0][way], digests[1][way], digests[2][way], digests[3][way]};
        VECTOR rows[4];
        KERNEL(transpose)(words, rows);
        for (int lane = 0; lane < LANES; lane++) {
            memcpy((md5_digest *)results + way * LANES + lane,
                   (md5_digest *)&rows[lane % 4] + lane / 4, sizeof(md5_digest));
        }
    }
}

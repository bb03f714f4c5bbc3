/* MD5 across lanes. Compiled once for each kernel. */
#include "hash/lanes_kernel.h"
#include "hash/md5_steps.h"

/* Block `block` of each key, with the closing 0x80 and the length where they fall in it. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(load_block)(const rondo_key *keys,
                                                    const SIGNED_VECTOR lengths[WAYS],
                                                    size_t longest, int32_t block,
                                                    VECTOR words[16][WAYS]) {
    for (size_t row = 0; row < 2; row++) {
        size_t offset = (size_t)block * MD5_BLOCK_BYTES + row * ROW_BYTES;
        if (offset < longest) {
            KERNEL(load_rows)(keys, lengths, offset, words + row * ROW_WORDS);
        } else {
            for (size_t i = 0; i < (size_t)ROW_WORDS * WAYS; i++) {
                words[row * ROW_WORDS + i / WAYS][i % WAYS] = (VECTOR){0};
            }
        }
    }
    int32_t used =
        (int32_t)min_size(16, longest / 4 + 1 - min_size(longest / 4, (size_t)block * 16));
    for (int way = 0; way < WAYS; way++) {
        SIGNED_VECTOR closing_word = (lengths[way] >> 2) - block * 16;
        VECTOR closing = ((VECTOR){0} + 0x80) << ((VECTOR)lengths[way] % 4 * 8);
        for (int32_t i = 0; i < used; i++) {
            words[i][way] |= closing & (VECTOR)(closing_word == i);
        }
        SIGNED_VECTOR is_last = (lengths[way] + MD5_LENGTH_BYTES) >> 6 == block;
        words[14][way] |= (VECTOR)((lengths[way] << 3) & is_last);
    }
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(run_steps)(VECTOR state[4][WAYS], VECTOR words[16][WAYS],
                                                   unsigned first, unsigned end) {
#pragma GCC unroll 64
    for (unsigned step = first; step < end; step++) {
#pragma GCC unroll 4
        for (int way = 0; way < WAYS; way++) {
            VECTOR *a = &state[md5_slot_of(step, 0)][way];
            VECTOR b = state[md5_slot_of(step, 1)][way];
            VECTOR c = state[md5_slot_of(step, 2)][way];
            VECTOR d = state[md5_slot_of(step, 3)][way];
            VECTOR sum = *a + (words[md5_word_of(step)][way] + md5_sines[step]);
            SETTLE_VECTOR(sum);
            sum += MD5_MIX(step, b, c, d);
            *a = b + ROTATE_LEFT(sum, md5_rotation_of(step));
            SETTLE_VECTOR(*a);
        }
    }
}

/* Only `digests[0]` is right unless `whole`. */
KERNEL_TARGET static void KERNEL(digest_group)(const rondo_key *keys, size_t longest, bool whole,
                                               VECTOR digests[4][WAYS]) {
    SIGNED_VECTOR lengths[WAYS];
    for (int way = 0; way < WAYS; way++) {
        lengths[way] = KERNEL(load_lengths)(keys + way * LANES);
        for (int i = 0; i < 4; i++) {
            digests[i][way] = (VECTOR){0} + md5_start[i];
        }
    }
    int32_t blocks = (int32_t)md5_blocks_of(longest);
    for (int32_t block = 0; block < blocks; block++) {
        VECTOR words[16][WAYS];
        VECTOR state[4][WAYS];
        KERNEL(load_block)(keys, lengths, longest, block, words);
        for (int i = 0; i < 4 * WAYS; i++) {
            state[i / WAYS][i % WAYS] = digests[i / WAYS][i % WAYS];
        }
        KERNEL(run_steps)(state, words, 0, MD5_FIRST_WORD_STEPS);
        if (whole || block + 1 < blocks) {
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

KERNEL_TARGET static void KERNEL(first_words)(const rondo_key *keys, size_t longest,
                                              void *results) {
    VECTOR digests[4][WAYS];
    KERNEL(digest_group)(keys, longest, false, digests);
    KERNEL(store_hashes)(digests[0], results);
}

KERNEL_TARGET static void KERNEL(whole_digests)(const rondo_key *keys, size_t longest,
                                                void *results) {
    VECTOR digests[4][WAYS];
    KERNEL(digest_group)(keys, longest, true, digests);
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

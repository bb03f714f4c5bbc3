/* SHA-1 across lanes. Compiled once for each kernel. */
#include "hash/lanes_kernel.h"
#include "hash/sha1_message.h"
#include "hash/sha1_rounds.h"

/*
 * The big-endian words of the messages, from the present block on. The prefix can end inside a
 * word, so each word that follows is split between two.
 */
typedef struct KERNEL(word_queue) {
    VECTOR words[WAYS][16 + ROW_WORDS];
    VECTOR partial[WAYS];
    size_t count;
    unsigned partial_bits;
} KERNEL(word_queue);

KERNEL_TARGET ALWAYS_INLINE void KERNEL(put_word)(KERNEL(word_queue) * queue, int way, size_t ahead,
                                                  VECTOR word) {
    queue->words[way][queue->count + ahead] = queue->partial[way] | word >> queue->partial_bits;
    queue->partial[way] = word << 1 << (31 - queue->partial_bits);
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(put_prefix)(KERNEL(word_queue) * queue,
                                                    const rondo_sha1 *prefix,
                                                    const SIGNED_VECTOR lengths[WAYS]) {
    queue->count = prefix->len % SHA1_BLOCK_BYTES / 4;
    queue->partial_bits = (unsigned)(prefix->len % 4 * 8);
    for (int way = 0; way < WAYS; way++) {
        for (size_t i = 0; i <= queue->count; i++) {
            queue->partial[way] = (VECTOR){0} + __builtin_bswap32(load_u32(prefix->tail + 4 * i));
            queue->words[way][i] = queue->partial[way];
        }
        if (prefix->counts_key) {
            KERNEL(put_word)(queue, way, 0, (VECTOR)lengths[way]);
        }
    }
    queue->count += prefix->counts_key;
}

/* The row at `offset` of each key, with the closing 0x80 if it falls there. */
KERNEL_TARGET ALWAYS_INLINE void KERNEL(put_row)(KERNEL(word_queue) * queue, const rondo_key *keys,
                                                 const SIGNED_VECTOR lengths[WAYS], size_t offset) {
    VECTOR row[ROW_WORDS][WAYS];
    KERNEL(load_rows)(keys, lengths, offset, row);
    for (int way = 0; way < WAYS; way++) {
        SIGNED_VECTOR closing_word = (lengths[way] - (int32_t)offset) >> 2;
        VECTOR closing = ((VECTOR){0} + 0x80000000U) >> ((VECTOR)lengths[way] % 4 * 8);
        for (int i = 0; i < ROW_WORDS; i++) {
            VECTOR word = (ROTATE_LEFT(row[i][way], 8) & 0x00FF00FF) |
                          (ROTATE_LEFT(row[i][way], 24) & 0xFF00FF00);
            KERNEL(put_word)(queue, way, (size_t)i, word | (closing & (VECTOR)(closing_word == i)));
        }
    }
    queue->count += ROW_WORDS;
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(put_zeros)(KERNEL(word_queue) * queue) {
    for (int way = 0; way < WAYS; way++) {
        for (size_t i = 0; i < ROW_WORDS; i++) {
            KERNEL(put_word)(queue, way, i, (VECTOR){0});
        }
    }
    queue->count += ROW_WORDS;
}

KERNEL_TARGET ALWAYS_INLINE void KERNEL(drop_block)(KERNEL(word_queue) * queue) {
    for (int way = 0; way < WAYS; way++) {
        for (size_t i = 16; i < queue->count; i++) {
            queue->words[way][i - 16] = queue->words[way][i];
        }
    }
    queue->count -= 16;
}

/* Ways that take their rounds in turn. With SSE2's two-operand instructions, a second one spills.
 */
#undef ABREAST
#define ABREAST (LANES > 4 ? 2 : 1)

/* Hash a block of ABREAST ways, whose keys start `key_at` into it. Ended lanes are left alone. */
KERNEL_TARGET static NEVER_INLINE void KERNEL(compress_block)(VECTOR states[][SHA1_WORDS],
                                                              VECTOR blocks[][16 + ROW_WORDS],
                                                              const SIGNED_VECTOR lengths[],
                                                              int32_t key_at, VECTOR bits[][2]) {
    VECTOR words[ABREAST][16];
    VECTOR next[ABREAST][SHA1_WORDS];
    UNROLL
    for (int way = 0; way < ABREAST; way++) {
        VECTOR is_last = (VECTOR)((lengths[way] + key_at + 8) >> 6 == 0);
        UNROLL
        for (int i = 0; i < 16; i++) {
            words[way][i] =
                i < 14 ? blocks[way][i] : blocks[way][i] | (bits[way][i - 14] & is_last);
        }
        UNROLL
        for (int i = 0; i < SHA1_WORDS; i++) {
            next[way][i] = states[way][i];
        }
    }
    UNROLL
    for (int round = 0; round < SHA1_ROUNDS; round++) {
        UNROLL
        for (int way = 0; way < ABREAST; way++) {
            SHA1_ROUND(VECTOR, round, next[way], words[way], SETTLE_VECTOR);
        }
    }
    UNROLL
    for (int way = 0; way < ABREAST; way++) {
        UNROLL
        for (int i = 0; i < SHA1_WORDS; i++) {
            states[way][i] += next[way][i] & (VECTOR)(lengths[way] + key_at + 8 >= 0);
        }
    }
}

KERNEL_TARGET static void KERNEL(hash_group)(const lanes_group *group, void *results) {
    const rondo_sha1 *prefix = group->prefix;
    const rondo_key *keys = group->keys;
    size_t longest = group->longest;
    sha1_message shortest = sha1_message_of(prefix, NULL, 0);
    SIGNED_VECTOR lengths[WAYS];
    VECTOR states[WAYS][SHA1_WORDS];
    VECTOR bits[WAYS][2];
    for (int way = 0; way < WAYS; way++) {
        lengths[way] = KERNEL(load_lengths)(keys + way * LANES);
        VECTOR key_bits = (VECTOR)lengths[way] << 3;
        bits[way][1] = key_bits + (uint32_t)shortest.bits;
        bits[way][0] = (uint32_t)(shortest.bits >> 32) - (VECTOR)(bits[way][1] < key_bits);
        for (int i = 0; i < SHA1_WORDS; i++) {
            states[way][i] = (VECTOR){0} + prefix->state[i];
        }
    }

    KERNEL(word_queue) queue;
    KERNEL(put_prefix)(&queue, prefix, lengths);
    size_t end = sha1_message_of(prefix, NULL, longest).end;
    for (size_t at = 0, offset = 0; at < end; at += SHA1_BLOCK_BYTES) {
        for (; queue.count < 16; offset += ROW_BYTES) {
            if (offset <= longest) {
                KERNEL(put_row)(&queue, keys, lengths, offset);
            } else {
                KERNEL(put_zeros)(&queue);
            }
        }
        int32_t key_at = (int32_t)shortest.key_at - (int32_t)at;
        for (size_t way = 0; way < WAYS; way += ABREAST) {
            for (size_t part = 0; part < ABREAST * FETCH_PARTS / WAYS; part++) {
                KERNEL(fetch_part)(group->next, at, way * FETCH_PARTS / WAYS + part);
            }
            KERNEL(compress_block)
            (&states[way], &queue.words[way], &lengths[way], key_at, &bits[way]);
        }
        KERNEL(drop_block)(&queue);
    }
    for (int way = 0; way < WAYS; way++) {
        uint32_t top[2][LANES];
        memcpy(top, states[way], sizeof top);
        for (int lane = 0; lane < LANES; lane++) {
            uint64_t hash = (uint64_t)top[0][lane] << 32 | top[1][lane];
            memcpy((uint64_t *)results + way * LANES + lane, &hash, sizeof hash);
        }
    }
}

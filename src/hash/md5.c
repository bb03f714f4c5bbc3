/* MD5 of one key. Its steps form one chain, so the work is all in keeping that chain short. */
#include "hash/md5.h"

#include "hash/md5_steps.h"

/* Only `b` comes from the step before, so all that can be done without it is done first. */
ALWAYS_INLINE void run_steps(uint32_t state[4], const uint8_t *block, unsigned first,
                             unsigned end) {
    UNROLL
    for (unsigned step = first; step < end; step++) {
        uint32_t *a = &state[md5_slot_of(step, 0)];
        uint32_t b = state[md5_slot_of(step, 1)];
        uint32_t c = state[md5_slot_of(step, 2)];
        uint32_t d = state[md5_slot_of(step, 3)];
        if (step % 16 == 0) {
            SETTLE(block); /* or every word is loaded first, and most are spilled */
        }
        uint32_t sum = *a + md5_sines[step];
        SETTLE(sum);
        sum += load_u32(block + 4 * md5_word_of(step));
        /* The second round's mix is two terms with no bit in common, and one has no `b`. */
        bool splits = step / 16 == 1;
        sum += splits ? c & ~d : 0;
        SETTLE(sum);
        sum += splits ? b & d : MD5_MIX(step, b, c, d);
        *a = b + ROTATE_LEFT(sum, md5_rotation_of(step));
    }
}

ALWAYS_INLINE md5_digest add_block(md5_digest digest, const uint8_t *block, unsigned steps) {
    md5_digest state = digest;
    run_steps(state.words, block, 0, steps);
    for (int i = 0; i < 4; i++) {
        digest.words[i] += state.words[i];
    }
    return digest;
}

static NEVER_INLINE void add_whole_block(md5_digest *digest, const uint8_t *block) {
    *digest = add_block(*digest, block, MD5_STEPS);
}

/* Copy the key's last `count` bytes, fewer than a block's, and the closing 0x80 over zeros. */
ALWAYS_INLINE void close_key(uint8_t block[MD5_BLOCK_BYTES], const uint8_t *key, size_t len,
                             size_t count) {
    /* Only whole words are stored: a load that spans two stores would wait for both to finish. */
    size_t whole = count & ~(size_t)3;
    if (whole > 32) {
        memcpy(block, key + len - count, 32);
        memcpy(block + whole - 32, key + len - count + whole - 32, 32);
    } else if (whole > 0) {
        copy_short(block, key + len - count, whole);
    }
    uint32_t last = (uint32_t)load_last(key, len, count % 4) | 0x80U << 8 * (count % 4);
    memcpy(block + whole, &last, sizeof last);
}

/* Take in all of a key but its last block, which is left in `block`. */
ALWAYS_INLINE md5_digest begin(const uint8_t *key, size_t len, uint8_t block[MD5_BLOCK_BYTES]) {
    md5_digest digest = {{md5_start[0], md5_start[1], md5_start[2], md5_start[3]}};
    for (size_t at = 0; len - at >= MD5_BLOCK_BYTES; at += MD5_BLOCK_BYTES) {
        add_whole_block(&digest, key + at);
    }
    memset(block, 0, MD5_BLOCK_BYTES);
    close_key(block, key, len, len % MD5_BLOCK_BYTES);
    if (len % MD5_BLOCK_BYTES >= MD5_BLOCK_BYTES - MD5_LENGTH_BYTES) {
        add_whole_block(&digest, block);
        memset(block, 0, MD5_BLOCK_BYTES);
    }
    uint64_t bits = (uint64_t)len * 8;
    memcpy(block + MD5_BLOCK_BYTES - MD5_LENGTH_BYTES, &bits, sizeof bits);
    return digest;
}

md5_digest rondo_md5_digest(const void *key, size_t len) {
    uint8_t block[MD5_BLOCK_BYTES];
    md5_digest digest = begin(key, len, block);
    add_whole_block(&digest, block);
    return digest;
}

uint64_t rondo_md5(const void *key, size_t len) {
    uint8_t block[MD5_BLOCK_BYTES];
    md5_digest digest = begin(key, len, block);
    return widen(add_block(digest, block, MD5_FIRST_WORD_STEPS).words[0]);
}

uint64_t rondo_md5_be(const void *key, size_t len) {
    return __builtin_bswap64(rondo_md5(key, len) >> 32);
}

uint64_t rondo_md5_128(const void *key, size_t len) {
    md5_digest digest = rondo_md5_digest(key, len);
    return md5_top_half(&digest);
}

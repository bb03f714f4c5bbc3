/* SHA-1 behind a prefix, one key at a time and across lanes, against OpenSSL. */
#include "hash/sha1.h"
#include "support/check.h"

#include <openssl/sha.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    LONGEST = 300,
    LONGEST_PREFIX = 2 * SHA1_BLOCK_BYTES + 3,
    BATCH = 67 /* a group of the widest lanes, and some over */
};

static uint8_t noise[RONDO_MAX_KEY_BYTES + LONGEST];

static rondo_sha1 prefix_of(size_t len, bool counts_key) {
    rondo_sha1 prefix = rondo_sha1_empty;
    rondo_sha1_append(&prefix, noise, len);
    prefix.counts_key = counts_key;
    return prefix;
}

static void reference(const rondo_sha1 *prefix, rondo_key key, uint32_t digest[SHA1_WORDS]) {
    static uint8_t message[LONGEST_PREFIX + 4 + RONDO_MAX_KEY_BYTES];
    uint32_t count = __builtin_bswap32((uint32_t)key.len);
    uint8_t *end = mempcpy(message, noise, prefix->len);
    end = mempcpy(end, &count, prefix->counts_key ? sizeof count : 0);
    end = mempcpy(end, key.bytes, key.len);
    SHA1(message, (size_t)(end - message), (uint8_t *)digest);
    for (size_t i = 0; i < SHA1_WORDS; i++) {
        digest[i] = __builtin_bswap32(digest[i]);
    }
}

static void check_keys(const rondo_sha1 *prefix, const rondo_key *keys, size_t count) {
    uint32_t wanted[LONGEST + 1][SHA1_WORDS];
    for (size_t i = 0; i < count; i++) {
        reference(prefix, keys[i], wanted[i]);
    }
    FOR_EACH_KERNEL {
        uint64_t tops[LONGEST + 1];
        rondo_sha1_batch(prefix, keys, count, tops);
        for (size_t i = 0; i < count; i++) {
            uint32_t digest[SHA1_WORDS];
            rondo_sha1_finish(prefix, keys[i].bytes, keys[i].len, digest);
            assert_memory_equal(digest, wanted[i], sizeof digest);
            uint64_t top = (uint64_t)digest[0] << 32 | digest[1];
            assert_int_equal(rondo_sha1_one_for_kernel()(prefix, keys[i].bytes, keys[i].len), top);
            assert_int_equal(tops[i], top);
        }
    }
}

TEST(every_length_of_key_behind_every_length_of_prefix) {
    rondo_key keys[LONGEST + 1];
    for (size_t i = 0; i <= LONGEST; i++) {
        keys[i] = (rondo_key){noise + i, i * 97 % (LONGEST + 1)};
    }
    for (size_t i = 0; i < 2 * (size_t)LONGEST_PREFIX; i++) {
        rondo_sha1 prefix = prefix_of(i / 2, i % 2);
        check_keys(&prefix, keys, COUNT_OF(keys));
    }
}

TEST(full_lanes_at_every_length) {
    uint64_t seed = 1;
    for (size_t len = 0; len <= LONGEST; len++) {
        rondo_key keys[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            keys[i] = (rondo_key){noise + i, len};
        }
        rondo_sha1 prefix = prefix_of(random_below(&seed, LONGEST_PREFIX), true);
        check_keys(&prefix, keys, BATCH);
        check_keys(&rondo_sha1_empty, keys, BATCH);
    }
}

/* Short keys behind a short prefix are the usual case, and take a way of their own. */
TEST(lanes_of_short_keys_behind_every_prefix) {
    uint64_t seed = 2;
    for (size_t len = 0; len < SHA1_BLOCK_BYTES; len++) {
        for (size_t longest = len % 3; longest < SHA1_BLOCK_BYTES; longest += 3) {
            rondo_key keys[BATCH];
            for (size_t i = 0; i < BATCH; i++) {
                keys[i] = (rondo_key){noise + i, random_below(&seed, (uint32_t)longest + 1)};
            }
            rondo_sha1 prefix = prefix_of(len, longest % 4 != 0);
            check_keys(&prefix, keys, BATCH);
        }
    }
}

TEST(the_longest_key_among_short_ones) {
    rondo_key keys[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        keys[i] = (rondo_key){noise + i, i == 5 ? RONDO_MAX_KEY_BYTES : i % 2 * 3000 + i};
    }
    rondo_sha1 prefix = prefix_of(14, true);
    check_keys(&prefix, keys, BATCH);
}

TEST(no_byte_outside_a_key_is_read) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *fenced = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_int_equal(mprotect(fenced + page, page, PROT_READ | PROT_WRITE), 0);
    uint8_t *end = mempcpy(fenced + page, noise, page);
    for (size_t longest = 0; longest <= 140; longest++) {
        rondo_key keys[BATCH];
        for (size_t i = 0; i < BATCH; i++) {
            size_t len = longest - min_size(i / 2, longest);
            keys[i] = (rondo_key){i % 2 ? end - len : end - page, len};
        }
        rondo_sha1 prefix = prefix_of(14, true);
        check_keys(&prefix, keys, BATCH);
    }
    munmap(fenced, 3 * page);
}

int main(void) {
    uint64_t seed = 0;
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = (uint8_t)random_next(&seed);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_key_behind_every_length_of_prefix),
        cmocka_unit_test(full_lanes_at_every_length),
        cmocka_unit_test(lanes_of_short_keys_behind_every_prefix),
        cmocka_unit_test(the_longest_key_among_short_ones),
        cmocka_unit_test(no_byte_outside_a_key_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

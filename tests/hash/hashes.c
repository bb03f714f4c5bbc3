/* Each hash against another implementation, and each batch against its hash. */
#include "hash/md5.h"
#include "hash/xxh3.h"
#include "support/check.h"

#include <libmemcached/memcached.h>
#include <openssl/evp.h>
#include <sys/mman.h>
#include <unistd.h>
#include <zlib.h>

enum {
    LONGEST = 300,
    MOST_KEYS = 1100,
    NOISE_BYTES = RONDO_MAX_KEY_BYTES + 2 * LONGEST
};

static uint8_t noise[NOISE_BYTES];

#define FOR_EACH_KIND for (rondo_hash_kind kind = 0; kind < RONDO_HASH_KINDS; kind++)

static uint64_t big_endian(const uint8_t *bytes) {
    uint64_t number = 0;
    for (int i = 0; i < 8; i++) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static void check_against_references(const uint8_t *key, size_t len) {
    uint8_t digest[EVP_MAX_MD_SIZE];
    assert_true(EVP_Digest(key, len, digest, NULL, EVP_md5(), NULL));
    assert_memory_equal(rondo_md5_digest(key, len).words, digest, 16);
    uint64_t top = big_endian(digest);
    assert_int_equal(rondo_hash(RONDO_HASH_MD5_128, key, len), top);
    assert_int_equal(rondo_hash(RONDO_HASH_MD5_BE, key, len), top >> 32 << 32);
    assert_int_equal(rondo_hash(RONDO_HASH_MD5, key, len), __builtin_bswap64(top) << 32);

    assert_true(EVP_Digest(key, len, digest, NULL, EVP_sha1(), NULL));
    assert_int_equal(rondo_hash(RONDO_HASH_SHA1, key, len), big_endian(digest));
    assert_int_equal(rondo_hash(RONDO_HASH_CRC32A, key, len), (uint64_t)crc32_z(0, key, len) << 32);
    assert_int_equal(rondo_hash(RONDO_HASH_XXH3, key, len), XXH3_64bits(key, len));
}

TEST(digests_equal_openssl_and_zlib_at_every_length) {
    FOR_EACH_KERNEL {
        for (size_t len = 0; len <= LONGEST; len++) {
            check_against_references(noise + len, len);
        }
        check_against_references(noise + 1, RONDO_MAX_KEY_BYTES);
    }
}

TEST(key_hashes_equal_libmemcached_at_every_length) {
    static const struct {
        rondo_hash_kind ours;
        memcached_hash_t theirs;
    } pairs[] = {
        {RONDO_HASH_MD5, MEMCACHED_HASH_MD5},
        {RONDO_HASH_ONE_AT_A_TIME, MEMCACHED_HASH_DEFAULT},
        {RONDO_HASH_CRC32, MEMCACHED_HASH_CRC},
        {RONDO_HASH_FNV1_64, MEMCACHED_HASH_FNV1_64},
        {RONDO_HASH_FNV1A_64, MEMCACHED_HASH_FNV1A_64},
        {RONDO_HASH_FNV1_32, MEMCACHED_HASH_FNV1_32},
        {RONDO_HASH_FNV1A_32, MEMCACHED_HASH_FNV1A_32},
        {RONDO_HASH_MURMUR, MEMCACHED_HASH_MURMUR},
        {RONDO_HASH_JENKINS, MEMCACHED_HASH_JENKINS},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        for (size_t len = 0; len <= LONGEST; len++) {
            const char *key = (const char *)noise + len;
            uint64_t theirs = memcached_generate_hash_value(key, len, pairs[i].theirs);
            assert_int_equal(rondo_hash(pairs[i].ours, key, len), theirs << 32);
        }
    }
}

TEST(bytes_past_ascii_are_signed_on_every_machine) {
    assert_int_equal(rondo_hash(RONDO_HASH_FNV1A_64, "café", 5) >> 32, 0xCEF6BB89);
    assert_int_equal(rondo_hash(RONDO_HASH_ONE_AT_A_TIME, "café", 5) >> 32, 0xD99C709E);
}

TEST(crc16_ends_in_the_xmodem_check_value) {
    assert_int_equal(rondo_hash(RONDO_HASH_CRC16, "123456789", 9) >> 32 & 0xFFFF, 0x31C3);
}

static void check_batch(const rondo_key *keys, size_t count) {
    static uint64_t hashes[MOST_KEYS + 1];
    FOR_EACH_KIND {
        hashes[count] = 42;
        rondo_hash_batch(kind, keys, count, hashes);
        assert_int_equal(hashes[count], 42);
        for (size_t i = 0; i < count; i++) {
            if (hashes[i] != rondo_hash(kind, keys[i].bytes, keys[i].len)) {
                fail_msg("%s under %s: key %zu of %zu, %zu bytes", rondo_hash_name(kind),
                         rondo_kernel_name(), i, count, keys[i].len);
            }
            assert_true(rondo_hash_bits(kind) == 64 || (uint32_t)hashes[i] == 0);
        }
    }
}

static void check_random_batch(uint64_t *seed, size_t count, uint32_t shortest, uint32_t longest) {
    static rondo_key keys[MOST_KEYS];
    for (size_t i = 0; i < count; i++) {
        size_t len = shortest + random_below(seed, longest - shortest + 1);
        keys[i] = (rondo_key){len == 0 ? NULL : noise + random_below(seed, LONGEST), len};
    }
    check_batch(keys, count);
}

TEST(batches_agree_at_every_length) {
    uint64_t seed = 1;
    FOR_EACH_KERNEL {
        for (uint32_t len = 0; len <= LONGEST; len++) {
            check_random_batch(&seed, 5, len, len);
            check_random_batch(&seed, 35, len, len + 9);
        }
    }
}

TEST(batches_agree_at_every_size_and_on_mixed_lengths) {
    uint64_t seed = 2;
    FOR_EACH_KERNEL {
        for (size_t count = 0; count <= 140; count++) {
            check_random_batch(&seed, count, 0, count % 2 ? 40 : 140);
        }
        check_random_batch(&seed, MOST_KEYS, 0, 1500);
    }
}

TEST(batches_agree_on_the_longest_keys) {
    FOR_EACH_KERNEL {
        for (size_t len = RONDO_MAX_KEY_BYTES; len <= RONDO_MAX_KEY_BYTES + 1; len++) {
            check_batch((rondo_key[]){{noise, 3}, {noise, len}, {noise, 70}, {noise, 0}}, 4);
        }
    }
}

TEST(no_byte_outside_a_key_is_read) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    uint8_t *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(pages != MAP_FAILED);
    assert_int_equal(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    memcpy(pages + page, noise, page);
    FOR_EACH_KERNEL {
        for (size_t len = 0; len <= LONGEST; len++) {
            /* The long neighbour keeps the lanes loading after the others have ended. */
            rondo_key keys[] = {{pages + page, len},
                                {pages + 2 * page - len, len},
                                {noise, len + 2 * (len % 40)},
                                {pages + 2 * page - len / 2, len / 2}};
            check_batch(keys, COUNT_OF(keys));
        }
    }
    munmap(pages, 3 * page);
}

int main(void) {
    uint64_t seed = 0;
    for (size_t i = 0; i < sizeof noise; i++) {
        noise[i] = (uint8_t)random_next(&seed);
    }
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(digests_equal_openssl_and_zlib_at_every_length),
        cmocka_unit_test(key_hashes_equal_libmemcached_at_every_length),
        cmocka_unit_test(bytes_past_ascii_are_signed_on_every_machine),
        cmocka_unit_test(crc16_ends_in_the_xmodem_check_value),
        cmocka_unit_test(batches_agree_at_every_length),
        cmocka_unit_test(batches_agree_at_every_size_and_on_mixed_lengths),
        cmocka_unit_test(batches_agree_on_the_longest_keys),
        cmocka_unit_test(no_byte_outside_a_key_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

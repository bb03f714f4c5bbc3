/* Every kernel's XXH3, held to the xxHash library's. */
#include "support/check.h"

#include <xxhash.h>

enum {
    KEYS = 1100
};

/* Each key has an allocation of its own, so that a sanitizer sees any read outside it. */
static void assert_as_the_library(size_t least, size_t spread) {
    static rondo_key keys[KEYS];
    static uint64_t hashes[KEYS];
    uint64_t seed = spread;
    for (size_t i = 0; i < KEYS; i++) {
        size_t len = least + i * 7 % spread;
        unsigned char *bytes = len == 0 ? NULL : malloc(len);
        for (size_t j = 0; j < len; j++) {
            bytes[j] = (unsigned char)random_next(&seed);
        }
        keys[i] = (rondo_key){bytes, len};
    }
    FOR_EACH_KERNEL {
        rondo_hash_batch(RONDO_HASH_XXH3, keys, KEYS, hashes);
        for (size_t i = 0; i < KEYS; i++) {
            assert_int_equal(hashes[i], XXH3_64bits(keys[i].bytes, keys[i].len));
            assert_int_equal(hashes[i], rondo_hash(RONDO_HASH_XXH3, keys[i].bytes, keys[i].len));
        }
    }
    for (size_t i = 0; i < KEYS; i++) {
        free((void *)keys[i].bytes);
    }
}

TEST(in_the_lanes_at_their_edges_and_at_every_length) {
    assert_as_the_library(17, 16);
    assert_as_the_library(16, 17);
    assert_as_the_library(33, 32);
    assert_as_the_library(17, 111);
    assert_as_the_library(121, 8);
    assert_as_the_library(121, 9);
    assert_as_the_library(0, KEYS);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_the_lanes_at_their_edges_and_at_every_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

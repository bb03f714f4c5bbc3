/* What every ring promises, whatever its scheme. */
#include "support/check.h"

#include <rondo/claim.h>

enum {
    NODES = 7,
    KEYS = 700
};

static rondo_ring *sample_ring(const char *scheme, const char *option, const char *value) {
    static const char list[] = "192.0.2.1:1, 192.0.2.2:1, 192.0.2.3:1, 192.0.2.4:11211, "
                               "192.0.2.5:1, 192.0.2.6:1, 192.0.2.7:1";
    rondo_draft *draft;
    rondo_ring *ring;
    assert_ok(rondo_draft_new(scheme, &draft, &error));
    assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    if (option != NULL) {
        assert_ok(rondo_draft_set_option(draft, option, value, &error));
    }
    if (rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        assert_ok(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &error));
    }
    assert_ok(rondo_ring_build(draft, &ring, &error));
    rondo_draft_free(draft);
    return ring;
}

static void assert_lookups_agree(const rondo_ring *ring, const rondo_key *keys, size_t depth) {
    static uint64_t hashes[KEYS];
    static rondo_index batch[KEYS * (NODES + 2)];
    static rondo_index prehashed[KEYS * (NODES + 2)];
    size_t length = min_size(depth, NODES);
    rondo_ring_hash_batch(ring, keys, KEYS, hashes);
    assert_int_equal(rondo_ring_order_batch(ring, keys, KEYS, depth, batch), length);
    assert_int_equal(rondo_ring_order_hashed_batch(ring, hashes, KEYS, depth, prehashed), length);
    for (size_t i = 0; i < KEYS; i++) {
        rondo_index whole[NODES];
        rondo_index order[NODES];
        assert_int_equal(rondo_ring_hash(ring, keys[i].bytes, keys[i].len), hashes[i]);
        assert_int_equal(rondo_ring_order_hashed(ring, hashes[i], SIZE_MAX, whole), NODES);
        assert_int_equal(rondo_ring_order(ring, keys[i].bytes, keys[i].len, depth, order), length);
        assert_memory_equal(order, whole, length * sizeof *order);
        assert_memory_equal(&batch[i * depth], whole, length * sizeof *order);
        assert_memory_equal(&prehashed[i * depth], whole, length * sizeof *order);
        assert_int_equal(rondo_ring_owner(ring, keys[i].bytes, keys[i].len), whole[0]);
        unsigned seen = 0;
        for (size_t j = 0; j < NODES; j++) {
            seen |= 1U << whole[j];
        }
        assert_int_equal(seen, (1U << NODES) - 1);
    }
}

TEST(single_batch_and_prehashed_lookups_agree) {
    static char bytes[2000];
    static rondo_key keys[KEYS];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = (char)random_next(&seed);
    }
    for (size_t i = 1; i < KEYS; i++) {
        keys[i] = (rondo_key){&bytes[i], random_below(&seed, i < KEYS / 2 ? 40 : 1000)};
    }
    FOR_EACH_KERNEL {
        for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
            rondo_ring *ring = sample_ring(rondo_scheme_name(i), NULL, NULL);
            for (size_t depth = 1; depth <= NODES + 2; depth += 1 + depth / 4 * 4) {
                assert_lookups_agree(ring, keys, depth);
            }
            rondo_ring_release(ring);
        }
        rondo_ring *tagged = sample_ring("rondo", "hash-tag", "{}");
        assert_lookups_agree(tagged, keys, 3);
        rondo_ring_release(tagged);
    }
}

TEST(an_arc_has_one_order_from_end_to_end) {
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        rondo_ring *ring = sample_ring(rondo_scheme_name(i), NULL, NULL);
        size_t count = rondo_ring_arc_count(ring);
        uint64_t *starts = calloc(count + 1, sizeof *starts);
        rondo_ring_arc_starts(ring, 0, count, starts);
        assert_true(count > 0 && starts[0] == 0);
        uint64_t step = rondo_hash_bits(rondo_ring_key_hash(ring)) == 32 ? 1ULL << 32 : 1;
        for (size_t arc = 0; arc < count; arc += 1 + count / 5000) {
            rondo_index first[NODES];
            rondo_index last[NODES];
            assert_true(starts[arc + 1] - step >= starts[arc]);
            rondo_ring_order_hashed(ring, starts[arc], NODES, first);
            rondo_ring_order_hashed(ring, starts[arc + 1] - step, NODES, last);
            assert_memory_equal(first, last, sizeof first);
        }
        free(starts);
        rondo_ring_release(ring);
    }
}

TEST(an_empty_ring_builds_and_its_lookups_fail) {
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        rondo_draft *draft;
        rondo_ring *ring;
        const rondo_node *owner;
        rondo_index order[1];
        assert_ok(rondo_draft_new(rondo_scheme_name(i), &draft, &error));
        assert_ok(rondo_ring_build(draft, &ring, &error));
        assert_fails(rondo_ring_lookup(ring, "a", 1, &owner, &error), RONDO_ERR_EMPTY, "no nodes");
        assert_null(owner);
        assert_int_equal(rondo_ring_owner(ring, "a", 1), RONDO_NO_NODE);
        assert_int_equal(rondo_ring_order(ring, "a", 1, 1, order), 0);
        assert_int_equal(rondo_ring_order_batch(ring, &(rondo_key){"a", 1}, 1, 1, order), 0);
        assert_int_equal(rondo_ring_arc_count(ring), 0);
        rondo_ring_release(ring);
        rondo_draft_free(draft);
    }
}

TEST(a_lookup_returns_the_data_and_bounds_the_key) {
    static const char key[RONDO_MAX_KEY_BYTES + 1];
    rondo_draft *draft;
    rondo_ring *ring;
    const rondo_node *owner;
    rondo_node node = {.address = "a:1", .weight = 1, .data = "x\0y", .data_len = 3};
    assert_ok(rondo_draft_new(NULL, &draft, &error));
    assert_ok(rondo_draft_add(draft, &node, &error));
    assert_ok(rondo_ring_build(draft, &ring, &error));
    rondo_draft_free(draft);
    rondo_ring_release(rondo_ring_retain(ring));
    assert_ok(rondo_ring_lookup(ring, key, sizeof key - 1, &owner, &error));
    assert_memory_equal(owner->data, "x\0y", 4);
    assert_fails(rondo_ring_lookup(ring, key, sizeof key, &owner, &error), RONDO_ERR_LIMIT,
                 "1 MiB");
    rondo_ring_release(ring);
}

TEST(a_hash_tag_picks_the_part_to_hash) {
    static const char *const cases[][2] = {
        {"user{42}:cart", "42"}, {"{{x}}", "{x"}, {"a{}b{c}", "a{}b{c}"},
        {"a}b{", "a}b{"},        {"{a}{b}", "a"}, {"", ""},
    };
    rondo_ring *tagged = sample_ring("rondo", "hash-tag", "{}");
    rondo_ring *plain = sample_ring("rondo", NULL, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(rondo_ring_hash(tagged, cases[i][0], strlen(cases[i][0])),
                         rondo_ring_hash(plain, cases[i][1], strlen(cases[i][1])));
    }
    assert_false(rondo_ring_hashes_alike(tagged, plain));
    rondo_ring_release(tagged);
    rondo_ring_release(plain);
}

static uint64_t fingerprint(rondo_ring *ring) {
    uint64_t value = rondo_ring_fingerprint(ring);
    rondo_ring_release(ring);
    return value;
}

TEST(the_fingerprint_follows_what_decides_placement) {
    static const struct {
        const char *scheme, *list;
        bool same;
    } cases[] = {
        {"rondo", "b:1 2.0, a:1", true},           {"rondo", "a:1, b:1 3", false},
        {"rondo", "a:1 1 n, b:1 2", false},        {"rondo", "a:1 zone=z, b:1 2", false},
        {"rondo", "a:1 state=down, b:1 2", false}, {"ketama", "a:1 1 label, b:1 2", true},
        {"ketama", "b:1 2, a:1", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(fingerprint(ring_of(cases[i].scheme, cases[i].list)) ==
                             fingerprint(ring_of(cases[i].scheme, "a:1, b:1 2")),
                         cases[i].same);
    }
    uint64_t plain = fingerprint(sample_ring("rondo", NULL, NULL));
    assert_int_equal(fingerprint(sample_ring("rondo", "slots", "262144")), plain);
    assert_int_not_equal(fingerprint(sample_ring("rondo", "slots", "1024")), plain);
    assert_int_not_equal(fingerprint(sample_ring("ketama", NULL, NULL)), plain);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(single_batch_and_prehashed_lookups_agree),
        cmocka_unit_test(an_arc_has_one_order_from_end_to_end),
        cmocka_unit_test(an_empty_ring_builds_and_its_lookups_fail),
        cmocka_unit_test(a_lookup_returns_the_data_and_bounds_the_key),
        cmocka_unit_test(a_hash_tag_picks_the_part_to_hash),
        cmocka_unit_test(the_fingerprint_follows_what_decides_placement),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

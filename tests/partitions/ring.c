/* The scheme `riak`: lookups and preference lists. */
#include "partitions/vectors.h"
#include "support/check.h"

#include <rondo/partitions.h>

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})

enum {
    BATCH = 70
};

/* `options` are names and values in turn. Each owner becomes a node. */
static rondo_draft *draft_of(rondo_chash *owners, const char *const *options) {
    rondo_draft *draft = NULL;
    assert_ok(rondo_draft_new("riak", &draft, &error));
    for (; *options != NULL; options += 2) {
        assert_ok(rondo_draft_set_option(draft, options[0], options[1], &error));
    }
    for (size_t i = rondo_chash_member_count(owners); i-- > 0;) {
        rondo_node node = {.address = rondo_chash_member(owners, i), .weight = 1};
        assert_ok(rondo_draft_add(draft, &node, &error));
    }
    assert_ok(rondo_draft_set_owners(draft, owners, &error));
    rondo_chash_release(owners);
    return draft;
}

static rondo_ring *built(rondo_draft *draft) {
    rondo_ring *ring = NULL;
    assert_ok(rondo_ring_build(draft, &ring, &error));
    rondo_draft_free(draft);
    return ring;
}

static rondo_chash *listed(const char *names) {
    rondo_chash *owners = NULL;
    assert_ok(rondo_chash_read(names, strlen(names), NULL, &owners, &error));
    return owners;
}

static uint64_t top_of(const char *hex) {
    char digits[16 + 1] = {0};
    return strtoull(memcpy(digits, hex, 16), NULL, 16);
}

static void check_preferences(const rondo_ring *ring, vectors *row) {
    bool up[26];
    memset(up, true, sizeof up);
    bool any_down = text_in(row, 3).len > 0;
    for (char *down = row->column[3]; any_down && down != NULL;) {
        up[rondo_draft_find(rondo_ring_draft(ring), strsep(&down, ","))] = false;
    }
    rondo_preference list[64];
    size_t count = rondo_ring_preference_list(ring, top_of(row->column[1]), number_in(row, 2),
                                              any_down ? up : NULL, list);
    char text[2048] = ",-";
    for (size_t i = 0, len = 0; i < count; i++) {
        len += (size_t)snprintf(text + len, sizeof text - len, ",%u:%s:%s", list[i].position,
                                rondo_ring_node(ring, list[i].node)->address,
                                list[i].fallback ? "fallback" : "primary");
    }
    assert_string_equal(text + 1, row->column[4]);
}

TEST(preference_lists_are_the_recorded_ones) {
    vectors owners;
    vectors row = {0};
    size_t checked = 0;
    for (open_vectors(&owners, "owners"); next_row(&owners);) {
        rondo_ring *ring = built(draft_of(listed(owners.column[2]), OPTIONS(NULL)));
        for (open_vectors(&row, "preflists"); next_row(&row);) {
            if (strcmp(row.column[0], owners.column[0]) == 0) {
                check_preferences(ring, &row);
                checked++;
            }
        }
        rondo_ring_release(ring);
    }
    assert_true(checked > 100);
    assert_int_equal(checked, row.rows);
}

static void check_key(const vectors *row) {
    rondo_chash *owners = NULL;
    assert_ok(rondo_chash_fresh(number_in(row, 3), "x", &owners, &error));
    const char *type = text_in(row, 0).len > 0 ? row->column[0] : "default";
    rondo_ring *ring =
        built(draft_of(owners, OPTIONS("type", type, "bucket", text_in(row, 1).bytes)));
    rondo_key keys[BATCH];
    uint64_t hashes[BATCH];
    for (size_t i = 0; i < BATCH; i++) {
        keys[i] = text_in(row, 2);
    }
    rondo_ring_hash_batch(ring, keys, BATCH, hashes);
    uint64_t hash = rondo_ring_hash(ring, keys->bytes, keys->len);
    assert_int_equal(hash, top_of(row->column[4]));
    for (size_t i = 0; i < BATCH; i++) {
        assert_int_equal(hashes[i], hash);
    }
    char index[RONDO_WIDE_TEXT_BYTES];
    rondo_wide_decimal(rondo_chash_index(owners, rondo_ring_partition(ring, hash)), index);
    assert_string_equal(index, row->column[5]);
    rondo_ring_release(ring);
}

TEST(keys_start_at_the_recorded_partitions) {
    FOR_EACH_KERNEL {
        vectors row;
        size_t checked = 0;
        for (open_vectors(&row, "keys"); next_row(&row);) {
            if (__builtin_popcountl(number_in(&row, 3)) == 1) {
                check_key(&row);
                checked++;
            }
        }
        assert_true(checked > 50);
    }
}

static void check_order(const rondo_ring *ring, uint64_t hash, const rondo_index *order,
                        size_t depth) {
    const rondo_chash *owners = rondo_draft_owners(rondo_ring_draft(ring));
    bool seen[UINT8_MAX] = {0};
    for (size_t step = rondo_ring_partition(ring, hash), found = 0; found < depth; step++) {
        const char *owner = rondo_chash_owner(owners, step % rondo_chash_size(owners));
        if (!seen[(uint8_t)owner[0]]) {
            seen[(uint8_t)owner[0]] = true;
            assert_string_equal(rondo_ring_node(ring, order[found++])->address, owner);
        }
    }
}

TEST(an_order_is_the_walk_without_repeats) {
    static const char *const rings[] = {"a",
                                        "a,b",
                                        "a,a,a,b",
                                        "a,b,c,d,a,b,c,e",
                                        "a,b,a,b,a,b,a,c",
                                        "a,a,b,b,b,c,a,c,d,e,e,f,a,b,c,a"};
    static const char text[] = "keys are the runs of letters that this sentence is made up of";
    rondo_key keys[sizeof text];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        keys[i] = (rondo_key){text, i};
    }
    for (size_t i = 0; i < 2 * COUNT_OF(rings); i++) {
        rondo_ring *ring =
            built(draft_of(listed(rings[i / 2]), OPTIONS("key-hash", i % 2 ? "xxh3" : "sha1")));
        for (size_t depth = 1; depth <= rondo_ring_depth(ring); depth++) {
            rondo_index orders[COUNT_OF(keys) * 6];
            assert_int_equal(rondo_ring_order_batch(ring, keys, COUNT_OF(keys), depth, orders),
                             depth);
            for (size_t len = 0; len < COUNT_OF(keys); len++) {
                rondo_wide term = rondo_key_of_binary(keys[len]);
                uint64_t hash = i % 2 ? rondo_hash(RONDO_HASH_XXH3, text, len)
                                      : (uint64_t)term.words[1] << 32 | term.words[2];
                rondo_index order[6];
                rondo_ring_order(ring, text, len, depth, order);
                check_order(ring, hash, order, depth);
                check_order(ring, hash, &orders[len * depth], depth);
                assert_int_equal(rondo_ring_owner(ring, text, len), order[0]);
            }
        }
        rondo_ring_release(ring);
    }
}

TEST(a_list_is_no_longer_than_the_ring_and_empty_on_other_layouts) {
    rondo_preference list[4];
    rondo_ring *ring = built(draft_of(listed("a,b,c,d"), OPTIONS(NULL)));
    assert_int_equal(rondo_ring_preference_list(ring, 0, SIZE_MAX, NULL, list), 4);
    assert_int_equal(rondo_ring_preference_list(ring, 0, 0, NULL, list), 0);
    rondo_ring_release(ring);
    ring = ring_of("ketama", "192.0.2.1:11211");
    assert_int_equal(rondo_ring_preference_list(ring, 0, 3, NULL, list), 0);
    rondo_ring_release(ring);
}

static void check_refused(rondo_draft *draft, rondo_status status, const char *words) {
    rondo_ring *ring = NULL;
    assert_fails(rondo_ring_build(draft, &ring, &error), status, words);
    rondo_draft_free(draft);
}

TEST(owners_and_options_that_disagree_are_refused) {
    check_refused(draft_of(listed("a,b"), OPTIONS("partitions", "8")), RONDO_ERR_INVALID,
                  "recorded for 2");
    check_refused(draft_of(listed("a,b"), OPTIONS("type", "maps")), RONDO_ERR_INVALID, "bucket");
    check_refused(draft_of(listed("a,b"), OPTIONS("bucket", "users", "key-hash", "xxh3")),
                  RONDO_ERR_UNSUPPORTED, "leave out the bucket");
    rondo_draft *draft = draft_of(listed("a,b"), OPTIONS(NULL));
    assert_ok(rondo_draft_remove(draft, 0, &error));
    check_refused(draft, RONDO_ERR_INVALID, "'b' owns partitions but is not among the nodes");
    draft = draft_of(listed("a,b"), OPTIONS(NULL));
    assert_ok(rondo_draft_set_owners(draft, NULL, &error));
    check_refused(draft, RONDO_ERR_INVALID, "needs recorded owners");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(preference_lists_are_the_recorded_ones),
        cmocka_unit_test(keys_start_at_the_recorded_partitions),
        cmocka_unit_test(an_order_is_the_walk_without_repeats),
        cmocka_unit_test(a_list_is_no_longer_than_the_ring_and_empty_on_other_layouts),
        cmocka_unit_test(owners_and_options_that_disagree_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

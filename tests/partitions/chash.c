/* The chash operations against Riak Core's recorded answers and its own unit tests. */
#include "partitions/vectors.h"
#include "support/check.h"

#include <rondo/partitions.h>

#define TOP "1461501637330902918203684832716283019655932542976"

#define assert_decimal(number, text)                                                               \
    assert_string_equal(rondo_wide_decimal(number, (char[RONDO_WIDE_TEXT_BYTES]){0}), text)
#define assert_hex(number, text)                                                                   \
    assert_string_equal(rondo_wide_hex(number, (char[RONDO_WIDE_TEXT_BYTES]){0}), text)

static rondo_wide parsed(const char *text, unsigned base) {
    rondo_wide number;
    assert_ok(rondo_wide_parse(text, base, &number, &error));
    return number;
}

static rondo_chash *fresh(size_t partitions, const char *owner) {
    rondo_chash *chash = NULL;
    assert_ok(rondo_chash_fresh(partitions, owner, &chash, &error));
    return chash;
}

static rondo_chash *updated(const rondo_chash *chash, const char *index, const char *owner) {
    rondo_chash *copy = NULL;
    assert_ok(rondo_chash_update(chash, parsed(index, 10), owner, &copy, &error));
    return copy;
}

/* The first letter of each owner. */
static const char *initials(const rondo_chash *chash) {
    static char letters[1024 + 1];
    memset(letters, 0, sizeof letters);
    for (size_t position = 0; position < rondo_chash_size(chash); position++) {
        letters[position] = rondo_chash_owner(chash, position)[0];
    }
    return letters;
}

/* ---- The vectors ---- */

TEST(entries_have_the_recorded_indexes) {
    vectors row;
    for (open_vectors(&row, "partitions"); next_row(&row);) {
        rondo_chash *chash = fresh(number_in(&row, 0), "x");
        assert_decimal(rondo_chash_index(chash, number_in(&row, 1)), row.column[2]);
        const char *owner = NULL;
        assert_ok(rondo_chash_lookup(chash, parsed(row.column[2], 10), &owner, &error));
        assert_string_equal(owner, "x");
        rondo_chash_release(chash);
    }
    assert_int_equal(row.rows, 1 + 6 + 8 + 64 + 101 + 1024);
}

/* Decodes the next part in place. */
static rondo_key next_binary(char **parts) {
    char *digits = strsep(parts, ",");
    size_t len = strlen(digits) / 2;
    for (size_t i = 0; i < len; i++) {
        digits[i] = (char)strtoul((char[]){digits[2 * i], digits[2 * i + 1], '\0'}, NULL, 16);
    }
    return (rondo_key){digits, len};
}

static rondo_wide key_of_term(const char *kind, char *value) {
    if (strcmp(kind, "integer") == 0) {
        rondo_wide hash;
        assert_ok(rondo_key_of_decimal(value, &hash, &error));
        return hash;
    }
    rondo_key first = next_binary(&value);
    if (strcmp(kind, "binary") == 0) {
        return rondo_key_of_binary(first);
    }
    rondo_key second = next_binary(&value);
    return strcmp(kind, "bucket_key") == 0
               ? rondo_key_of_object(NULL, first, second)
               : rondo_key_of_object(&first, second, next_binary(&value));
}

TEST(terms_have_the_recorded_hashes) {
    FOR_EACH_KERNEL {
        vectors row;
        for (open_vectors(&row, "terms"); next_row(&row);) {
            long long integer = strtoll(row.column[1], NULL, 10);
            char again[24];
            snprintf(again, sizeof again, "%lld", integer);
            if (strcmp(row.column[0], "integer") == 0 && strcmp(again, row.column[1]) == 0) {
                assert_hex(rondo_key_of_integer(integer), row.column[3]);
            }
            assert_hex(key_of_term(row.column[0], row.column[1]), row.column[3]);
        }
        assert_true(row.rows > 40);
    }
}

static void check_indexes(const rondo_chash *chash, const uint32_t *positions, size_t count,
                          char *recorded) {
    for (size_t i = 0; i < count; i++) {
        assert_non_null(recorded);
        assert_decimal(rondo_chash_index(chash, positions[i]), strsep(&recorded, ","));
    }
    assert_null(recorded);
}

/* `columns` are the hash, its next index, three successors and three predecessors. */
static void check_walks(size_t partitions, char **columns) {
    rondo_chash *chash = fresh(partitions, "x");
    rondo_wide hash = parsed(columns[0], 16);
    uint32_t positions[4];
    assert_decimal(rondo_chash_next_index(chash, hash), columns[1]);
    check_indexes(chash, positions, rondo_chash_successors(chash, hash, 3, positions), columns[2]);
    check_indexes(chash, positions, rondo_chash_predecessors(chash, hash, 3, positions),
                  columns[3]);
    rondo_chash_release(chash);
}

TEST(keys_have_the_recorded_partitions) {
    FOR_EACH_KERNEL {
        vectors row;
        for (open_vectors(&row, "keys"); next_row(&row);) {
            rondo_key type = text_in(&row, 0);
            assert_hex(rondo_key_of_object(type.len > 0 ? &type : NULL, text_in(&row, 1),
                                           text_in(&row, 2)),
                       row.column[4]);
            check_walks(number_in(&row, 3), &row.column[4]);
        }
        assert_true(row.rows > 100);
    }
}

TEST(hashes_at_the_edges_have_the_recorded_partitions) {
    vectors row;
    for (open_vectors(&row, "edges"); next_row(&row);) {
        check_walks(number_in(&row, 0), &row.column[2]);
    }
    assert_true(row.rows > 40);
}

/* ---- The original's unit tests ---- */

TEST(update_changes_one_entry_of_a_copy) {
    rondo_chash *chash = fresh(5, "old");
    rondo_chash *first = updated(chash, "0", "new");
    rondo_chash *third = updated(chash, "584600654932361167281473933086513207862373017190", "new");
    assert_int_equal(rondo_chash_partitions(first), 5);
    assert_string_equal(initials(chash), "oooooo");
    assert_string_equal(initials(first), "nooooo");
    assert_string_equal(initials(third), "oonooo");
    rondo_chash_release(chash);
    rondo_chash_release(first);
    rondo_chash_release(third);
}

TEST(a_fresh_ring_of_eight) {
    rondo_chash *chash = fresh(8, "x");
    assert_int_equal(rondo_chash_max_n(chash, 1), 1);
    assert_int_equal(rondo_chash_max_n(chash, 11), 8);
    assert_int_equal(rondo_chash_size(chash), 8);
    assert_true(rondo_chash_contains_name(chash, "x"));
    assert_false(rondo_chash_contains_name(chash, "y"));

    uint32_t walk[8];
    assert_int_equal(rondo_chash_successors(chash, rondo_key_of_integer(0), SIZE_MAX, walk), 8);
    assert_memory_equal(walk, ((uint32_t[]){5, 6, 7, 0, 1, 2, 3, 4}), sizeof walk);
    assert_int_equal(rondo_chash_successors(chash, rondo_key_of_integer(4), 8, walk), 8);
    assert_memory_equal(walk, ((uint32_t[]){4, 5, 6, 7, 0, 1, 2, 3}), sizeof walk);
    assert_int_equal(rondo_chash_predecessors(chash, rondo_key_of_integer(4), 8, walk), 8);
    assert_memory_equal(walk, ((uint32_t[]){3, 2, 1, 0, 7, 6, 5, 4}), sizeof walk);
    assert_int_equal(rondo_chash_successors(chash, rondo_key_of_integer(4), 0, NULL), 0);
    rondo_chash_release(chash);
}

TEST(merge_keeps_agreement_and_tosses_a_seeded_coin) {
    rondo_chash *one = fresh(1024, "one");
    rondo_chash *all_two = fresh(1024, "two");
    rondo_chash *two = updated(all_two, "0", "one");
    char seen[3][1024 + 1];
    for (size_t i = 0; i < COUNT_OF(seen); i++) {
        rondo_chash *merged = NULL;
        assert_ok(rondo_chash_merge(one, two, i / 2, &merged, &error));
        assert_string_equal(rondo_chash_owner(merged, 0), "one");
        memcpy(seen[i], initials(merged), sizeof seen[i]);
        size_t twos = 0;
        for (size_t position = 0; position < 1024; position++) {
            twos += seen[i][position] == 't';
        }
        assert_in_range(twos, 512 - 64, 512 + 64);
        assert_int_equal(rondo_chash_member_count(merged), 2);
        rondo_chash_release(merged);
    }
    assert_string_equal(seen[0], seen[1]);
    assert_string_not_equal(seen[0], seen[2]);
    rondo_chash_release(one);
    rondo_chash_release(all_two);
    rondo_chash_release(two);
}

/* ---- Beyond them ---- */

static rondo_wide just_below(rondo_wide number) {
    for (size_t i = COUNT_OF(number.words); i-- > 0 && number.words[i]-- == 0;) {
    }
    return number;
}

TEST(a_hash_on_an_index_starts_after_it_at_every_size) {
    for (size_t partitions = 1; partitions <= 1100; partitions++) {
        rondo_chash *chash = fresh(partitions, "x");
        size_t size = rondo_chash_size(chash);
        assert_int_equal(size, partitions + (__builtin_popcountl(partitions) > 1));
        for (size_t position = 1; position < size; position++) {
            rondo_wide index = rondo_chash_index(chash, position);
            uint32_t start[2];
            rondo_chash_successors(chash, index, 1, start);
            assert_int_equal(start[0], (position + 1) % size);
            rondo_chash_successors(chash, just_below(index), 1, start);
            assert_int_equal(start[0], position);
        }
        rondo_chash_release(chash);
    }
}

TEST(the_extra_entry_is_a_successor_but_one_predecessor_too_many) {
    rondo_chash *chash = fresh(5, "x");
    rondo_wide hash = rondo_chash_index(chash, 4);
    uint32_t walk[6];
    assert_decimal(rondo_chash_next_index(chash, hash), "0");
    assert_int_equal(rondo_chash_ordered_from(chash, hash, walk), 6);
    assert_memory_equal(walk, ((uint32_t[]){5, 0, 1, 2, 3, 4}), sizeof walk);
    assert_int_equal(rondo_chash_successors(chash, hash, 4, walk), 4);
    assert_int_equal(rondo_chash_successors(chash, hash, 5, walk), 6);
    assert_int_equal(rondo_chash_predecessors(chash, hash, 6, walk), 5);
    assert_memory_equal(walk, ((uint32_t[]){4, 3, 2, 1, 0}), 5 * sizeof *walk);
    assert_null(rondo_chash_owner(chash, 6));
    rondo_chash_release(chash);
}

TEST(members_are_the_distinct_owners_sorted_by_bytes) {
    const char *owners[] = {"b", "é", "ab", "b", "a", "B", "a", "gone"};
    rondo_chash *chash = NULL;
    rondo_chash *after = NULL;
    assert_ok(rondo_chash_from_owners(owners, 8, &chash, &error));
    assert_ok(rondo_chash_update(chash, rondo_chash_index(chash, 7), "a", &after, &error));
    const char *members[] = {"B", "a", "ab", "b", "é"};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        assert_string_equal(rondo_chash_member(after, i), members[i]);
    }
    assert_null(rondo_chash_member(after, COUNT_OF(members)));
    assert_false(rondo_chash_contains_name(after, "gone"));
    rondo_chash_release(chash);
    rondo_chash_release(after);
}

TEST(numbers_are_exact_up_to_the_top) {
    rondo_wide number;
    assert_ok(rondo_chash_increment(1, &number, &error));
    assert_decimal(number, TOP);
    assert_hex(number, "10000000000000000000000000000000000000000");
    assert_ok(rondo_chash_increment(RONDO_MAX_POINTS, &number, &error));
    assert_hex(number, "0000010000000000000000000000000000000000");
    assert_decimal(parsed("FFffffffffffffffffffffffffffffffffffffff", 16),
                   "1461501637330902918203684832716283019655932542975");
    const char *refused[] = {TOP, "", "-1", "1 ", "0x1", "1e3", "a"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        assert_fails(rondo_wide_parse(refused[i], 10, &number, &error), RONDO_ERR_INVALID, "2^160");
    }
    assert_fails(rondo_wide_parse("1", 8, &number, &error), RONDO_ERR_INVALID, "base");

    char huge[616] = {0}; /* 255 bytes hold a little over 10^614 */
    assert_ok(rondo_key_of_decimal(memset(huge, '9', 614), &number, &error));
    assert_fails(rondo_key_of_decimal(memset(huge, '2', 615), &number, &error), RONDO_ERR_LIMIT,
                 "255 bytes");
    assert_fails(rondo_key_of_decimal("-", &number, &error), RONDO_ERR_INVALID, "integer");
}

TEST(what_the_original_crashes_on_or_ignores_is_an_error) {
    rondo_chash *eight = fresh(8, "x");
    rondo_chash *five = fresh(5, "x");
    rondo_chash *out = eight;
    const char *owner = "stale";
    rondo_wide between = parsed("1", 10);
    assert_fails(rondo_chash_lookup(eight, between, &owner, &error), RONDO_ERR_NOT_FOUND,
                 "index 1");
    assert_null(owner);
    assert_fails(rondo_chash_lookup(eight, rondo_chash_index(eight, 8), &owner, &error),
                 RONDO_ERR_NOT_FOUND, TOP);
    assert_fails(rondo_chash_update(eight, between, "y", &out, &error), RONDO_ERR_NOT_FOUND, "");
    assert_null(out);
    assert_fails(rondo_chash_merge(eight, five, 0, &out, &error), RONDO_ERR_INVALID, "8 and 5");
    assert_fails(rondo_chash_fresh(0, "x", &out, &error), RONDO_ERR_INVALID, "at least one");
    assert_fails(rondo_chash_fresh(RONDO_MAX_POINTS + 1, "x", &out, &error), RONDO_ERR_LIMIT,
                 "16777216");
    assert_fails(rondo_chash_fresh(8, NULL, &out, &error), RONDO_ERR_INVALID, "1 to 255 bytes");
    assert_fails(rondo_chash_fresh(8, "a\nb", &out, &error), RONDO_ERR_INVALID, "control");
    assert_fails(rondo_chash_from_owners((const char *[]){"a", "b", "c"}, 3, &out, &error),
                 RONDO_ERR_INVALID, "power of two");
    rondo_chash_release(eight);
    rondo_chash_release(five);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_have_the_recorded_indexes),
        cmocka_unit_test(terms_have_the_recorded_hashes),
        cmocka_unit_test(keys_have_the_recorded_partitions),
        cmocka_unit_test(hashes_at_the_edges_have_the_recorded_partitions),
        cmocka_unit_test(update_changes_one_entry_of_a_copy),
        cmocka_unit_test(a_fresh_ring_of_eight),
        cmocka_unit_test(merge_keeps_agreement_and_tosses_a_seeded_coin),
        cmocka_unit_test(a_hash_on_an_index_starts_after_it_at_every_size),
        cmocka_unit_test(the_extra_entry_is_a_successor_but_one_predecessor_too_many),
        cmocka_unit_test(members_are_the_distinct_owners_sorted_by_bytes),
        cmocka_unit_test(numbers_are_exact_up_to_the_top),
        cmocka_unit_test(what_the_original_crashes_on_or_ignores_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

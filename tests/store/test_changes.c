#include "fixtures.h"

enum {
    NOW = 1000
};

#define FIVE "a:1\nb:1\nc:1\nd:1\ne:1"

/* Replace `*document` with the changed one, if there is one. */
static rondo_status change(rondo_document **document, const rondo_change *changes, size_t count) {
    rondo_document *next;
    rondo_status status =
        rondo_document_change(*document, changes, count, NOW, &next, NULL, &error);
    if (status == RONDO_OK) {
        rondo_document_free(*document);
        *document = next;
    }
    return status;
}

static const rondo_node *node_in(const rondo_document *document, const char *identity) {
    const rondo_node *node =
        rondo_draft_node(document->draft, rondo_draft_find(document->draft, identity));
    if (node == NULL) {
        abort();
    }
    return node;
}

static rondo_ring *built(const rondo_document *document) {
    rondo_ring *ring;
    assert_ok(rondo_ring_build(document->draft, &ring, &error));
    return ring;
}

TEST(set_changes_only_the_fields_it_names) {
    rondo_document *document = document_of(NULL, "a:1 2 one zone=east\nb:1");
    assert_ok(change(&document, CHANGES(SET("one", RONDO_FIELD_STATE | RONDO_FIELD_DATA,
                                            .state = RONDO_DOWN, .data = "hi", .data_len = 2),
                                        SET("a:1", RONDO_FIELD_ADDRESS, .address = "c:1"))));
    const rondo_node *node = rondo_draft_node(document->draft, 0);
    assert_string_equal(node->address, "c:1");
    assert_string_equal(node->name, "one");
    assert_string_equal(node->zone, "east");
    assert_string_equal(node->data, "hi");
    assert_true(node->weight == 2 && node->state == RONDO_DOWN);
    rondo_document_free(document);
}

TEST(bad_changes_are_refused) {
    rondo_document *document = document_of(NULL, FIVE);
    assert_fails(
        change(&document, CHANGES(ADD("f:1", .weight = 1), {RONDO_CHANGE_REMOVE, .name = "g:1"})),
        RONDO_ERR_NOT_FOUND, "g:1");
    assert_fails(change(&document, CHANGES(ADD("a:1", .weight = 1))), RONDO_ERR_EXISTS, "a:1");
    assert_fails(change(&document, CHANGES(ADD("f:1", .weight = -1))), RONDO_ERR_INVALID, "weight");
    assert_fails(change(&document, CHANGES(ADD(NULL, .weight = 1))), RONDO_ERR_INVALID, "address");
    assert_fails(change(&document, CHANGES({.kind = RONDO_CHANGE_SET})), RONDO_ERR_INVALID,
                 "lacks");
    assert_fails(change(&document, CHANGES({.kind = RONDO_CHANGE_NODES})), RONDO_ERR_INVALID,
                 "lacks");
    assert_fails(change(&document, CHANGES({RONDO_CHANGE_OPTION, .name = "size"})),
                 RONDO_ERR_INVALID, "size");
    assert_int_equal(rondo_draft_count(document->draft), 5);
    rondo_document_free(document);
}

TEST(a_canary_keeps_its_keys_as_it_grows_and_no_others_move) {
    enum {
        KEYS = 100000
    };
    rondo_document *document = document_of("rondo", "a:1\nb:1 2\nc:1 3");
    rondo_ring *before = built(document);
    assert_ok(change(&document,
                     CHANGES({RONDO_CHANGE_ADD, .node = {.address = "canary:1"}, .share = 0.05})));
    rondo_ring *small = built(document);
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_SET, "canary:1", .share = 0.2})));
    rondo_ring *large = built(document);

    size_t taken[2] = {0, 0};
    for (uint64_t key = 0; key < KEYS; key++) {
        rondo_index home = rondo_ring_owner(before, &key, sizeof key);
        rondo_index first = rondo_ring_owner(small, &key, sizeof key);
        rondo_index second = rondo_ring_owner(large, &key, sizeof key);
        assert_true(first == home || first == 3);
        assert_true(second == first || second == 3);
        taken[0] += first == 3;
        taken[1] += second == 3;
    }
    assert_in_range(taken[0], 4700, 5300);
    assert_in_range(taken[1], 19500, 20500);
    rondo_ring_release(before);
    rondo_ring_release(small);
    rondo_ring_release(large);
    rondo_document_free(document);
}

TEST(a_share_is_of_the_nodes_that_take_keys) {
    rondo_document *document = document_of(NULL, "a:1 3\nb:1 50 state=down");
    assert_ok(
        change(&document, CHANGES({RONDO_CHANGE_ADD, .node = {.address = "c:1"}, .share = 0.25})));
    assert_true(node_in(document, "c:1")->weight == 1);
    assert_fails(change(&document, CHANGES({RONDO_CHANGE_SET, "c:1", .share = 1})),
                 RONDO_ERR_INVALID, "below 100%");
    assert_fails(
        change(&document, CHANGES({.kind = RONDO_CHANGE_CLEAR},
                                  {RONDO_CHANGE_ADD, .node = {.address = "c:1"}, .share = 0.25})),
        RONDO_ERR_INVALID, "needs other nodes");
    rondo_document_free(document);
}

TEST(a_share_in_whole_weights_comes_close_or_is_refused) {
    rondo_document *document = document_of("nginx", "a:1 100\nb:1 100");
    assert_ok(
        change(&document, CHANGES({RONDO_CHANGE_ADD, .node = {.address = "c:1"}, .share = 0.05})));
    assert_true(node_in(document, "c:1")->weight == 11);
    assert_fails(change(&document, CHANGES({RONDO_CHANGE_SET, "c:1", .share = 0.001})),
                 RONDO_ERR_UNSUPPORTED, "multiply the other weights");
    rondo_document_free(document);
}

TEST(a_node_joins_when_it_starts_to_take_keys_from_others) {
    rondo_document *document = document_of(NULL, "");
    assert_ok(change(&document, CHANGES(ADD("first:1", .weight = 1), ADD("idle:1", .weight = 0))));
    assert_ok(change(&document, CHANGES(ADD("new:1", .weight = 1),
                                        ADD("spare:1", .weight = 1, .state = RONDO_DOWN),
                                        SET("first:1", RONDO_FIELD_WEIGHT | RONDO_FIELD_NAME,
                                            .name = "first", .weight = 2))));
    assert_int_equal(node_in(document, "new:1")->joined_ms, NOW);
    assert_int_equal(node_in(document, "first")->joined_ms, 0);
    assert_int_equal(node_in(document, "idle:1")->joined_ms, 0);
    assert_int_equal(node_in(document, "spare:1")->joined_ms, 0);

    assert_ok(change(&document, CHANGES(SET("idle:1", RONDO_FIELD_WEIGHT, .weight = 1),
                                        SET("spare:1", RONDO_FIELD_STATE, .state = RONDO_UP))));
    assert_int_equal(node_in(document, "idle:1")->joined_ms, NOW);
    assert_int_equal(node_in(document, "spare:1")->joined_ms, NOW);
    rondo_document_free(document);
}

TEST(a_new_list_keeps_what_it_is_silent_about) {
    rondo_document *document = document_of(NULL, "a:1\nb:1 zone=east\ngone:1");
    rondo_document *list = document_of("ketama", "new:1\nb:1 5\na:1 state=down\nlate:1");
    assert_ok(change(&document, CHANGES(ADD("late:1", .weight = 1),
                                        SET("b:1", RONDO_FIELD_STATE | RONDO_FIELD_DATA,
                                            .state = RONDO_DRAINING, .data = "x", .data_len = 1))));
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_NODES, .list = list->draft})));
    const rondo_node *kept = rondo_draft_node(document->draft, 1);
    assert_true(kept->weight == 5 && kept->zone == NULL && kept->state == RONDO_DRAINING &&
                kept->data_len == 1);
    assert_int_equal(node_in(document, "a:1")->state, RONDO_DOWN);
    assert_int_equal(node_in(document, "late:1")->joined_ms, NOW);
    assert_int_equal(rondo_draft_count(document->draft), 4);
    assert_string_equal(rondo_draft_option(document->draft, "slots"), "1024");

    assert_ok(change(&document, CHANGES({RONDO_CHANGE_LIST, .list = list->draft})));
    assert_string_equal(rondo_draft_scheme(document->draft), "ketama");
    rondo_document_free(list);
    rondo_document_free(document);
}

TEST(a_new_scheme_keeps_the_options_it_shares_and_judges_the_nodes) {
    rondo_document *document = document_of(NULL, "a:1 0.5");
    assert_fails(change(&document, CHANGES({RONDO_CHANGE_SCHEME, .name = "twemproxy"})),
                 RONDO_ERR_UNSUPPORTED, "");
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_OPTION, "hash-tag", .value = "{}"},
                                        SET("a:1", RONDO_FIELD_WEIGHT, .weight = 1),
                                        {RONDO_CHANGE_SCHEME, .name = "twemproxy"})));
    assert_string_equal(rondo_draft_option(document->draft, "hash-tag"), "{}");
    assert_null(rondo_draft_option(document->draft, "slots"));
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_OPTION, .name = "hash-tag"})));
    assert_null(rondo_draft_option(document->draft, "hash-tag"));
    rondo_document_free(document);
}

/* ---- Partition rings ---- */

/* Owners far from balance, which any claim would change. */
static rondo_document *lopsided(void) {
    static const char *const names[] = {"a:1", "a:1", "a:1", "a:1", "b:1", "c:1", "d:1", "e:1"};
    rondo_document *document = document_of("riak", FIVE);
    rondo_chash *owners;
    assert_ok(rondo_chash_from_owners(names, COUNT_OF(names), &owners, &error));
    assert_ok(rondo_draft_set_owners(document->draft, owners, &error));
    rondo_chash_release(owners);
    return document;
}

static size_t points_of(const rondo_document *document, const char *identity) {
    rondo_ring *ring = built(document);
    size_t points = rondo_ring_points(ring, rondo_draft_find(document->draft, identity));
    rondo_ring_release(ring);
    return points;
}

TEST(a_join_claims_from_the_recorded_owners) {
    rondo_document *document = document_of("riak", FIVE);
    assert_ok(change(&document, NULL, 0));
    rondo_document *next;
    rondo_plan *plan;
    assert_ok(rondo_document_change(document, CHANGES(ADD("f:1", .weight = 1)), NOW, &next, &plan,
                                    &error));
    size_t moved = 0;
    for (size_t i = 0; i < 64; i++) {
        moved += strcmp(rondo_chash_owner(rondo_draft_owners(document->draft), i),
                        rondo_chash_owner(rondo_draft_owners(next->draft), i)) != 0;
    }
    assert_int_equal(moved, plan->transfer_count);
    assert_in_range(moved, 10, 14);
    assert_in_range(points_of(next, "f:1"), 10, 11);
    rondo_plan_free(plan);
    rondo_document_free(next);
    rondo_document_free(document);
}

TEST(owners_stay_unless_a_change_bears_on_them) {
    rondo_document *document = lopsided();
    rondo_document *same = document_of("riak", FIVE);
    assert_ok(change(&document, CHANGES(SET("b:1", RONDO_FIELD_STATE, .state = RONDO_DOWN),
                                        {RONDO_CHANGE_SETTING, "probe", .value = "tcp"},
                                        {RONDO_CHANGE_OPTION, "bucket", .value = "users"},
                                        {RONDO_CHANGE_NODES, .list = same->draft},
                                        SET("a:1", RONDO_FIELD_NAME, .name = "first"))));
    assert_int_equal(points_of(document, "first"), 4);
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_REMOVE, .name = "e:1"})));
    assert_int_equal(points_of(document, "first"), 2);
    rondo_document_free(same);
    rondo_document_free(document);
}

TEST(a_list_can_bring_its_owners) {
    rondo_document *document = document_of("riak", "a:1\nz:1");
    rondo_document *list = lopsided();
    assert_ok(change(&document, CHANGES({RONDO_CHANGE_NODES, .list = list->draft})));
    assert_int_equal(points_of(document, "a:1"), 4);
    rondo_document_free(list);
    rondo_document_free(document);
}

TEST(the_number_of_partitions_outlasts_the_nodes) {
    rondo_document *document = lopsided();
    assert_fails(change(&document, CHANGES({RONDO_CHANGE_OPTION, "partitions", .value = "16"})),
                 RONDO_ERR_INVALID, "16");
    assert_ok(change(&document, CHANGES({.kind = RONDO_CHANGE_CLEAR})));
    assert_ok(change(&document, CHANGES(ADD("z:1", .weight = 1))));
    assert_int_equal(points_of(document, "z:1"), 8);
    rondo_document_free(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(set_changes_only_the_fields_it_names),
        cmocka_unit_test(bad_changes_are_refused),
        cmocka_unit_test(a_canary_keeps_its_keys_as_it_grows_and_no_others_move),
        cmocka_unit_test(a_share_is_of_the_nodes_that_take_keys),
        cmocka_unit_test(a_share_in_whole_weights_comes_close_or_is_refused),
        cmocka_unit_test(a_node_joins_when_it_starts_to_take_keys_from_others),
        cmocka_unit_test(a_new_list_keeps_what_it_is_silent_about),
        cmocka_unit_test(a_new_scheme_keeps_the_options_it_shares_and_judges_the_nodes),
        cmocka_unit_test(a_join_claims_from_the_recorded_owners),
        cmocka_unit_test(owners_stay_unless_a_change_bears_on_them),
        cmocka_unit_test(a_list_can_bring_its_owners),
        cmocka_unit_test(the_number_of_partitions_outlasts_the_nodes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

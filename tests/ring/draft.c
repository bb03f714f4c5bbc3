#include "support/check.h"

#include <math.h>

static rondo_draft *draft_of(const char *list) {
    rondo_draft *draft;
    assert_ok(rondo_draft_new(NULL, &draft, &error));
    assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    return draft;
}

TEST(a_draft_owns_copies_of_what_it_is_given) {
    rondo_draft *draft = draft_of("a:1");
    char address[] = "b:1";
    double data[] = {1.5, 0};
    rondo_node node = {address, "", "east", 2, RONDO_DRAINING, 77, data, sizeof data};
    assert_ok(rondo_draft_add(draft, &node, &error));
    address[0] = 'x';
    data[0] = 0;

    rondo_draft *copy;
    assert_ok(rondo_draft_copy(draft, &copy, &error));
    rondo_draft_free(draft);
    const rondo_node *kept = rondo_draft_node(copy, 1);
    assert_string_equal(rondo_node_identity(kept), "b:1");
    assert_null(kept->name);
    assert_string_equal(kept->zone, "east");
    assert_true(kept->weight == 2 && kept->state == RONDO_DRAINING && kept->joined_ms == 77);
    assert_true(kept->data_len == sizeof data && *(const double *)kept->data == 1.5);
    assert_null(rondo_draft_node(copy, 2));
    rondo_draft_free(copy);
}

TEST(nodes_are_found_after_every_edit) {
    rondo_draft *draft = draft_of("a:1 1 one, b:1, c:1 1 three, c:1 1 four");
    assert_int_equal(rondo_draft_find(draft, "one"), 0);
    assert_int_equal(rondo_draft_find(draft, "a:1"), 0);
    assert_int_equal(rondo_draft_find(draft, "c:1"), RONDO_NO_NODE);

    rondo_node node = *rondo_draft_node(draft, 1);
    node.name = "one";
    assert_fails(rondo_draft_replace(draft, 1, &node, &error), RONDO_ERR_EXISTS, "'one'");
    node.name = "two";
    assert_ok(rondo_draft_replace(draft, 1, &node, &error));
    assert_ok(rondo_draft_remove(draft, 0, &error));
    assert_int_equal(rondo_draft_find(draft, "two"), 0);
    assert_int_equal(rondo_draft_find(draft, "one"), RONDO_NO_NODE);
    assert_fails(rondo_draft_remove(draft, 3, &error), RONDO_ERR_NOT_FOUND, "no node 3");

    rondo_draft_clear(draft);
    assert_int_equal(rondo_draft_find(draft, "two"), RONDO_NO_NODE);
    rondo_draft_free(draft);
}

TEST(malformed_nodes_are_refused) {
    static const char big[RONDO_MAX_DATA_BYTES + 1];
    const struct {
        rondo_node node;
        rondo_status status;
        const char *words;
    } cases[] = {
        {{.address = NULL}, RONDO_ERR_INVALID, "no address"},
        {{.address = ":80"}, RONDO_ERR_INVALID, "no host"},
        {{.address = "a:0"}, RONDO_ERR_INVALID, "bad port"},
        {{.address = "a:"}, RONDO_ERR_INVALID, "bad port"},
        {{.address = "2001:db8::1"}, RONDO_ERR_INVALID, "[IPv6]:port"},
        {{.address = "[::1"}, RONDO_ERR_INVALID, "malformed"},
        {{.address = "[::1]80"}, RONDO_ERR_INVALID, "malformed"},
        {{.address = "a b:1"}, RONDO_ERR_INVALID, "U+0020"},
        {{.address = "a\xFF:1"}, RONDO_ERR_INVALID, "'a\\xff:1' is not UTF-8"},
        {{.address = "a:1", .name = "x\x1B[2J"}, RONDO_ERR_INVALID, "'x\\x1b[2J'"},
        {{.address = "a:1", .zone = "east\xC2\xA0"}, RONDO_ERR_INVALID, "U+00A0"},
        {{.address = "a:1", .weight = NAN}, RONDO_ERR_INVALID, "out of range"},
        {{.address = "a:1", .weight = INFINITY}, RONDO_ERR_INVALID, "out of range"},
        {{.address = "a:1", .state = (rondo_state)3}, RONDO_ERR_INVALID, "state"},
        {{.address = "a:1", .data = big, .data_len = sizeof big}, RONDO_ERR_LIMIT, "65536"},
    };
    rondo_draft *draft = draft_of("z:1");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(rondo_draft_add(draft, &cases[i].node, &error), cases[i].status,
                     cases[i].words);
    }
    assert_int_equal(rondo_draft_count(draft), 1);
    rondo_draft_free(draft);
}

TEST(addresses_come_apart) {
    rondo_address parts;
    assert_ok(rondo_address_parse("[2001:db8::3]:080", &parts, &error));
    assert_true(parts.ipv6 && parts.port == 80 && parts.host_len == 11 && parts.host[0] == '2');
    assert_string_equal(parts.port_text, "080");
    assert_ok(rondo_address_parse("riak@node-1", &parts, &error));
    assert_true(parts.port == 0 && parts.host_len == 11 && parts.port_text[0] == '\0');
    assert_ok(rondo_address_parse("unix:/run/a.sock", &parts, &error));
    assert_true(parts.path && parts.host_len == 16);
    assert_ok(rondo_address_parse("http://model:8000/v1", &parts, &error));
    assert_true(parts.url && parts.port == 0);
}

TEST(options_are_checked_and_spelled_one_way) {
    rondo_draft *draft = draft_of("a:1");
    assert_null(rondo_draft_option(draft, "slots"));
    assert_ok(rondo_draft_set_option(draft, "slots", "02048", &error));
    assert_fails(rondo_draft_set_option(draft, "slots", "3000", &error), RONDO_ERR_INVALID, "4096");
    assert_fails(rondo_draft_set_option(draft, "slots", "512", &error), RONDO_ERR_INVALID, "1024");
    assert_fails(rondo_draft_set_option(draft, "slots", "33554432", &error), RONDO_ERR_LIMIT,
                 "16777216");
    assert_string_equal(rondo_draft_option(draft, "slots"), "2048");
    assert_fails(rondo_draft_set_option(draft, "hash-tag", "{", &error), RONDO_ERR_INVALID, "two");
    assert_fails(rondo_draft_set_option(draft, "copies", "4", &error), RONDO_ERR_UNSUPPORTED,
                 "scheme rondo has no option copies");
    assert_fails(rondo_draft_set_option(draft, "colour", "red", &error), RONDO_ERR_INVALID, "colo");
    rondo_draft_free(draft);

    assert_fails(rondo_draft_new("maglev", &draft, &error), RONDO_ERR_INVALID, "one of rondo");
    assert_null(draft);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_draft_owns_copies_of_what_it_is_given),
        cmocka_unit_test(nodes_are_found_after_every_edit),
        cmocka_unit_test(malformed_nodes_are_refused),
        cmocka_unit_test(addresses_come_apart),
        cmocka_unit_test(options_are_checked_and_spelled_one_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

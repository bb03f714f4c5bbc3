#include "support/check.h"

static rondo_status read_list(const char *text, size_t len, rondo_draft **draft) {
    assert_ok(rondo_draft_new(NULL, draft, &error));
    return rondo_draft_read_list(*draft, text, len, "list", &error);
}

static void assert_reads_as(const char *text, const char *expected) {
    rondo_draft *draft;
    assert_ok(read_list(text, strlen(text), &draft));
    char seen[512] = "";
    const rondo_node *node;
    for (size_t i = 0, used = 0; (node = rondo_draft_node(draft, i)) != NULL; i++) {
        used += (size_t)snprintf(seen + used, sizeof seen - used, "(%s %g %s %s %s)", node->address,
                                 node->weight, node->name ? node->name : "-",
                                 node->zone ? node->zone : "-", rondo_state_name(node->state));
    }
    assert_string_equal(seen, expected);
    rondo_draft_free(draft);
}

static void assert_refused(const char *text, size_t len, rondo_status status, const char *words) {
    rondo_draft *draft;
    assert_fails(read_list(text, len, &draft), status, words);
    assert_int_equal(rondo_draft_count(draft), 0);
    rondo_draft_free(draft);
}

TEST(every_field_is_read) {
    assert_reads_as("Host:1 2.5 Shard#1 zone=east state=Draining # note",
                    "(Host:1 2.5 Shard#1 east draining)");
    assert_reads_as("a:1 ZONE=b name=c weight=0", "(a:1 0 c b up)");
    assert_reads_as("a:1:3 shard, [::1]:2:.5, b.c, d",
                    "(a:1 3 shard - up)([::1]:2 0.5 - - up)(b.c 1 - - up)(d 1 - - up)");
    assert_reads_as("http://a:8000/v1 1e3", "(http://a:8000/v1 1000 - - up)");
}

TEST(lists_as_people_save_them_read_alike) {
    static const char *const forms[] = {
        "a:1 1\nb:2 2",
        "\xEF\xBB\xBF\x61:1\r\n\r\nb:2\t+2.0\r\n",
        "a:1\rb:2 2\r",
        "a:1:1;b:2:2;",
        "a:1\n ;c:3\n;;\nb:2 2",
        "\xC2\xA0 a:1\xC2\xA0\x31\xE2\x80\x8B\nb:2\xE2\x80\xAF\x32",
        "- a:1\n* b:2 2 # not, a; separator",
        "\"a:1\", 'b:2:2'",
        "Cache servers, 2027\n\nADDRESS  Weight\na:1 1\nb:2 2",
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        assert_reads_as(forms[i], "(a:1 1 - - up)(b:2 2 - - up)");
    }
}

TEST(mistakes_name_the_line_and_leave_nothing_behind) {
    static const char *const cases[][2] = {
        {"a:1\r\n\r\nb:1 heavy", "list:3: weight 'heavy'"},
        {"a:1\nb:1 1,5", "list:2: '5' is not an address"},
        {"a:1 ; retired", "list:1: 'retired' is not an address"},
        {"a:1,east", "list:1: 'east' is not an address"},
        {"a:1:2 weight=3", "list:1: the weight is given twice"},
        {"a:1 1 name extra", "unexpected 'extra'"},
        {"a:1 rack=7", "unexpected 'rack=7'"},
        {"a:1 state=asleep", "unknown state 'asleep'"},
        {"a:1 0x10", "weight '0x10'"},
        {"a:1 1e400", "weight '1e400'"},
        {"a:1 1e-150", "out of range"},
        {"a:1 .", "weight '.'"},
        {"a:1\naddress weight", "list:2: weight 'weight'"},
        {" # nothing\n", "list: no servers"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_refused(cases[i][0], strlen(cases[i][0]), RONDO_ERR_INVALID, cases[i][1]);
    }
    assert_refused(NULL, 0, RONDO_ERR_INVALID, "no servers");
    assert_refused("a\0:\0", 4, RONDO_ERR_INVALID, "UTF-16");
    assert_refused("a:1\nb:1 1 a:1", 13, RONDO_ERR_EXISTS, "list:2: duplicate node 'a:1'");
}

TEST(limits_are_refused_with_their_figures) {
    static char text[RONDO_MAX_LIST_BYTES + 1];
    assert_refused(text, sizeof text, RONDO_ERR_LIMIT, "64 MiB");

    memset(text, 'a', 1000);
    assert_refused(text, 1000, RONDO_ERR_LIMIT, "255 bytes");
    assert_refused(text, 256, RONDO_ERR_LIMIT, "255 bytes");
    rondo_draft *draft;
    assert_ok(read_list(text, 255, &draft));
    rondo_draft_free(draft);

    size_t len = 0;
    for (size_t i = 0; i <= RONDO_MAX_NODES; i++) {
        len += (size_t)snprintf(text + len, 16, "n%zu\n", i);
    }
    assert_refused(text, len, RONDO_ERR_LIMIT, "list:65536: too many nodes; the limit is 65535");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_is_read),
        cmocka_unit_test(lists_as_people_save_them_read_alike),
        cmocka_unit_test(mistakes_name_the_line_and_leave_nothing_behind),
        cmocka_unit_test(limits_are_refused_with_their_figures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

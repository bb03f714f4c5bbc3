/* Owners files as people save them. */
#include "support/check.h"

#include <rondo/partitions.h>

static rondo_status read_text(const char *text, rondo_chash **chash) {
    return rondo_chash_read(text, strlen(text), "ring.txt", chash, &error);
}

TEST(every_way_of_saving_reads_as_the_clean_file) {
    static const char *const files[] = {
        "n@a\nn@b\nn@a\nc#1\n",
        "n@a\nn@b\nn@a\nc#1",
        "\xEF\xBB\xBFn@a\r\nn@b\r\nn@a\r\nc#1\r\n",
        "n@a\rn@b\rn@a\rc#1\r",
        "# today\n\n  n@a\t\nn@b # new\n\xC2\xA0\nn@a\nc#1\n\n",
        "Owner,\n\"n@a\",\n,\nn@b,\nn@a,\nc#1,\n",
        "'n@a',\n'n@b',\n'n@a',\n'c#1'\n",
        "['n@a','n@b','n@a','c#1']\n",
        "['n@a',\n 'n@b',\n 'n@a',\n 'c#1']\n",
        "n@a ; ;\nn@b ,\n'n@a' ,\nc#1\n",
        "n@a, n@b,n@a,c#1\n",
    };
    static const char *const owners[] = {"n@a", "n@b", "n@a", "c#1"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        rondo_chash *chash = NULL;
        assert_ok(read_text(files[i], &chash));
        assert_int_equal(rondo_chash_size(chash), COUNT_OF(owners));
        for (size_t position = 0; position < COUNT_OF(owners); position++) {
            assert_string_equal(rondo_chash_owner(chash, position), owners[position]);
        }
        rondo_chash_release(chash);
    }
}

TEST(an_owner_may_be_called_like_a_title) {
    rondo_chash *chash = NULL;
    assert_ok(read_text("node\nother\n", &chash));
    assert_int_equal(rondo_chash_size(chash), 2);
    rondo_chash_release(chash);
}

TEST(a_refusal_names_the_file_and_the_cause) {
    rondo_chash *chash = NULL;
    assert_fails(read_text("", &chash), RONDO_ERR_INVALID, "ring.txt: there are 0 owners");
    assert_fails(read_text("a\nb\nc\n", &chash), RONDO_ERR_INVALID, "there are 3 owners");
    assert_fails(read_text("a\n\n1\tb\n", &chash), RONDO_ERR_INVALID, "ring.txt:3: ");
    assert_fails(read_text("a\nb,new\n", &chash), RONDO_ERR_INVALID,
                 "ring.txt:2: there are several");
    assert_fails(read_text("a;b;c;d", &chash), RONDO_ERR_INVALID, "several columns");
    assert_fails(read_text("a\ncaf\xE9\n", &chash), RONDO_ERR_INVALID, "save it as UTF-8");
    assert_fails(rondo_chash_read("a\0\n\0b\0", 6, NULL, &chash, &error), RONDO_ERR_INVALID,
                 "UTF-16");
    char name[RONDO_MAX_NAME_BYTES + 2] = {0};
    assert_fails(read_text(memset(name, 'n', sizeof name - 1), &chash), RONDO_ERR_INVALID,
                 "not 256");
    assert_null(chash);
}

TEST(one_owner_too_many_is_refused) {
    static char text[(RONDO_MAX_NODES + 1) * 6 + 1];
    for (size_t i = 0; i <= RONDO_MAX_NODES; i++) {
        snprintf(text + 6 * i, 7, "n%04zx\n", i);
    }
    rondo_chash *chash = NULL;
    assert_fails(read_text(text, &chash), RONDO_ERR_LIMIT, "ring.txt:65536: ");
    text[4] = '1';
    assert_ok(read_text(text, &chash));
    assert_int_equal(rondo_chash_member_count(chash), RONDO_MAX_NODES);
    rondo_chash_release(chash);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_way_of_saving_reads_as_the_clean_file),
        cmocka_unit_test(an_owner_may_be_called_like_a_title),
        cmocka_unit_test(a_refusal_names_the_file_and_the_cause),
        cmocka_unit_test(one_owner_too_many_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

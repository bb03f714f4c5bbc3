#include "serve/probe/free_ram.h"
#include "support/check.h"

static double amount;

static rondo_status in_json(const char *reply, const char *field) {
    return serve_free_ram_in_json(reply, strlen(reply), field, &amount, &error);
}

static rondo_status in_metrics(const char *reply, const char *metric) {
    return serve_free_ram_in_metrics(reply, strlen(reply), metric, &amount, &error);
}

#define assert_reads(call, wanted)                                                                 \
    do {                                                                                           \
        assert_ok(call);                                                                           \
        assert_true(amount == (wanted));                                                           \
    } while (0)

TEST(a_field_is_found_by_its_path) {
    assert_reads(in_json("{\"free\": 12}", "free"), 12);
    assert_reads(in_json("\xEF\xBB\xBF{\"a\": {\"b\": 0.5}}\r\n", "a.b"), 0.5);
    assert_reads(in_json("{\"a\": {\"mem.free\": 3}}", "a.mem.free"), 3);
    assert_reads(in_json("{\"pools\": [1, {\"free\": 4}]}", "pools.1.free"), 4);
    assert_reads(in_json("{\"id\": 18446744073709551615, \"free\": [5]}", "free.0"), 5);
}

TEST(a_field_that_is_no_amount_is_refused) {
    assert_fails(in_json("{\"a\": {\"b\": 1}}", "a.c"), RONDO_ERR_NOT_FOUND, "no field 'a.c'");
    assert_fails(in_json("{\"a\": 1}", "a.b.c"), RONDO_ERR_NOT_FOUND, "no field");
    assert_fails(in_json("{\"a\": \"1 GB\"}", "a"), RONDO_ERR_INVALID, "not a number");
    assert_fails(in_json("{\"a\": -1}", "a"), RONDO_ERR_INVALID, "not a number");
    assert_fails(in_json("{\"a\": 1", "a"), RONDO_ERR_INVALID, "not JSON");
}

TEST(a_metric_is_found_by_its_whole_name) {
    const char *reply =
        "# HELP free 1\n# TYPE free gauge\nfree_total 2\nnot_free 3\nfree 1.5e+09\n";
    assert_reads(in_metrics(reply, "free"), 1.5e9);
    assert_reads(in_metrics("  free\t7 1700000000000\r\n", "free"), 7);
    assert_reads(in_metrics("free{note=\"a } \\\" 9\"} 8", "free"), 8);
    assert_fails(in_metrics(reply, "fre"), RONDO_ERR_NOT_FOUND, "no metric 'fre'");
}

TEST(one_of_several_series_must_be_named) {
    const char *reply = "free{pool=\"a\"} 1\nfree{pool=\"b\"} 2\n";
    assert_fails(in_metrics(reply, "free"), RONDO_ERR_INVALID, "several series");
    assert_reads(in_metrics(reply, "free{pool=\"b\"}"), 2);
}

TEST(a_metric_that_is_no_amount_is_refused) {
    const char *replies[] = {"free NaN",  "free +Inf", "free -1",
                             "free 12MB", "free{a=\"", "free \n"};
    for (size_t i = 0; i < COUNT_OF(replies); i++) {
        assert_fails(in_metrics(replies[i], "free"), RONDO_ERR_INVALID, "not a number");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_is_found_by_its_path),
        cmocka_unit_test(a_field_that_is_no_amount_is_refused),
        cmocka_unit_test(a_metric_is_found_by_its_whole_name),
        cmocka_unit_test(one_of_several_series_must_be_named),
        cmocka_unit_test(a_metric_that_is_no_amount_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

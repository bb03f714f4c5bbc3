/* RAM, pressure and marks, on an injected clock. */
#include "fleet.h"

static rondo_router *router_with_minimum(uint32_t min_free_ram_mb, uint32_t hysteresis_mb) {
    rondo_router_options options = rondo_router_defaults();
    options.min_free_ram_mb = min_free_ram_mb;
    options.hysteresis_mb = hysteresis_mb;
    options.cache_entries = 64;
    return router_on(fleet_draft("rondo", 0, 8, 0), &options);
}

static uint64_t changes_from_wobbling(uint32_t hysteresis_mb) {
    rondo_router *router = router_with_minimum(500, hysteresis_mb);
    for (int64_t second = 0; second < 60; second++) {
        rondo_router_report_ram(router, 0, second % 2 == 0 ? 530 : 470, second * 1000);
    }
    uint64_t changes = rondo_router_counters(router).state_changes;
    rondo_router_free(router);
    return changes;
}

TEST(wobbling_ram_causes_one_state_change) {
    assert_int_equal(changes_from_wobbling(100), 1);
    assert_int_equal(changes_from_wobbling(0), 59);
}

TEST(a_node_turns_low_below_the_minimum_and_recovers_above_the_margin) {
    rondo_router *router = router_with_minimum(500, 100);
    const struct {
        uint32_t free_ram_mb;
        bool low;
    } reports[] = {{500, false}, {499, true}, {600, true}, {601, false}, {500, false}, {0, true}};
    assert_false(rondo_router_health(router, 0, 0).low_ram);
    for (size_t i = 0; i < COUNT_OF(reports); i++) {
        rondo_router_report_ram(router, 0, reports[i].free_ram_mb, 7);
        assert_int_equal(rondo_router_health(router, 0, 7).low_ram, reports[i].low);
    }
    rondo_health a_year_on = rondo_router_health(router, 0, 32000000000);
    assert_true(a_year_on.low_ram);
    assert_int_equal(a_year_on.ram_reported_ms, 7);
    rondo_router_free(router);
}

TEST(a_report_that_changes_no_state_keeps_the_epoch_and_the_cache) {
    rondo_router *router = router_with_minimum(500, 100);
    ask_at(router, 1, 0);
    uint64_t epoch = rondo_router_counters(router).epoch;
    rondo_router_report_ram(router, 0, 900, 0);
    rondo_router_record_failure(router, 1, 0);
    rondo_router_mark_up(router, 2);
    rondo_router_report_load(router, 3, 50);
    rondo_router_options same = rondo_router_get_options(router);
    assert_ok(rondo_router_set_options(router, &same, &error));
    assert_true(ask_at(router, 1, 20000).cached);
    assert_int_equal(rondo_router_counters(router).epoch, epoch);
    rondo_router_free(router);
}

TEST(a_calls_own_minimum_has_no_hysteresis_and_no_cache) {
    rondo_router *router = router_with_minimum(500, 100);
    rondo_index backup = ask_at(router, 1, 0).nodes[1];
    rondo_router_report_ram(router, backup, 400, 0);
    rondo_request own = {.own_minimum = true, .min_free_ram_mb = 500};
    assert_false(names(ask(router, 1, own), backup));

    rondo_router_report_ram(router, backup, 500, 0);
    assert_false(names(ask_at(router, 1, 0), backup));
    assert_true(names(ask(router, 1, own), backup));
    assert_false(ask(router, 1, own).cached);
    rondo_router_free(router);
}

TEST(the_third_failure_brings_pressure_which_lifts_by_itself) {
    rondo_router *router = router_with_minimum(0, 0);
    answer calm = ask_at(router, 1, 0);
    rondo_index backup = calm.nodes[1];
    rondo_router_record_failure(router, backup, 1000);
    rondo_router_record_failure(router, backup, 5000);
    assert_true(names(ask_at(router, 1, 5000), backup));

    rondo_router_record_failure(router, backup, 9000);
    assert_false(names(ask_at(router, 1, 9000), backup));
    answer last_moment = ask_at(router, 1, 10999);
    assert_true(last_moment.cached);
    assert_false(names(last_moment, backup));

    answer lifted = ask_at(router, 1, 11000);
    assert_false(lifted.cached);
    assert_same_nodes(lifted, calm);
    assert_int_equal(rondo_router_counters(router).state_changes, 2);
    assert_int_equal(rondo_router_health(router, backup, 11000).failure_count, 2);
    rondo_router_free(router);
}

TEST(failures_that_are_far_apart_or_late_count_by_their_own_times) {
    rondo_router *router = router_with_minimum(0, 0);
    for (int64_t now_ms = 0; now_ms <= 200000; now_ms += 5000) {
        rondo_router_record_failure(router, 0, now_ms);
    }
    assert_int_equal(rondo_router_counters(router).state_changes, 0);
    rondo_router_record_failure(router, 0, 197000);
    assert_int_equal(rondo_router_health(router, 0, 200000).pressure_until_ms, 205000);
    rondo_router_free(router);
}

TEST(a_node_bounced_a_thousand_times_leaves_the_original_mapping) {
    for (size_t scheme = 0; rondo_scheme_name(scheme) != NULL; scheme++) {
        rondo_router *router = router_on(fleet_draft(rondo_scheme_name(scheme), 0, 10, 3), NULL);
        const rondo_ring *ring = rondo_router_ring(router);
        static answer before[1000];
        for (size_t key = 0; key < COUNT_OF(before); key++) {
            before[key] = ask_at(router, key, 0);
        }
        for (size_t key = 0; key < COUNT_OF(before); key++) {
            rondo_router_mark_down(router, 4);
            assert_false(names(ask_at(router, key, 0), 4));
            rondo_router_mark_up(router, 4);
            assert_same_nodes(ask_at(router, key, 0), before[key]);
        }
        for (size_t key = 0; key < COUNT_OF(before); key++) {
            assert_same_nodes(ask_at(router, key, 0), before[key]);
        }
        assert_ptr_equal(rondo_router_ring(router), ring);
        rondo_router_free(router);
    }
}

TEST(health_passes_to_another_router_as_plain_values) {
    rondo_router *source = router_with_minimum(500, 100);
    rondo_router *copy = router_with_minimum(0, 0);
    rondo_router_mark_down(source, 0);
    rondo_router_report_ram(source, 1, 100, 0);
    for (int64_t now_ms = 1; now_ms <= 3; now_ms++) {
        rondo_router_record_failure(source, 2, now_ms);
    }
    for (rondo_index node = 0; node < 8; node++) {
        rondo_health health = rondo_router_health(source, node, 3);
        rondo_router_set_health(copy, node, &health);
    }
    for (size_t key = 0; key < 200; key++) {
        int64_t now_ms = (int64_t)key * 100;
        assert_same_nodes(ask_at(copy, key, now_ms), ask_at(source, key, now_ms));
    }
    rondo_router_set_health(copy, 0, &(rondo_health){.failure_count = UINT32_MAX});
    assert_int_equal(rondo_router_health(copy, 0, 0).failure_count, RONDO_MAX_FAILURES);
    rondo_router_free(source);
    rondo_router_free(copy);
}

TEST(health_follows_a_node_through_a_swap_and_leaves_with_it) {
    rondo_router *router = router_with_minimum(500, 100);
    rondo_router *behind = NULL;
    assert_ok(rondo_router_share(router, &behind, &error));
    rondo_router_mark_down(router, 0);
    rondo_router_report_ram(router, 5, 100, 0);

    swap_to(router, fleet_draft("rondo", 2, 9, 0));
    rondo_router_mark_down(behind, 6);
    rondo_router_mark_down(behind, 1);
    rondo_router_mark_down(behind, RONDO_NO_NODE);
    assert_true(rondo_router_health(router, node_called(router, "n5"), 0).low_ram);
    assert_true(rondo_router_health(router, node_called(behind, "n6"), 0).down_until_ms != 0);
    assert_int_equal(rondo_router_counters(router).state_changes, 3);

    swap_to(router, fleet_draft("rondo", 0, 8, 0));
    assert_int_equal(rondo_router_health(router, 0, 0).down_until_ms, 0);
    rondo_index none;
    assert_fails(rondo_router_find(behind, "n8", &none, &error), RONDO_ERR_NOT_FOUND, "'n8'");
    rondo_router_free(router);
    rondo_router_free(behind);
}

TEST(options_out_of_range_are_refused) {
    rondo_router *router = router_with_minimum(0, 0);
    const struct {
        rondo_router_options options;
        const char *words;
    } cases[] = {
        {{.pressure_window_ms = 1}, "from 1 to 16 failures"},
        {{.pressure_failures = 17, .pressure_window_ms = 1}, "not 17"},
        {{.pressure_failures = 1}, "window"},
        {{.pressure_failures = 1, .pressure_window_ms = 1, .load_factor = 0.5}, "load factor"},
        {{.pressure_failures = 1, .pressure_window_ms = 1, .load_factor = __builtin_nan("")},
         "load factor"},
        {{.pressure_failures = 1, .pressure_window_ms = 1, .cache_entries = 1 << 25}, "cache"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rondo_router *refused = router;
        assert_fails(
            rondo_router_new(rondo_router_ring(router), &cases[i].options, &refused, &error),
            RONDO_ERR_INVALID, cases[i].words);
        assert_null(refused);
        assert_fails(rondo_router_set_options(router, &cases[i].options, &error), RONDO_ERR_INVALID,
                     cases[i].words);
    }
    assert_int_equal(rondo_router_get_options(router).pressure_failures, 3);
    rondo_router_free(router);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(wobbling_ram_causes_one_state_change),
        cmocka_unit_test(a_node_turns_low_below_the_minimum_and_recovers_above_the_margin),
        cmocka_unit_test(a_report_that_changes_no_state_keeps_the_epoch_and_the_cache),
        cmocka_unit_test(a_calls_own_minimum_has_no_hysteresis_and_no_cache),
        cmocka_unit_test(the_third_failure_brings_pressure_which_lifts_by_itself),
        cmocka_unit_test(failures_that_are_far_apart_or_late_count_by_their_own_times),
        cmocka_unit_test(a_node_bounced_a_thousand_times_leaves_the_original_mapping),
        cmocka_unit_test(health_passes_to_another_router_as_plain_values),
        cmocka_unit_test(health_follows_a_node_through_a_swap_and_leaves_with_it),
        cmocka_unit_test(options_out_of_range_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Exact shares, the balance test and advice. */
#include "rings.h"

static rondo_balance *balance_of(rondo_ring *ring) {
    rondo_balance *balance = NULL;
    assert_ok(rondo_balance_new(ring, NULL, &balance, &error));
    rondo_ring_release(ring);
    return balance;
}

static const char *advice_on(const rondo_balance *balance) {
    static char all[8 * sizeof(rondo_advice)];
    size_t len = 0;
    all[0] = '\0';
    rondo_advice advice;
    for (size_t i = 0; rondo_balance_advice(balance, i, &advice); i++) {
        len += (size_t)sprintf(all + len, "%s\n", advice.text);
    }
    return all;
}

static void check_against_a_router(rondo_ring *ring) {
    enum {
        KEYS = 50000
    };
    const rondo_key *keys = random_keys(KEYS);
    rondo_router *router = router_over(ring);
    rondo_balance *balance = balance_of(ring);
    assert_ok(rondo_balance_add_keys(balance, keys, KEYS, &error));
    size_t hits[8] = {0};
    for (size_t i = 0; i < KEYS; i++) {
        hits[assigned(router, keys[i], 1).nodes[0]]++;
    }
    double total = 0;
    const rondo_share *share;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)) != NULL; i++) {
        assert_int_equal(share->hits, hits[i]);
        assert_near((double)hits[i] / KEYS, share->exact, sampling_slack(share->exact, KEYS));
        total += share->exact;
    }
    assert_near(total, 1, 1e-12);
    rondo_balance_free(balance);
    rondo_router_free(router);
}

TEST(shares_predict_the_router_under_every_scheme) {
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        check_against_a_router(ring_with(rondo_scheme_name(i), "", servers(5, 0)));
        check_against_a_router(ring_with(rondo_scheme_name(i), "",
                                         "10.0.0.1:1 zone=a state=down\n10.0.0.2:1 zone=a\n"
                                         "10.0.0.3:1 zone=b state=draining\n10.0.0.4:1 zone=b\n"
                                         "10.0.0.5:1 zone=c\n"));
        check_against_a_router(ring_with(rondo_scheme_name(i), "",
                                         "10.0.0.1:1 state=down\n10.0.0.2:1\n"
                                         "10.0.0.3:1 state=draining\n10.0.0.4:1\n10.0.0.5:1\n"));
    }
}

TEST(shares_predict_the_router_under_every_key_hash) {
    size_t taken = 0;
    for (rondo_hash_kind kind = 0; kind < RONDO_HASH_KINDS; kind++) {
        rondo_draft *draft = draft_with("twemproxy", "", servers(5, 0));
        if (rondo_draft_set_option(draft, "key-hash", rondo_hash_name(kind), NULL) == RONDO_OK) {
            check_against_a_router(finished(draft));
            taken++;
        } else {
            rondo_draft_free(draft);
        }
    }
    assert_int_equal(taken, 12);
}

TEST(a_15_bit_key_hash_is_counted_value_by_value) {
    rondo_ring *ring = ring_with("twemproxy", "key-hash=crc32 ", servers(2500, 0));
    static size_t values[2500];
    for (uint64_t value = 0; value < 1 << 15; value++) {
        rondo_index owner = 0;
        rondo_ring_order_hashed(ring, value << 32, 1, &owner);
        values[owner]++;
    }
    rondo_balance *balance = balance_of(ring);
    size_t with_keys = 0;
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        assert_near(rondo_balance_share(balance, i)->exact, (double)values[i] / (1 << 15), 0);
        with_keys += values[i] > 0;
    }
    assert_in_range(with_keys, 2, 20);
    assert_non_null(strstr(advice_on(balance), "crc32 has 15 bits"));
    rondo_balance_free(balance);
}

TEST(slots_and_partitions_are_equal_parts) {
    const char *const schemes[] = {"rondo", "riak"};
    const double parts[] = {1 << 18, 64};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        rondo_balance *balance = balance_of(ring_with(schemes[i], "", servers(7, 0)));
        const rondo_ring *ring = rondo_balance_summarize(balance)->ring;
        for (size_t node = 0; node < 7; node++) {
            assert_near(rondo_balance_share(balance, node)->exact,
                        (double)rondo_ring_points(ring, node) / parts[i], 0);
        }
        rondo_balance_free(balance);
    }
}

/* The points are the first words of the MD5 digests of `a:1:1` and `b:1:1`. */
TEST(two_points_split_the_circle_to_the_last_value) {
    double a = (double)(rondo_hash(RONDO_HASH_MD5_BE, "a:1:1", 5) >> 32);
    double b = (double)(rondo_hash(RONDO_HASH_MD5_BE, "b:1:1", 5) >> 32);
    rondo_balance *balance =
        balance_of(ring_with("erlang-ketama", "copies=2 no-expand=true ", "a:1\nb:1\n"));
    assert_near(rondo_balance_share(balance, 0)->exact, fmod(a - b + 0x1p32, 0x1p32) / 0x1p32, 0);
    rondo_balance_free(balance);
}

TEST(the_test_takes_the_keys_1_to_n) {
    const uint64_t counts[] = {1, 9, 10, 999, 1000, 1001, 2000, 10001, 101234};
    rondo_ring *ring = ring_with("rondo", "slots=4096 ", servers(200, 0));
    uint64_t hits[200] = {0};
    uint64_t number = 0;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        while (number < counts[i]) {
            char key[24];
            size_t len = (size_t)sprintf(key, "%llu", (unsigned long long)++number);
            hits[rondo_ring_owner(ring, key, len)]++;
        }
        rondo_balance *balance = balance_of(rondo_ring_retain(ring));
        assert_ok(rondo_balance_test(balance, counts[i], NULL, &error));
        assert_int_equal(rondo_balance_summarize(balance)->keys, counts[i]);
        for (size_t node = 0; node < COUNT_OF(hits); node++) {
            assert_int_equal(rondo_balance_share(balance, node)->hits, hits[node]);
        }
        rondo_balance_free(balance);
    }
    rondo_ring_release(ring);
}

TEST(intended_shares_leave_out_nodes_that_are_not_up) {
    rondo_balance *balance = balance_of(ring_of("rondo", "a 1\nb 3\nc 4 state=down\nd 0\n"));
    const double intended[] = {0.25, 0.75, 0, 0};
    for (size_t i = 0; i < COUNT_OF(intended); i++) {
        assert_near(rondo_balance_share(balance, i)->intended, intended[i], 0);
        assert_near(rondo_balance_share(balance, i)->exact, intended[i], intended[i] / 50);
    }
    assert_string_equal(advice_on(balance), "");
    rondo_balance_free(balance);
}

TEST(a_ring_that_takes_no_keys_has_no_shares_and_fails_the_test) {
    rondo_balance *empty = balance_of(ring_with("rondo", "", ""));
    assert_null(rondo_balance_share(empty, 0));
    assert_fails(rondo_balance_test(empty, 5, NULL, &error), RONDO_ERR_EMPTY, "no nodes");
    rondo_balance_free(empty);

    rondo_balance *down = balance_of(ring_of("rondo", "a state=down\nb state=draining\nc 0\n"));
    assert_near(rondo_balance_summarize(down)->most, 0, 0);
    assert_near(rondo_balance_share(down, 0)->exact, 0, 0);
    assert_fails(rondo_balance_test(down, 5, NULL, &error), RONDO_ERR_ALL_DOWN, "down");
    rondo_balance_free(down);
}

TEST(bad_tests_are_refused) {
    rondo_balance *balance = balance_of(ring_of("ketama", "a:1\n"));
    rondo_key huge = {"", RONDO_MAX_KEY_BYTES + 1};
    assert_fails(rondo_balance_test(balance, 0, NULL, &error), RONDO_ERR_INVALID, "one key");
    assert_fails(rondo_balance_add_keys(balance, &huge, 1, &error), RONDO_ERR_LIMIT, "limit");
    assert_int_equal(rondo_balance_summarize(balance)->keys, 0);
    rondo_balance_free(balance);
}

TEST(long_runs_report_progress_and_can_be_stopped) {
    rondo_ring *ring = ring_of("rondo", "a\nb\n");
    rondo_balance *balance = NULL;
    assert_fails(rondo_balance_new(ring, &(rondo_progress){watch, &(watcher){.stop_at = 3}},
                                   &balance, &error),
                 RONDO_ERR_CANCELLED, "cancelled");
    assert_null(balance);
    balance = balance_of(ring);
    watcher whole = {0};
    assert_ok(rondo_balance_test(balance, 10000, &(rondo_progress){watch, &whole}, &error));
    assert_true(whole.reports >= 10 && whole.part == 1);
    assert_fails(rondo_balance_test(balance, UINT64_MAX,
                                    &(rondo_progress){watch, &(watcher){.stop_at = 5}}, &error),
                 RONDO_ERR_CANCELLED, "cancelled");
    rondo_balance_free(balance);
}

static void check_advice(rondo_ring *ring, const char *words) {
    rondo_balance *balance = balance_of(ring);
    assert_non_null(strstr(advice_on(balance), words));
    rondo_balance_free(balance);
}

TEST(advice_names_the_cure_for_each_layout) {
    check_advice(ring_of("ketama", servers(50, 0)), "Scheme rondo is more even");
    check_advice(ring_of("erlang-ketama", servers(10, 0)), "More copies");
    check_advice(ring_with("riak", "partitions=8 ", servers(5, 0)), "whole partitions");
    check_advice(ring_of("ketama", "a:1 1\nb:1 1000\n"), "a:1 is up and has a weight, but gets no");
    check_advice(ring_with("rondo", "slots=1024 ", servers(50, 0)), "--slots 65536 would");

    rondo_balance *cured = balance_of(ring_with("rondo", "slots=65536 ", servers(50, 0)));
    assert_string_equal(advice_on(cured), "");
    rondo_balance_free(cured);
}

TEST(advice_tells_clumped_keys_from_chance) {
    rondo_ring *good = ring_of("rondo", servers(100, 0));
    for (uint64_t keys = 1; keys <= 100000; keys *= 10) {
        rondo_balance *fresh = balance_of(rondo_ring_retain(good));
        assert_ok(rondo_balance_test(fresh, keys, NULL, &error));
        assert_string_equal(advice_on(fresh), "");
        rondo_balance_free(fresh);
    }
    rondo_ring_release(good);

    rondo_balance *weak = balance_of(ring_of("twemproxy", servers(5, 0)));
    assert_ok(rondo_balance_test(weak, 1000, NULL, &error));
    assert_non_null(strstr(advice_on(weak), "too alike for key hash fnv1a_64"));
    rondo_balance_free(weak);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_predict_the_router_under_every_scheme),
        cmocka_unit_test(shares_predict_the_router_under_every_key_hash),
        cmocka_unit_test(a_15_bit_key_hash_is_counted_value_by_value),
        cmocka_unit_test(slots_and_partitions_are_equal_parts),
        cmocka_unit_test(two_points_split_the_circle_to_the_last_value),
        cmocka_unit_test(the_test_takes_the_keys_1_to_n),
        cmocka_unit_test(intended_shares_leave_out_nodes_that_are_not_up),
        cmocka_unit_test(a_ring_that_takes_no_keys_has_no_shares_and_fails_the_test),
        cmocka_unit_test(bad_tests_are_refused),
        cmocka_unit_test(long_runs_report_progress_and_can_be_stopped),
        cmocka_unit_test(advice_names_the_cure_for_each_layout),
        cmocka_unit_test(advice_tells_clumped_keys_from_chance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

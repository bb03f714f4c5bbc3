/* The simulation: its counters against the requests it shows, and the policies against theory. */
#include "analysis/power.h"
#include "rings.h"

static rondo_sim *sim_of(const char *scheme, const char *list, rondo_sim_options options) {
    rondo_ring *ring = ring_with(scheme, strcmp(scheme, "rondo") == 0 ? "slots=16384 " : "", list);
    rondo_sim *sim = NULL;
    assert_ok(rondo_sim_new(ring, &options, &sim, &error));
    rondo_ring_release(ring);
    return sim;
}

static rondo_sim_request step(rondo_sim *sim) {
    rondo_sim_request request;
    assert_ok(rondo_sim_step(sim, &request, &error));
    return request;
}

enum {
    USERS = 40,
    MAX_SERVERS = 64,
    UNSEEN = 0xFFFE
};

/* What follows from the requests alone. A user's first home is learnt from the first outcome. */
typedef struct ledger {
    rondo_sim_counters counters;
    rondo_index home[USERS];
    bool lost_data[USERS];
    uint64_t served[MAX_SERVERS];
} ledger;

static void enter(ledger *l, size_t user, rondo_index server, rondo_sim_outcome outcome, bool on) {
    assert_int_equal(outcome == RONDO_LOST, !on);
    if (!on) {
        l->counters.lost++;
        return;
    }
    if (l->home[user] != UNSEEN) {
        assert_int_equal(outcome == RONDO_REACHED_DATA, l->home[user] == server);
    }
    l->counters.served++;
    l->counters.reached_data += outcome == RONDO_REACHED_DATA;
    l->counters.users_lost_data += outcome == RONDO_MISSED_DATA && !l->lost_data[user];
    l->lost_data[user] |= outcome == RONDO_MISSED_DATA;
    l->home[user] = server;
    l->served[server]++;
}

static void shake(rondo_sim *sim, ledger *ledgers, uint64_t *seed) {
    size_t count = rondo_ring_count(rondo_sim_ring(sim));
    if (random_below(seed, 20) == 0 && count < MAX_SERVERS) {
        char address[32];
        sprintf(address, "10.1.0.%zu:1", count);
        assert_ok(rondo_sim_join(sim, &(rondo_node){.address = address, .weight = 1}, &error));
        return;
    }
    size_t server = random_below(seed, (uint32_t)count);
    bool on = !rondo_sim_is_on(sim, server);
    assert_ok(rondo_sim_switch(sim, server, on, &error));
    for (size_t i = 0; !on && i < (size_t)RONDO_POLICIES * USERS; i++) {
        rondo_index *home = &ledgers[i / USERS].home[i % USERS];
        *home = *home == server ? RONDO_NO_NODE : *home;
    }
}

static void check_ledger(const rondo_sim *sim, rondo_policy policy, const ledger *l,
                         const double *fair) {
    rondo_sim_counters counters = rondo_sim_count(sim, policy);
    assert_int_equal(counters.served, l->counters.served);
    assert_int_equal(counters.reached_data, l->counters.reached_data);
    assert_int_equal(counters.users_lost_data, l->counters.users_lost_data);
    assert_int_equal(counters.lost, l->counters.lost);
    assert_true(counters.lost > 0 && counters.reached_data > 0);
    double peak = 0;
    for (size_t i = 0; i < MAX_SERVERS; i++) {
        assert_int_equal(rondo_sim_served(sim, policy, i), l->served[i]);
        peak = fair[i] > 0 ? fmax(peak, (double)l->served[i] / fair[i]) : peak;
    }
    assert_near(counters.peak_load, peak, 1e-9);
}

static void add_fair_shares(const rondo_sim *sim, double *fair) {
    size_t on = 0;
    for (size_t i = 0; i < MAX_SERVERS; i++) {
        on += rondo_sim_is_on(sim, i);
    }
    for (size_t i = 0; i < MAX_SERVERS; i++) {
        fair[i] += rondo_sim_is_on(sim, i) ? 1 / (double)on : 0;
    }
}

TEST(the_counters_follow_from_the_requests) {
    const char *const schemes[] = {"rondo", "ketama", "riak"};
    for (uint64_t seed = 0, round = 0; round < COUNT_OF(schemes); round++) {
        rondo_sim *sim =
            sim_of(schemes[round], servers(3, 0),
                   (rondo_sim_options){.users = USERS, .notice_after = 30, .in_flight = 20});
        ledger ledgers[RONDO_POLICIES] = {0};
        double fair[MAX_SERVERS] = {0};
        for (size_t i = 0; i < (size_t)RONDO_POLICIES * USERS; i++) {
            ledgers[i / USERS].home[i % USERS] = UNSEEN;
        }
        for (size_t i = 0; i < 20000; i++) {
            if (random_below(&seed, 100) == 0) {
                shake(sim, ledgers, &seed);
            }
            add_fair_shares(sim, fair);
            rondo_sim_request sent = step(sim);
            for (size_t p = 0; p < RONDO_POLICIES; p++) {
                enter(&ledgers[p], sent.user, sent.server[p], sent.outcome[p],
                      rondo_sim_is_on(sim, sent.server[p]));
            }
        }
        for (rondo_policy policy = 0; policy < RONDO_POLICIES; policy++) {
            check_ledger(sim, policy, &ledgers[policy], fair);
        }
        rondo_sim_free(sim);
    }
}

TEST(each_policy_is_what_it_says) {
    const char *list = "a:1\nb:1 state=down\nc:1\nd:1\n";
    const rondo_index up[] = {0, 2, 3};
    rondo_sim *sim = sim_of("ketama", list, (rondo_sim_options){.users = 500});
    rondo_ring *ring = ring_of("ketama", list);
    rondo_router *router = router_over(ring);
    for (size_t i = 0; i < 1000; i++) {
        rondo_sim_request sent = step(sim);
        char text[32];
        rondo_key key = {text, (size_t)sprintf(text, "user-%zu", sent.user + 1)};
        assert_int_equal(sent.server[RONDO_POLICY_ROUND_ROBIN], up[i % 3]);
        assert_int_equal(sent.server[RONDO_POLICY_MODULO],
                         up[(rondo_hash(RONDO_HASH_MD5, key.bytes, key.len) >> 32) % 3]);
        assert_int_equal(sent.server[RONDO_POLICY_RING], assigned(router, key, 1).nodes[0]);
        for (rondo_policy policy = RONDO_POLICY_MODULO; policy <= RONDO_POLICY_RING; policy++) {
            assert_int_equal(rondo_sim_place(sim, policy, sent.user), sent.server[policy]);
            assert_int_equal(sent.outcome[policy], RONDO_REACHED_DATA);
        }
    }
    assert_ok(rondo_sim_switch(sim, 1, true, &error));
    assert_ok(rondo_sim_run(sim, 400, NULL, 0, NULL, &error));
    assert_int_equal(rondo_sim_served(sim, RONDO_POLICY_ROUND_ROBIN, 1), 100);
    assert_true(rondo_sim_served(sim, RONDO_POLICY_RING, 1) > 50);
    assert_int_equal(rondo_sim_place(sim, RONDO_POLICY_RANDOM, 0), RONDO_NO_NODE);
    rondo_router_free(router);
    rondo_ring_release(ring);
    rondo_sim_free(sim);
}

TEST(every_policy_honours_weights) {
    const char *const lists[] = {"a 1\nb 2\nc 5\nd 0\n", "a 0.001\nb 0.002\nc 0.005\nd 0\n",
                                 "a 1e50\nb 2e50\nc 5e50\nd 0\n"};
    const double shares[] = {1.0 / 8, 2.0 / 8, 5.0 / 8, 0};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        rondo_sim *sim = sim_of("rondo", lists[i], (rondo_sim_options){0});
        assert_ok(rondo_sim_run(sim, 40000, NULL, 0, NULL, &error));
        for (rondo_policy policy = 0; policy < RONDO_POLICIES; policy++) {
            for (size_t server = 0; server < COUNT_OF(shares); server++) {
                assert_near((double)rondo_sim_served(sim, policy, server) / 40000, shares[server],
                            policy == RONDO_POLICY_ROUND_ROBIN ? 0 : shares[server] / 10);
            }
        }
        rondo_sim_free(sim);
    }
}

TEST(a_join_costs_the_ring_one_share_and_modulo_nearly_everyone) {
    rondo_sim *sim = sim_of("rondo", servers(9, 0), (rondo_sim_options){.users = 5000});
    rondo_sim_event join = {0, RONDO_SIM_JOIN, "10.9.9.9:1"};
    assert_ok(rondo_sim_run(sim, 60000, &join, 1, NULL, &error));
    assert_near((double)rondo_sim_count(sim, RONDO_POLICY_RING).users_lost_data, 500, 70);
    assert_near((double)rondo_sim_count(sim, RONDO_POLICY_MODULO).users_lost_data, 4500, 70);
    assert_near((double)rondo_sim_count(sim, RONDO_POLICY_RANDOM).reached_data, 6000, 300);
    rondo_sim_free(sim);
}

TEST(requests_are_lost_until_a_failure_is_noticed) {
    rondo_sim *sim = sim_of("rondo", servers(4, 0), (rondo_sim_options){.notice_after = 40});
    rondo_sim_event events[] = {{100, RONDO_SIM_FAIL, "10.0.0.2:11211"},
                                {500, RONDO_SIM_RETURN, "10.0.0.2:11211"},
                                {600, RONDO_SIM_FAIL, "10.0.0.2:11211"},
                                {620, RONDO_SIM_RETURN, "10.0.0.2:11211"}};
    assert_ok(rondo_sim_run(sim, 1000, events, COUNT_OF(events), NULL, &error));
    assert_int_equal(rondo_sim_count(sim, RONDO_POLICY_ROUND_ROBIN).lost, 10 + 5);
    assert_near((double)rondo_sim_served(sim, RONDO_POLICY_ROUND_ROBIN, 1), 580 / 4.0, 1);
    rondo_sim_free(sim);
}

TEST(bounded_load_caps_a_hot_user) {
    rondo_sim *sim = sim_of("rondo", servers(10, 0), (rondo_sim_options){.skew = 1.5});
    assert_ok(rondo_sim_run(sim, 50000, NULL, 0, NULL, &error));
    assert_true(rondo_sim_count(sim, RONDO_POLICY_RING).peak_load > 3.5);
    assert_near(rondo_sim_count(sim, RONDO_POLICY_BOUNDED).peak_load, 1.25, 0.02);
    rondo_sim_free(sim);
}

TEST(users_ask_by_their_skew_and_their_repeats) {
    const rondo_key keys[] = {{"a", 1}, {NULL, 0}, {"a", 1}, {"ab", 2}};
    const double odds[][3] = {{2, 1, 1}, {1 + 1 / 3.0, 1 / 2.0, 1 / 4.0}};
    for (size_t skew = 0; skew < 2; skew++) {
        rondo_sim *sim =
            sim_of("ketama", servers(2, 0),
                   (rondo_sim_options){.users = 4, .keys = keys, .skew = (double)skew});
        assert_int_equal(rondo_sim_users(sim), 3);
        double asked[3] = {0};
        for (size_t i = 0; i < 40000; i++) {
            asked[step(sim).user] += 1.0 / 40000;
        }
        for (size_t user = 0; user < 3; user++) {
            double share = odds[skew][user] / (odds[skew][0] + odds[skew][1] + odds[skew][2]);
            assert_near(asked[user], share, sampling_slack(share, 40000));
        }
        rondo_sim_free(sim);
    }
}

TEST(powers_agree_with_libm) {
    uint64_t seed = 3;
    for (size_t i = 0; i < 10000; i++) {
        double x = ldexp(1 + random_fraction(&seed), (int)random_below(&seed, 50) - 25);
        double y = 20 * random_fraction(&seed) - 10;
        assert_near(power(x, y) / pow(x, y), 1, 1e-9);
    }
}

TEST(bad_options_and_events_are_refused_and_a_run_can_be_stopped) {
    rondo_ring *ring = ring_of("ketama", "a:1\nb:1\n");
    rondo_sim *sim = NULL;
    const rondo_sim_options invalid[] = {
        {.skew = -1}, {.skew = NAN}, {.load_factor = 0.5}, {.keys = &(rondo_key){0}}};
    for (size_t i = 0; i < COUNT_OF(invalid); i++) {
        assert_fails(rondo_sim_new(ring, &invalid[i], &sim, &error), RONDO_ERR_INVALID, "");
    }
    assert_fails(rondo_sim_new(ring, &(rondo_sim_options){.users = SIZE_MAX}, &sim, &error),
                 RONDO_ERR_LIMIT, "users");
    assert_ok(rondo_sim_new(ring, NULL, &sim, &error));
    rondo_sim_event events[] = {
        {5, RONDO_SIM_FAIL, "b:1"}, {4, RONDO_SIM_JOIN, "a:1"}, {6, RONDO_SIM_FAIL, "c:1"}};
    assert_fails(rondo_sim_run(sim, 9, events, 2, NULL, &error), RONDO_ERR_INVALID, "order");
    assert_fails(rondo_sim_run(sim, 4, events, 1, NULL, &error), RONDO_ERR_INVALID, "only 4");
    assert_fails(rondo_sim_run(sim, 9, events + 2, 1, NULL, &error), RONDO_ERR_NOT_FOUND, "c:1");
    assert_fails(rondo_sim_run(sim, 9, events + 1, 1, NULL, &error), RONDO_ERR_EXISTS, "a:1");
    assert_fails(rondo_sim_switch(sim, 2, false, &error), RONDO_ERR_NOT_FOUND, "server 2");
    assert_int_equal(rondo_sim_count(sim, RONDO_POLICY_RING).served, 4);
    assert_fails(rondo_sim_run(sim, UINT64_MAX, NULL, 0,
                               &(rondo_progress){watch, &(watcher){.stop_at = 3}}, &error),
                 RONDO_ERR_CANCELLED, "cancelled");
    rondo_sim_free(sim);
    rondo_ring_release(ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_counters_follow_from_the_requests),
        cmocka_unit_test(each_policy_is_what_it_says),
        cmocka_unit_test(every_policy_honours_weights),
        cmocka_unit_test(a_join_costs_the_ring_one_share_and_modulo_nearly_everyone),
        cmocka_unit_test(requests_are_lost_until_a_failure_is_noticed),
        cmocka_unit_test(bounded_load_caps_a_hot_user),
        cmocka_unit_test(users_ask_by_their_skew_and_their_repeats),
        cmocka_unit_test(powers_agree_with_libm),
        cmocka_unit_test(bad_options_and_events_are_refused_and_a_run_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

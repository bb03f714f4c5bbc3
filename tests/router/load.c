/* Bounded load. */
#include "fleet.h"

enum {
    REQUESTS = 50000,
    MOST_IN_FLIGHT = 1000
};

static rondo_router *bounded(rondo_draft *draft, uint32_t load_floor) {
    rondo_router_options options = rondo_router_defaults();
    options.load_factor = 1.25;
    options.load_floor = load_floor;
    return router_on(draft, &options);
}

typedef struct outcome {
    uint64_t peak;
    size_t spills;
} outcome;

/* Keep `in_flight` requests open, each new one in place of any other. Frees the router. */
static outcome drive(rondo_router *router, uint32_t in_flight, double hot_share) {
    rondo_lease leases[MOST_IN_FLIGHT] = {0};
    uint64_t seed = in_flight;
    outcome seen = {0};
    for (size_t i = 0; i < REQUESTS; i++) {
        rondo_lease *lease = &leases[i < in_flight ? i : random_below(&seed, in_flight)];
        rondo_router_release(router, *lease);
        answer got = ask_at(router, random_fraction(&seed) < hot_share ? REQUESTS : i, 0);
        assert_ok(got.status);
        *lease = rondo_router_acquire(router, got.nodes[0]);
        uint64_t load = rondo_router_load(router, got.nodes[0]);
        seen.peak = load > seen.peak ? load : seen.peak;
        seen.spills += got.reason == RONDO_REASON_SPILL;
    }
    assert_int_equal(rondo_router_counters(router).load, in_flight);
    rondo_router_free(router);
    return seen;
}

TEST(the_cap_holds_with_one_key_as_three_tenths_of_the_traffic) {
    const char *const schemes[] = {"rondo", "ketama", "riak"};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        assert_int_equal(drive(bounded(fleet_draft(schemes[i], 0, 10, 0), 4), 200, 0.3).peak, 25);
    }
    assert_int_equal(drive(bounded(fleet_draft("rondo", 0, 96, 3), 4), 768, 0.3).peak, 10);
    assert_int_equal(drive(bounded(fleet_draft("ketama", 0, 96, 0), 4), 768, 0.3).peak, 10);
    assert_true(drive(router_on(fleet_draft("rondo", 0, 10, 0), NULL), 200, 0.3).peak > 70);
}

TEST(with_many_nodes_and_few_requests_some_node_is_always_eligible) {
    assert_int_equal(drive(bounded(fleet_draft("rondo", 0, 300, 0), 0), 7, 0.9).peak, 1);
    assert_int_equal(drive(bounded(fleet_draft("rondo", 0, 300, 0), 4), 7, 0.9).peak, 4);
}

TEST(the_floor_keeps_light_traffic_at_home) {
    assert_true(drive(bounded(fleet_draft("rondo", 0, 10, 0), 4), 10, 0).spills < REQUESTS / 20);
    assert_true(drive(bounded(fleet_draft("rondo", 0, 10, 0), 0), 10, 0).spills > REQUESTS / 10);
}

TEST(a_heavier_node_has_a_higher_cap) {
    rondo_draft *draft = fleet_draft("rondo", 0, 5, 0);
    add_numbered(draft, 5, -1, (rondo_node){.weight = 5});
    rondo_router *router = bounded(draft, 4);
    size_t key = 0;
    while (ask_at(router, key, 0).nodes[0] != 5) {
        key++;
    }
    for (size_t i = 0; i < 800; i++) {
        rondo_router_acquire(router, ask_at(router, key, 0).nodes[0]);
    }
    assert_int_equal(rondo_router_load(router, 5), 500);
    rondo_router_free(router);
}

TEST(a_node_that_admits_no_keys_yet_does_not_lower_the_others_caps) {
    rondo_router_options options = rondo_router_defaults();
    options.load_factor = 1.25;
    options.slow_start_ms = 60000;
    rondo_draft *draft = fleet_draft("rondo", 0, 3, 0);
    add_numbered(draft, 3, -1, (rondo_node){.weight = 3, .joined_ms = 1});
    assert_true(drive(router_on(draft, &options), 600, 0).spills < REQUESTS / 100);
}

TEST(pinned_requests_count_but_never_spill) {
    rondo_router *router = bounded(fleet_draft("rondo", 0, 5, 0), 4);
    answer home = ask_at(router, 1, 0);
    word pin = numbered("n", home.nodes[0]);
    for (size_t i = 0; i < 100; i++) {
        assert_same_nodes(ask(router, 1, (rondo_request){.pin = pin.text}), home);
        rondo_router_acquire(router, home.nodes[0]);
    }
    answer spilled = ask_at(router, 1, 0);
    assert_int_equal(spilled.reason, RONDO_REASON_SPILL);
    assert_int_equal(spilled.nodes[0], home.nodes[1]);
    assert_int_equal(spilled.nodes[1], home.nodes[0]);
    rondo_router_free(router);
}

static uint64_t count_in(void *counts, rondo_index node) {
    return ((const uint64_t *)counts)[node];
}

TEST(the_callers_own_counts_replace_the_routers) {
    rondo_router *router = bounded(fleet_draft("rondo", 0, 5, 0), 4);
    answer home = ask_at(router, 1, 0);
    rondo_router_report_load(router, home.nodes[1], 1000);
    uint64_t counts[5] = {0};
    counts[home.nodes[0]] = 20;
    rondo_loads loads = {20, count_in, counts};
    assert_int_equal(ask(router, 1, (rondo_request){.loads = &loads}).nodes[0], home.nodes[1]);
    assert_same_nodes(ask_at(router, 1, 0), home);

    /* Counts that do not add up can leave no node with room. Then the key stays at home. */
    loads = (rondo_loads){0, count_in, (uint64_t[]){9, 9, 9, 9, 9}};
    assert_same_nodes(ask(router, 1, (rondo_request){.loads = &loads}), home);
    rondo_router_free(router);
}

TEST(a_lease_outlives_swaps_and_never_counts_against_a_node_that_rejoined) {
    rondo_router *router = bounded(fleet_draft("rondo", 0, 5, 0), 4);
    rondo_lease leaving = rondo_router_acquire(router, 0);
    rondo_lease staying = rondo_router_acquire(router, 4);
    swap_to(router, fleet_draft("rondo", 2, 5, 0));
    assert_int_equal(rondo_router_counters(router).load, 1);
    assert_int_equal(rondo_router_load(router, 2), 1);
    rondo_router_release(router, staying);
    assert_int_equal(rondo_router_load(router, 2), 0);

    swap_to(router, fleet_draft("rondo", 0, 5, 0));
    rondo_router_acquire(router, 0);
    rondo_router_release(router, leaving);
    rondo_router_release(router, staying);
    assert_int_equal(rondo_router_counters(router).load, 1);
    rondo_router_free(router);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cap_holds_with_one_key_as_three_tenths_of_the_traffic),
        cmocka_unit_test(with_many_nodes_and_few_requests_some_node_is_always_eligible),
        cmocka_unit_test(the_floor_keeps_light_traffic_at_home),
        cmocka_unit_test(a_heavier_node_has_a_higher_cap),
        cmocka_unit_test(a_node_that_admits_no_keys_yet_does_not_lower_the_others_caps),
        cmocka_unit_test(pinned_requests_count_but_never_spill),
        cmocka_unit_test(the_callers_own_counts_replace_the_routers),
        cmocka_unit_test(a_lease_outlives_swaps_and_never_counts_against_a_node_that_rejoined),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

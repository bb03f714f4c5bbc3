/* The cache as its user sees it. */
#include "fleet.h"

static rondo_router *caching(uint32_t entries) {
    rondo_router_options options = rondo_router_defaults();
    options.cache_entries = entries;
    return router_on(fleet_draft("rondo", 0, 8, 0), &options);
}

TEST(entries_come_in_recency_order_and_the_oldest_makes_way) {
    enum {
        CAPACITY = 5
    };
    rondo_router *router = caching(CAPACITY);
    size_t recent[CAPACITY + 1];
    rondo_counters wanted = {0};
    uint64_t seed = 1;
    for (size_t i = 0; i < 2000; i++) {
        size_t key = random_below(&seed, 9);
        size_t at = 0;
        while (at < wanted.cache_entries && recent[at] != key) {
            at++;
        }
        bool hit = at < wanted.cache_entries;
        memmove(&recent[1], recent, at * sizeof *recent);
        recent[0] = key;
        wanted.cache_hits += hit;
        wanted.cache_evictions += at == CAPACITY;
        wanted.cache_entries += !hit && at < CAPACITY;

        answer got = ask_at(router, key, 0);
        assert_int_equal(got.cached, hit);
        rondo_cache_entry entries[CAPACITY + 1];
        assert_int_equal(rondo_router_cache(router, entries, CAPACITY + 1), wanted.cache_entries);
        assert_memory_equal(entries[0].nodes, got.nodes, 3 * sizeof *got.nodes);
        for (at = 0; at < wanted.cache_entries; at++) {
            assert_memory_equal(entries[at].key.bytes, numbered("key-", recent[at]).text, 5);
        }
    }
    rondo_counters counters = rondo_router_counters(router);
    assert_int_equal(counters.cache_hits, wanted.cache_hits);
    assert_int_equal(counters.cache_misses, 2000 - wanted.cache_hits);
    assert_int_equal(counters.cache_evictions, wanted.cache_evictions);
    assert_int_equal(counters.cache_entries, CAPACITY);
    rondo_router_free(router);
}

TEST(a_new_epoch_empties_it) {
    rondo_router *router = caching(5);
    rondo_cache_entry entry;
    ask_at(router, 1, 0);
    uint64_t epoch = rondo_router_counters(router).epoch;
    rondo_router_mark_down(router, 3);
    assert_true(rondo_router_counters(router).epoch > epoch);
    assert_int_equal(rondo_router_cache(router, &entry, 1), 0);
    assert_false(ask_at(router, 1, 0).cached);
    swap_to(router, fleet_draft("rondo", 0, 9, 0));
    assert_int_equal(rondo_router_counters(router).cache_entries, 0);
    rondo_router_free(router);
}

TEST(pins_apply_after_it_and_a_deeper_request_misses) {
    rondo_router *router = caching(5);
    answer first = ask_at(router, 1, 0);
    word pin = numbered("n", first.nodes[2]);
    answer pinned = ask(router, 1, (rondo_request){.pin = pin.text});
    assert_true(pinned.cached && pinned.nodes[0] == first.nodes[2]);
    assert_same_nodes(ask_at(router, 1, 0), first);
    assert_false(ask(router, 1, (rondo_request){.replicas = 5}).cached);
    answer shorter = ask(router, 1, (rondo_request){.replicas = 2});
    assert_true(shorter.cached && shorter.count == 2);
    rondo_router_free(router);
}

TEST(keys_up_to_the_limit_are_told_apart_by_every_byte) {
    rondo_router *router = caching(10000);
    for (size_t round = 0; round < 2; round++) {
        for (size_t len = 0; len <= RONDO_MAX_CACHED_KEY_BYTES + 1; len++) {
            for (size_t odd = 0; odd <= len; odd++) {
                char key[RONDO_MAX_CACHED_KEY_BYTES + 2] = {0};
                key[odd] = 1;
                rondo_assignment got;
                assert_ok(rondo_router_assign(router, len > 0 ? key : NULL, len,
                                              &(rondo_request){0}, &got, &error));
                assert_int_equal(got.cached, round == 1 && len <= RONDO_MAX_CACHED_KEY_BYTES);
                assert_int_equal(got.nodes[0],
                                 rondo_ring_owner(rondo_router_ring(router), key, len));
            }
        }
    }
    rondo_router_free(router);
}

TEST(by_default_it_is_on_only_for_slow_hashes_and_its_size_can_change) {
    rondo_router *router = caching(RONDO_CACHE_AUTO);
    assert_int_equal(rondo_router_counters(router).cache_capacity, 0);
    swap_to(router, fleet_draft("ketama", 0, 8, 0));
    assert_true(rondo_router_counters(router).cache_capacity > 0);
    rondo_router_options options = rondo_router_get_options(router);
    options.cache_entries = 1;
    assert_ok(rondo_router_set_options(router, &options, &error));
    ask_at(router, 1, 0);
    ask_at(router, 2, 0);
    assert_int_equal(rondo_router_counters(router).cache_evictions, 1);
    rondo_router_free(router);
}

TEST(by_default_it_rests_while_it_misses_and_wakes_to_try_again) {
    rondo_router *router = router_on(fleet_draft("ketama", 0, 8, 0), NULL);
    for (size_t key = 0; key < 100000; key++) {
        ask_at(router, key, 0);
    }
    uint64_t misses = rondo_router_counters(router).cache_misses;
    assert_in_range(misses, 1, 20000);
    for (size_t i = 0; i < 600000; i++) {
        ask_at(router, i % 1000, 0);
    }
    assert_int_equal(rondo_router_counters(router).cache_misses, misses + 1000);
    assert_true(ask_at(router, 1, 0).cached);
    rondo_router_free(router);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(entries_come_in_recency_order_and_the_oldest_makes_way),
        cmocka_unit_test(a_new_epoch_empties_it),
        cmocka_unit_test(pins_apply_after_it_and_a_deeper_request_misses),
        cmocka_unit_test(keys_up_to_the_limit_are_told_apart_by_every_byte),
        cmocka_unit_test(by_default_it_is_on_only_for_slow_hashes_and_its_size_can_change),
        cmocka_unit_test(by_default_it_rests_while_it_misses_and_wakes_to_try_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

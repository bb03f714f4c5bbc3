/* Who is in a list: owners, backups, stand-ins, pins, retries and slow start. */
#include "fleet.h"

enum {
    KEYS = 4000
};

static const char *const one_of_each_layout[] = {"rondo", "ketama", "riak"};

static rondo_draft *with_state(rondo_draft *draft, size_t index, rondo_state node_state) {
    rondo_node node = *rondo_draft_node(draft, index);
    node.state = node_state;
    assert_ok(rondo_draft_replace(draft, index, &node, &error));
    return draft;
}

TEST(a_healthy_list_is_the_start_of_the_order) {
    const char *const slot_counts[] = {"1024", "262144", "1048576"};
    for (size_t i = 0; i < 2 * COUNT_OF(slot_counts); i++) {
        rondo_draft *draft = fleet_draft("rondo", 0, i % 2 == 0 ? 7 : 300, 0);
        assert_ok(rondo_draft_set_option(draft, "slots", slot_counts[i / 2], &error));
        rondo_router *router = router_on(draft, NULL);
        char key[300] = {0};
        for (size_t len = 0; len < sizeof key; len++) {
            rondo_request request = {.replicas = 1 + len % 5};
            rondo_index order[5];
            rondo_assignment got;
            rondo_ring_order(rondo_router_ring(router), key, len, 5, order);
            assert_ok(
                rondo_router_assign(router, len > 0 ? key : NULL, len, &request, &got, &error));
            assert_int_equal(got.count, request.replicas);
            assert_memory_equal(got.nodes, order, got.count * sizeof *order);
        }
        rondo_router_free(router);
    }
}

TEST(keys_with_one_hash_tag_share_a_list) {
    rondo_draft *draft = fleet_draft("rondo", 0, 50, 3);
    assert_ok(rondo_draft_set_option(draft, "hash-tag", "{}", &error));
    rondo_router *router = router_on(draft, NULL);
    answer bare = ask_at(router, 7, 0);
    rondo_assignment tagged;
    assert_ok(rondo_router_assign(router, "a{key-7}b", 9, &(rondo_request){0}, &tagged, &error));
    assert_memory_equal(tagged.nodes, bare.nodes, 3 * sizeof *bare.nodes);
    rondo_router_free(router);
}

/* A list of four is worked out afresh. The sizes lie on both sides of each width of table. */
TEST(remembered_lists_are_those_worked_out_afresh) {
    const size_t sizes[] = {4, 256, 257, 1024, 1025};
    rondo_router *router = router_on(empty_draft("rondo"), NULL);
    for (size_t i = 0; i < 2 * COUNT_OF(sizes); i++) {
        swap_to(router, fleet_draft("rondo", 0, sizes[i / 2], i % 2 * 3));
        for (size_t round = 0; round < 6; round++) {
            rondo_router_mark_down(router, (rondo_index)(round / 2 * (sizes[i / 2] / 4)));
            for (size_t key = 0; key < (round < 4 ? KEYS : 20); key++) {
                answer four = ask(router, key, (rondo_request){.replicas = 4});
                four.nodes[3] = RONDO_NO_NODE;
                assert_same_nodes(ask_at(router, key, 0), four);
            }
        }
        swap_to(router, empty_draft("rondo"));
    }
    rondo_router_free(router);
}

TEST(a_batch_gives_what_single_keys_do) {
    static word texts[1000];
    static rondo_key keys[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        texts[i] = numbered("key-", i);
        keys[i] = (rondo_key){texts[i].text, strlen(texts[i].text)};
    }
    for (size_t i = 0; i < 4 * COUNT_OF(one_of_each_layout); i++) {
        rondo_router *router =
            router_on(fleet_draft(one_of_each_layout[i / 4], 0, 9, i % 2 * 3), NULL);
        rondo_router_mark_down(router, i & 2 ? 5 : RONDO_NO_NODE);
        for (size_t replicas = 1; replicas <= 4; replicas++) {
            static rondo_index nodes[4 * COUNT_OF(texts)];
            static rondo_reason reasons[COUNT_OF(texts)];
            rondo_request request = {.replicas = replicas};
            assert_ok(rondo_router_assign_batch(router, keys, COUNT_OF(keys), &request, nodes,
                                                reasons, &error));
            for (size_t key = 0; key < COUNT_OF(keys); key++) {
                answer single = ask(router, key, request);
                assert_memory_equal(&nodes[key * replicas], single.nodes, replicas * sizeof *nodes);
                assert_int_equal(reasons[key], single.reason);
            }
        }
        rondo_router_free(router);
    }
}

TEST(low_ram_and_pressure_never_displace_an_owner) {
    rondo_router *router = router_on(fleet_draft("rondo", 0, 6, 0), NULL);
    answer before = ask_at(router, 1, 0);
    rondo_health ill = {.low_ram = true, .pressure_until_ms = RONDO_FOREVER};
    rondo_router_set_health(router, before.nodes[0], &ill);
    assert_same_nodes(ask_at(router, 1, 0), before);
    rondo_router_free(router);
}

TEST(the_first_backup_takes_over_and_no_other_primary_changes) {
    for (size_t i = 0; i < COUNT_OF(one_of_each_layout); i++) {
        rondo_router *healthy = router_on(fleet_draft(one_of_each_layout[i], 0, 12, 4), NULL);
        rondo_router *hurt = router_on(fleet_draft(one_of_each_layout[i], 0, 12, 4), NULL);
        rondo_router_mark_down(hurt, 7);
        for (size_t key = 0; key < KEYS; key++) {
            answer before = ask_at(healthy, key, 0);
            answer after = ask_at(hurt, key, 0);
            bool orphaned = before.nodes[0] == 7;
            assert_int_equal(after.nodes[0], before.nodes[orphaned]);
            assert_int_equal(after.reason, orphaned ? RONDO_REASON_STAND_IN : RONDO_REASON_OWNER);
            for (size_t at = 0; at < 3; at++) {
                assert_int_equal(names(after, before.nodes[at]), before.nodes[at] != 7);
            }
        }
        rondo_router_free(healthy);
        rondo_router_free(hurt);
    }
}

TEST(backups_find_the_other_zones_however_small) {
    rondo_draft *draft = fleet_draft("rondo", 0, 1000, 1);
    add_numbered(draft, 1000, 1, (rondo_node){.weight = 1});
    add_numbered(draft, 1001, 2, (rondo_node){.weight = 1e-6});
    rondo_router *router = router_on(draft, NULL);
    for (size_t key = 0; key < KEYS; key++) {
        answer got = ask_at(router, key, 0);
        assert_true(got.count == 3 && names(got, 1000) && names(got, 1001));
    }
    rondo_router_free(router);
}

TEST(a_down_node_is_never_returned_whatever_pins_ramps_and_spills_are_in_play) {
    rondo_router_options options = rondo_router_defaults();
    options.load_factor = 1;
    options.load_floor = 0;
    options.slow_start_ms = KEYS;
    for (size_t i = 0; i < COUNT_OF(one_of_each_layout); i++) {
        rondo_draft *draft = with_state(fleet_draft(one_of_each_layout[i], 0, 4, 2), 0, RONDO_DOWN);
        add_numbered(draft, 4, 0, (rondo_node){.weight = 1, .joined_ms = 1});
        add_numbered(draft, 5, 1, (rondo_node){.weight = 1, .joined_ms = 1});
        rondo_router *router = router_on(draft, &options);
        rondo_router_mark_down(router, 4);
        size_t spills = 0;
        for (size_t key = 0; key < KEYS; key++) {
            word pin = numbered("n", key % 12);
            answer got = ask(router, key, (rondo_request){(int64_t)key, 6, .pin = pin.text});
            assert_ok(got.status);
            assert_false(names(got, 0) || names(got, 4));
            rondo_router_acquire(router, got.nodes[0]);
            spills += got.reason == RONDO_REASON_SPILL;
        }
        assert_true(spills > 100);
        rondo_router_free(router);
    }
}

TEST(with_every_node_down_the_error_says_so) {
    for (size_t scheme = 0; rondo_scheme_name(scheme) != NULL; scheme++) {
        rondo_router *router = router_on(fleet_draft(rondo_scheme_name(scheme), 0, 4, 0), NULL);
        for (rondo_index node = 0; node < 4; node++) {
            assert_ok(ask_at(router, 1, 0).status);
            rondo_router_mark_down(router, node);
        }
        answer got = ask(router, 1, (rondo_request){.pin = "n2"});
        assert_fails(got.status, RONDO_ERR_ALL_DOWN, "every node is down");
        assert_int_equal(got.count, 0);
        rondo_router_free(router);
    }
}

TEST(strict_mode_names_the_owner_that_is_down) {
    rondo_router_options options = rondo_router_defaults();
    options.strict = true;
    rondo_router *router = router_on(fleet_draft("rondo", 0, 5, 0), &options);
    answer before = ask_at(router, 1, 0);
    rondo_router_mark_down(router, before.nodes[0]);
    assert_fails(ask_at(router, 1, 0).status, RONDO_ERR_OWNER_DOWN,
                 numbered("owner 'n", before.nodes[0]).text);
    word pin = numbered("n", before.nodes[2]);
    assert_int_equal(ask(router, 1, (rondo_request){.pin = pin.text}).nodes[0], before.nodes[2]);
    rondo_router_free(router);
}

TEST(a_draining_node_keeps_its_pinned_keys_and_takes_no_others) {
    rondo_router *router =
        router_on(with_state(fleet_draft("rondo", 0, 3, 0), 1, RONDO_DRAINING), NULL);
    for (size_t key = 0; key < 100; key++) {
        assert_false(names(ask_at(router, key, 0), 1));
        assert_int_equal(ask(router, key, (rondo_request){.pin = "n1"}).nodes[0], 1);
    }
    rondo_router_mark_down(router, 0);
    rondo_router_mark_down(router, 2);
    assert_fails(ask_at(router, 1, 0).status, RONDO_ERR_ALL_DOWN, "down or draining");
    assert_int_equal(ask(router, 1, (rondo_request){.pin = "10.0.0.2:11211"}).count, 1);
    rondo_router_free(router);
}

TEST(a_pin_can_be_an_address_that_only_one_node_has) {
    rondo_draft *draft = fleet_draft("rondo", 0, 40, 0);
    for (size_t i = 0; i < 40; i += 4) {
        word name = numbered("twin", i);
        word address;
        snprintf(address.text, sizeof address.text, "%s", rondo_draft_node(draft, i)->address);
        rondo_node twin = {.address = address.text, .name = name.text, .weight = 1};
        assert_ok(rondo_draft_add(draft, &twin, &error));
    }
    rondo_router *router = router_on(draft, NULL);
    for (size_t i = 0; i < 40; i++) {
        const char *address = rondo_ring_node(rondo_router_ring(router), i)->address;
        answer got = ask(router, 1, (rondo_request){.pin = address});
        assert_int_equal(got.reason, i % 4 == 0 ? RONDO_REASON_OWNER : RONDO_REASON_PINNED);
        assert_true(i % 4 == 0 || got.nodes[0] == i);
    }
    assert_int_equal(ask(router, 1, (rondo_request){.pin = "gone"}).reason, RONDO_REASON_OWNER);
    rondo_router_free(router);
}

TEST(retries_go_down_the_list_and_end_on_a_node_under_pressure) {
    rondo_router *router = router_on(fleet_draft("rondo", 0, 10, 3), NULL);
    rondo_index pressed = ask_at(router, 1, 0).nodes[1];
    rondo_router_set_health(router, pressed, &(rondo_health){.pressure_until_ms = 1});
    answer whole = ask(router, 1, (rondo_request){.replicas = 10});
    assert_int_equal(whole.count, 9);
    whole.nodes[9] = pressed;
    rondo_request retry = {.replicas = 1, .tried = whole.nodes};
    for (; retry.tried_count < 10; retry.tried_count++) {
        assert_int_equal(ask(router, 1, retry).nodes[0], whole.nodes[retry.tried_count]);
    }
    assert_fails(ask(router, 1, retry).status, RONDO_ERR_ALL_DOWN, "has been tried");
    rondo_router_free(router);
}

TEST(slow_start_moves_a_growing_fraction_of_keys_each_once) {
    rondo_router_options options = rondo_router_defaults();
    options.slow_start_ms = 10000;
    rondo_router *router = router_on(fleet_draft("rondo", 0, 6, 3), &options);
    static rondo_index homes[KEYS];
    for (size_t key = 0; key < KEYS; key++) {
        homes[key] = ask_at(router, key, 0).nodes[0];
    }
    rondo_draft *draft = fleet_draft("rondo", 0, 6, 3);
    add_numbered(draft, 6, 0, (rondo_node){.weight = 2, .joined_ms = 50000});
    swap_to(router, draft);

    size_t moved = 0;
    for (size_t tenths = 0; tenths <= 10; tenths++) {
        for (size_t key = 0; key < KEYS; key++) {
            rondo_index primary = ask_at(router, key, 50000 + 1000 * (int64_t)tenths).nodes[0];
            assert_true(primary == homes[key] || primary == 6);
            moved += primary != homes[key];
            homes[key] = primary;
        }
        size_t expected = KEYS / 4 * tenths / 10;
        assert_in_range(moved, expected * 3 / 4, expected * 5 / 4);
    }
    for (size_t key = 0; key < KEYS; key++) {
        word text = numbered("key-", key);
        assert_int_equal(homes[key],
                         rondo_ring_owner(rondo_router_ring(router), text.text, strlen(text.text)));
    }
    rondo_router_free(router);
}

TEST(a_ring_whose_nodes_all_just_joined_has_no_ramp) {
    rondo_router_options options = rondo_router_defaults();
    options.slow_start_ms = 10000;
    rondo_draft *draft = empty_draft("rondo");
    for (size_t i = 0; i < 4; i++) {
        add_numbered(draft, i, -1, (rondo_node){.weight = 1, .joined_ms = 5000});
    }
    rondo_router *router = router_on(draft, &options);
    for (size_t key = 0; key < 100; key++) {
        assert_int_equal(ask_at(router, key, 5000).reason, RONDO_REASON_OWNER);
    }
    rondo_router_free(router);
}

TEST(a_preference_list_keeps_its_repeats_and_fallbacks_whatever_the_ram) {
    const char *const owners[] = {"n0", "n1", "n2", "n3", "n0", "n1", "n2", "n3"};
    rondo_chash *chash = NULL;
    assert_ok(rondo_chash_from_owners(owners, COUNT_OF(owners), &chash, &error));
    rondo_draft *draft = fleet_draft("riak", 0, 4, 2);
    assert_ok(rondo_draft_set_owners(draft, chash, &error));
    rondo_chash_release(chash);
    rondo_router *router = router_on(draft, NULL);
    rondo_router_mark_down(router, 0);
    rondo_router_mark_down(router, 1);
    rondo_router_set_health(router, 3, &(rondo_health){.low_ram = true, .pressure_until_ms = 1});
    uint64_t top = UINT64_MAX;
    rondo_index nodes[3];
    assert_ok(rondo_router_assign_hashed_batch(router, &top, 1, &(rondo_request){0}, nodes, NULL,
                                               &error));
    assert_memory_equal(nodes, ((rondo_index[]){2, 3, 2}), sizeof nodes);
    rondo_router_free(router);
}

TEST(an_empty_ring_and_requests_past_the_limits_are_refused) {
    rondo_router *router = router_on(empty_draft("rondo"), NULL);
    assert_fails(ask_at(router, 1, 0).status, RONDO_ERR_EMPTY, "no nodes");
    swap_to(router, fleet_draft("rondo", 0, 4, 0));
    assert_int_equal(ask(router, 1, (rondo_request){.replicas = RONDO_MAX_NODES}).count, 4);
    assert_fails(ask(router, 1, (rondo_request){.replicas = SIZE_MAX}).status, RONDO_ERR_LIMIT,
                 "65535");
    static char text[RONDO_MAX_KEY_BYTES + 1];
    rondo_key key = {text, sizeof text};
    rondo_request request = {0};
    rondo_assignment got;
    rondo_index nodes[3];
    assert_ok(rondo_router_assign(router, text, sizeof text - 1, &request, &got, &error));
    assert_fails(rondo_router_assign(router, text, sizeof text, &request, &got, &error),
                 RONDO_ERR_LIMIT, "1 MiB");
    assert_fails(rondo_router_assign_batch(router, &key, 1, &request, nodes, NULL, &error),
                 RONDO_ERR_LIMIT, "1 MiB");
    rondo_router_free(router);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_healthy_list_is_the_start_of_the_order),
        cmocka_unit_test(keys_with_one_hash_tag_share_a_list),
        cmocka_unit_test(remembered_lists_are_those_worked_out_afresh),
        cmocka_unit_test(a_batch_gives_what_single_keys_do),
        cmocka_unit_test(low_ram_and_pressure_never_displace_an_owner),
        cmocka_unit_test(the_first_backup_takes_over_and_no_other_primary_changes),
        cmocka_unit_test(backups_find_the_other_zones_however_small),
        cmocka_unit_test(a_down_node_is_never_returned_whatever_pins_ramps_and_spills_are_in_play),
        cmocka_unit_test(with_every_node_down_the_error_says_so),
        cmocka_unit_test(strict_mode_names_the_owner_that_is_down),
        cmocka_unit_test(a_draining_node_keeps_its_pinned_keys_and_takes_no_others),
        cmocka_unit_test(a_pin_can_be_an_address_that_only_one_node_has),
        cmocka_unit_test(retries_go_down_the_list_and_end_on_a_node_under_pressure),
        cmocka_unit_test(slow_start_moves_a_growing_fraction_of_keys_each_once),
        cmocka_unit_test(a_ring_whose_nodes_all_just_joined_has_no_ramp),
        cmocka_unit_test(a_preference_list_keeps_its_repeats_and_fallbacks_whatever_the_ram),
        cmocka_unit_test(an_empty_ring_and_requests_past_the_limits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

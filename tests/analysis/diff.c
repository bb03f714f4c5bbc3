/* Diffs, against a slow and obvious model. */
#include "rings.h"

enum {
    MAX_ADDRESSES = 16, /* `10.0.0.N:1` has the number N, and 0 is no node */
    MAX_REPLICAS = 4
};

typedef struct model {
    double share_before[MAX_ADDRESSES];
    double share_after[MAX_ADDRESSES];
    double moves[MAX_ADDRESSES][MAX_ADDRESSES];
    double copies_gained[MAX_ADDRESSES];
    double copies_lost[MAX_ADDRESSES];
    double moved;
    double lists_changed;
    double cold;
} model;

typedef struct list {
    size_t at[MAX_REPLICAS];
} list;

static size_t number_of(const rondo_node *node) {
    return node == NULL ? 0 : strtoul(node->address + strlen("10.0.0."), NULL, 10);
}

static list list_of(const rondo_ring *ring, const rondo_index *nodes, size_t count) {
    list made = {{0}};
    for (size_t i = 0; i < count; i++) {
        made.at[i] = number_of(rondo_ring_node(ring, nodes[i]));
    }
    return made;
}

static bool holds(list l, size_t address) {
    return l.at[0] == address || l.at[1] == address || l.at[2] == address || l.at[3] == address;
}

static void model_add(model *m, list before, list after, double share) {
    m->share_before[before.at[0]] += share;
    m->share_after[after.at[0]] += share;
    m->lists_changed += memcmp(&before, &after, sizeof before) != 0 ? share : 0;
    if (before.at[0] != after.at[0]) {
        m->moves[before.at[0]][after.at[0]] += share;
        m->moved += share;
        m->cold += after.at[0] != 0 && !holds(before, after.at[0]) ? share : 0;
    }
    for (size_t address = 1; address < MAX_ADDRESSES; address++) {
        m->copies_gained[address] += holds(after, address) && !holds(before, address) ? share : 0;
        m->copies_lost[address] += holds(before, address) && !holds(after, address) ? share : 0;
    }
}

/* Over 2^10 evenly spaced hashes, or over `count` keys. */
static model model_of(const rondo_ring *before, const rondo_ring *after, size_t replicas,
                      const rondo_key *keys, size_t count) {
    model m = {0};
    rondo_router *routers[2] = {router_over(before), router_over(after)};
    for (size_t i = 0; i < count; i++) {
        list lists[2];
        for (size_t side = 0; side < 2; side++) {
            const rondo_ring *ring = rondo_router_ring(routers[side]);
            uint64_t hash = (uint64_t)i << 54 | 12345;
            rondo_index nodes[MAX_REPLICAS] = {RONDO_NO_NODE, RONDO_NO_NODE, RONDO_NO_NODE,
                                               RONDO_NO_NODE};
            rondo_assignment answer = {.nodes = nodes, .count = replicas};
            if (keys == NULL) {
                rondo_router_assign_hashed_batch(routers[side], &hash, 1,
                                                 &(rondo_request){.replicas = replicas}, nodes,
                                                 NULL, NULL);
            } else {
                answer = assigned(routers[side], keys[i], replicas);
            }
            lists[side] = list_of(ring, answer.nodes, answer.count);
        }
        model_add(&m, lists[0], lists[1], 1.0 / (double)count);
    }
    rondo_router_free(routers[0]);
    rondo_router_free(routers[1]);
    return m;
}

static void check_moves(const rondo_diff *diff, const model *m, double slack) {
    double moves[MAX_ADDRESSES][MAX_ADDRESSES] = {{0}};
    const rondo_move *move;
    for (size_t i = 0; (move = rondo_diff_move_at(diff, i)) != NULL; i++) {
        assert_true(move->share > 0);
        assert_true(i == 0 || move->share <= rondo_diff_move_at(diff, i - 1)->share);
        moves[number_of(move->from)][number_of(move->to)] += move->share;
    }
    for (size_t from = 0; from < MAX_ADDRESSES; from++) {
        for (size_t to = 0; to < MAX_ADDRESSES; to++) {
            assert_near(moves[from][to], m->moves[from][to], slack);
        }
    }
}

static void check_model(const rondo_diff *diff, const model *m, double slack) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    double least = 0;
    double copies = 0;
    for (size_t address = 0; address < MAX_ADDRESSES; address++) {
        least += fmax(0, m->share_after[address] - m->share_before[address]);
        copies += m->copies_gained[address];
    }
    assert_near(summary->moved, m->moved, slack);
    assert_near(summary->least, least, 2 * slack);
    assert_near(summary->needless, m->moved - least, 2 * slack);
    assert_near(summary->lists_changed, m->lists_changed, slack);
    assert_near(summary->copies_made, copies, 2 * slack);
    assert_near(summary->cold, m->cold, slack);
    const rondo_diff_node *node;
    for (size_t i = 0; (node = rondo_diff_node_at(diff, i)) != NULL; i++) {
        size_t address = number_of(node->before != NULL ? node->before : node->after);
        assert_near(node->share_before, m->share_before[address], slack);
        assert_near(node->share_after, m->share_after[address], slack);
        assert_near(node->gained - node->lost, node->share_after - node->share_before, slack);
        assert_near(node->copies_gained, m->copies_gained[address], slack);
        assert_near(node->copies_lost, m->copies_lost[address], slack);
    }
    check_moves(diff, m, slack);
}

/* Up to 9 nodes of mixed states, zones and weights; named ones may share an address. */
static rondo_ring *random_ring(const char *scheme, const char *options, uint64_t *seed) {
    rondo_draft *draft = draft_with(scheme, options, "");
    bool zoned = random_below(seed, 2);
    bool named = strcmp(scheme, "rondo") == 0 && random_below(seed, 3) == 0;
    uint32_t present = random_below(seed, 12) == 0 ? 1 : 8;
    for (size_t i = 1; i <= 9; i++) {
        char address[32];
        char name[] = {'n', (char)('0' + i), '\0'};
        char zone[] = {'z', (char)('0' + i % 3), '\0'};
        sprintf(address, "10.0.0.%zu:1", named ? 1 + (size_t)random_below(seed, 9) : i);
        uint32_t fate = random_below(seed, 10);
        rondo_node node = {.address = address,
                           .name = named ? name : NULL,
                           .zone = zoned ? zone : NULL,
                           .weight = 1 + (random_below(seed, 5) == 0),
                           .state = fate < 3 ? (rondo_state)fate : RONDO_UP};
        if (random_below(seed, 10) < present) {
            assert_ok(rondo_draft_add(draft, &node, &error));
        }
    }
    return finished(draft);
}

/* Takes the rings. */
static rondo_diff *diff_of(rondo_ring *before, rondo_ring *after, size_t replicas) {
    rondo_diff *diff = NULL;
    rondo_diff_options options = {.replicas = replicas, .samples = 100000};
    assert_ok(rondo_diff_rings(before, after, &options, NULL, &diff, &error));
    rondo_ring_release(before);
    rondo_ring_release(after);
    return diff;
}

TEST(exact_diffs_equal_a_count_of_every_slot_or_partition) {
    uint64_t seed = 1;
    for (size_t round = 0; round < 300; round++) {
        const char *scheme = round % 3 == 0 ? "riak" : "rondo";
        const char *options = round % 3 == 0 ? "partitions=32 " : "slots=1024 ";
        size_t replicas = 1 + random_below(&seed, MAX_REPLICAS);
        rondo_ring *before = random_ring(scheme, options, &seed);
        rondo_ring *after = random_ring(scheme, options, &seed);
        model m = model_of(before, after, replicas, NULL, 1024);
        rondo_diff *diff = diff_of(before, after, replicas);
        assert_int_equal(rondo_diff_summarize(diff)->method, RONDO_DIFF_EXACT);
        check_model(diff, &m, 0);
        rondo_diff_free(diff);
    }
}

TEST(diffs_between_schemes_predict_real_keys) {
    static const struct {
        const char *before, *before_options, *after, *after_options;
        rondo_diff_method method;
    } pairs[] = {
        {"ketama", "", "libmemcached", "", RONDO_DIFF_EXACT},
        {"ketama", "", "uhashring-ketama", "", RONDO_DIFF_EXACT},
        {"nginx", "", "dalli", "", RONDO_DIFF_EXACT},
        {"uhashring", "", "uhashring", "", RONDO_DIFF_EXACT},
        {"twemproxy", "key-hash=crc32 ", "twemproxy", "key-hash=crc32 ", RONDO_DIFF_EXACT},
        {"rondo", "slots=1024 ", "rondo", "slots=8192 ", RONDO_DIFF_EXACT},
        {"ketama", "", "rondo", "slots=1024 ", RONDO_DIFF_SAMPLED},
        {"twemproxy", "", "twemproxy", "key-hash=crc16 ", RONDO_DIFF_SAMPLED},
        {"riak", "bucket=a ", "riak", "bucket=b ", RONDO_DIFF_SAMPLED},
    };
    enum {
        KEYS = 1 << 15
    };
    uint64_t seed = 2;
    for (size_t i = 0; i < 2 * COUNT_OF(pairs); i++) {
        size_t replicas = i % 2 == 0 ? 1 : 3;
        rondo_ring *before = random_ring(pairs[i / 2].before, pairs[i / 2].before_options, &seed);
        rondo_ring *after = random_ring(pairs[i / 2].after, pairs[i / 2].after_options, &seed);
        bool empty = rondo_ring_count(before) == 0 || rondo_ring_count(after) == 0;
        model m = model_of(before, after, replicas, random_keys(KEYS), KEYS);

        rondo_diff *counted = NULL;
        assert_ok(rondo_diff_start(before, after, replicas, &counted, &error));
        assert_ok(rondo_diff_add_keys(counted, random_keys(KEYS), KEYS, NULL, NULL, &error));
        assert_ok(rondo_diff_finish(counted, &error));
        check_model(counted, &m, 0);
        rondo_diff_free(counted);

        rondo_diff *diff = diff_of(before, after, replicas);
        assert_int_equal(rondo_diff_summarize(diff)->method,
                         empty ? RONDO_DIFF_EXACT : pairs[i / 2].method);
        check_model(diff, &m, sampling_slack(0.5, KEYS));
        rondo_diff_free(diff);
    }
}

static rondo_diff_summary summary_of(rondo_ring *before, rondo_ring *after, size_t replicas) {
    rondo_diff *diff = diff_of(before, after, replicas);
    rondo_diff_summary summary = *rondo_diff_summarize(diff);
    rondo_diff_free(diff);
    return summary;
}

static rondo_diff_summary growth(const char *scheme, size_t from, size_t to, size_t zones,
                                 size_t replicas) {
    rondo_ring *before = ring_of(scheme, servers(from, zones));
    return summary_of(before, ring_of(scheme, servers(to, zones)), replicas);
}

TEST(a_join_is_needless_only_where_the_scheme_recounts_points) {
    rondo_diff_summary clean = growth("rondo", 24, 25, 0, 1);
    assert_near(clean.moved, 1.0 / 25, 0.002);
    assert_near(clean.needless, 0, 0);
    assert_near(growth("libmemcached", 23, 24, 0, 1).needless, 0, 0);
    assert_near(growth("libmemcached", 24, 25, 0, 1).needless, 0.022, 0.005);
}

TEST(zones_leave_some_of_a_removed_nodes_keys_without_a_copy) {
    assert_near(growth("rondo", 30, 29, 0, 3).cold, 0, 0);
    rondo_diff_summary zoned = growth("rondo", 30, 29, 3, 3);
    assert_near(zoned.cold / zoned.moved, 9.0 / 29, 0.02);
}

TEST(a_new_address_moves_keys_and_a_new_label_does_not) {
    rondo_ring *before = ring_of("rondo", "10.0.0.1:1 1 a\n10.0.0.2:1 1 b\n");
    rondo_diff_summary moved =
        summary_of(before, ring_of("rondo", "10.0.0.1:1 1 a\n10.0.0.3:1 1 b\n"), 1);
    assert_near(moved.moved, 0.5, 0.01);
    assert_near(moved.readdressed, moved.moved, 0);

    before = ring_of("ketama", "10.0.0.1:1 1 a\n10.0.0.2:1 1 b\n");
    assert_near(summary_of(before, ring_of("ketama", "10.0.0.2:1 1 a\n10.0.0.1:1\n"), 1).moved, 0,
                0);
}

TEST(a_sample_states_its_margin_and_what_it_cannot_show) {
    rondo_ring *before = ring_of("ketama", servers(10, 0));
    rondo_diff_summary plain = summary_of(before, ring_of("rondo", servers(10, 0)), 1);
    assert_int_equal(plain.keys, 100000);
    assert_near(plain.margin, 1.96 * sqrt(0.9 * 0.1 / 100000), 0.00005);
    assert_null(plain.caveat);

    before = ring_of("ketama", servers(10, 0));
    rondo_diff_summary tags =
        summary_of(before, ring_with("ketama", "hash-tag={} ", servers(10, 0)), 1);
    assert_int_equal(tags.method, RONDO_DIFF_SAMPLED);
    assert_true(tags.moved == 0 && tags.margin > 0);
    assert_non_null(strstr(tags.caveat, "hash tags differ"));
}

TEST(transfers_are_those_of_the_claim) {
    rondo_ring *before = ring_with("riak", "partitions=4096 ", servers(6, 0));
    rondo_draft *draft = draft_with("riak", "partitions=4096 ", servers(8, 0));
    rondo_plan *plan = NULL;
    assert_ok(rondo_draft_set_owners(draft, rondo_draft_owners(rondo_ring_draft(before)), &error));
    assert_ok(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, &plan, &error));
    rondo_diff *diff = diff_of(before, finished(draft), 1);
    assert_int_equal(rondo_diff_summarize(diff)->transfers, plan->transfer_count);
    assert_near(rondo_diff_summarize(diff)->moved, (double)plan->transfer_count / 4096, 0);
    for (size_t i = 0; i < plan->transfer_count; i++) {
        const rondo_diff_transfer *transfer = rondo_diff_transfer_at(diff, i);
        assert_int_equal(transfer->partition, plan->transfers[i]);
        assert_string_equal(transfer->from->address,
                            rondo_chash_owner(plan->before, plan->transfers[i]));
        assert_string_equal(transfer->to->address,
                            rondo_chash_owner(plan->owners, plan->transfers[i]));
    }
    assert_null(rondo_diff_transfer_at(diff, plan->transfer_count));
    rondo_plan_free(plan);
    rondo_diff_free(diff);
}

static bool refuse(void *context, const rondo_key_change *change) {
    *(rondo_key *)context = change->key;
    return false;
}

TEST(a_diff_over_keys_can_go_on_after_finishing_or_be_stopped) {
    rondo_ring *before = ring_of("ketama", "a:1\n");
    rondo_ring *after = ring_of("ketama", "b:1\n");
    rondo_diff *diff = NULL;
    assert_fails(rondo_diff_start(before, after, 65, &diff, &error), RONDO_ERR_LIMIT, "at most 64");
    assert_ok(rondo_diff_start(before, after, 1, &diff, &error));
    for (size_t round = 0; round < 3; round++) {
        assert_ok(rondo_diff_finish(diff, &error));
        assert_int_equal(rondo_diff_summarize(diff)->keys_moved, 5 * round);
        assert_near(rondo_diff_summarize(diff)->least, round > 0, 0);
        assert_ok(rondo_diff_add_keys(diff, random_keys(5), 5, NULL, NULL, &error));
    }
    rondo_key seen = {0};
    assert_fails(rondo_diff_add_keys(diff, random_keys(5), 5, refuse, &seen, &error),
                 RONDO_ERR_CANCELLED, "cancelled");
    assert_ptr_equal(seen.bytes, random_keys(1)->bytes);
    rondo_diff_free(diff);
    rondo_ring_release(before);
    rondo_ring_release(after);
}

TEST(a_diff_can_be_stopped_at_any_report) {
    rondo_ring *rings[] = {ring_of("ketama", servers(20, 0)), ring_of("ketama", servers(21, 0)),
                           ring_of("nginx", servers(21, 0))};
    for (size_t i = 1; i < COUNT_OF(rings); i++) {
        rondo_diff *diff = NULL;
        watcher w = {0};
        for (size_t stop_at = 1; diff == NULL; stop_at++) {
            w = (watcher){.stop_at = stop_at};
            rondo_status status =
                rondo_diff_rings(rings[0], rings[i], &(rondo_diff_options){.samples = 5000},
                                 &(rondo_progress){watch, &w}, &diff, &error);
            assert_int_equal(status, w.reports == stop_at ? RONDO_ERR_CANCELLED : RONDO_OK);
        }
        assert_true(w.reports >= 4 && w.part == 1);
        rondo_diff_free(diff);
    }
    for (size_t i = 0; i < COUNT_OF(rings); i++) {
        rondo_ring_release(rings[i]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_diffs_equal_a_count_of_every_slot_or_partition),
        cmocka_unit_test(diffs_between_schemes_predict_real_keys),
        cmocka_unit_test(a_join_is_needless_only_where_the_scheme_recounts_points),
        cmocka_unit_test(zones_leave_some_of_a_removed_nodes_keys_without_a_copy),
        cmocka_unit_test(a_new_address_moves_keys_and_a_new_label_does_not),
        cmocka_unit_test(a_sample_states_its_margin_and_what_it_cannot_show),
        cmocka_unit_test(transfers_are_those_of_the_claim),
        cmocka_unit_test(a_diff_over_keys_can_go_on_after_finishing_or_be_stopped),
        cmocka_unit_test(a_diff_can_be_stopped_at_any_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

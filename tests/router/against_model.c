/* Long seeded runs of every operation, through two handles, with the model beside them. */
#include "fleet.h"
#include "model.h"

enum {
    KEYS = 40, /* few, so that the cache and the memo get hits */
    MOST_LEASES = 200
};

typedef struct held {
    rondo_lease lease;
    size_t number;
    bool counts; /* its node has not left the ring since */
} held;

typedef struct run {
    uint64_t seed;
    const char *scheme;
    uint32_t most_nodes;
    uint32_t cache_entries;
    int64_t now_ms;
    model model;
    rondo_router *handles[2];
    held leases[MOST_LEASES];
    size_t lease_count;
} run;

static size_t reasons_seen[RONDO_REASONS];
static size_t cached_answers;

static uint32_t below(run *r, size_t bound) {
    return random_below(&r->seed, (uint32_t)bound);
}

static bool one_in(run *r, uint32_t n) {
    return below(r, n) == 0;
}

static rondo_router *any_handle(run *r) {
    return r->handles[below(r, 2)];
}

/* ---- Changes ---- */

static int zone_for(run *r, uint32_t style, size_t number) {
    switch (style) {
    case 0:
        return (int)(number % 3);
    case 1:
        return one_in(r, 15) ? (int)below(r, 3) : -1; /* lopsided */
    case 2:
        return (int)below(r, r->most_nodes);
    default:
        return -1;
    }
}

static bool takes_weights(rondo_draft *empty) {
    rondo_node heavy = {.address = "10.0.0.1:11211", .weight = 2};
    bool taken = rondo_draft_add(empty, &heavy, NULL) == RONDO_OK;
    rondo_draft_clear(empty);
    return taken;
}

static rondo_ring *random_ring(run *r) {
    rondo_draft *draft = empty_draft(r->scheme);
    bool weighted = one_in(r, 2) && takes_weights(draft);
    bool slots = rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS;
    uint32_t style = below(r, 5);
    uint32_t count = one_in(r, 4) ? below(r, 5) : r->most_nodes;
    uint32_t shift = below(r, r->most_nodes);
    for (uint32_t i = 0; i < count; i++) {
        rondo_node node = {
            .weight = !weighted ? 1 : 1 + below(r, 3) - (slots && i > 0),
            .state = one_in(r, 8) ? RONDO_DRAINING + below(r, 2) : RONDO_UP,
            .joined_ms = one_in(r, 4) ? r->now_ms - below(r, 4000) + 500 : 0,
        };
        if (i == 0 || !one_in(r, 10)) {
            size_t number = (i + shift) % r->most_nodes;
            add_numbered(draft, number, zone_for(r, style, number), node);
        }
    }
    return built(draft);
}

static void swap_ring(run *r) {
    rondo_ring_release(r->model.ring);
    r->model.ring = random_ring(r);
    assert_ok(rondo_router_set_ring(any_handle(r), r->model.ring, &error));
    for (size_t number = 0; number < r->most_nodes; number++) {
        if (rondo_draft_find(rondo_ring_draft(r->model.ring), numbered("n", number).text) ==
            RONDO_NO_NODE) {
            r->model.nodes[number] = (model_node){0};
            for (size_t i = 0; i < r->lease_count; i++) {
                r->leases[i].counts = r->leases[i].counts && r->leases[i].number != number;
            }
        }
    }
}

static void change_options(run *r) {
    r->model.options = (rondo_router_options){
        .min_free_ram_mb = 100 * below(r, 6),
        .hysteresis_mb = 50 * below(r, 4),
        .pressure_failures = 1 + below(r, 4),
        .pressure_window_ms = 1000 * (1 + below(r, 10)),
        .load_factor = one_in(r, 3) ? 1 + 0.25 * below(r, 3) : 0,
        .load_floor = below(r, 5),
        .slow_start_ms = one_in(r, 2) ? 4096 : 0, /* its fractions add up without rounding */
        .cache_entries = r->cache_entries,
        .strict = one_in(r, 5),
    };
    assert_ok(rondo_router_set_options(any_handle(r), &r->model.options, &error));
    for (size_t number = 0; number < r->most_nodes; number++) {
        model_judge_ram(&r->model, &r->model.nodes[number]);
    }
}

static void mark_down_for_a_while(run *r, rondo_router *router, rondo_index node,
                                  model_node *twin) {
    rondo_health health = rondo_router_health(router, node, r->now_ms);
    assert_int_equal(health.low_ram, twin->low);
    assert_int_equal(health.free_ram_mb, twin->free_ram_mb);
    assert_int_equal(health.down_until_ms != 0, twin->down_until_ms > r->now_ms);
    assert_int_equal(health.pressure_until_ms != 0, model_is_pressed(&r->model, twin, r->now_ms));
    health.down_until_ms = twin->down_until_ms = r->now_ms + 1 + below(r, 3000);
    twin->failure_count = health.failure_count;
    rondo_router_set_health(router, node, &health);
}

typedef enum change {
    REPORT_RAM,
    FAIL_ONCE,
    MARK_UP,
    MARK_DOWN,
    MARK_DOWN_FOR_A_WHILE,
    REPORT_LOAD,
    ACQUIRE,
    CHANGES
} change;

/* The handle may be on an older ring, with nodes that have left. */
static void change_node(run *r, rondo_router *router, rondo_index node, change kind) {
    size_t number = model_number(rondo_router_ring(router), node);
    bool present = rondo_draft_find(rondo_ring_draft(r->model.ring), numbered("n", number).text) !=
                   RONDO_NO_NODE;
    model_node *twin = present ? &r->model.nodes[number] : &(model_node){0};
    if (kind == REPORT_RAM) {
        twin->reported = true;
        twin->free_ram_mb = 50 * below(r, 16);
        model_judge_ram(&r->model, twin);
        rondo_router_report_ram(router, node, twin->free_ram_mb, r->now_ms);
    } else if (kind == FAIL_ONCE) {
        model_fail(twin, r->now_ms);
        rondo_router_record_failure(router, node, r->now_ms);
    } else if (kind == MARK_UP) {
        twin->down_until_ms = 0;
        rondo_router_mark_up(router, node);
    } else if (kind == MARK_DOWN) {
        twin->down_until_ms = INT64_MAX;
        rondo_router_mark_down(router, node);
    } else if (kind == MARK_DOWN_FOR_A_WHILE) {
        mark_down_for_a_while(r, router, node, twin);
    } else if (kind == REPORT_LOAD) {
        twin->reported_load = one_in(r, 3) ? below(r, 30) : 0;
        rondo_router_report_load(router, node, (uint32_t)twin->reported_load);
    } else if (r->lease_count < MOST_LEASES) {
        twin->leases++;
        r->leases[r->lease_count++] = (held){rondo_router_acquire(router, node), number, present};
    }
    assert_int_equal(rondo_router_load(router, node),
                     present ? twin->leases + twin->reported_load : 0);
}

/* Now and then it strikes nearly every node, so that few of one kind are left. */
static void change_nodes(run *r) {
    rondo_router *router = any_handle(r);
    size_t count = rondo_ring_count(rondo_router_ring(router));
    change kind = below(r, CHANGES);
    if (one_in(r, kind == MARK_UP ? 3 : 20)) {
        for (size_t node = 0; node < count; node++) {
            change_node(r, router, (rondo_index)node, one_in(r, 30) ? MARK_UP : kind);
        }
    } else if (count > 0) {
        rondo_index node = (rondo_index)below(r, count);
        for (size_t times = 1 + below(r, 3); times > 0; times--) {
            change_node(r, router, node, kind);
        }
    }
}

static void release(run *r) {
    if (r->lease_count > 0) {
        held *chosen = &r->leases[below(r, r->lease_count)];
        rondo_router_release(any_handle(r), chosen->lease);
        r->model.nodes[chosen->number].leases -= chosen->counts;
        *chosen = r->leases[--r->lease_count];
    }
}

/* ---- Questions ---- */

static void check_list(const model_answer *wanted, const rondo_index *nodes, size_t count,
                       rondo_reason reason) {
    assert_int_equal(count, wanted->count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(nodes[i], wanted->nodes[i]);
    }
    assert_string_equal(rondo_reason_name(reason), rondo_reason_name(wanted->reason));
}

static void check_batch(rondo_router *router, rondo_key key, const rondo_request *request,
                        const model_answer *wanted) {
    size_t replicas = request->replicas != 0 ? request->replicas : 3;
    rondo_index nodes[2 * MODEL_NODES];
    rondo_reason reasons[2];
    assert_int_equal(rondo_router_assign_batch(router, (rondo_key[]){key, key}, 2, request, nodes,
                                               reasons, &error),
                     wanted->status);
    for (size_t i = 0; i < 2 && wanted->status != RONDO_ERR_EMPTY; i++) {
        check_list(wanted, &nodes[i * replicas], wanted->count, reasons[i]);
        for (size_t at = wanted->count; at < replicas; at++) {
            assert_int_equal(nodes[i * replicas + at], RONDO_NO_NODE);
        }
    }
}

static bool same_zone(const rondo_ring *ring, rondo_index a, rondo_index b) {
    const char *left = rondo_ring_node(ring, a)->zone;
    const char *right = rondo_ring_node(ring, b)->zone;
    return strcmp(left != NULL ? left : "", right != NULL ? right : "") == 0;
}

/* Each reason for a skip must be true of the node. */
static void check_skip(const run *r, const rondo_request *request, const rondo_index *order,
                       size_t at, rondo_reason reason) {
    const rondo_ring *ring = r->model.ring;
    const rondo_node *node = rondo_ring_node(ring, order[at]);
    const model_node *twin = &r->model.nodes[model_number(ring, order[at])];
    bool zone_came_first = false;
    for (size_t i = 0; i < at; i++) {
        zone_came_first = zone_came_first || same_zone(ring, order[i], order[at]);
    }
    bool holds[RONDO_REASONS] = {
        [RONDO_REASON_DOWN] = node->state == RONDO_DOWN || twin->down_until_ms > r->now_ms,
        [RONDO_REASON_DRAINING] = node->state == RONDO_DRAINING,
        [RONDO_REASON_PRESSURE] = model_is_pressed(&r->model, twin, r->now_ms),
        [RONDO_REASON_LOW_RAM] =
            request->own_minimum ? twin->free_ram_mb < request->min_free_ram_mb : twin->low,
        [RONDO_REASON_SAME_ZONE] = zone_came_first,
        [RONDO_REASON_OVERLOADED] = twin->leases + twin->reported_load > 0,
        [RONDO_REASON_JOINING] =
            r->now_ms<node->joined_ms + r->model.options.slow_start_ms, [RONDO_REASON_TRIED] =
                                                                            request->tried_count> 0,
        [RONDO_REASON_NOT_NEEDED] = true,
    };
    if (!holds[reason]) {
        fail_msg("%s was skipped as %s", node->name, rondo_reason_name(reason));
    }
}

static void check_explanation(const run *r, rondo_router *router, rondo_key key,
                              const rondo_request *request, const model_answer *wanted) {
    rondo_explanation why;
    assert_int_equal(rondo_router_explain(router, key.bytes, key.len, request, &why, &error),
                     wanted->status);
    rondo_index nodes[MODEL_NODES + 1];
    for (size_t i = 0; i < why.taken_count; i++) {
        nodes[i] = why.taken[i].node;
        reasons_seen[why.taken[i].reason]++;
    }
    check_list(wanted, nodes, why.taken_count,
               why.taken_count > 0 ? why.taken[0].reason : RONDO_REASON_DOWN);
    rondo_index order[MODEL_NODES];
    rondo_ring_order_hashed(r->model.ring, why.hash, MODEL_NODES, order);
    for (size_t i = 0; i < why.walk_count; i++) {
        assert_int_equal(why.walk[i].node, order[i]);
        reasons_seen[why.walk[i].reason]++;
        if (why.walk[i].place >= 0) {
            assert_int_equal(nodes[why.walk[i].place], order[i]);
        } else {
            check_skip(r, request, order, i, why.walk[i].reason);
        }
    }
    reasons_seen[why.pin.reason] += request->pin != NULL;
}

static void ask_both(run *r) {
    word text = numbered("key-", below(r, KEYS));
    rondo_key key = {text.text, strlen(text.text)};
    bool empty = rondo_ring_depth(r->model.ring) == 0;
    uint64_t hash = empty ? 0 : rondo_ring_hash(r->model.ring, key.bytes, key.len);
    word pin = numbered("n", below(r, r->most_nodes));
    rondo_request request = {
        .now_ms = r->now_ms,
        .replicas = one_in(r, 20) ? below(r, min_size(r->most_nodes + 3, 50)) : below(r, 5),
        .pin = one_in(r, 6) ? pin.text : NULL,
        .own_minimum = one_in(r, 6),
        .min_free_ram_mb = 200 * below(r, 5),
    };
    model_answer before = model_assign(&r->model, hash, &request);
    if (one_in(r, 6)) {
        request.tried = before.nodes;
        request.tried_count = below(r, before.count + 1);
    }
    model_answer wanted = request.tried ? model_assign(&r->model, hash, &request) : before;

    rondo_router *router = any_handle(r);
    rondo_assignment got;
    assert_int_equal(rondo_router_assign(router, key.bytes, key.len, &request, &got, &error),
                     wanted.status);
    check_list(&wanted, got.nodes, got.count, got.reason);
    cached_answers += got.cached;
    if (one_in(r, 3)) {
        check_batch(any_handle(r), key, &request, &wanted);
        check_explanation(r, any_handle(r), key, &request, &wanted);
    }
}

static void step(run *r) {
    if (one_in(r, 400)) {
        swap_ring(r);
    } else if (one_in(r, 150)) {
        change_options(r);
    } else if (one_in(r, 5)) {
        change_nodes(r);
    } else if (one_in(r, 30)) {
        release(r);
    } else if (one_in(r, 10)) {
        r->now_ms += 100 * below(r, 6);
    } else {
        ask_both(r);
    }
}

static void run_both(const char *scheme, uint32_t most_nodes, size_t steps) {
    static uint64_t seed;
    for (uint32_t cache_entries = 0; cache_entries <= 16; cache_entries += 16) {
        run r = {++seed, scheme, most_nodes, cache_entries, .now_ms = 1000000};
        r.model.ring = random_ring(&r);
        assert_ok(rondo_router_new(r.model.ring, NULL, &r.handles[0], &error));
        assert_ok(rondo_router_share(r.handles[0], &r.handles[1], &error));
        change_options(&r);
        for (size_t i = 0; i < steps; i++) {
            step(&r);
        }
        rondo_router_free(r.handles[0]);
        rondo_router_free(r.handles[1]);
        rondo_ring_release(r.model.ring);
    }
}

TEST(every_scheme_agrees_with_the_model) {
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        run_both(rondo_scheme_name(i), 9, 20000);
    }
}

TEST(slots_agree_with_the_model_at_every_size_under_each_kernel) {
    FOR_EACH_KERNEL {
        run_both("rondo", 5, 40000);
        run_both("rondo", 40, 20000);
        run_both("rondo", 300, 1500);
    }
}

TEST(larger_rings_of_the_other_layouts_agree_with_the_model) {
    run_both("ketama", 60, 10000);
    run_both("riak", 20, 10000);
}

TEST(the_runs_met_every_reason_and_the_cache) {
    for (rondo_reason reason = 0; reason < RONDO_REASONS; reason++) {
        if (reasons_seen[reason] < 50) {
            fail_msg("%s came up %zu times", rondo_reason_name(reason), reasons_seen[reason]);
        }
    }
    assert_true(cached_answers > 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_scheme_agrees_with_the_model),
        cmocka_unit_test(slots_agree_with_the_model_at_every_size_under_each_kernel),
        cmocka_unit_test(larger_rings_of_the_other_layouts_agree_with_the_model),
        cmocka_unit_test(the_runs_met_every_reason_and_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

/* Each allocation of librondo fails in turn: an error or the right answer, and never a leak. */
#include "failing_allocator.h"
#include "support/check.h"

#include <rondo/claim.h>
#include <rondo/router.h>
#include <rondo/simulate.h>

#define SERVERS                                                                                    \
    "192.0.2.1:1 zone=a, 192.0.2.2:1 zone=b, 192.0.2.3:1 zone=c, 192.0.2.4:1 zone=d, "             \
    "192.0.2.5:1 zone=a, 192.0.2.6:1 zone=b, 192.0.2.7:1 zone=c, 192.0.2.8:1 state=down"

static const rondo_key KEYS[] = {{"a", 1}, {"b", 1}, {"c", 1}, {"d", 1}, {"e", 1}};

/* A story runs its steps while all is well, sums up what it saw, and frees what it made. */
static rondo_status status;
static uint64_t seen;

#define STEP(call) (status == RONDO_OK && (status = (call)) == RONDO_OK)

static void see(double value) {
    seen = seen * 31 + (uint64_t)(value * 1e6);
}

static void fail_each_allocation(void (*story)(const char *scheme), const char *scheme) {
    uint64_t expected = 0;
    for (long doomed = -1;; doomed++) {
        allocator = (allocator_state){.until_failure = doomed};
        status = RONDO_OK;
        seen = 0;
        story(scheme);
        allocator_state after = allocator;
        allocator.until_failure = -1;

        bool right = status == RONDO_OK && (doomed < 0 || seen == expected);
        bool refused = doomed >= 0 && status == RONDO_ERR_NO_MEMORY && error.status == status;
        if (after.live != 0 || !(right || refused)) {
            fail_msg("%s, allocation %ld: %s (%s), %ld leaked", scheme, doomed,
                     rondo_status_name(status), error.message, after.live);
        }
        expected = doomed < 0 ? seen : expected;
        if (after.until_failure >= 0) {
            assert_true(doomed > 0);
            return;
        }
    }
}

/* The ring of SERVERS and, with one node more, `grown`. */
typedef struct pair {
    rondo_ring *ring;
    rondo_ring *grown;
} pair;

static void claim_and_build(rondo_draft *draft, rondo_ring **ring) {
    if (status == RONDO_OK && rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        status = rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &error);
    }
    if (STEP(rondo_ring_build(draft, ring, &error))) {
        see((double)(rondo_ring_fingerprint(*ring) >> 40));
    }
}

static rondo_draft *read_draft(const char *scheme, const char *servers) {
    rondo_draft *draft = NULL;
    if (STEP(rondo_draft_new(scheme, &draft, &error))) {
        rondo_draft_set_option(draft, "slots", "1024", NULL);
        rondo_draft_set_option(draft, "partitions", "32", NULL);
        status = rondo_draft_read_list(draft, servers, strlen(servers), NULL, &error);
    }
    return draft;
}

static pair make_rings(const char *scheme) {
    pair made = {0};
    rondo_draft *draft = read_draft(scheme, SERVERS);
    claim_and_build(draft, &made.ring);
    rondo_node node = {.address = "192.0.2.9:1", .weight = 1, .data = "x", .data_len = 1};
    (void)STEP(rondo_draft_add(draft, &node, &error));
    node.zone = "d";
    (void)STEP(rondo_draft_replace(draft, 8, &node, &error));
    claim_and_build(draft, &made.grown);
    rondo_draft_free(draft);
    return made;
}

static void release(pair rings) {
    rondo_ring_release(rings.ring);
    rondo_ring_release(rings.grown);
}

static void building(const char *scheme) {
    release(make_rings(scheme));
}

static void editing_owners(const char *scheme) {
    (void)scheme;
    rondo_chash *made[5] = {0};
    (void)STEP(rondo_chash_fresh(4, "a", &made[0], &error));
    (void)STEP(rondo_chash_read("a\nb\nc\nd\n", 8, "owners", &made[1], &error));
    (void)STEP(rondo_chash_from_owners((const char *[]){"a", "b"}, 2, &made[2], &error));
    (void)STEP(rondo_chash_update(made[0], (rondo_wide){0}, "e", &made[3], &error));
    if (STEP(rondo_chash_merge(made[1], made[3], 1, &made[4], &error))) {
        see((double)rondo_chash_member_count(made[4]));
    }
    for (size_t i = 0; i < COUNT_OF(made); i++) {
        rondo_chash_release(made[i]);
    }
}

static void ask(rondo_router *router) {
    for (size_t replicas = 3; replicas <= 9; replicas += 6) {
        rondo_request request = {.replicas = replicas, .now_ms = 1};
        rondo_assignment assignment;
        rondo_explanation why;
        rondo_index nodes[COUNT_OF(KEYS) * 9];
        if (STEP(rondo_router_assign(router, "k", 1, &request, &assignment, &error))) {
            see(assignment.nodes[assignment.count - 1]);
        }
        if (STEP(rondo_router_explain(router, "k", 1, &request, &why, &error))) {
            see((double)why.walk_count);
        }
        if (STEP(rondo_router_assign_batch(router, KEYS, COUNT_OF(KEYS), &request, nodes, NULL,
                                           &error))) {
            see(nodes[replicas + 1]);
        }
    }
}

static void routing(const char *scheme) {
    pair rings = make_rings(scheme);
    rondo_router *router = NULL;
    rondo_router *other = NULL;
    rondo_router_options options = rondo_router_defaults();
    (void)STEP(rondo_router_new(rings.ring, &options, &router, &error));
    if (STEP(rondo_router_share(router, &other, &error))) {
        ask(router);
        rondo_router_mark_down(router, 2);
        rondo_router_acquire(router, 1);
        ask(other);
    }
    options.cache_entries = 4;
    options.load_factor = 1.25;
    (void)STEP(rondo_router_set_options(router, &options, &error));
    (void)STEP(rondo_router_set_ring(router, rings.grown, &error));
    ask(other);
    ask(router);
    rondo_router_free(router);
    rondo_router_free(other);
    release(rings);
}

static void balancing(const char *scheme) {
    pair rings = make_rings(scheme);
    rondo_balance *balance = NULL;
    (void)STEP(rondo_balance_new(rings.ring, NULL, &balance, &error));
    (void)STEP(rondo_balance_add_keys(balance, KEYS, COUNT_OF(KEYS), &error));
    if (STEP(rondo_balance_test(balance, 100, NULL, &error))) {
        see(rondo_balance_summarize(balance)->most);
        see((double)rondo_balance_share(balance, 0)->hits);
    }
    rondo_balance_free(balance);
    release(rings);
}

static void see_diff(const rondo_diff *diff) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    see(summary->moved);
    see(summary->least);
    see(summary->lists_changed);
    see((double)(summary->moves + summary->transfers));
}

static void comparing(const char *scheme) {
    pair rings = make_rings(scheme);
    rondo_diff *exact = NULL;
    rondo_diff *by_keys = NULL;
    rondo_diff_options options = {.replicas = 3};
    if (STEP(rondo_diff_rings(rings.ring, rings.grown, &options, NULL, &exact, &error))) {
        see_diff(exact);
    }
    (void)STEP(rondo_diff_start(rings.ring, rings.grown, 4, &by_keys, &error));
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        (void)STEP(rondo_diff_add_keys(by_keys, &KEYS[i], 1, NULL, NULL, &error));
        if (STEP(rondo_diff_finish(by_keys, &error))) {
            see_diff(by_keys);
        }
    }
    rondo_diff_free(exact);
    rondo_diff_free(by_keys);
    release(rings);
}

/* Against slots without zones, where a node that is down makes the analyses build another ring. */
static void sampling(const char *scheme) {
    pair rings = make_rings(scheme);
    rondo_draft *draft = read_draft("rondo", "192.0.2.1:1, 192.0.2.2:1, 192.0.2.3:1 state=down");
    rondo_ring *other = NULL;
    rondo_diff *sampled = NULL;
    claim_and_build(draft, &other);
    rondo_diff_options options = {.samples = 200};
    if (STEP(rondo_diff_rings(rings.ring, other, &options, NULL, &sampled, &error))) {
        see_diff(sampled);
    }
    rondo_diff_free(sampled);
    rondo_ring_release(other);
    rondo_draft_free(draft);
    release(rings);
}

static void identify(const char *scheme, const char *servers, const char *second_node) {
    rondo_sample samples[] = {{{"a", 1}, "192.0.2.1:1"}, {{"{b}", 3}, second_node}};
    rondo_draft *draft = read_draft(scheme, servers);
    rondo_identification *found = NULL;
    if (STEP(rondo_identify(draft, samples, COUNT_OF(samples), NULL, &found, &error))) {
        const rondo_candidate *candidate;
        for (size_t i = 0; (candidate = rondo_identify_candidate(found, i)) != NULL; i++) {
            see((double)(candidate->verdict + candidate->group + strlen(candidate->flags)));
        }
    }
    rondo_identification_free(found);
    rondo_draft_free(draft);
}

static void telling_fits_apart(const char *scheme) {
    identify(scheme, "192.0.2.1:1, 192.0.2.2:1", "192.0.2.2:1");
}

/* Nothing fits a stranger, so the list is tried again without its name. */
static void finding_no_fit(const char *scheme) {
    identify(scheme, "192.0.2.1:1 1 named", "192.0.2.99:1");
}

static void simulating(const char *scheme) {
    static const rondo_sim_event events[] = {{10, RONDO_SIM_FAIL, "192.0.2.1:1"},
                                             {20, RONDO_SIM_JOIN, "192.0.2.99:1"},
                                             {30, RONDO_SIM_RETURN, "192.0.2.1:1"}};
    static const rondo_sim_options users[] = {{.users = 20, .skew = 1},
                                              {.users = COUNT_OF(KEYS), .keys = KEYS}};
    pair rings = make_rings(scheme);
    for (size_t i = 0; i < COUNT_OF(users); i++) {
        rondo_sim *sim = NULL;
        (void)STEP(rondo_sim_new(rings.ring, &users[i], &sim, &error));
        if (STEP(rondo_sim_run(sim, 50, events, COUNT_OF(events), NULL, &error))) {
            see((double)rondo_sim_count(sim, RONDO_POLICY_BOUNDED).reached_data);
        }
        rondo_sim_free(sim);
    }
    release(rings);
}

static void in_each_layout(void (*story)(const char *scheme)) {
    fail_each_allocation(story, "rondo");
    fail_each_allocation(story, "ketama");
    fail_each_allocation(story, "riak");
}

TEST(rings_of_every_scheme) {
    for (size_t i = 0; rondo_scheme_name(i) != NULL; i++) {
        fail_each_allocation(building, rondo_scheme_name(i));
    }
    fail_each_allocation(editing_owners, "riak");
}

TEST(routers) {
    in_each_layout(routing);
}

TEST(analyses) {
    in_each_layout(balancing);
    in_each_layout(comparing);
    fail_each_allocation(sampling, "ketama");
    fail_each_allocation(telling_fits_apart, "rondo");
    fail_each_allocation(finding_no_fit, "rondo");
}

TEST(simulations) {
    in_each_layout(simulating);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rings_of_every_scheme),
        cmocka_unit_test(routers),
        cmocka_unit_test(analyses),
        cmocka_unit_test(simulations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

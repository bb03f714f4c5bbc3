/* Claim on Riak's recorded steps, and its promises over random histories. */
#include "partitions/steps.h"
#include "support/check.h"

#include <math.h>

enum {
    MAX_NODES = 40,
    HISTORIES = 40,
    CHANGES = 6
};

static rondo_plan *claimed(const rondo_draft *draft, size_t max_transfers) {
    rondo_plan *plan = NULL;
    assert_ok(rondo_claim(draft, max_transfers, &plan, &error));
    return plan;
}

static bool warns(const rondo_plan *plan, const char *words) {
    bool found = false;
    for (size_t i = 0; i < plan->warning_count; i++) {
        found |= strstr(plan->warnings[i], words) != NULL;
    }
    return found;
}

/* ---- What any plan must satisfy, worked out again from its owners alone ---- */

static const char *label_at(const rondo_draft *draft, const rondo_chash *owners, size_t position,
                            bool of_zones) {
    const char *owner = rondo_chash_owner(owners, position % rondo_chash_size(owners));
    const char *zone = rondo_draft_node(draft, rondo_draft_find(draft, owner))->zone;
    return !of_zones ? owner : zone != NULL ? zone : "";
}

static size_t violations_in(const rondo_draft *draft, const rondo_chash *owners, size_t spacing,
                            bool of_zones) {
    size_t size = rondo_chash_size(owners);
    size_t violations = 0;
    for (size_t position = 0; position < size; position++) {
        bool recurs = false;
        for (size_t ahead = 1; ahead < min_size(spacing, size); ahead++) {
            recurs |= strcmp(label_at(draft, owners, position, of_zones),
                             label_at(draft, owners, position + ahead, of_zones)) == 0;
        }
        violations += recurs;
    }
    return violations;
}

static size_t owned_by(const rondo_chash *owners, const char *identity) {
    size_t count = 0;
    for (size_t position = 0; position < rondo_chash_size(owners); position++) {
        count += strcmp(rondo_chash_owner(owners, position), identity) == 0;
    }
    return count;
}

static double weight_of(const rondo_draft *draft, const rondo_holding *holding) {
    const rondo_node *node = rondo_draft_node(draft, rondo_draft_find(draft, holding->identity));
    return node != NULL ? node->weight : 0;
}

/* The nodes that are not capped share by weight what the others leave. */
static void check_balance(const rondo_draft *draft, const rondo_plan *plan) {
    const rondo_holding *end = plan->holdings + plan->holding_count;
    double left = (double)rondo_chash_size(plan->owners);
    double weight = 0;
    for (const rondo_holding *each = plan->holdings; each < end; each++) {
        left -= each->capped ? each->quota : 0;
        weight += each->capped ? 0 : weight_of(draft, each);
    }
    for (const rondo_holding *each = plan->holdings; each < end; each++) {
        double due = left * weight_of(draft, each) / weight;
        assert_true(each->capped ? due > each->quota && warns(plan, "capped")
                                 : fabs(due - each->quota) < 1e-6);
        assert_int_equal(each->after, owned_by(plan->owners, each->identity));
        assert_true(fabs((double)each->after - each->quota) < 1 - 1e-9);
    }
}

static void check_spacing(const rondo_draft *draft, const rondo_plan *plan) {
    assert_int_equal(plan->node_violations,
                     violations_in(draft, plan->owners, plan->spacing, false));
    assert_int_equal(plan->zone_violations,
                     violations_in(draft, plan->owners, plan->zone_spacing, true));
    assert_int_equal(plan->node_violations > 0, warns(plan, "or lower the spacing"));
    assert_int_equal(plan->zone_violations > 0, warns(plan, "zone spacing"));

    size_t size = rondo_chash_size(plan->owners);
    size_t room_each = max_size(size / plan->spacing, 1);
    size_t room = 0;
    for (size_t i = 0; i < plan->holding_count; i++) {
        room += plan->holdings[i].quota > 0 ? room_each : 0;
    }
    assert_int_equal(plan->node_violations > 0, room < size);
}

static void check_transfers(const rondo_plan *plan) {
    size_t count = 0;
    for (size_t at = 0; plan->before != NULL && at < rondo_chash_size(plan->owners); at++) {
        if (strcmp(rondo_chash_owner(plan->before, at), rondo_chash_owner(plan->owners, at)) != 0) {
            assert_true(count < plan->transfer_count);
            assert_int_equal(plan->transfers[count++], at);
        }
    }
    assert_int_equal(plan->transfer_count, count);
    assert_true(plan->least_transfers + plan->zone_transfers <= count);
}

static rondo_plan *checked_claim(const rondo_draft *draft, size_t max_transfers) {
    rondo_plan *plan = claimed(draft, max_transfers);
    check_balance(draft, plan);
    check_spacing(draft, plan);
    check_transfers(plan);
    return plan;
}

/* Records the plan's owners in the draft. */
static void check_settled(rondo_draft *draft, const rondo_plan *plan) {
    assert_ok(rondo_draft_set_owners(draft, plan->owners, &error));
    rondo_plan *again = claimed(draft, RONDO_ANY_TRANSFERS);
    assert_int_equal(again->transfer_count, 0);
    rondo_plan_free(again);
}

/* ---- Riak's steps ---- */

TEST(no_recorded_step_is_worse_than_riak_and_the_excess_is_halved) {
    recorded_steps steps;
    recorded_step step;
    size_t taken = 0;
    size_t excess = 0;
    size_t riak_excess = 0;
    for (open_steps(&steps); next_step(&steps, &step);) {
        if (step.owners[0] == '\0') {
            continue;
        }
        rondo_draft *draft = draft_for_step(&step);
        rondo_plan *plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
        assert_int_equal(plan->least_transfers, step.lower_bound);
        assert_false(worse_than_riak(plan, &step));
        if (!step.forms && step.can_fit) {
            excess += plan->transfer_count - step.lower_bound;
            riak_excess += step.transfers - step.lower_bound;
        }
        check_settled(draft, plan);
        rondo_plan_free(plan);
        rondo_draft_free(draft);
        taken++;
    }
    assert_int_equal(taken, 51);
    assert_true(2 * excess <= riak_excess);
}

/* ---- Random histories ---- */

static void set_number(rondo_draft *draft, const char *option, size_t number) {
    char text[24];
    snprintf(text, sizeof text, "%zu", number);
    assert_ok(rondo_draft_set_option(draft, option, text, &error));
}

typedef struct history {
    uint64_t seed;
    uint32_t zones;
    bool weighted;
    unsigned joined;
    rondo_draft *draft;
} history;

/* Add a node, or give the one at `index` another weight and zone. */
static void draw_node(history *story, size_t index) {
    static const double weights[] = {1, 1, 1, 2, 2, 3, 0.5, 0.001, 1000, 0};
    static const char *const zones[] = {"p", "q", "r", "s", NULL, "t", "u"};
    char name[16];
    snprintf(name, sizeof name, "n%u", story->joined++);
    const rondo_node *old = rondo_draft_node(story->draft, index);
    rondo_node node = {
        .address = old != NULL ? old->address : name,
        .zone = story->zones > 0 ? zones[random_below(&story->seed, story->zones)] : NULL,
        .weight = story->weighted ? weights[random_below(&story->seed, index > 0 ? 10 : 9)] : 1};
    assert_ok(old != NULL ? rondo_draft_replace(story->draft, index, &node, &error)
                          : rondo_draft_add(story->draft, &node, &error));
}

/* The first node stays, with some weight. */
static void change_nodes(history *story) {
    do {
        uint32_t count = (uint32_t)rondo_draft_count(story->draft);
        size_t index = random_below(&story->seed, count);
        uint32_t kind = random_below(&story->seed, 5);
        if (kind < 2 && index > 0) {
            assert_ok(rondo_draft_remove(story->draft, index, &error));
        } else {
            draw_node(story, kind == 2 ? index : count);
        }
    } while (random_below(&story->seed, 3) == 0);
}

static history start_history(uint64_t seed) {
    history story = {.seed = seed, .zones = seed % 2 ? seed / 2 % 8 : 0, .weighted = seed % 3 == 0};
    assert_ok(rondo_draft_new("riak", &story.draft, &error));
    set_number(story.draft, "partitions", (size_t)1 << seed % 7 << seed % 5 / 3);
    if (random_below(&story.seed, 3) == 0) {
        set_number(story.draft, "spacing", 1 + random_below(&story.seed, 9));
        set_number(story.draft, "zone-spacing", 1 + random_below(&story.seed, 4));
    }
    for (size_t i = 1 + random_below(&story.seed, seed % 4 ? 10 : MAX_NODES); i > 0; i--) {
        draw_node(&story, rondo_draft_count(story.draft));
    }
    return story;
}

static void check_order_plays_no_part(const rondo_draft *draft, const rondo_plan *plan) {
    rondo_draft *reversed = NULL;
    assert_ok(rondo_draft_copy(draft, &reversed, &error));
    rondo_draft_clear(reversed);
    assert_ok(rondo_draft_set_owners(reversed, plan->before, &error));
    for (size_t i = rondo_draft_count(draft); i-- > 0;) {
        rondo_node node = *rondo_draft_node(draft, i);
        node.state = i % 2 ? RONDO_DOWN : RONDO_UP;
        assert_ok(rondo_draft_add(reversed, &node, &error));
    }
    rondo_plan *other = claimed(reversed, RONDO_ANY_TRANSFERS);
    for (size_t position = 0; position < rondo_chash_size(plan->owners); position++) {
        assert_string_equal(rondo_chash_owner(other->owners, position),
                            rondo_chash_owner(plan->owners, position));
    }
    rondo_plan_free(other);
    rondo_draft_free(reversed);
}

static void check_limit_holds(const rondo_draft *draft, const rondo_plan *unlimited) {
    size_t limit = unlimited->transfer_count - (unlimited->zone_transfers + 1) / 2;
    rondo_plan *plan = checked_claim(draft, limit);
    assert_true(plan->transfer_count <= limit);
    rondo_plan_free(plan);
}

TEST(every_promise_holds_over_random_histories) {
    for (uint64_t seed = 0; seed < HISTORIES; seed++) {
        history story = start_history(seed);
        for (size_t change = 0; change < CHANGES; change++) {
            rondo_plan *plan = checked_claim(story.draft, RONDO_ANY_TRANSFERS);
            if (change == seed % CHANGES) {
                check_order_plays_no_part(story.draft, plan);
            } else if (plan->zone_transfers > 0) {
                check_limit_holds(story.draft, plan);
            }
            check_settled(story.draft, plan);
            rondo_plan_free(plan);
            change_nodes(&story);
        }
        rondo_draft_free(story.draft);
    }
}

TEST(plain_joins_move_only_what_balance_needs) {
    for (size_t partitions = 16; partitions <= 4096; partitions *= 4) {
        history story = {.draft = lettered_draft(partitions, 4, 0, false)};
        assert_ok(rondo_draft_claim(story.draft, RONDO_ANY_TRANSFERS, NULL, &error));
        while (rondo_draft_count(story.draft) < MAX_NODES) {
            for (size_t i = 0, joins = story.joined < 8 ? 1 : story.joined / 3; i < joins; i++) {
                draw_node(&story, rondo_draft_count(story.draft));
            }
            rondo_plan *plan = checked_claim(story.draft, RONDO_ANY_TRANSFERS);
            assert_int_equal(plan->transfer_count, plan->least_transfers);
            check_settled(story.draft, plan);
            rondo_plan_free(plan);
        }
        rondo_draft_free(story.draft);
    }
}

/* ---- Single cases ---- */

static rondo_draft *listed_draft(size_t partitions, const char *list) {
    rondo_draft *draft = lettered_draft(partitions, 0, 0, false);
    assert_ok(rondo_draft_read_list(draft, list, strlen(list), NULL, &error));
    return draft;
}

TEST(a_weight_too_large_to_be_spaced_is_capped) {
    rondo_draft *draft = listed_draft(64, "a 1000000\nb\nc\nd\ne 2\nf 0");
    rondo_plan *plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
    assert_true(warns(plan, "node 'a' and others are capped at 16 of 64"));
    assert_int_equal(owned_by(plan->owners, "a"), 16);
    assert_int_equal(owned_by(plan->owners, "f"), 0);
    rondo_plan_free(plan);
    rondo_draft_free(draft);
}

TEST(goals_that_cannot_be_met_are_explained_and_met_as_nearly_as_can_be) {
    rondo_draft *draft = lettered_draft(64, 3, 0, false);
    rondo_plan *plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
    assert_true(warns(plan, "it takes 4 nodes, and the ring has 3"));
    assert_in_range(violations_in(draft, plan->owners, 3, false), 1, 2);
    rondo_plan_free(plan);
    rondo_draft_free(draft);

    draft = lettered_draft(1024, 9, 3, false);
    plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
    assert_true(warns(plan, "holds 342, and only 341 can be spaced"));
    assert_int_equal(plan->zone_violations, 1);
    rondo_plan_free(plan);
    rondo_draft_free(draft);
}

TEST(a_limit_on_transfers_gives_up_zones_and_nothing_else) {
    rondo_draft *draft = lettered_draft(64, 6, 4, false);
    rondo_chash *owners = chash_of_letters("abcdabcdabcdabcdabcdabcdabcdabcd"
                                           "abcdabcdabcdabcdabcdabcdabcdabcd");
    assert_ok(rondo_draft_set_owners(draft, owners, &error));
    rondo_plan *free_plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
    rondo_plan *held = checked_claim(draft, 0);
    assert_int_equal(free_plan->zone_violations, 0);
    assert_int_equal(held->transfer_count, free_plan->transfer_count - free_plan->zone_transfers);
    assert_int_equal(held->zone_transfers, 0);
    assert_true(warns(held, "doing better takes more than the 0 transfers allowed"));
    assert_true(warns(held, "balance and node spacing take 20 transfers"));
    rondo_plan_free(free_plan);
    rondo_plan_free(held);
    rondo_chash_release(owners);
    rondo_draft_free(draft);
}

/* The zone with three of nine nodes must take every third partition, with one to spare. */
TEST(a_zone_with_no_room_to_spare_is_spaced_without_dealing_a_large_ring_anew) {
    rondo_draft *draft = lettered_draft(16384, 8, 4, false);
    assert_ok(rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, &error));
    assert_ok(
        rondo_draft_add(draft, &(rondo_node){.address = "i", .zone = "A", .weight = 1}, &error));
    rondo_plan *plan = checked_claim(draft, RONDO_ANY_TRANSFERS);
    assert_int_equal(plan->zone_violations, 0);
    assert_true(plan->transfer_count < 16384 * 45 / 100);
    rondo_plan_free(plan);
    rondo_draft_free(draft);
}

TEST(a_review_counts_across_the_wrap_and_moves_nothing) {
    rondo_draft *draft = lettered_draft(16, 5, 0, false);
    rondo_chash *owners = chash_of_letters("abcdeabcdeabcdea");
    rondo_ring *ring = NULL;
    rondo_plan *review = NULL;
    assert_ok(rondo_draft_set_owners(draft, owners, &error));
    assert_ok(rondo_ring_build(draft, &ring, &error));
    assert_ok(rondo_claim_review(ring, &review, &error));
    assert_int_equal(review->node_violations, 1);
    assert_int_equal(review->transfer_count, 0);
    rondo_plan_free(review);
    rondo_ring_release(ring);
    rondo_chash_release(owners);
    rondo_draft_free(draft);
}

static void check_refused(rondo_draft *draft, rondo_status status, const char *words) {
    rondo_plan *plan = NULL;
    assert_fails(rondo_claim(draft, 0, &plan, &error), status, words);
    assert_null(plan);
    rondo_draft_free(draft);
}

TEST(a_claim_that_makes_no_sense_is_refused) {
    rondo_draft *draft = NULL;
    assert_ok(rondo_draft_new("ketama", &draft, &error));
    check_refused(draft, RONDO_ERR_UNSUPPORTED, "use scheme riak");
    check_refused(listed_draft(64, "a 0"), RONDO_ERR_EMPTY, "positive weight");
    check_refused(listed_draft(100, "a"), RONDO_ERR_INVALID, "power of two");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_recorded_step_is_worse_than_riak_and_the_excess_is_halved),
        cmocka_unit_test(every_promise_holds_over_random_histories),
        cmocka_unit_test(plain_joins_move_only_what_balance_needs),
        cmocka_unit_test(a_weight_too_large_to_be_spaced_is_capped),
        cmocka_unit_test(goals_that_cannot_be_met_are_explained_and_met_as_nearly_as_can_be),
        cmocka_unit_test(a_limit_on_transfers_gives_up_zones_and_nothing_else),
        cmocka_unit_test(a_zone_with_no_room_to_spare_is_spaced_without_dealing_a_large_ring_anew),
        cmocka_unit_test(a_review_counts_across_the_wrap_and_moves_nothing),
        cmocka_unit_test(a_claim_that_makes_no_sense_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

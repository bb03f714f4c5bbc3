/* What scheme `rondo` promises, over seeded lists. */
#include "lists.h"

#include <math.h>

enum {
    BITS = 13,
    SLOTS = 1 << BITS,
    DEPTH = 5,
    ROUNDS = 12
};

static rondo_draft *random_list(uint64_t *seed) {
    rondo_draft *draft = slots_draft(BITS);
    for (size_t left = DEPTH + 2 + random_below(seed, 40); left > 0; left--) {
        add_random_node(draft, seed, 0.5 + 4 * random_fraction(seed));
    }
    return draft;
}

/* The first `depth` addresses of a slot's order, leaving out `except`. */
static void addresses_at(const rondo_ring *ring, size_t slot, size_t depth, const char *except,
                         const char **addresses) {
    rondo_index order[DEPTH + 1];
    assert_int_equal(rondo_ring_order_hashed(ring, hash_of_slot(slot, BITS), depth + 1, order),
                     depth + 1);
    for (size_t i = 0, kept = 0; kept < depth; i++) {
        addresses[kept] = rondo_ring_node(ring, order[i])->address;
        kept += strcmp(addresses[kept], except) != 0;
    }
}

/*
 * The one law behind minimal movement: apart from the changed node, no order changes. So keys
 * move only to or from that node, and where it led, the second in order takes over.
 */
static void assert_only_changes(const rondo_ring *before, const rondo_draft *edited,
                                const char *changed) {
    rondo_ring *after = built(edited);
    for (size_t slot = 0; slot < SLOTS; slot++) {
        size_t depth = slot % 8 == 0 ? DEPTH : 2;
        const char *was[DEPTH];
        const char *is[DEPTH];
        addresses_at(before, slot, depth, changed, was);
        addresses_at(after, slot, depth, changed, is);
        for (size_t i = 0; i < depth; i++) {
            assert_string_equal(was[i], is[i]);
        }
    }
    rondo_ring_release(after);
}

TEST(list_order_is_irrelevant) {
    uint64_t seed = 1;
    for (size_t round = 0; round < ROUNDS; round++) {
        rondo_draft *draft = random_list(&seed);
        rondo_ring *before = built(draft);
        rondo_draft *shuffled = slots_draft(BITS);
        for (size_t left; (left = rondo_draft_count(draft)) > 0;) {
            size_t next = random_below(&seed, (uint32_t)left);
            assert_ok(rondo_draft_add(shuffled, rondo_draft_node(draft, next), &error));
            assert_ok(rondo_draft_remove(draft, next, &error));
        }
        assert_only_changes(before, shuffled, "");
        rondo_ring_release(before);
        rondo_draft_free(shuffled);
        rondo_draft_free(draft);
    }
}

TEST(a_reweight_leave_or_join_touches_only_that_node) {
    uint64_t seed = 2;
    for (size_t round = 0; round < ROUNDS; round++) {
        rondo_draft *draft = random_list(&seed);
        rondo_ring *before = built(draft);
        size_t index = random_below(&seed, (uint32_t)rondo_draft_count(draft));
        rondo_node node = *rondo_ring_node(before, index);

        node.weight *= pow(10, 6 * random_fraction(&seed) - 3);
        assert_ok(rondo_draft_replace(draft, index, &node, &error));
        assert_only_changes(before, draft, node.address);

        assert_ok(rondo_draft_remove(draft, index, &error));
        assert_only_changes(before, draft, node.address);

        assert_ok(rondo_draft_add(draft, rondo_ring_node(before, index), &error));
        assert_ok(rondo_draft_add(draft, &(rondo_node){.address = "new:1", .weight = 3}, &error));
        assert_only_changes(before, draft, "new:1");

        rondo_ring_release(before);
        rondo_draft_free(draft);
    }
}

/* How far a node's slots lie from its weight's share, in binomial deviations. */
static double deviations(const rondo_ring *ring, size_t index) {
    double total = 0;
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        total += rondo_ring_node(ring, i)->weight;
    }
    double share = rondo_ring_node(ring, index)->weight / total;
    double slots = (double)rondo_ring_arc_count(ring);
    return ((double)rondo_ring_points(ring, index) - share * slots) /
           sqrt(slots * share * (1 - share));
}

TEST(shares_follow_weights_at_any_scale) {
    static const double scales[] = {1e-90, 1e-6, 1, 3, 1e9, 1e90};
    static const double ratios[] = {1, 2, 10, 100, 1000, 1000, 1, 37.5};
    size_t points[COUNT_OF(ratios)];
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        uint64_t seed = 3;
        rondo_draft *draft = slots_draft(18);
        for (size_t node = 0; node < COUNT_OF(ratios); node++) {
            add_random_node(draft, &seed, ratios[node] * scales[i]);
        }
        rondo_ring *ring = built(draft);
        for (size_t node = 0; node < COUNT_OF(ratios); node++) {
            assert_true(fabs(deviations(ring, node)) < 3);
            assert_true(i == 0 || points[node] == rondo_ring_points(ring, node));
            points[node] = rondo_ring_points(ring, node);
        }
        rondo_ring_release(ring);
        rondo_draft_free(draft);
    }
}

/* The root mean square of `deviations` over many small rings, whose worst is checked too. */
static double spread_of_names(const char *pattern, bool counting, size_t nodes) {
    enum {
        NAMES = 1200
    };
    uint64_t seed = 4;
    double squares = 0;
    for (size_t name = 0; name < NAMES;) {
        rondo_draft *draft = slots_draft(12);
        for (size_t i = 0; i < nodes; i++, name++) {
            char address[64];
            snprintf(address, sizeof address, pattern, counting ? name : random_next(&seed));
            rondo_node node = {.address = address, .weight = 1};
            assert_ok(rondo_draft_add(draft, &node, &error));
        }
        rondo_ring *ring = built(draft);
        for (size_t i = 0; i < nodes; i++) {
            assert_true(fabs(deviations(ring, i)) < 4);
            squares += pow(deviations(ring, i), 2);
        }
        rondo_ring_release(ring);
        rondo_draft_free(draft);
    }
    return sqrt(squares / NAMES);
}

TEST(near_identical_names_do_no_worse_than_random_ones) {
    static const char *const patterns[] = {"%zu", "10.0.0.1:1%04zu", "cache-%zu.example:11211"};
    for (size_t nodes = 2; nodes <= 20; nodes *= 10) {
        double random = spread_of_names("%zx", false, nodes);
        assert_true(random < 0.8);
        for (size_t i = 0; i < COUNT_OF(patterns); i++) {
            assert_true(spread_of_names(patterns[i], true, nodes) < 1.12 * random);
        }
    }
}

TEST(too_few_slots_bring_a_warning_that_names_enough) {
    rondo_ring *ring = ring_of("rondo", "big:1 10000, small:1 1");
    assert_non_null(strstr(rondo_ring_warning(ring, 0), "'small:1' expects only 26.2"));
    assert_non_null(strstr(rondo_ring_warning(ring, 0), "--slots 1048576"));
    assert_null(rondo_ring_warning(ring, 1));
    rondo_ring_release(ring);

    ring = ring_of("rondo", "big:1 1e12, small:1 1, idle:1 0");
    assert_non_null(strstr(rondo_ring_warning(ring, 1), "'small:1' gets no keys"));
    rondo_ring_release(ring);

    ring = ring_of("rondo", "big:1 1000, small:1 1, idle:1 0");
    assert_null(rondo_ring_warning(ring, 0));
    rondo_ring_release(ring);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(list_order_is_irrelevant),
        cmocka_unit_test(a_reweight_leave_or_join_touches_only_that_node),
        cmocka_unit_test(shares_follow_weights_at_any_scale),
        cmocka_unit_test(near_identical_names_do_no_worse_than_random_ones),
        cmocka_unit_test(too_few_slots_bring_a_warning_that_names_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

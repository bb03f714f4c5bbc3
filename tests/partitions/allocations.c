/* Each allocation of chash and claim fails in turn: an error, no result and no leak. */
#include "faults/failing_allocator.h"
#include "partitions/steps.h"
#include "support/check.h"

/* Makes something from `given` and frees it. Whatever fails must leave NULL. */
typedef rondo_status attempt(const void *given);

static void fail_in_turn(attempt *run, const void *given) {
    bool failed = true;
    long doomed = 0;
    for (; failed; doomed++) {
        allocator = (allocator_state){.until_failure = doomed};
        rondo_status status = run(given);
        failed = allocator.until_failure < 0;
        allocator.until_failure = -1;
        assert_fails(status, failed ? RONDO_ERR_NO_MEMORY : RONDO_OK, failed ? "memory" : "");
        assert_int_equal(allocator.live, 0);
    }
    assert_true(doomed > 1);
}

static rondo_status drop_chash(rondo_status status, rondo_chash **made) {
    assert_int_equal(*made != NULL, status == RONDO_OK);
    rondo_chash_release(*made);
    return status;
}

static rondo_status make_each_chash(const void *base) {
    rondo_chash *made = NULL;
    const char *owners[] = {"a", "b"};
    rondo_status statuses[] = {
        drop_chash(rondo_chash_fresh(5, "a", &made, &error), &made),
        drop_chash(rondo_chash_from_owners(owners, 2, &made, &error), &made),
        drop_chash(rondo_chash_read("a\nb", 3, "file", &made, &error), &made),
        drop_chash(rondo_chash_update(base, (rondo_wide){{0}}, "z", &made, &error), &made),
        drop_chash(rondo_chash_merge(base, base, 1, &made, &error), &made),
    };
    rondo_status worst = RONDO_OK;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        worst = statuses[i] != RONDO_OK ? statuses[i] : worst;
    }
    return worst;
}

TEST(making_a_chash) {
    rondo_chash *base = chash_of_letters("abcd");
    fail_in_turn(make_each_chash, base);
    rondo_chash_release(base);
}

static rondo_status claim_within_a_limit(const void *draft) {
    rondo_plan *plan = NULL;
    rondo_status status = rondo_claim(draft, 3, &plan, &error);
    assert_int_equal(plan != NULL, status == RONDO_OK);
    rondo_plan_free(plan);
    return status;
}

/* From nothing, then cases that call for weaving, a reference ring, its alignment and the limit. */
TEST(claiming) {
    static const struct {
        const char *owners;
        size_t nodes, zones;
    } cases[] = {{NULL, 7, 3},
                 {NULL, 3, 2},
                 {"abcdabcdabcdabcd", 6, 4},
                 {"abcdeabcdeabcdea", 5, 0},
                 {"abcdeabcdeabcdea", 4, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        rondo_draft *draft = lettered_draft(16, cases[i].nodes, cases[i].zones, false);
        rondo_chash *owners = cases[i].owners != NULL ? chash_of_letters(cases[i].owners) : NULL;
        assert_ok(rondo_draft_set_owners(draft, owners, &error));
        fail_in_turn(claim_within_a_limit, draft);
        rondo_chash_release(owners);
        rondo_draft_free(draft);
    }
}

static rondo_status build_and_review(const void *draft) {
    rondo_ring *ring = NULL;
    rondo_plan *review = NULL;
    rondo_status status = rondo_ring_build(draft, &ring, &error);
    if (status == RONDO_OK) {
        status = rondo_claim_review(ring, &review, &error);
    }
    rondo_plan_free(review);
    rondo_ring_release(ring);
    return status;
}

TEST(building_and_reviewing_a_clumped_ring) {
    rondo_draft *draft = lettered_draft(8, 3, 2, false);
    rondo_chash *owners = chash_of_letters("aabbbcac");
    assert_ok(rondo_draft_set_owners(draft, owners, &error));
    fail_in_turn(build_and_review, draft);
    rondo_chash_release(owners);
    rondo_draft_free(draft);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(making_a_chash),
        cmocka_unit_test(claiming),
        cmocka_unit_test(building_and_reviewing_a_clumped_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

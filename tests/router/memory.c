/* When the router allocates, and what it does when that fails. The linker wraps the allocator. */
#include "fleet.h"

static size_t allocations;
static size_t failing = SIZE_MAX;

/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names */
#define WRAP(name, parameters, arguments)                                                          \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return allocations++ == failing ? NULL : __real_##name arguments;                          \
    }
WRAP(malloc, (size_t size), (size))
WRAP(calloc, (size_t count, size_t size), (count, size))
WRAP(realloc, (void *old, size_t size), (old, size))
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(assignments_and_reports_never_allocate) {
    const char *const schemes[] = {"rondo", "ketama", "riak"};
    rondo_router_options options = rondo_router_defaults();
    options.min_free_ram_mb = 500;
    options.load_factor = 1.25;
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        rondo_router *router = router_on(fleet_draft(schemes[i], 0, 40, 3), &options);
        size_t before = allocations;
        for (uint32_t key = 0; key < 2000; key++) {
            rondo_index node = (rondo_index)(key % 39);
            rondo_router_report_ram(router, node, key % 1000, key);
            rondo_router_record_failure(router, node % 5, key);
            (key % 7 == 0 ? rondo_router_mark_down : rondo_router_mark_up)(router, node);
            rondo_request request = {key, key % 45, .own_minimum = key % 3 == 0};
            rondo_router_acquire(router, ask(router, key, request).nodes[0]);
            rondo_explanation why;
            assert_ok(rondo_router_explain(router, &key, sizeof key, &request, &why, &error));
        }
        assert_int_equal(allocations, before);
        rondo_router_free(router);
    }
}

/* Repeat `call` with each of its allocations failing in turn, and then with none failing. */
#define FAIL_EACH_ALLOCATION(call, check)                                                          \
    for (size_t skipped = 0;; skipped++) {                                                         \
        failing = allocations + skipped;                                                           \
        rondo_status status = (call);                                                              \
        bool struck = allocations > failing;                                                       \
        failing = SIZE_MAX;                                                                        \
        if (!struck) {                                                                             \
            assert_ok(status);                                                                     \
            assert_true(skipped > 0);                                                              \
            break;                                                                                 \
        }                                                                                          \
        assert_fails(status, RONDO_ERR_NO_MEMORY, "out of memory");                                \
        check;                                                                                     \
    }

TEST(a_failed_allocation_is_an_error_that_changes_nothing) {
    rondo_ring *small = built(fleet_draft("ketama", 0, 5, 2));
    rondo_ring *large = built(fleet_draft("rondo", 0, 50, 3));
    rondo_router *router = NULL;
    rondo_router *other = NULL;
    FAIL_EACH_ALLOCATION(rondo_router_new(small, NULL, &router, &error), assert_null(router))
    FAIL_EACH_ALLOCATION(rondo_router_share(router, &other, &error), assert_null(other))
    rondo_router_mark_down(router, 1);
    answer before = ask_at(router, 1, 0);

    rondo_router_options options = rondo_router_defaults();
    options.cache_entries = 7;
    FAIL_EACH_ALLOCATION(
        rondo_router_set_options(router, &options, &error),
        assert_int_equal(rondo_router_get_options(other).cache_entries, RONDO_CACHE_AUTO))
    FAIL_EACH_ALLOCATION(rondo_router_set_ring(router, large, &error),
                         assert_same_nodes(ask_at(router, 1, 0), before))
    FAIL_EACH_ALLOCATION(ask_at(other, 1, 0).status,
                         assert_ptr_equal(rondo_router_ring(other), small))
    assert_same_nodes(ask_at(other, 1, 0), ask_at(router, 1, 0));

    rondo_router_free(router);
    rondo_router_free(other);
    rondo_ring_release(small);
    rondo_ring_release(large);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(assignments_and_reports_never_allocate),
        cmocka_unit_test(a_failed_allocation_is_an_error_that_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

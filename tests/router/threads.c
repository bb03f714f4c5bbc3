/*
 * Lookups while another thread swaps the ring and changes health. The changes go round a cycle of
 * states whose answers are known, and the writer says which state it is in. Each batch must then
 * match, whole, one of the states that were current while it ran.
 */
#include "fleet.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    READERS = 3,
    KEYS = 32,
    STATES = 10,
    CHANGES = 300 * STATES,
    BATCHES_PER_CHANGE = 2
};

typedef struct lists {
    const rondo_ring *ring;
    rondo_index nodes[KEYS][3];
} lists;

static rondo_ring *rings[2];
static rondo_router *writer;
static word texts[KEYS];
static rondo_key keys[KEYS];
static lists known[STATES];
static atomic_size_t changes_done;
static atomic_size_t batches_done;
static atomic_size_t wrong_answers;

/* Each is one call, and so one step from a state to the next. */
static void make_change(size_t number) {
    switch (number % STATES) {
    case 0:
    case 5:
        assert_ok(rondo_router_set_ring(writer, rings[number % STATES == 0], &error));
        break;
    case 1:
        rondo_router_mark_down(writer, node_called(writer, "n5"));
        break;
    case 2:
        rondo_router_report_ram(writer, node_called(writer, "n6"), 100, 0);
        break;
    case 3:
        rondo_router_record_failure(writer, node_called(writer, "n7"), 0);
        break;
    case 4:
    case 9: {
        rondo_router_options options = rondo_router_get_options(writer);
        options.cache_entries = number % STATES == 4 ? 16 : 0;
        assert_ok(rondo_router_set_options(writer, &options, &error));
        break;
    }
    default:
        rondo_router_set_health(writer,
                                node_called(writer, numbered("n", number % STATES - 1).text),
                                &(rondo_health){0});
    }
}

/* Whether `count` lists from key `first` on are those of a state that has been current since. */
static bool fits_a_state(const lists *got, size_t first, size_t count, size_t since) {
    size_t latest = atomic_load(&changes_done) + 1;
    for (size_t number = since; number <= latest; number++) {
        const lists *state = &known[number % STATES];
        if (state->ring == got->ring &&
            memcmp(state->nodes[first], got->nodes[first], count * sizeof got->nodes[0]) == 0) {
            return true;
        }
    }
    return false;
}

static bool read_once(rondo_router *router, size_t round) {
    rondo_request request = {.own_minimum = round % 3 == 0, .min_free_ram_mb = 500};
    lists got;
    size_t since = atomic_load(&changes_done);
    bool right = rondo_router_assign_batch(router, keys, KEYS, &request, got.nodes[0], NULL,
                                           NULL) == RONDO_OK;
    got.ring = rondo_router_ring(router);
    right = right && fits_a_state(&got, 0, KEYS, since);

    for (size_t key = 0; key < KEYS && right; key++) {
        rondo_assignment one;
        since = atomic_load(&changes_done);
        if (rondo_router_assign(router, keys[key].bytes, keys[key].len, &request, &one, NULL) !=
            RONDO_OK) {
            return false;
        }
        got.ring = rondo_router_ring(router);
        memcpy(got.nodes[key], one.nodes, sizeof got.nodes[key]);
        right = fits_a_state(&got, key, 1, since);
        rondo_router_release(router, rondo_router_acquire(router, one.nodes[0]));
    }
    return right;
}

static void *read_until_the_end(void *unused) {
    rondo_router *router = NULL;
    wrong_answers += rondo_router_share(writer, &router, NULL) != RONDO_OK;
    for (size_t round = 0; atomic_load(&changes_done) < CHANGES; round++) {
        wrong_answers += router == NULL || !read_once(router, round);
        batches_done++;
        sched_yield();
    }
    rondo_router_free(router);
    return unused;
}

static void learn_the_states(void) {
    for (size_t key = 0; key < KEYS; key++) {
        texts[key] = numbered("key-", key);
        keys[key] = (rondo_key){texts[key].text, strlen(texts[key].text)};
    }
    for (size_t number = 0; number < STATES; number++) {
        assert_ok(rondo_router_assign_batch(writer, keys, KEYS, &(rondo_request){0},
                                            known[number].nodes[0], NULL, &error));
        known[number].ring = rondo_router_ring(writer);
        make_change(number);
    }
    assert_memory_not_equal(known[1].nodes, known[2].nodes, sizeof known[1].nodes);
}

static void race(double load_factor) {
    rings[0] = built(fleet_draft("rondo", 0, 10, 0));
    rings[1] = built(fleet_draft("rondo", 3, 14, 3));
    rondo_router_options options = rondo_router_defaults();
    options.min_free_ram_mb = 500;
    options.pressure_failures = 1;
    options.load_factor = load_factor;
    assert_ok(rondo_router_new(rings[0], &options, &writer, &error));
    learn_the_states();
    changes_done = batches_done = wrong_answers = 0;

    pthread_t readers[READERS];
    for (size_t i = 0; i < READERS; i++) {
        assert_int_equal(pthread_create(&readers[i], NULL, read_until_the_end, NULL), 0);
    }
    for (size_t number = 0; number < CHANGES; number++) {
        while (atomic_load(&batches_done) < number * BATCHES_PER_CHANGE) {
            sched_yield();
        }
        make_change(number);
        changes_done++;
    }
    for (size_t i = 0; i < READERS; i++) {
        pthread_join(readers[i], NULL);
    }
    assert_int_equal(wrong_answers, 0);
    assert_int_equal(rondo_router_counters(writer).load, 0);
    rondo_router_free(writer);
    rondo_ring_release(rings[0]);
    rondo_ring_release(rings[1]);
}

TEST(every_answer_belongs_to_one_current_state) {
    race(0);
}

/* Each reader holds one lease at most, which stays under the floor. */
TEST(so_too_while_loads_are_read) {
    race(1.25);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_answer_belongs_to_one_current_state),
        cmocka_unit_test(so_too_while_loads_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

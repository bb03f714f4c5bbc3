/* The contract of <rondo/store.h>, on a directory, or on the etcd URL given as the argument. */
#include "fixtures.h"
#include "store/etcd/etcd.h"

#include <pthread.h>
#include <unistd.h>

static char root[PATH_MAX];
static char location[2 * PATH_MAX];
static rondo_store *store;

static int open_fresh_store(void **state __attribute__((unused))) {
    static int count;
    snprintf(location, sizeof location, "%s/%d", root, ++count);
    return (int)store_open_any(location, &store, &error);
}

static int close_store(void **state __attribute__((unused))) {
    rondo_store_close(store);
    return 0;
}

/* Compare with names that each end in a space, and free them. */
static void assert_names(rondo_names *names, const char *wanted) {
    char got[256] = "";
    for (size_t i = 0, len = 0; i < names->count; i++) {
        len += (size_t)snprintf(got + len, sizeof got - len, "%s ", names->names[i]);
    }
    rondo_names_free(names);
    assert_string_equal(got, wanted);
}

static void assert_stashes(const char *ring, const char *wanted) {
    rondo_names names;
    assert_ok(rondo_store_stashes(store, ring, &names, &error));
    assert_names(&names, wanted);
}

static rondo_status edit(const char *ring, rondo_edit what) {
    return rondo_store_edit(store, ring, &what, NULL, &error);
}

TEST(rings_come_and_go) {
    rondo_names names;
    assert_ok(rondo_store_rings(store, &names, &error));
    assert_names(&names, "");
    create_ring(store, "web.2", "a:1");
    create_ring(store, "web", "a:1\nb:1");
    assert_ok(rondo_store_rings(store, &names, &error));
    assert_names(&names, "web web.2 ");

    rondo_document *document = document_of(NULL, "c:1");
    assert_fails(edit("web", (rondo_edit){RONDO_EDIT_CREATE, .document = document}),
                 RONDO_ERR_EXISTS, "'web'");
    assert_int_equal(stored_count(store, "web", NULL), 2);
    assert_ok(edit("web", (rondo_edit){RONDO_EDIT_PUT, .document = document}));
    assert_int_equal(stored_count(store, "web", NULL), 1);
    rondo_document_free(document);

    assert_ok(edit("web", (rondo_edit){.kind = RONDO_EDIT_REMOVE}));
    assert_fails(edit("web", (rondo_edit){.kind = RONDO_EDIT_REMOVE}), RONDO_ERR_NOT_FOUND,
                 "no ring 'web'");
    assert_fails(rondo_store_read(store, "web", NULL, &document, &error), RONDO_ERR_NOT_FOUND, "");
    create_ring(store, "web", "");
    assert_stashes("web", "auto-1 auto-2 ");
}

TEST(a_ring_that_would_not_build_is_not_stored) {
    create_ring(store, "web", "a:1");
    assert_fails(change_ring(store, "web",
                             CHANGES({.kind = RONDO_CHANGE_CLEAR}, ADD("b:1", .weight = 0),
                                     ADD("c:1", .weight = 0)),
                             &error),
                 RONDO_ERR_INVALID, "ring 'web'");
    assert_int_equal(stored_count(store, "web", NULL), 1);
    assert_stashes("web", "");
}

TEST(a_dry_run_foretells_the_edit) {
    create_ring(store, "web", "a:1\nb:1");
    rondo_edit clear = {RONDO_EDIT_CHANGE, CHANGES({.kind = RONDO_CHANGE_CLEAR}), .dry_run = true};
    rondo_outcome dry;
    rondo_outcome real;
    assert_ok(rondo_store_edit(store, "web", &clear, &dry, &error));
    assert_int_equal(stored_count(store, "web", NULL), 2);
    assert_stashes("web", "");
    clear.dry_run = false;
    assert_ok(rondo_store_edit(store, "web", &clear, &real, &error));
    assert_true(dry.changed && dry.dry_run && real.changed && !real.dry_run);
    assert_int_equal(dry.document->revision, real.document->revision);
    assert_int_equal(rondo_ring_count(dry.before), 2);
    assert_string_equal(real.stash, "auto-1");
    rondo_outcome_free(&dry);
    rondo_outcome_free(&real);

    assert_ok(rondo_store_edit(store, "web", &clear, &real, &error));
    assert_false(real.changed);
    assert_stashes("web", "auto-1 ");
    rondo_outcome_free(&real);
}

TEST(an_edit_can_insist_on_a_revision) {
    create_ring(store, "web", "a:1");
    rondo_document *seen;
    assert_ok(rondo_store_read(store, "web", NULL, &seen, &error));
    rondo_edit guarded = {RONDO_EDIT_CHANGE,
                          CHANGES(SET("a:1", RONDO_FIELD_DATA, .data = "x", .data_len = 1)),
                          .if_revision = seen->revision};
    rondo_outcome outcome;
    assert_ok(rondo_store_edit(store, "web", &guarded, &outcome, &error));
    assert_fails(edit("web", guarded), RONDO_ERR_CONFLICT, "has changed");
    assert_fails(edit("other", (rondo_edit){RONDO_EDIT_PUT, .document = seen, .if_revision = 1}),
                 RONDO_ERR_CONFLICT, "");
    assert_ok(
        edit("web", (rondo_edit){RONDO_EDIT_REMOVE, .if_revision = outcome.document->revision}));
    rondo_outcome_free(&outcome);
    rondo_document_free(seen);
}

TEST(stashes_are_kept_by_ring_and_name) {
    create_ring(store, "a_b", "a:1");
    create_ring(store, "a", "a:1\nb:1");
    assert_ok(rondo_store_save_stash(store, "a_b", "c", false, NULL, &error));
    assert_ok(rondo_store_save_stash(store, "a", "b_c", false, NULL, &error));
    assert_ok(rondo_store_save_stash(store, "a", "dry", true, NULL, &error));
    assert_fails(rondo_store_save_stash(store, "a", "b_c", false, NULL, &error), RONDO_ERR_EXISTS,
                 "");
    assert_fails(rondo_store_save_stash(store, "a", "auto-9", false, NULL, &error),
                 RONDO_ERR_INVALID, "");
    assert_fails(rondo_store_save_stash(store, "b", "c", false, NULL, &error), RONDO_ERR_NOT_FOUND,
                 "");
    assert_fails(rondo_store_remove_stash(store, "a", "c", false, &error), RONDO_ERR_NOT_FOUND, "");
    assert_fails(rondo_store_remove_stash(store, "a", NULL, false, &error), RONDO_ERR_INVALID, "");
    assert_int_equal(stored_count(store, "a_b", "c"), 1);
    assert_stashes(NULL, "a@b_c a_b@c ");

    rondo_names removed;
    assert_ok(rondo_store_clear_stashes(store, "a", false, &removed, &error));
    assert_names(&removed, "b_c ");
    assert_ok(rondo_store_clear_stashes(store, NULL, false, &removed, &error));
    assert_names(&removed, "a_b@c ");
    assert_stashes(NULL, "");
}

TEST(only_the_last_automatic_stashes_are_kept) {
    create_ring(store, "web", "");
    assert_ok(rondo_store_save_stash(store, "web", "auto-mine", false, NULL, &error));
    for (int i = 1; i <= 12; i++) {
        assert_ok(change_ring(
            store, "web", CHANGES({.kind = RONDO_CHANGE_CLEAR}, ADD("a:1", .weight = i)), &error));
    }
    assert_stashes("web", "auto-10 auto-11 auto-12 auto-3 auto-4 auto-5 auto-6 auto-7 auto-8 "
                          "auto-9 auto-mine ");
    rondo_outcome outcome;
    assert_ok(rondo_store_edit(store, "web", &(rondo_edit){RONDO_EDIT_RESTORE, .stash = "auto-8"},
                               &outcome, &error));
    assert_true(rondo_ring_node(outcome.after, 0)->weight == 7);
    assert_string_equal(outcome.stash, "auto-13");
    rondo_outcome_free(&outcome);
}

TEST(names_cannot_leave_the_store) {
    char longest[RONDO_MAX_STORE_NAME_BYTES + 2] = "";
    memset(longest, 'x', sizeof longest - 1);
    const char *const names[] = {"",    ".",     "..", "../web", "/web", "a/b", "a\\b",
                                 "a@b", ".lock", "-a", "a b",    "a\n",  "é",   longest};
    create_ring(store, "web", "a:1");
    rondo_document *document = document_of(NULL, "");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *name = names[i];
        rondo_document *none;
        rondo_names listed;
        const rondo_status statuses[] = {
            edit(name, (rondo_edit){RONDO_EDIT_PUT, .document = document}),
            edit(name, (rondo_edit){.kind = RONDO_EDIT_REMOVE}),
            edit("web", (rondo_edit){RONDO_EDIT_RESTORE, .stash = name}),
            rondo_store_read(store, name, NULL, &none, NULL),
            rondo_store_read(store, "web", name, &none, NULL),
            rondo_store_save_stash(store, "web", name, false, NULL, NULL),
            rondo_store_remove_stash(store, name, "x", false, NULL),
            rondo_store_clear_stashes(store, name, false, &listed, NULL),
        };
        for (size_t call = 0; call < COUNT_OF(statuses); call++) {
            assert_int_equal(statuses[call], RONDO_ERR_INVALID);
        }
    }
    rondo_document_free(document);
    create_ring(store, longest + 1, "a:1");
    assert_ok(rondo_store_save_stash(store, longest + 1, longest + 1, false, NULL, &error));
    assert_int_equal(stored_count(store, longest + 1, longest + 1), 1);
}

/* ---- Many at once ---- */

enum {
    WRITERS = 8,
    EDITS = 25
};

typedef struct writer {
    pthread_t thread;
    uint64_t if_revision;
    int number;
    int edits;
    int stored;
} writer;

static void *add_nodes(void *context) {
    writer *self = context;
    rondo_store *own;
    if (store_open_any(location, &own, NULL) != RONDO_OK) {
        return NULL;
    }
    for (int i = 0; i < self->edits; i++) {
        char address[32];
        snprintf(address, sizeof address, "w%d:%d", self->number, i + 1);
        rondo_edit add = {RONDO_EDIT_CHANGE, CHANGES(ADD(address, .weight = 1)),
                          .if_revision = self->if_revision};
        self->stored += rondo_store_edit(own, "web", &add, NULL, NULL) == RONDO_OK;
    }
    rondo_store_close(own);
    return NULL;
}

/* Gives how many edits were acknowledged. */
static int race(int edits, uint64_t if_revision) {
    writer writers[WRITERS];
    for (int i = 0; i < WRITERS; i++) {
        writers[i] = (writer){.number = i, .edits = edits, .if_revision = if_revision};
        assert_int_equal(pthread_create(&writers[i].thread, NULL, add_nodes, &writers[i]), 0);
    }
    int stored = 0;
    for (int i = 0; i < WRITERS; i++) {
        pthread_join(writers[i].thread, NULL);
        stored += writers[i].stored;
    }
    return stored;
}

TEST(eight_writers_lose_no_edit) {
    create_ring(store, "web", "");
    assert_int_equal(race(EDITS, 0), WRITERS * EDITS);
    assert_int_equal(stored_count(store, "web", NULL), WRITERS * EDITS);
}

TEST(of_writers_with_one_revision_one_wins) {
    create_ring(store, "web", "");
    rondo_document *seen;
    assert_ok(rondo_store_read(store, "web", NULL, &seen, &error));
    assert_int_equal(race(1, seen->revision), 1);
    assert_int_equal(stored_count(store, "web", NULL), 1);
    rondo_document_free(seen);
}

static void assert_changed(const char *wanted) {
    rondo_names changed;
    assert_ok(rondo_store_wait(store, &changed, &error));
    assert_names(&changed, wanted);
}

TEST(a_wait_names_the_rings_that_changed) {
    assert_changed("");
    create_ring(store, "web", "a:1");
    create_ring(store, "old", "a:1");
    assert_changed("old web ");
    assert_ok(edit("old", (rondo_edit){.kind = RONDO_EDIT_REMOVE}));
    assert_changed("old ");
    for (int i = 0; i < 20; i++) {
        /* Two quick edits can leave a file with the same size, inode and coarse time. */
        assert_ok(change_ring(store, "web",
                              CHANGES(SET("a:1", RONDO_FIELD_WEIGHT, .weight = 10 + i)), &error));
        assert_ok(change_ring(store, "web",
                              CHANGES(SET("a:1", RONDO_FIELD_WEIGHT, .weight = 50 + i)), &error));
        assert_changed("web ");
    }
}

static void *edit_soon(void *context) {
    usleep(100000);
    return add_nodes(context);
}

static void *cancel_soon(void *context) {
    usleep(100000);
    rondo_store_cancel(context);
    return NULL;
}

TEST(a_wait_blocks_until_an_edit_or_a_cancel) {
    create_ring(store, "web", "");
    assert_changed("web ");
    writer other = {.edits = 1};
    assert_int_equal(pthread_create(&other.thread, NULL, edit_soon, &other), 0);
    assert_changed("web ");
    pthread_join(other.thread, NULL);

    rondo_names changed;
    assert_int_equal(pthread_create(&other.thread, NULL, cancel_soon, store), 0);
    assert_fails(rondo_store_wait(store, &changed, &error), RONDO_ERR_CANCELLED, "");
    pthread_join(other.thread, NULL);
    assert_fails(edit("web", (rondo_edit){.kind = RONDO_EDIT_REMOVE}), RONDO_ERR_CANCELLED, "");
}

#define STORE_TEST(name) cmocka_unit_test_setup_teardown(name, open_fresh_store, close_store)

int main(int argc, char **argv) {
    const struct CMUnitTest tests[] = {
        STORE_TEST(rings_come_and_go),
        STORE_TEST(a_ring_that_would_not_build_is_not_stored),
        STORE_TEST(a_dry_run_foretells_the_edit),
        STORE_TEST(an_edit_can_insist_on_a_revision),
        STORE_TEST(stashes_are_kept_by_ring_and_name),
        STORE_TEST(only_the_last_automatic_stashes_are_kept),
        STORE_TEST(names_cannot_leave_the_store),
        STORE_TEST(eight_writers_lose_no_edit),
        STORE_TEST(of_writers_with_one_revision_one_wins),
        STORE_TEST(a_wait_names_the_rings_that_changed),
        STORE_TEST(a_wait_blocks_until_an_edit_or_a_cancel),
    };
    if (argc > 1) {
        snprintf(root, sizeof root, "%s", argv[1]);
        return cmocka_run_group_tests(tests, NULL, NULL);
    }
    make_folder(root);
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    remove_folder(root);
    return failed;
}

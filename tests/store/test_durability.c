/* The directory store under kills and a full disk. The linker sends its writes through here. */
#include "fixtures.h"

#include <errno.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static int calls_until_full = INT_MAX;
static char calls[256]; /* a letter for each since it was emptied */

static bool disk_has_room(char call) {
    size_t len = strlen(calls);
    if (len + 1 < sizeof calls && (len == 0 || call != 'w' || calls[len - 1] != 'w')) {
        memcpy(calls + len, (char[]){call, '\0'}, 2);
    }
    if (calls_until_full-- > 0) {
        return true;
    }
    errno = ENOSPC;
    return false;
}

ssize_t real_write(int file, const void *bytes, size_t len) __asm__("__real_write");
int real_fsync(int file) __asm__("__real_fsync");
int real_rename(const char *from, const char *to) __asm__("__real_rename");
int real_mkdir(const char *path, mode_t mode) __asm__("__real_mkdir");

ssize_t wrap_write(int file, const void *bytes, size_t len) __asm__("__wrap_write");
int wrap_fsync(int file) __asm__("__wrap_fsync");
int wrap_rename(const char *from, const char *to) __asm__("__wrap_rename");
int wrap_mkdir(const char *path, mode_t mode) __asm__("__wrap_mkdir");

/* Short writes, so that a failure or a kill can come in the middle of a file. */
ssize_t wrap_write(int file, const void *bytes, size_t len) {
    return disk_has_room('w') ? real_write(file, bytes, min_size(len, 40)) : -1;
}

int wrap_fsync(int file) {
    struct stat about;
    return fstat(file, &about) == 0 && disk_has_room(S_ISDIR(about.st_mode) ? 'D' : 'F')
               ? real_fsync(file)
               : -1;
}

int wrap_rename(const char *from, const char *to) {
    return disk_has_room('r') ? real_rename(from, to) : -1;
}

int wrap_mkdir(const char *path, mode_t mode) {
    return access(path, F_OK) == 0 || disk_has_room('m') ? real_mkdir(path, mode) : -1;
}

static char folder[PATH_MAX];

static rondo_store *store_with(const char *list) {
    rondo_store *store;
    make_folder(folder);
    assert_ok(rondo_store_open(folder, &store, &error));
    create_ring(store, "web", list);
    return store;
}

static void remove_store(rondo_store *store) {
    rondo_store_close(store);
    remove_folder(folder);
}

static size_t stash_count(rondo_store *store) {
    rondo_names names;
    assert_ok(rondo_store_stashes(store, "web", &names, &error));
    size_t count = names.count;
    rondo_names_free(&names);
    return count;
}

/* What a power cut would test: mkdir, write, sync the File, rename, sync the Directory. */
TEST(each_step_is_on_disk_before_the_next) {
    rondo_store *store = store_with("a:1");
    calls[0] = '\0';
    assert_ok(change_ring(store, "web", CHANGES({.kind = RONDO_CHANGE_CLEAR}), &error));
    assert_string_equal(calls, "mDwFrDwFrD");
    calls[0] = '\0';
    assert_ok(
        rondo_store_edit(store, "web", &(rondo_edit){.kind = RONDO_EDIT_REMOVE}, NULL, &error));
    assert_string_equal(calls, "wFrDD");
    remove_store(store);
}

TEST(a_disk_that_fills_at_any_step_loses_nothing) {
    int room = 0;
    for (rondo_status status = RONDO_ERR_IO; status != RONDO_OK; room++) {
        rondo_store *store = store_with("a:1\nb:1\nc:1");
        calls_until_full = room;
        status = change_ring(store, "web", CHANGES({.kind = RONDO_CHANGE_CLEAR}), &error);
        calls_until_full = INT_MAX;
        if (status != RONDO_OK) {
            assert_fails(status, RONDO_ERR_IO, strerror(ENOSPC));
        }
        if (stored_count(store, "web", NULL) != 3) {
            assert_true(status == RONDO_OK || strstr(error.message, "last past a crash") != NULL);
            assert_int_equal(stored_count(store, "web", "auto-1"), 3);
        }
        assert_ok(change_ring(store, "web", CHANGES({.kind = RONDO_CHANGE_CLEAR}), &error));
        assert_int_equal(stash_count(store), 1);
        remove_store(store);
    }
    assert_true(room > 15);
}

/* ---- Kills ---- */

enum {
    KILLS = 500,
    CYCLE = 4
};

/* Step n notes its number in a setting, and adds a node or, once in a cycle, clears them. */
static rondo_status take_step(rondo_store *store, uint32_t step) {
    char number[16];
    snprintf(number, sizeof number, "%u", step);
    rondo_change changes[] = {
        {RONDO_CHANGE_SETTING, "slow-start-ms", .value = number},
        {step % CYCLE != 0 ? RONDO_CHANGE_ADD : RONDO_CHANGE_CLEAR, .node = {number, .weight = 1}}};
    return change_ring(store, "web", changes, COUNT_OF(changes), NULL);
}

/* The step that left this ring or stash, which must be whole. */
static uint32_t step_of(rondo_store *store, const char *stash) {
    rondo_document *document;
    assert_ok(rondo_store_read(store, "web", stash, &document, &error));
    uint32_t step = document->settings.router.slow_start_ms;
    assert_int_equal(rondo_draft_count(document->draft), step % CYCLE);
    rondo_document_free(document);
    return step;
}

/* Gives the last step that the killed writer had been told was stored. */
static uint32_t edit_until_killed(rondo_store *store, uint32_t step, uint32_t microseconds) {
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0) {
        while (real_write(ends[1], &step, sizeof step) == sizeof step &&
               take_step(store, ++step) == RONDO_OK) {
        }
        _exit(1);
    }
    close(ends[1]);
    assert_int_equal(read(ends[0], &step, sizeof step), sizeof step);
    usleep(microseconds);
    int how;
    assert_int_equal(kill(child, SIGKILL), 0);
    assert_int_equal(waitpid(child, &how, 0), child);
    assert_true(WIFSIGNALED(how) && WTERMSIG(how) == SIGKILL);
    while (read(ends[0], &step, sizeof step) == sizeof step) {
    }
    close(ends[0]);
    return step;
}

static void assert_last_clear_was_stashed(rondo_store *store, uint32_t step) {
    rondo_names stashes;
    assert_ok(rondo_store_stashes(store, "web", &stashes, &error));
    bool found = step < CYCLE;
    for (size_t i = 0; i < stashes.count; i++) {
        found |= step_of(store, stashes.names[i]) == step / CYCLE * CYCLE - 1;
    }
    assert_true(found);
    rondo_names_free(&stashes);
}

TEST(kills_at_random_moments_lose_nothing) {
    rondo_store *store = store_with("");
    uint64_t seed = 4;
    uint32_t step = 0;
    for (int i = 0; i < KILLS; i++) {
        uint32_t acknowledged = edit_until_killed(store, step, random_below(&seed, 8000));
        step = step_of(store, NULL);
        assert_in_range(step, acknowledged, acknowledged + 1);
        assert_last_clear_was_stashed(store, step);
        /* The next writer finds no stale lock, and the kills move through the cycle on any disk. */
        assert_ok(take_step(store, ++step));
    }
    remove_store(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_step_is_on_disk_before_the_next),
        cmocka_unit_test(a_disk_that_fills_at_any_step_loses_nothing),
        cmocka_unit_test(kills_at_random_moments_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

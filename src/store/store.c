/* A store's handle, its names and its reading side. */
#include "base/random.h"
#include "base/support.h"
#include "store/records.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-."

enum {
    RACE_PATIENCE_MS = 60000,
    MAX_BACKOFF_MS = 250
};

/* ---- Handles ---- */

const char *rondo_store_choose(const char *location) {
    const char *variable = getenv("RONDO_STORE");
    return location == NULL && variable != NULL && variable[0] != '\0' ? variable : location;
}

rondo_status rondo_store_new(const store_backend *backend, size_t size, const char *location,
                             rondo_store **out, rondo_error *err) {
    rondo_store *store = calloc(1, size);
    if (store == NULL || (store->location = strdup(location)) == NULL) {
        free(store);
        return FAIL_NO_MEMORY(err);
    }
    store->backend = backend;
    *out = store;
    return RONDO_OK;
}

void rondo_store_close(rondo_store *store) {
    if (store == NULL) {
        return;
    }
    if (store->backend->close != NULL) {
        store->backend->close(store);
    }
    json_decref(store->seen);
    free(store->location);
    free(store);
}

const char *rondo_store_location(const rondo_store *store) {
    return store->location;
}

void rondo_store_cancel(rondo_store *store) {
    store->cancelled = true;
}

/* ---- Time ---- */

static int64_t clock_ms(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int64_t rondo_store_now_ms(void) {
    return clock_ms(CLOCK_REALTIME);
}

int64_t rondo_store_ticks_ms(void) {
    return clock_ms(CLOCK_MONOTONIC);
}

rondo_status rondo_store_pause(rondo_store *store, int64_t ms, rondo_error *err) {
    for (; ms > 0 && !store->cancelled; ms -= STORE_TICK_MS) {
        long step_ms = ms < STORE_TICK_MS ? (long)ms : STORE_TICK_MS;
        nanosleep(&(struct timespec){.tv_nsec = step_ms * 1000000}, NULL);
    }
    return store->cancelled ? FAIL(err, RONDO_ERR_CANCELLED, "the store is closing") : RONDO_OK;
}

/* ---- Names ---- */

/* The length of the name that `text` begins with, or 0. */
static size_t name_len(const char *text) {
    size_t len = strspn(text, NAME_CHARACTERS);
    return text[0] == '-' || text[0] == '.' || len > RONDO_MAX_STORE_NAME_BYTES ? 0 : len;
}

static bool is_name(const char *text) {
    size_t len = name_len(text);
    return len > 0 && text[len] == '\0';
}

static bool is_name_pair(const char *text) {
    size_t len = name_len(text);
    return len > 0 && text[len] == '@' && is_name(text + len + 1);
}

rondo_status rondo_store_check_name(const char *name, rondo_error *err) {
    if (name != NULL && is_name(name)) {
        return RONDO_OK;
    }
    return FAIL(err, RONDO_ERR_INVALID,
                "'%.120s' cannot name a ring or a stash; use up to %d ASCII letters, digits, "
                "'_', '-' and '.', with neither '-' nor '.' first",
                name != NULL ? name : "", RONDO_MAX_STORE_NAME_BYTES);
}

void rondo_names_free(rondo_names *names) {
    for (size_t i = 0; i < names->count; i++) {
        free(names->names[i]);
    }
    free(names->names);
    *names = (rondo_names){0};
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The keys of `stamps`, each without its first `skip` bytes. */
static rondo_status sorted_names(json_t *stamps, size_t skip, rondo_names *out, rondo_error *err) {
    *out = (rondo_names){.names = calloc(json_object_size(stamps) + 1, sizeof(char *))};
    if (out->names == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    for (void *at = json_object_iter(stamps); at != NULL; at = json_object_iter_next(stamps, at)) {
        if ((out->names[out->count++] = strdup(json_object_iter_key(at) + skip)) == NULL) {
            rondo_names_free(out);
            return FAIL_NO_MEMORY(err);
        }
    }
    qsort(out->names, out->count, sizeof(char *), compare_names);
    return RONDO_OK;
}

/* List a folder, leaving out what others have put there, such as an editor's backup. */
static rondo_status list_stamps(rondo_store *store, const char *folder, const char *prefix,
                                json_t **stamps, rondo_error *err) {
    if ((*stamps = json_object()) == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = rondo_store_pause(store, 0, err);
    if (status == RONDO_OK) {
        status = store->backend->list(store, folder, prefix, *stamps, err);
    }
    bool (*is_ours)(const char *) = strcmp(folder, RINGS) == 0 ? is_name : is_name_pair;
    for (void *at = json_object_iter(*stamps); at != NULL;) {
        const char *name = json_object_iter_key(at);
        at = json_object_iter_next(*stamps, at);
        if (!is_ours(name)) {
            json_object_del(*stamps, name);
        }
    }
    return status;
}

static rondo_status list_names(rondo_store *store, const char *folder, const char *prefix,
                               rondo_names *out, rondo_error *err) {
    json_t *stamps;
    *out = (rondo_names){0};
    rondo_status status = list_stamps(store, folder, prefix, &stamps, err);
    if (status == RONDO_OK) {
        status = sorted_names(stamps, strlen(prefix), out, err);
    }
    json_decref(stamps);
    return status;
}

rondo_status rondo_store_rings(rondo_store *store, rondo_names *out, rondo_error *err) {
    return list_names(store, RINGS, "", out, err);
}

rondo_status rondo_store_stashes(rondo_store *store, const char *ring, rondo_names *out,
                                 rondo_error *err) {
    char prefix[RONDO_MAX_STORE_NAME_BYTES + 2] = "";
    if (ring != NULL) {
        if (rondo_store_check_name(ring, err) != RONDO_OK) {
            *out = (rondo_names){0};
            return RONDO_ERR_INVALID;
        }
        snprintf(prefix, sizeof prefix, "%s@", ring);
    }
    return list_names(store, STASHES, prefix, out, err);
}

/* ---- Reading ---- */

rondo_status rondo_entry_find(rondo_store *store, const char *ring, const char *stash,
                              store_entry *entry, rondo_error *err) {
    *entry = (store_entry){.record.folder = stash != NULL ? STASHES : RINGS};
    if (rondo_store_check_name(ring, err) != RONDO_OK ||
        (stash != NULL && rondo_store_check_name(stash, err) != RONDO_OK)) {
        return RONDO_ERR_INVALID;
    }
    store_record *record = &entry->record;
    snprintf(record->name, sizeof record->name, "%s%s%s", ring, stash != NULL ? "@" : "",
             stash != NULL ? stash : "");
    rondo_status status = rondo_store_pause(store, 0, err);
    if (status == RONDO_OK) {
        status = store->backend->get(store, record, err);
    }
    if (status != RONDO_OK || record->text == NULL) {
        return status;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s/%s%s", store->location, record->folder, record->name,
             store->backend->suffix);
    return rondo_document_read(record->text, record->len, path, &entry->document, err);
}

rondo_status rondo_entry_need(rondo_store *store, const char *ring, const char *stash,
                              store_entry *entry, rondo_error *err) {
    rondo_status status = rondo_entry_find(store, ring, stash, entry, err);
    if (status != RONDO_OK || entry->document != NULL) {
        return status;
    }
    if (stash != NULL) {
        return FAIL(err, RONDO_ERR_NOT_FOUND,
                    "ring '%s' has no stash '%s'; `rondo stash list %s` shows those it has", ring,
                    stash, ring);
    }
    return FAIL(err, RONDO_ERR_NOT_FOUND,
                "there is no ring '%s' in %s; `rondo ring list` shows those there are", ring,
                store->location);
}

void rondo_entry_free(store_entry *entry) {
    free(entry->record.text);
    rondo_document_free(entry->document);
    *entry = (store_entry){0};
}

rondo_status rondo_store_read(rondo_store *store, const char *ring, const char *stash,
                              rondo_document **out, rondo_error *err) {
    store_entry entry;
    rondo_status status = rondo_entry_need(store, ring, stash, &entry, err);
    *out = entry.document;
    free(entry.record.text);
    return status;
}

rondo_status rondo_store_read_named(rondo_store *store, const char *name, rondo_document **out,
                                    rondo_error *err) {
    size_t len = name_len(name);
    if (len == 0 || name[len] != '@') {
        return rondo_store_read(store, name, NULL, out, err);
    }
    char ring[RONDO_MAX_STORE_NAME_BYTES + 1] = "";
    memcpy(ring, name, len);
    return rondo_store_read(store, ring, name[len + 1] != '\0' ? name + len + 1 : NULL, out, err);
}

/* ---- Waiting ---- */

/* Add to `differing` each name whose stamp in `from` is not its stamp in `other`. */
static bool add_differing(json_t *from, json_t *other, json_t *differing) {
    for (void *at = json_object_iter(from); at != NULL; at = json_object_iter_next(from, at)) {
        const char *name = json_object_iter_key(at);
        if (!json_equal(json_object_iter_value(at), json_object_get(other, name)) &&
            json_object_set(differing, name, json_null()) != 0) {
            return false;
        }
    }
    return true;
}

static rondo_status take_changes(rondo_store *store, json_t *stamps, rondo_names *changed,
                                 rondo_error *err) {
    json_t *differing = json_object();
    if (!add_differing(stamps, store->seen, differing) ||
        !add_differing(store->seen, stamps, differing)) {
        json_decref(differing);
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = sorted_names(differing, 0, changed, err);
    json_decref(differing);
    if (status == RONDO_OK) {
        json_decref(store->seen);
        store->seen = json_incref(stamps);
    }
    return status;
}

/* Listings are compared, and events only cut a wait short, so a lost event loses no change. */
rondo_status rondo_store_wait(rondo_store *store, rondo_names *changed, rondo_error *err) {
    *changed = (rondo_names){0};
    for (;;) {
        json_t *stamps;
        rondo_status status = list_stamps(store, RINGS, "", &stamps, err);
        bool differs = status == RONDO_OK && !json_equal(stamps, store->seen);
        if (differs) {
            status = take_changes(store, stamps, changed, err);
        }
        json_decref(stamps);
        if (differs || status != RONDO_OK) {
            return status;
        }
        store->backend->idle(store);
    }
}

/* ---- Writing ---- */

static rondo_status attempt_alone(rondo_store *store, store_attempt *attempt, void *context,
                                  rondo_error *err) {
    rondo_status status = store->backend->lock(store, err);
    if (status == RONDO_OK) {
        status = attempt(store, context, err);
        store->backend->unlock(store);
    }
    return status;
}

rondo_status rondo_store_transact(rondo_store *store, bool dry_run, store_attempt *attempt,
                                  void *context, rondo_error *err) {
    if (!dry_run && store->backend->lock != NULL) {
        return attempt_alone(store, attempt, context, err);
    }
    int64_t deadline = rondo_store_ticks_ms() + RACE_PATIENCE_MS;
    uint64_t seed = (uint64_t)deadline ^ (uintptr_t)store;
    for (uint32_t most_ms = 8;; most_ms = (uint32_t)min_size(2 * most_ms, MAX_BACKOFF_MS)) {
        rondo_status status = attempt(store, context, err);
        if (status != RONDO_ERR_CONFLICT) {
            return status;
        }
        if (rondo_store_ticks_ms() > deadline) {
            return FAIL(err, RONDO_ERR_IO, "%s: other writers came first for %d s; try again",
                        store->location, RACE_PATIENCE_MS / 1000);
        }
        /* Writers that collided would collide again after equal pauses. */
        status = rondo_store_pause(store, random_below(&seed, most_ms), err);
        if (status != RONDO_OK) {
            return status;
        }
    }
}

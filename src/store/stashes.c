/* Saving and removing stashes, by name and automatically. Applying one is an edit. */
#include "base/support.h"
#include "base/text.h"
#include "config/json.h"
#include "store/records.h"

#include <inttypes.h>
#include <stdlib.h>

#define AUTOMATIC "auto-"

typedef struct stashing {
    const char *ring;
    const char *stash;
    bool dry_run;
    rondo_document *saved;
} stashing;

/* The N of `auto-N`, from 1; else 0. */
static uint64_t automatic_number(const char *stash) {
    size_t skip = strlen(AUTOMATIC);
    uint64_t number = 0;
    if (strncmp(stash, AUTOMATIC, skip) == 0 && stash[skip] != '0') {
        text_to_number(stash + skip, strlen(stash + skip), INT64_MAX, &number);
    }
    return number;
}

bool rondo_stash_is_automatic(const char *stash) {
    return automatic_number(stash) > 0;
}

/* ---- Saving ---- */

/* Stamp `document` with the time, and put it in the record `vacant`. */
static rondo_status write_stash(rondo_store *store, const store_record *vacant,
                                rondo_document *document, bool dry_run, rondo_error *err) {
    char *text;
    size_t len;
    document->saved_ms = rondo_store_now_ms();
    rondo_status status = rondo_document_write(document, &text, &len, err);
    if (status != RONDO_OK) {
        return status;
    }
    document->revision = rondo_revision_of(text, len);
    status = dry_run ? RONDO_OK : store->backend->swap(store, vacant, text, len, err);
    free(text);
    return status;
}

static rondo_status attempt_save(rondo_store *store, void *context, rondo_error *err) {
    stashing *job = context;
    rondo_document_free(job->saved);
    rondo_status status = rondo_store_read(store, job->ring, NULL, &job->saved, err);
    if (status != RONDO_OK) {
        return status;
    }
    store_entry place;
    status = rondo_entry_find(store, job->ring, job->stash, &place, err);
    if (status == RONDO_OK && place.document != NULL) {
        status = FAIL(err, RONDO_ERR_EXISTS,
                      "ring '%s' has a stash '%s' already; remove it or choose another name",
                      job->ring, job->stash);
    }
    if (status == RONDO_OK) {
        status = write_stash(store, &place.record, job->saved, job->dry_run, err);
    }
    rondo_entry_free(&place);
    return status;
}

rondo_status rondo_store_save_stash(rondo_store *store, const char *ring, const char *stash,
                                    bool dry_run, rondo_document **saved, rondo_error *err) {
    stashing job = {.ring = ring, .stash = stash, .dry_run = dry_run};
    rondo_status status = rondo_store_check_name(stash, err);
    if (status == RONDO_OK && rondo_stash_is_automatic(stash)) {
        status = FAIL(err, RONDO_ERR_INVALID,
                      "names such as '%s' are kept for automatic stashes; choose another", stash);
    }
    if (status == RONDO_OK) {
        status = rondo_store_transact(store, dry_run, attempt_save, &job, err);
    }
    if (status != RONDO_OK || saved == NULL) {
        rondo_document_free(job.saved);
        job.saved = NULL;
    }
    if (saved != NULL) {
        *saved = job.saved;
    }
    return status;
}

/* ---- Removing ---- */

static rondo_status attempt_removal(rondo_store *store, void *context, rondo_error *err) {
    const stashing *job = context;
    store_entry entry;
    rondo_status status = rondo_entry_need(store, job->ring, job->stash, &entry, err);
    if (status == RONDO_OK && !job->dry_run) {
        status = store->backend->swap(store, &entry.record, NULL, 0, err);
    }
    rondo_entry_free(&entry);
    return status;
}

rondo_status rondo_store_remove_stash(rondo_store *store, const char *ring, const char *stash,
                                      bool dry_run, rondo_error *err) {
    stashing job = {.ring = ring, .stash = stash, .dry_run = dry_run};
    rondo_status status = rondo_store_check_name(stash, err);
    if (status != RONDO_OK) {
        return status;
    }
    return rondo_store_transact(store, dry_run, attempt_removal, &job, err);
}

/* Remove what rondo_store_stashes() listed for `ring`, unless someone else has. */
static rondo_status remove_listed(rondo_store *store, const char *ring, const rondo_names *listed,
                                  bool dry_run, rondo_error *err) {
    for (size_t i = 0; i < listed->count; i++) {
        const char *stash = listed->names[i];
        char owner[RONDO_MAX_STORE_NAME_BYTES + 1] = "";
        if (ring == NULL) {
            size_t len = strcspn(stash, "@");
            memcpy(owner, stash, len);
            stash += len + 1;
        }
        rondo_status status =
            rondo_store_remove_stash(store, ring != NULL ? ring : owner, stash, dry_run, err);
        if (status != RONDO_OK && status != RONDO_ERR_NOT_FOUND) {
            return status;
        }
    }
    return RONDO_OK;
}

rondo_status rondo_store_clear_stashes(rondo_store *store, const char *ring, bool dry_run,
                                       rondo_names *removed, rondo_error *err) {
    rondo_status status = rondo_store_stashes(store, ring, removed, err);
    if (status == RONDO_OK) {
        status = remove_listed(store, ring, removed, true, err);
    }
    if (status == RONDO_OK && !dry_run) {
        status = remove_listed(store, ring, removed, false, err);
    }
    if (status != RONDO_OK) {
        rondo_names_free(removed);
    }
    return status;
}

/* ---- Automatic stashes ---- */

/* The highest number below `limit` among the automatic stashes, or 0. */
static uint64_t newest_below(const rondo_names *stashes, uint64_t limit) {
    uint64_t newest = 0;
    for (size_t i = 0; i < stashes->count; i++) {
        uint64_t number = automatic_number(stashes->names[i]);
        newest = number < limit && number > newest ? number : newest;
    }
    return newest;
}

/* Whether the stash can be read, and is `document` but for its time. */
static bool stash_holds(rondo_store *store, const char *ring, const char *stash,
                        const rondo_document *document) {
    rondo_document *stashed;
    char *text = NULL;
    size_t len;
    bool holds = false;
    if (rondo_store_read(store, ring, stash, &stashed, NULL) == RONDO_OK) {
        stashed->saved_ms = 0;
        holds = rondo_document_write(stashed, &text, &len, NULL) == RONDO_OK &&
                rondo_revision_of(text, len) == document->revision;
    }
    free(text);
    rondo_document_free(stashed);
    return holds;
}

rondo_status rondo_stash_automatically(rondo_store *store, const char *ring,
                                       const rondo_document *document,
                                       char stash[RONDO_MAX_STORE_NAME_BYTES + 1],
                                       rondo_error *err) {
    rondo_names stashes;
    rondo_status status = rondo_store_stashes(store, ring, &stashes, err);
    if (status != RONDO_OK) {
        return status;
    }
    uint64_t newest = newest_below(&stashes, UINT64_MAX);
    rondo_names_free(&stashes);

    /* Else an edit that failed again and again would crowd out the stashes that matter. */
    snprintf(stash, RONDO_MAX_STORE_NAME_BYTES + 1, AUTOMATIC "%" PRIu64, newest);
    if (newest > 0 && stash_holds(store, ring, stash, document)) {
        return RONDO_OK;
    }
    snprintf(stash, RONDO_MAX_STORE_NAME_BYTES + 1, AUTOMATIC "%" PRIu64, newest + 1);
    store_entry place;
    rondo_document stamped = *document;
    status = rondo_entry_find(store, ring, stash, &place, err);
    if (status == RONDO_OK && place.document != NULL) {
        status = FAIL(err, RONDO_ERR_CONFLICT, "another writer took '%s'", stash);
    } else if (status == RONDO_OK) {
        status = write_stash(store, &place.record, &stamped, false, err);
    }
    rondo_entry_free(&place);
    return status;
}

void rondo_stash_prune(rondo_store *store, const char *ring) {
    rondo_names stashes;
    if (rondo_store_stashes(store, ring, &stashes, NULL) != RONDO_OK) {
        return;
    }
    uint64_t oldest_kept = UINT64_MAX;
    for (int i = 0; i < RONDO_AUTOMATIC_STASHES; i++) {
        oldest_kept = newest_below(&stashes, oldest_kept);
    }
    for (size_t i = 0; i < stashes.count; i++) {
        uint64_t number = automatic_number(stashes.names[i]);
        if (number > 0 && number < oldest_kept) {
            attempt_removal(store, &(stashing){.ring = ring, .stash = stashes.names[i]}, NULL);
        }
    }
    rondo_names_free(&stashes);
}

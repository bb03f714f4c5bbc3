/* An edit: read the ring, work out the next, build it, stash what would be lost, and swap. */
#include "base/support.h"
#include "config/json.h"
#include "store/records.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct editing {
    const char *ring;
    const rondo_edit *edit;
    bool wants_before;
    bool outdated; /* the ring's revision is not `if_revision` */
    rondo_outcome outcome;
} editing;

void rondo_outcome_free(rondo_outcome *outcome) {
    rondo_ring_release(outcome->before);
    rondo_ring_release(outcome->after);
    rondo_document_free(outcome->document);
    rondo_plan_free(outcome->plan);
    *outcome = (rondo_outcome){0};
}

static bool discards(const rondo_change *change, const rondo_draft *draft) {
    if (change->kind == RONDO_CHANGE_SET && (change->fields & RONDO_FIELD_DATA) != 0) {
        const rondo_node *node = rondo_draft_node(draft, rondo_draft_find(draft, change->name));
        return node == NULL || node->data_len > 0; /* NULL if an earlier change renamed it */
    }
    return change->kind != RONDO_CHANGE_ADD && change->kind != RONDO_CHANGE_SET &&
           change->kind != RONDO_CHANGE_SETTING;
}

/* Whether the opposite edit could not bring the ring back. No claim undoes another. */
static bool loses_something(const rondo_edit *edit, const rondo_draft *draft,
                            const rondo_plan *plan) {
    for (size_t i = 0; i < edit->change_count; i++) {
        if (discards(&edit->changes[i], draft)) {
            return true;
        }
    }
    return edit->kind != RONDO_EDIT_CHANGE || (plan != NULL && plan->transfer_count > 0);
}

static rondo_status read_current(rondo_store *store, const editing *job, store_entry *current,
                                 rondo_error *err) {
    rondo_edit_kind kind = job->edit->kind;
    if (kind == RONDO_EDIT_CHANGE || kind == RONDO_EDIT_REMOVE) {
        return rondo_entry_need(store, job->ring, NULL, current, err);
    }
    rondo_status status = rondo_entry_find(store, job->ring, NULL, current, err);
    if (status == RONDO_OK && kind == RONDO_EDIT_CREATE && current->document != NULL) {
        return FAIL(err, RONDO_ERR_EXISTS,
                    "there is a ring '%s' already; `rondo ring apply` gives it another list",
                    job->ring);
    }
    return status;
}

/* Fill in the outcome's `document` and `after`. */
static rondo_status make_next(rondo_store *store, editing *job, const rondo_document *current,
                              rondo_error *err) {
    const rondo_edit *edit = job->edit;
    const rondo_document *base = edit->kind == RONDO_EDIT_CHANGE ? current : edit->document;
    rondo_document *stashed = NULL;
    rondo_status status = RONDO_OK;
    if (edit->kind == RONDO_EDIT_RESTORE) {
        status = rondo_store_read(store, job->ring, edit->stash, &stashed, err);
        base = stashed;
    }
    if (status != RONDO_OK) {
        return status;
    }
    status = rondo_document_change(base, edit->changes, edit->change_count, rondo_store_now_ms(),
                                   &job->outcome.document, &job->outcome.plan, err);
    rondo_document_free(stashed);
    if (status == RONDO_OK) {
        status = rondo_ring_build(job->outcome.document->draft, &job->outcome.after, err);
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "ring '%s'", job->ring);
    }
    return status;
}

static rondo_status build_before(editing *job, const rondo_document *current, rondo_error *err) {
    rondo_status status = rondo_ring_build(current->draft, &job->outcome.before, err);
    if (status != RONDO_OK && status != RONDO_ERR_NO_MEMORY) {
        rondo_error_prefix(err, "ring '%s' is damaged", job->ring);
        status = RONDO_ERR_DAMAGED;
        if (err != NULL) {
            err->status = status;
        }
    }
    return status;
}

/* Write the next document out, and note its revision and whether it is news. */
static rondo_status write_next(rondo_outcome *outcome, const rondo_document *current, char **text,
                               size_t *len, rondo_error *err) {
    rondo_status status = rondo_document_write(outcome->document, text, len, err);
    if (status != RONDO_OK) {
        return status;
    }
    outcome->document->revision = rondo_revision_of(*text, *len);
    outcome->changed = current == NULL || current->revision != outcome->document->revision;
    return RONDO_OK;
}

/* The stash goes first and the pruning last, so that a crash in between leaves only a spare. */
static rondo_status commit(rondo_store *store, editing *job, const store_entry *current,
                           const char *text, size_t len, rondo_error *err) {
    bool stashes = current->document != NULL &&
                   loses_something(job->edit, current->document->draft, job->outcome.plan);
    rondo_status status = RONDO_OK;
    if (stashes) {
        status =
            rondo_stash_automatically(store, job->ring, current->document, job->outcome.stash, err);
    }
    if (status == RONDO_OK) {
        status = store->backend->swap(store, &current->record, text, len, err);
    }
    if (status == RONDO_OK && stashes) {
        rondo_stash_prune(store, job->ring);
    }
    return status;
}

static rondo_status edit_entry(rondo_store *store, editing *job, const store_entry *current,
                               rondo_error *err) {
    rondo_outcome *outcome = &job->outcome;
    char *text = NULL;
    size_t len = 0;
    rondo_status status = RONDO_OK;
    if (current->document != NULL && job->wants_before) {
        status = build_before(job, current->document, err);
    }
    outcome->changed = true;
    if (status == RONDO_OK && job->edit->kind != RONDO_EDIT_REMOVE) {
        status = make_next(store, job, current->document, err);
        if (status == RONDO_OK) {
            status = write_next(outcome, current->document, &text, &len, err);
        }
    }
    if (status == RONDO_OK && outcome->changed && !job->edit->dry_run) {
        status = commit(store, job, current, text, len, err);
    }
    free(text);
    return status;
}

static rondo_status attempt_edit(rondo_store *store, void *context, rondo_error *err) {
    editing *job = context;
    rondo_outcome_free(&job->outcome);
    job->outcome.dry_run = job->edit->dry_run;
    store_entry current;
    rondo_status status = read_current(store, job, &current, err);
    if (status == RONDO_OK) {
        uint64_t revision = current.document != NULL ? current.document->revision : 0;
        job->outdated = job->edit->if_revision != 0 && job->edit->if_revision != revision;
        status = job->outdated ? RONDO_OK : edit_entry(store, job, &current, err);
    }
    rondo_entry_free(&current);
    return status;
}

static rondo_status check_edit(const char *ring, const rondo_edit *edit, rondo_error *err) {
    bool needs_document = edit->kind == RONDO_EDIT_CREATE || edit->kind == RONDO_EDIT_PUT;
    if (edit->kind > RONDO_EDIT_REMOVE || (needs_document && edit->document == NULL)) {
        return FAIL(err, RONDO_ERR_INVALID, "an edit lacks a known kind, or its document");
    }
    if (edit->kind == RONDO_EDIT_RESTORE && rondo_store_check_name(edit->stash, err) != RONDO_OK) {
        return RONDO_ERR_INVALID;
    }
    return rondo_store_check_name(ring, err);
}

rondo_status rondo_store_edit(rondo_store *store, const char *ring, const rondo_edit *edit,
                              rondo_outcome *outcome, rondo_error *err) {
    editing job = {.ring = ring, .edit = edit, .wants_before = outcome != NULL};
    rondo_status status = check_edit(ring, edit, err);
    if (status == RONDO_OK) {
        status = rondo_store_transact(store, edit->dry_run, attempt_edit, &job, err);
    }
    if (status == RONDO_OK && job.outdated) {
        status = FAIL(err, RONDO_ERR_CONFLICT,
                      "ring '%s' has changed since revision %016" PRIx64 "; look at it again", ring,
                      edit->if_revision);
    }
    if (status != RONDO_OK || outcome == NULL) {
        rondo_outcome_free(&job.outcome);
    }
    if (outcome != NULL) {
        *outcome = job.outcome;
    }
    return status;
}

#include "report/store.h"

#include "base/support.h"
#include "config/json.h"
#include "report/compose.h"
#include "report/diff.h"
#include "report/plan.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static json_t *moment(int64_t ms) {
    time_t seconds = ms / 1000;
    struct tm parts;
    char text[40];
    if (ms <= 0 || gmtime_r(&seconds, &parts) == NULL) {
        return json_null();
    }
    strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%S", &parts);
    return json_sprintf("%s.%03dZ", text, (int)(ms % 1000));
}

json_t *report_node(const rondo_ring *ring, size_t index) {
    const rondo_node *node = rondo_ring_node(ring, index);
    json_t *unset = json_pack(
        "{s:s, s:n, s:n, s:n, s:n, s:s, s:o, s:n, s:I}", "identity", rondo_node_identity(node),
        "address", "name", "zone", "weight", "state", rondo_state_name(node->state), "joined",
        moment(node->joined_ms), "data", "points", (json_int_t)rondo_ring_points(ring, index));
    return report_merge(unset, rondo_node_to_json(node));
}

json_t *report_nodes(const rondo_ring *ring) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        nodes = report_append(nodes, report_node(ring, i));
    }
    return nodes;
}

static json_t *warnings_of(const rondo_ring *ring) {
    json_t *warnings = json_array();
    for (size_t i = 0; ring != NULL && rondo_ring_warning(ring, i) != NULL; i++) {
        warnings = report_append(warnings, json_string(rondo_ring_warning(ring, i)));
    }
    return warnings;
}

json_t *report_ring_summary(const char *name, const char *stash, const rondo_document *document,
                            const rondo_ring *ring) {
    json_t *summary = json_pack("{s:s}", "ring", name);
    if (stash != NULL) {
        summary = report_merge(summary, json_pack("{s:s, s:b, s:o}", "stash", stash, "automatic",
                                                  rondo_stash_is_automatic(stash), "saved",
                                                  moment(document->saved_ms)));
    }
    return report_merge(summary, json_pack("{s:s, s:o, s:o, s:I}", "scheme",
                                           rondo_draft_scheme(document->draft), "fingerprint",
                                           report_hex(rondo_ring_fingerprint(ring)), "revision",
                                           report_hex(document->revision), "node_count",
                                           (json_int_t)rondo_ring_count(ring)));
}

json_t *report_ring(const char *name, const char *stash, const rondo_document *document,
                    const rondo_ring *ring) {
    return report_merge(report_ring_summary(name, stash, document, ring),
                        json_pack("{s:o, s:o, s:o, s:o}", "options",
                                  rondo_options_to_json(document->draft), "settings",
                                  rondo_settings_to_json(&document->settings, true), "nodes",
                                  report_nodes(ring), "warnings", warnings_of(ring)));
}

/* ---- Listings ---- */

/* Add a ring or a stash to `rows`, unless it has been removed since it was listed. */
static rondo_status add_stored(rondo_store *store, const char *name, const char *stash,
                               json_t *rows, rondo_error *err) {
    rondo_document *document;
    rondo_ring *ring = NULL;
    rondo_error cause;
    rondo_status status = rondo_store_read(store, name, stash, &document, &cause);
    if (status == RONDO_ERR_IO || status == RONDO_ERR_CANCELLED) {
        return FAIL(err, status, "%s", cause.message);
    }
    if (status == RONDO_ERR_NOT_FOUND) {
        return RONDO_OK;
    }
    if (status == RONDO_OK) {
        status = rondo_ring_build(document->draft, &ring, &cause);
    }
    json_t *row = status == RONDO_OK ? report_ring_summary(name, stash, document, ring)
                                     : json_pack("{s:s, s:s*, s:s}", "ring", name, "stash", stash,
                                                 "error", cause.message);
    rondo_ring_release(ring);
    rondo_document_free(document);
    return json_array_append_new(rows, row) == 0 ? RONDO_OK : FAIL_NO_MEMORY(err);
}

static rondo_status finish_listing(rondo_status status, const char *field, json_t *rows,
                                   json_t **out, rondo_error *err) {
    *out = status == RONDO_OK ? json_pack("{s:O}", field, rows) : NULL;
    json_decref(rows);
    if (status == RONDO_OK && *out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    return status;
}

rondo_status report_stored_rings(rondo_store *store, json_t **out, rondo_error *err) {
    rondo_names names;
    json_t *rows = json_array();
    rondo_status status = rondo_store_rings(store, &names, err);
    for (size_t i = 0; status == RONDO_OK && i < names.count; i++) {
        status = add_stored(store, names.names[i], NULL, rows, err);
    }
    rondo_names_free(&names);
    return finish_listing(status, "rings", rows, out, err);
}

static int compare_stashes(const void *a, const void *b) {
    static const char *const fields[] = {"ring", "saved", "stash"};
    int order = 0;
    for (size_t i = 0; order == 0 && i < COUNT_OF(fields); i++) {
        const char *left = json_string_value(json_object_get(*(json_t *const *)a, fields[i]));
        const char *right = json_string_value(json_object_get(*(json_t *const *)b, fields[i]));
        order = strcmp(left != NULL ? left : "", right != NULL ? right : "");
    }
    return order;
}

/* Takes the reference to `rows`. */
static json_t *sorted_stashes(json_t *rows) {
    size_t count = json_array_size(rows);
    void **order = calloc(count + 1, sizeof *order);
    json_t *sorted = NULL;
    if (order != NULL) {
        for (size_t i = 0; i < count; i++) {
            order[i] = json_array_get(rows, i);
        }
        qsort(order, count, sizeof *order, compare_stashes);
        sorted = json_array();
        for (size_t i = 0; i < count; i++) {
            sorted = report_append(sorted, json_incref(order[i]));
        }
    }
    free(order);
    json_decref(rows);
    return sorted;
}

rondo_status report_stored_stashes(rondo_store *store, const char *ring, json_t **out,
                                   rondo_error *err) {
    rondo_names names;
    json_t *rows = json_array();
    rondo_status status = rondo_store_stashes(store, ring, &names, err);
    for (size_t i = 0; status == RONDO_OK && i < names.count; i++) {
        char *stash = names.names[i];
        const char *owner = ring != NULL ? ring : strsep(&stash, "@");
        status = add_stored(store, owner, stash, rows, err);
    }
    rondo_names_free(&names);
    return finish_listing(status, "stashes", sorted_stashes(rows), out, err);
}

/* ---- Edits ---- */

static json_t *moves_of(const rondo_outcome *outcome) {
    if (outcome->before == NULL || outcome->after == NULL) {
        return json_null();
    }
    rondo_diff *diff;
    rondo_status status =
        rondo_diff_rings(outcome->before, outcome->after, NULL, NULL, &diff, NULL);
    json_t *moves = status == RONDO_OK ? report_diff(diff) : NULL;
    rondo_diff_free(diff);
    return moves;
}

json_t *report_outcome(const char *name, const rondo_outcome *outcome) {
    const rondo_ring *after = outcome->after;
    return json_pack("{s:s, s:b, s:b, s:o, s:o, s:s?, s:o, s:o, s:o}", "ring", name, "changed",
                     outcome->changed, "dry_run", outcome->dry_run, "fingerprint",
                     after != NULL ? report_hex(rondo_ring_fingerprint(after)) : json_null(),
                     "revision",
                     after != NULL ? report_hex(outcome->document->revision) : json_null(),
                     "automatic_stash", outcome->stash[0] != '\0' ? outcome->stash : NULL,
                     "warnings", warnings_of(after), "moves", moves_of(outcome), "claim",
                     outcome->plan != NULL ? report_plan(outcome->plan) : json_null());
}

/* Each call that changes a ring is turned into one rondo_edit. */
#include "base/support.h"
#include "config/json.h"
#include "report/compose.h"
#include "report/store.h"
#include "serve/api/routes.h"

#include <stdlib.h>
#include <string.h>

enum {
    REVISION_DIGITS = 16
};

/* Quotes may be left off, so that a `revision` can be passed as it is. Proxies add the `W/`. */
static rondo_status read_if_match(serve_call *call, uint64_t *revision) {
    const char *tag = call->if_match;
    if (tag == NULL || strcmp(tag, "*") == 0) {
        return RONDO_OK;
    }
    tag += strncmp(tag, "W/", 2) == 0 ? 2 : 0;
    bool quoted = tag[0] == '"';
    tag += quoted;
    if (strspn(tag, "0123456789abcdef") == REVISION_DIGITS &&
        strcmp(tag + REVISION_DIGITS, quoted ? "\"" : "") == 0) {
        *revision = strtoull(tag, NULL, 16);
    }
    return *revision != 0 ? RONDO_OK
                          : FAIL(&call->err, RONDO_ERR_CONFLICT,
                                 "If-Match is not an ETag of this ring; send one as it was given");
}

static rondo_status make_edit(serve_call *call, const char *ring, rondo_edit edit) {
    edit.dry_run = call->dry_run;
    if (read_if_match(call, &edit.if_revision) != RONDO_OK ||
        serve_call_open_store(call) != RONDO_OK) {
        return call->err.status;
    }
    rondo_outcome outcome;
    rondo_status status = rondo_store_edit(call->store, ring, &edit, &outcome, &call->err);
    if ((status == RONDO_OK && !edit.dry_run) || status == RONDO_ERR_CONFLICT) {
        /* The caller's next request must see the ring as it is. Failing that, the watch will. */
        serve_follower_refresh(call->service->follower, call->store, ring, &(rondo_error){0});
    }
    if (status != RONDO_OK) {
        return status;
    }
    call->etag = outcome.document != NULL && !edit.dry_run ? outcome.document->revision : 0;
    status = serve_call_reply(call, report_outcome(ring, &outcome));
    rondo_outcome_free(&outcome);
    return status;
}

/* `list` is as report_read_changes() takes it. The reference is dropped; NULL is out of memory. */
static rondo_status make_changes(serve_call *call, const char *ring, rondo_edit edit,
                                 json_t *list) {
    if (list == NULL) {
        return FAIL_NO_MEMORY(&call->err);
    }
    rondo_change *changes = NULL;
    rondo_status status = report_read_changes(list, &changes, &edit.change_count, &call->err);
    if (status == RONDO_OK) {
        edit.changes = changes;
        status = make_edit(call, ring, edit);
    }
    free(changes);
    json_decref(list);
    return status;
}

static rondo_status make_change(serve_call *call, const rondo_change *change) {
    return make_edit(call, call->ring_name.bytes,
                     (rondo_edit){.kind = RONDO_EDIT_CHANGE, .changes = change, .change_count = 1});
}

/* ---- Rings ---- */

/* Append to `list` a change of `kind` for each member of `values`. */
static json_t *list_values(json_t *list, const char *kind, json_t *values) {
    for (void *at = json_object_iter(values); at != NULL; at = json_object_iter_next(values, at)) {
        list = report_append(list, json_pack("{s:s, s:O}", kind, json_object_iter_key(at), "to",
                                             json_object_iter_value(at)));
    }
    return list;
}

/* What makes an empty ring into the one that `body` describes. NULL without memory. */
static json_t *changes_from_nothing(json_t *body) {
    json_t *list = list_values(json_array(), "option", json_object_get(body, "options"));
    json_t *nodes = json_object_get(body, "nodes");
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        list = report_append(list, json_pack("{s:O}", "add", json_array_get(nodes, i)));
    }
    return list_values(list, "setting", json_object_get(body, "settings"));
}

static rondo_status check_new_ring(json_t *body, rondo_error *err) {
    static const char *const fields[] = {"ring", "scheme", "options", "settings", "nodes", NULL};
    static const json_type types[] = {JSON_STRING, JSON_STRING, JSON_OBJECT, JSON_OBJECT,
                                      JSON_ARRAY};
    static const char *const type_names[] = {
        [JSON_STRING] = "a string", [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array"};
    if (json_object_get(body, "ring") == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "the body is an object that names the \"ring\"");
    }
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        const json_t *value = json_object_get(body, fields[i]);
        if (value != NULL && json_typeof(value) != types[i]) {
            return FAIL(err, RONDO_ERR_INVALID, "\"%s\" is %s", fields[i], type_names[types[i]]);
        }
    }
    return rondo_json_check_fields(body, fields, err);
}

rondo_status serve_create_ring(serve_call *call) {
    rondo_draft *draft = NULL;
    rondo_document *empty = NULL;
    bool ready = serve_call_read_json(call, 0) == RONDO_OK &&
                 check_new_ring(call->json, &call->err) == RONDO_OK &&
                 rondo_draft_new(json_string_value(json_object_get(call->json, "scheme")), &draft,
                                 &call->err) == RONDO_OK &&
                 rondo_document_new(draft, &empty, &call->err) == RONDO_OK;
    rondo_status status =
        ready ? make_changes(call, json_string_value(json_object_get(call->json, "ring")),
                             (rondo_edit){.kind = RONDO_EDIT_CREATE, .document = empty},
                             changes_from_nothing(call->json))
              : call->err.status;
    rondo_document_free(empty);
    rondo_draft_free(draft);
    return status;
}

rondo_status serve_change_ring(serve_call *call) {
    rondo_status status = serve_call_read_json(call, 0);
    return status != RONDO_OK
               ? status
               : make_changes(call, call->ring_name.bytes, (rondo_edit){.kind = RONDO_EDIT_CHANGE},
                              json_incref(call->json));
}

rondo_status serve_remove_ring(serve_call *call) {
    return make_edit(call, call->ring_name.bytes, (rondo_edit){.kind = RONDO_EDIT_REMOVE});
}

rondo_status serve_apply_stash(serve_call *call) {
    return make_edit(call, call->ring_name.bytes,
                     (rondo_edit){.kind = RONDO_EDIT_RESTORE, .stash = call->item_name.bytes});
}

/* ---- Nodes ---- */

static rondo_status change_from_body(serve_call *call, rondo_change_kind kind) {
    rondo_change change = {.kind = kind, .name = call->item_name.bytes};
    rondo_status status = serve_call_read_json(call, 0);
    status = status != RONDO_OK ? status : report_read_node(call->json, &change, &call->err);
    return status != RONDO_OK ? status : make_change(call, &change);
}

rondo_status serve_add_node(serve_call *call) {
    return change_from_body(call, RONDO_CHANGE_ADD);
}

rondo_status serve_set_node(serve_call *call) {
    return change_from_body(call, RONDO_CHANGE_SET);
}

rondo_status serve_remove_node(serve_call *call) {
    return make_change(call,
                       &(rondo_change){.kind = RONDO_CHANGE_REMOVE, .name = call->item_name.bytes});
}

rondo_status serve_clear_nodes(serve_call *call) {
    return make_change(call, &(rondo_change){.kind = RONDO_CHANGE_CLEAR});
}

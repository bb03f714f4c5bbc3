/* Stashes are not kept in memory, so each of these calls goes to the store. */
#include "report/compose.h"
#include "report/store.h"
#include "serve/api/routes.h"

rondo_status serve_list_stashes(serve_call *call) {
    if (call->service->options->store == NULL) {
        return serve_call_reply(call, json_pack("{s:[]}", "stashes"));
    }
    json_t *report = NULL;
    rondo_status status = serve_call_open_store(call);
    if (status == RONDO_OK) {
        status = report_stored_stashes(call->store, call->ring_name.bytes, &report, &call->err);
    }
    return status != RONDO_OK ? status : serve_call_reply(call, report);
}

rondo_status serve_show_stash(serve_call *call) {
    const char *ring = call->ring_name.bytes;
    const char *stash = call->item_name.bytes;
    rondo_document *document = NULL;
    if (serve_call_open_store(call) != RONDO_OK ||
        rondo_store_read(call->store, ring, stash, &document, &call->err) != RONDO_OK ||
        serve_version_new(ring, document, &call->version, &call->err) != RONDO_OK) {
        return call->err.status;
    }
    return serve_call_reply(call, report_ring(ring, stash, document, call->version->ring));
}

static bool begin_edit(serve_call *call) {
    if (call->if_match != NULL) {
        rondo_error_set(&call->err, RONDO_ERR_INVALID, "only an edit to a ring takes If-Match");
        return false;
    }
    return serve_call_open_store(call) == RONDO_OK;
}

/* Takes over `report`, which may be NULL. */
static rondo_status end_edit(serve_call *call, json_t *report) {
    return serve_call_reply(call,
                            report_merge(report, json_pack("{s:b}", "dry_run", call->dry_run)));
}

rondo_status serve_save_stash(serve_call *call) {
    const char *ring = call->ring_name.bytes;
    const char *stash = call->item_name.bytes;
    rondo_error *err = &call->err;
    rondo_document *saved = NULL;
    if (!begin_edit(call) ||
        rondo_store_save_stash(call->store, ring, stash, call->dry_run, &saved, err) != RONDO_OK ||
        serve_version_new(ring, saved, &call->version, err) != RONDO_OK) {
        return err->status;
    }
    return end_edit(call, report_ring_summary(ring, stash, saved, call->version->ring));
}

rondo_status serve_remove_stash(serve_call *call) {
    const char *ring = call->ring_name.bytes;
    const char *stash = call->item_name.bytes;
    if (!begin_edit(call) ||
        rondo_store_remove_stash(call->store, ring, stash, call->dry_run, &call->err) != RONDO_OK) {
        return call->err.status;
    }
    return end_edit(call, json_pack("{s:[s]}", "removed", stash));
}

rondo_status serve_clear_stashes(serve_call *call) {
    rondo_names removed;
    if (!begin_edit(call) ||
        rondo_store_clear_stashes(call->store, call->ring_name.bytes, call->dry_run, &removed,
                                  &call->err) != RONDO_OK) {
        return call->err.status;
    }
    json_t *names = json_array();
    for (size_t i = 0; i < removed.count; i++) {
        names = report_append(names, json_string(removed.names[i]));
    }
    rondo_names_free(&removed);
    return end_edit(call, json_pack("{s:o}", "removed", names));
}

/* Balance and diff, which give up when the call has had its time. */
#include "base/support.h"
#include "report/balance.h"
#include "report/diff.h"
#include "serve/api/routes.h"

static bool may_go_on(void *call, uint64_t done, uint64_t total) {
    (void)done, (void)total;
    return !serve_call_is_late(call);
}

rondo_status serve_balance(serve_call *call) {
    rondo_progress progress = {may_go_on, call};
    rondo_balance *balance = NULL;
    uint64_t keys = 0;
    rondo_status status = serve_call_number(call, "keys", 1, INT64_MAX, &keys);
    if (status == RONDO_OK) {
        status = rondo_balance_new(call->version->ring, &progress, &balance, &call->err);
    }
    if (status == RONDO_OK && keys > 0) {
        status = rondo_balance_test(balance, keys, &progress, &call->err);
    }
    if (status == RONDO_OK) {
        status = serve_call_reply(call, report_balance(balance));
    }
    rondo_balance_free(balance);
    return status;
}

/* Build the RING or RING@STASH that a parameter names. */
static rondo_status open_side(serve_call *call, const char *parameter, rondo_ring **ring) {
    const char *name = NULL;
    if (serve_call_string(call, parameter, &name) != RONDO_OK ||
        serve_call_open_store(call) != RONDO_OK) {
        return call->err.status;
    }
    if (name == NULL) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "add %s=RING or %s=RING@STASH", parameter,
                    parameter);
    }
    rondo_document *document = NULL;
    rondo_status status = rondo_store_read_named(call->store, name, &document, &call->err);
    if (status == RONDO_OK) {
        status = rondo_ring_build(document->draft, ring, &call->err);
    }
    rondo_document_free(document);
    return status;
}

rondo_status serve_diff(serve_call *call) {
    rondo_progress progress = {may_go_on, call};
    rondo_ring *before = NULL;
    rondo_ring *after = NULL;
    rondo_diff *diff = NULL;
    uint64_t replicas = 1;
    rondo_status status =
        serve_call_number(call, "replicas", 1, RONDO_DIFF_MAX_REPLICAS, &replicas);
    status = status != RONDO_OK ? status : open_side(call, "from", &before);
    status = status != RONDO_OK ? status : open_side(call, "to", &after);
    if (status == RONDO_OK) {
        rondo_diff_options options = {.replicas = replicas};
        status = rondo_diff_rings(before, after, &options, &progress, &diff, &call->err);
    }
    if (status == RONDO_OK) {
        status = serve_call_reply(call, report_diff(diff));
    }
    rondo_diff_free(diff);
    rondo_ring_release(before);
    rondo_ring_release(after);
    return status;
}

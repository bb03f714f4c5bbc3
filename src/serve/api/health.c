/* Health over HTTP: reports in, and out the nodes' health, the events and the server's own. */
#include "base/support.h"
#include "config/json.h"
#include "report/compose.h"
#include "serve/api/routes.h"

#include <inttypes.h>

enum {
    ITEMS_IN_REPORT = 5 /* itself and its fields */
};

static rondo_status read_report(serve_call *call, json_t *object, serve_node **node,
                                serve_report *report) {
    static const char *const fields[] = {"node", "free_ram_mb", "failed", "in_flight", NULL};
    rondo_error *err = &call->err;
    const char *identity = json_string_value(json_object_get(object, "node"));
    const json_t *ram = json_object_get(object, "free_ram_mb");
    const json_t *failed = json_object_get(object, "failed");
    const json_t *load = json_object_get(object, "in_flight");
    json_int_t in_flight = json_is_integer(load) ? json_integer_value(load) : -1;
    if (identity == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "a report is an object that names its \"node\"");
    }
    if (rondo_json_check_fields(object, fields, err) != RONDO_OK) {
        return RONDO_ERR_INVALID;
    }
    if (ram != NULL && (!json_is_number(ram) || json_number_value(ram) < 0)) {
        return FAIL(err, RONDO_ERR_INVALID, "free_ram_mb is a number from 0 up");
    }
    if (load != NULL && (in_flight < 0 || in_flight > UINT32_MAX)) {
        return FAIL(err, RONDO_ERR_INVALID, "in_flight is a whole number from 0 to %u", UINT32_MAX);
    }
    if (failed != NULL && !json_is_boolean(failed)) {
        return FAIL(err, RONDO_ERR_INVALID, "failed is true or false");
    }
    rondo_index index;
    rondo_status status = rondo_router_find(call->ring->router, identity, &index, err);
    *node = status == RONDO_OK ? call->ring->nodes[index] : NULL;
    *report = (serve_report){.has_ram = ram != NULL,
                             .free_ram_mb = serve_whole_mb(json_number_value(ram)),
                             .has_load = load != NULL,
                             .in_flight = (uint32_t)in_flight,
                             .failed = json_is_true(failed)};
    return status;
}

static rondo_status read_reports(serve_call *call, bool taking) {
    bool many = json_is_array(call->json);
    for (size_t i = 0; i < (many ? json_array_size(call->json) : 1); i++) {
        serve_node *node;
        serve_report report;
        rondo_status status =
            read_report(call, many ? json_array_get(call->json, i) : call->json, &node, &report);
        if (status != RONDO_OK) {
            rondo_error_prefix(&call->err, "report %zu", i + 1);
            return status;
        }
        if (taking) {
            serve_node_reported(node, &report);
        }
    }
    return RONDO_OK;
}

/* All are checked before any is taken, so that a retry does not count failures twice. */
rondo_status serve_take_reports(serve_call *call) {
    uint64_t most = call->service->options->max_batch;
    if (serve_call_has_more_items(call, most * ITEMS_IN_REPORT)) {
        return FAIL(&call->err, RONDO_ERR_LIMIT,
                    "send at most %" PRIu64 " reports at once, or raise --max-batch", most);
    }
    call->status = 204;
    rondo_status status = serve_call_read_json(call, 0);
    status = status != RONDO_OK ? status : read_reports(call, false);
    return status != RONDO_OK ? status : read_reports(call, true);
}

rondo_status serve_show_health(serve_call *call) {
    const rondo_ring *ring = call->version->ring;
    json_t *nodes = json_array();
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        nodes =
            report_append(nodes, serve_node_view_json(rondo_ring_node(ring, i), &call->views[i]));
    }
    return serve_call_reply(call,
                            json_pack("{s:s, s:o, s:o}", "ring", call->version->name, "fingerprint",
                                      report_hex(rondo_ring_fingerprint(ring)), "nodes", nodes));
}

void serve_write_event(void *out, const char *kind, const json_t *data) {
    evbuffer_add_printf(out, "event: %s\ndata: ", kind);
    serve_write_json(out, data, 0);
    evbuffer_add(out, "\n\n", 2);
}

rondo_status serve_stream_events(serve_call *call) {
    call->reply_type = "text/event-stream";
    call->streams = true;
    serve_catalog_replay(&call->service->catalog, &(serve_events){serve_write_event, call->out});
    return RONDO_OK;
}

rondo_status serve_healthz(serve_call *call) {
    const serve_catalog *catalog = &call->service->catalog;
    if (!catalog->in_step && catalog->count == 0) {
        return FAIL(&call->err, RONDO_ERR_IO, "the store cannot be read, and no ring is known");
    }
    return serve_call_reply(call,
                            json_pack("{s:s}", "status", catalog->in_step ? "ok" : "degraded"));
}

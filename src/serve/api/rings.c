/* Rings and nodes as they are served. None of this waits for the store. */
#include "report/compose.h"
#include "report/store.h"
#include "serve/api/routes.h"

static json_t *entry_json(const serve_entry *entry) {
    if (entry->ring == NULL) {
        return json_pack("{s:s, s:s}", "ring", entry->name, "error", entry->problem);
    }
    const serve_version *version = entry->ring->version;
    return report_ring_summary(version->name, NULL, version->document, version->ring);
}

rondo_status serve_list_rings(serve_call *call) {
    const serve_catalog *catalog = &call->service->catalog;
    json_t *rings = json_array();
    for (size_t i = 0; i < catalog->count; i++) {
        rings = report_append(rings, entry_json(&catalog->entries[i]));
    }
    return serve_call_reply(call, json_pack("{s:o, s:b}", "rings", rings, "read_only",
                                            call->service->options->store == NULL));
}

rondo_status serve_show_ring(serve_call *call) {
    const serve_version *version = call->version;
    call->etag = version->document->revision;
    return serve_call_reply(call,
                            report_ring(version->name, NULL, version->document, version->ring));
}

rondo_status serve_list_nodes(serve_call *call) {
    call->etag = call->version->document->revision;
    return serve_call_reply(call, json_pack("{s:o}", "nodes", report_nodes(call->version->ring)));
}

rondo_status serve_show_node(serve_call *call) {
    const serve_version *version = call->ring->version;
    rondo_index index;
    rondo_status status =
        rondo_router_find(call->ring->router, call->item_name.bytes, &index, &call->err);
    call->etag = version->document->revision;
    return status != RONDO_OK ? status : serve_call_reply(call, report_node(version->ring, index));
}

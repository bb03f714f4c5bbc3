#include "report/assignment.h"

#include "report/compose.h"
#include "report/key.h"

static json_t *node_json(const rondo_ring *ring, rondo_index index) {
    const rondo_node *node = rondo_ring_node(ring, index);
    return json_pack("{s:s, s:s, s:s*}", "identity", rondo_node_identity(node), "address",
                     node->address, "zone", node->zone);
}

static json_t *reason_json(rondo_reason reason) {
    return json_pack("{s:s, s:s}", "reason", rondo_reason_name(reason), "why",
                     rondo_reason_text(reason));
}

static json_t *assignment_json(rondo_key key, rondo_reason reason, json_t *nodes) {
    return report_merge(
        report_with_key(json_object(), key.bytes, key.len),
        json_pack("{s:s, s:o}", "reason", rondo_reason_name(reason), "nodes", nodes));
}

json_t *report_assignment(const rondo_ring *ring, rondo_key key, const rondo_index *nodes,
                          size_t count, rondo_reason reason) {
    json_t *list = json_array();
    for (size_t i = 0; i < count && nodes[i] != RONDO_NO_NODE; i++) {
        list = report_append(list, node_json(ring, nodes[i]));
    }
    return assignment_json(key, reason, list);
}

static json_t *steps_json(const rondo_ring *ring, const rondo_step *steps, size_t count) {
    json_t *list = json_array();
    for (const rondo_step *step = steps; step < steps + count; step++) {
        json_t *place = step->place >= 0 ? json_integer(step->place) : json_null();
        json_t *item =
            report_merge(node_json(ring, step->node), json_pack("{s:o}", "place", place));
        list = report_append(list, report_merge(item, reason_json(step->reason)));
    }
    return list;
}

/* A pin comes from a client, and need not be UTF-8. */
static json_t *pin_json(const char *name, rondo_reason reason) {
    return report_merge(json_pack("{s:o?}", "name", json_string(name)), reason_json(reason));
}

json_t *report_explanation(const rondo_ring *ring, rondo_key key, const rondo_request *request,
                           const rondo_explanation *explanation) {
    rondo_reason reason =
        explanation->taken_count > 0 ? explanation->taken[0].reason : RONDO_REASON_DOWN;
    json_t *report = assignment_json(
        key, reason, steps_json(ring, explanation->taken, explanation->taken_count));
    report = report_merge(report,
                          json_pack("{s:s, s:o, s:o, s:f, s:I, s:o}", "scheme",
                                    rondo_draft_scheme(rondo_ring_draft(ring)), "fingerprint",
                                    report_hex(rondo_ring_fingerprint(ring)), "hash",
                                    report_hex(explanation->hash), "position",
                                    (double)(explanation->hash >> 11) * 0x1p-53, "epoch",
                                    (json_int_t)explanation->epoch, "walk",
                                    steps_json(ring, explanation->walk, explanation->walk_count)));
    if (request->pin == NULL) {
        return report;
    }
    return report_merge(report,
                        json_pack("{s:o}", "pin", pin_json(request->pin, explanation->pin.reason)));
}

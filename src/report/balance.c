#include "report/balance.h"

#include "report/compose.h"

static json_t *node_json(const rondo_balance *balance, size_t index) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    const rondo_node *node = rondo_ring_node(summary->ring, index);
    const rondo_share *share = rondo_balance_share(balance, index);
    json_t *row =
        json_pack("{s:s, s:s*, s:s*, s:s, s:f, s:I, s:f, s:f}", "address", node->address, "name",
                  node->name, "zone", node->zone, "state", rondo_state_name(node->state), "weight",
                  node->weight, "points", (json_int_t)rondo_ring_points(summary->ring, index),
                  "intended", share->intended, "share", share->exact);
    return summary->keys == 0
               ? row
               : report_merge(row, json_pack("{s:I}", "hits", (json_int_t)share->hits));
}

json_t *report_balance(const rondo_balance *balance) {
    const rondo_balance_summary *summary = rondo_balance_summarize(balance);
    json_t *nodes = json_array();
    for (size_t i = 0; i < rondo_ring_count(summary->ring); i++) {
        nodes = report_append(nodes, node_json(balance, i));
    }
    json_t *lines = json_array();
    rondo_advice advice;
    for (size_t i = 0; rondo_balance_advice(balance, i, &advice); i++) {
        lines = report_append(lines, json_string(advice.text));
    }
    json_t *report = json_pack("{s:s, s:o, s:f, s:f}", "scheme",
                               rondo_draft_scheme(rondo_ring_draft(summary->ring)), "fingerprint",
                               report_hex(rondo_ring_fingerprint(summary->ring)), "most",
                               summary->most, "fewest", summary->fewest);
    if (summary->keys > 0) {
        report = report_merge(report, json_pack("{s:I}", "keys", (json_int_t)summary->keys));
    }
    return report_merge(report, json_pack("{s:o, s:o}", "nodes", nodes, "advice", lines));
}

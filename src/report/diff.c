#include "report/diff.h"

#include "report/compose.h"
#include "report/key.h"

static json_t *address_json(const rondo_node *node) {
    return node == NULL ? json_null() : json_string(node->address);
}

static json_t *side_json(const rondo_ring *ring) {
    return json_pack("{s:s, s:o}", "scheme", rondo_draft_scheme(rondo_ring_draft(ring)),
                     "fingerprint", report_hex(rondo_ring_fingerprint(ring)));
}

static json_t *totals_json(const rondo_diff_summary *summary) {
    static const char *const methods[] = {"exact", "sampled", "keys"};
    json_t *report =
        json_pack("{s:s, s:b, s:f, s:f, s:f, s:f, s:s*, s:o, s:o}", "method",
                  methods[summary->method], "exact", summary->method == RONDO_DIFF_EXACT, "moved",
                  summary->moved, "least", summary->least, "needless", summary->needless,
                  "readdressed", summary->readdressed, "caveat", summary->caveat, "before",
                  side_json(summary->before), "after", side_json(summary->after));
    if (summary->method != RONDO_DIFF_EXACT) {
        report = report_merge(report, json_pack("{s:I, s:I}", "keys", (json_int_t)summary->keys,
                                                "keys_moved", (json_int_t)summary->keys_moved));
    }
    if (summary->method == RONDO_DIFF_SAMPLED) {
        report = report_merge(report, json_pack("{s:f}", "margin", summary->margin));
    }
    if (summary->replicas > 1) {
        report = report_merge(report, json_pack("{s:{s:I, s:f, s:f, s:f}}", "replicas", "count",
                                                (json_int_t)summary->replicas, "lists_changed",
                                                summary->lists_changed, "copies_made",
                                                summary->copies_made, "cold", summary->cold));
    }
    return report;
}

static json_t *nodes_json(const rondo_diff *diff, bool with_replicas) {
    json_t *nodes = json_array();
    const rondo_diff_node *node;
    for (size_t i = 0; (node = rondo_diff_node_at(diff, i)) != NULL; i++) {
        const rondo_node *latest = node->after != NULL ? node->after : node->before;
        json_t *row = json_pack("{s:s, s:s*, s:f, s:f, s:f, s:f}", "address", latest->address,
                                "name", latest->name, "before", node->share_before, "after",
                                node->share_after, "gained", node->gained, "lost", node->lost);
        if (with_replicas) {
            row = report_merge(row, json_pack("{s:f, s:f}", "copies_gained", node->copies_gained,
                                              "copies_lost", node->copies_lost));
        }
        nodes = report_append(nodes, row);
    }
    return nodes;
}

static json_t *moves_json(const rondo_diff *diff, size_t most, bool with_replicas) {
    json_t *moves = json_array();
    const rondo_move *move;
    for (size_t i = 0; i < most && (move = rondo_diff_move_at(diff, i)) != NULL; i++) {
        json_t *row = json_pack("{s:o, s:o, s:f}", "from", address_json(move->from), "to",
                                address_json(move->to), "share", move->share);
        if (with_replicas) {
            row = report_merge(row, json_pack("{s:f}", "cold", move->cold));
        }
        moves = report_append(moves, row);
    }
    return moves;
}

static json_t *transfers_json(const rondo_diff *diff) {
    json_t *transfers = json_array();
    const rondo_diff_transfer *transfer;
    for (size_t i = 0; (transfer = rondo_diff_transfer_at(diff, i)) != NULL; i++) {
        transfers = report_append(
            transfers, json_pack("{s:I, s:s, s:s}", "partition", (json_int_t)transfer->partition,
                                 "from", transfer->from->address, "to", transfer->to->address));
    }
    return transfers;
}

json_t *report_diff_up_to(const rondo_diff *diff, size_t most_moves) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    bool with_replicas = summary->replicas > 1;
    json_t *report = report_merge(totals_json(summary),
                                  json_pack("{s:o, s:o}", "nodes", nodes_json(diff, with_replicas),
                                            "moves", moves_json(diff, most_moves, with_replicas)));
    if (summary->moves > most_moves) {
        report = report_merge(report, json_pack("{s:I}", "moves_left_out",
                                                (json_int_t)(summary->moves - most_moves)));
    }
    if (summary->partitions > 0) {
        report = report_merge(report, json_pack("{s:o}", "transfers", transfers_json(diff)));
    }
    return report;
}

json_t *report_diff(const rondo_diff *diff) {
    return report_diff_up_to(diff, RONDO_MAX_NODES);
}

static json_t *list_json(const rondo_ring *ring, const rondo_index *nodes, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++) {
        list = report_append(list, address_json(rondo_ring_node(ring, nodes[i])));
    }
    return list;
}

json_t *report_key_change(const rondo_diff *diff, const rondo_key_change *change) {
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    json_t *key = report_with_key(json_object(), change->key.bytes, change->key.len);
    if (summary->replicas == 1) {
        const rondo_node *from = rondo_ring_node(summary->before, change->before[0]);
        const rondo_node *to = rondo_ring_node(summary->after, change->after[0]);
        return report_merge(
            key, json_pack("{s:o, s:o}", "from", address_json(from), "to", address_json(to)));
    }
    json_t *from = list_json(summary->before, change->before, change->before_count);
    json_t *to = list_json(summary->after, change->after, change->after_count);
    return report_merge(key,
                        json_pack("{s:o, s:o, s:b}", "from", from, "to", to, "cold", change->cold));
}

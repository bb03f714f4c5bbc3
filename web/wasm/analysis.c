/* Shares, and what moves between two rings. */
#include "reply.h"

#include <rondo/analysis.h>

BINDING rondo_status ring_balance(const rondo_ring *ring, rondo_error *err) {
    rondo_balance *balance;
    rondo_status status = rondo_balance_new(ring, NULL, &balance, err);
    if (status != RONDO_OK) {
        return status;
    }
    reply_number("most", rondo_balance_summarize(balance)->most);
    reply_list("shares");
    const rondo_share *share;
    for (size_t i = 0; (share = rondo_balance_share(balance, i)); i++) {
        reply_object(NULL);
        reply_number("intended", share->intended);
        reply_number("exact", share->exact);
        reply_end();
    }
    reply_end();
    rondo_balance_free(balance);
    return RONDO_OK;
}

static const char *identity_of(const rondo_node *node) {
    return node ? rondo_node_identity(node) : NULL;
}

static void reply_addresses(const rondo_diff *diff) {
    reply_list("nodes");
    const rondo_diff_node *node;
    for (size_t i = 0; (node = rondo_diff_node_at(diff, i)); i++) {
        const rondo_node *latest = node->after ? node->after : node->before;
        reply_object(NULL);
        reply_text("identity", identity_of(latest));
        reply_text("address", latest->address);
        reply_flag("joins", !node->before);
        reply_flag("leaves", !node->after);
        reply_number("before", node->share_before);
        reply_number("after", node->share_after);
        reply_end();
    }
    reply_end();
}

static void reply_moves(const rondo_diff *diff, size_t most) {
    reply_list("moves");
    const rondo_move *move;
    for (size_t i = 0; i < most && (move = rondo_diff_move_at(diff, i)); i++) {
        reply_object(NULL);
        reply_text("from", identity_of(move->from));
        reply_text("to", identity_of(move->to));
        reply_number("share", move->share);
        reply_end();
    }
    reply_end();
}

BINDING rondo_status ring_diff(const rondo_ring *before, const rondo_ring *after, size_t most_moves,
                               rondo_error *err) {
    rondo_diff *diff;
    rondo_status status = rondo_diff_rings(before, after, NULL, NULL, &diff, err);
    if (status != RONDO_OK) {
        return status;
    }
    const rondo_diff_summary *summary = rondo_diff_summarize(diff);
    reply_number("moved", summary->moved);
    reply_number("least", summary->least);
    reply_addresses(diff);
    reply_moves(diff, most_moves);
    rondo_diff_free(diff);
    return RONDO_OK;
}

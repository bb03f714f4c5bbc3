/* What moves between two rings, as the command and the HTTP API give it. */
#ifndef RONDO_REPORT_DIFF_H
#define RONDO_REPORT_DIFF_H

#include <rondo/analysis.h>

#include <jansson.h>

/* Each of these gives a new reference, or NULL without memory. */

/*
 * {method, exact, moved, least, needless, readdressed, before and after: {scheme, fingerprint},
 * nodes: [{address, name, before, after, gained, lost}], moves: [{from, to, share}]}, and where
 * they apply: keys, keys_moved, margin, caveat, moves_left_out, transfers: [{partition, from, to}],
 * and replicas: {count, lists_changed, copies_made, cold}.
 */
json_t *report_diff_up_to(const rondo_diff *diff, size_t most_moves);

/* With room for any change to one node. A new scheme on a large ring has millions of moves. */
json_t *report_diff(const rondo_diff *diff);

/* {key, from, to}: two addresses, or with replicas two lists of them and `cold`. */
json_t *report_key_change(const rondo_diff *diff, const rondo_key_change *change);

#endif

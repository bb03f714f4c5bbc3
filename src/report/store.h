/*
 * Rings, nodes, stashes and edits as JSON. Each function that returns JSON gives a new reference,
 * or NULL without memory. Fingerprints and revisions are 16 hex digits, and times are RFC 3339.
 */
#ifndef RONDO_REPORT_STORE_H
#define RONDO_REPORT_STORE_H

#include <jansson.h>
#include <rondo/store.h>

/*
 * {identity, address, name, zone, weight, state, joined, data, points}, with null for what is
 * unset. Data that is not UTF-8 is in `data_hex`, and `data` is null.
 */
json_t *report_node(const rondo_ring *ring, size_t index);

/* An array of the same. */
json_t *report_nodes(const rondo_ring *ring);

/*
 * {ring, scheme, fingerprint, revision, node_count}, where `ring` is the one built from
 * `document`. A `stash` that is not NULL adds {stash, automatic, saved}.
 */
json_t *report_ring_summary(const char *name, const char *stash, const rondo_document *document,
                            const rondo_ring *ring);

/* The summary, and {options, settings, nodes, warnings}. Settings include their defaults. */
json_t *report_ring(const char *name, const char *stash, const rondo_document *document,
                    const rondo_ring *ring);

/*
 * {rings: [summary...]} and {stashes: [summary...]}, the second oldest first, of every ring if
 * `ring` is NULL. One that cannot be read is {ring, stash, error}.
 */
rondo_status report_stored_rings(rondo_store *store, json_t **out, rondo_error *err);
rondo_status report_stored_stashes(rondo_store *store, const char *ring, json_t **out,
                                   rondo_error *err);

/*
 * {ring, changed, dry_run, fingerprint, revision, automatic_stash, warnings, moves, claim}. `moves`
 * is the diff's report, or null when the ring is created or removed; `claim` is a plan's, or null.
 */
json_t *report_outcome(const char *name, const rondo_outcome *outcome);

/*
 * Read {address, name, zone, weight, state, data, data_hex, share} into the `node`, `fields` and
 * `share` of `change`; null unsets a field. Its strings are borrowed from `object`.
 */
rondo_status report_read_node(json_t *object, rondo_change *change, rondo_error *err);

/*
 * Read an array of changes, each one of
 *   {"add": NODE}   {"set": IDENTITY, "to": NODE}   {"remove": IDENTITY}   {"clear": true}
 *   {"scheme": NAME}   {"option": NAME, "to": VALUE}   {"setting": NAME, "to": VALUE}
 * The caller frees `*changes` with free(). Their strings are borrowed from `array`, in which
 * values that are not strings are rewritten as strings.
 */
rondo_status report_read_changes(json_t *array, rondo_change **changes, size_t *count,
                                 rondo_error *err);

#endif

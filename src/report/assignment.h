/* Assignments as JSON. Each call returns a new reference, or NULL without memory. */
#ifndef RONDO_REPORT_ASSIGNMENT_H
#define RONDO_REPORT_ASSIGNMENT_H

#include <rondo/router.h>

#include <jansson.h>

/*
 * {"key", "reason", "nodes": [{"identity", "address", "zone"?}]}, the primary first. The list
 * ends at `count` or at RONDO_NO_NODE, as a batch pads it.
 */
json_t *report_assignment(const rondo_ring *ring, rondo_key key, const rondo_index *nodes,
                          size_t count, rondo_reason reason);

/*
 * The same with "scheme", "fingerprint", "hash" (16 hex digits), "position" (the hash as a fraction
 * of the circle), "epoch", "walk" and, if the request had one, "pin": {"name", "reason", "why"}.
 * Each item of "nodes" and "walk" also has "place" (null if skipped), "reason" and "why".
 */
json_t *report_explanation(const rondo_ring *ring, rondo_key key, const rondo_request *request,
                           const rondo_explanation *explanation);

#endif

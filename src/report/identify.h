/* Which schemes fit some samples. */
#ifndef RONDO_REPORT_IDENTIFY_H
#define RONDO_REPORT_IDENTIFY_H

#include <rondo/analysis.h>

#include <jansson.h>

/*
 * {samples, strangers, luck, telling_keys: [{key, answers: [address of each group]}], and fits,
 * near_misses, misses, not_tried: [{scheme, key_hash, point_hash, hash_tag, flags, ...}]}.
 * `samples` are those that were given. A new reference, or NULL without memory.
 */
json_t *report_identification(const rondo_identification *found, const rondo_sample *samples);

#endif

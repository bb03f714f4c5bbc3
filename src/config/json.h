/* The parts of a ring document as JSON. Reports and the HTTP API spell them the same way. */
#ifndef RONDO_CONFIG_JSON_H
#define RONDO_CONFIG_JSON_H

#include <jansson.h>
#include <rondo/document.h>

/* The first field of every document. */
#define FORMAT_FIELD "rondo_format"

/*
 * Parse an object or an array, after any BOM, refusing a repeated field. The caller drops `*root`.
 * Errors: RONDO_ERR_INVALID, with the place and the cause in `syntax`; RONDO_ERR_NO_MEMORY.
 */
rondo_status rondo_json_parse(const char *text, size_t len, json_t **root, json_error_t *syntax);

/* Functions that return JSON give a new reference, or NULL without memory. */

/* A whole number as an integer, so that a weight of 2 is not written 2.0. */
json_t *rondo_json_number(double value);

/*
 * The text of a string, a number or a boolean, which becomes a string in `object` so that the
 * text lasts. It is NULL if the field is null or missing.
 */
rondo_status rondo_json_text(json_t *object, const char *field, const char **text,
                             rondo_error *err);

/* Refuse a field of `object` that `known`, which ends with NULL, does not list. */
rondo_status rondo_json_check_fields(json_t *object, const char *const *known, rondo_error *err);

/* The fields of a node that are set, all but the time of joining. */
json_t *rondo_node_to_json(const rondo_node *node);

/*
 * Read what rondo_node_to_json() writes, and note in `fields` which are present. `node` borrows
 * from `object`, which may have the field `extra` besides.
 */
rondo_status rondo_node_from_json(json_t *object, const char *extra, rondo_node *node,
                                  unsigned *fields, rondo_error *err);

/* The options that were set. */
json_t *rondo_options_to_json(const rondo_draft *draft);

json_t *rondo_settings_to_json(const rondo_settings *settings, bool with_defaults);

/* The revision of a document that has this text. */
uint64_t rondo_revision_of(const char *text, size_t len);

#endif

/* Writing a document. Jansson writes each value; the lines are laid out so that a diff is short. */
#include "base/support.h"
#include "config/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* 15 digits keep 0.1 as it was typed; any number that needs more to come back the same gets 17. */
static size_t precision_for(const json_t *value) {
    size_t flags = JSON_ENCODE_ANY | JSON_REAL_PRECISION(15);
    if (!json_is_real(value)) {
        return flags;
    }
    char digits[32];
    json_t *back =
        json_loadb(digits, json_dumpb(value, digits, sizeof digits, flags), JSON_DECODE_ANY, NULL);
    bool same = json_equal(back, value);
    json_decref(back);
    return same ? flags : JSON_ENCODE_ANY;
}

static bool write_item(FILE *out, const char *name, const json_t *value) {
    if (name != NULL) {
        fprintf(out, "\"%s\": ", name);
    }
    const json_t *number = json_is_object(value) ? json_object_get(value, "weight") : value;
    return json_dumpf(value, out, precision_for(number)) == 0;
}

/* An object or an array, an item to a line. Takes the reference to `items`. */
static bool write_section(FILE *out, const char *field, json_t *items) {
    const char *brackets = json_is_array(items) ? "[]" : "{}";
    size_t count = json_array_size(items) + json_object_size(items);
    void *at = json_object_iter(items);
    bool written = items != NULL;
    fprintf(out, ",\n  \"%s\": %c", field, brackets[0]);
    for (size_t i = 0; written && i < count; i++, at = json_object_iter_next(items, at)) {
        fputs(i > 0 ? ",\n    " : "\n    ", out);
        written = write_item(out, json_object_iter_key(at),
                             at != NULL ? json_object_iter_value(at) : json_array_get(items, i));
    }
    fprintf(out, "%s%c", count > 0 ? "\n  " : "", brackets[1]);
    json_decref(items);
    return written;
}

static json_t *nodes_of(const rondo_draft *draft) {
    json_t *nodes = json_array();
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        const rondo_node *node = rondo_draft_node(draft, i);
        json_t *object = rondo_node_to_json(node);
        if (json_array_append_new(nodes, object) != 0 ||
            (node->joined_ms > 0 &&
             json_object_set_new(object, "joined_ms", json_integer(node->joined_ms)) != 0)) {
            json_decref(nodes);
            return NULL;
        }
    }
    return nodes;
}

static json_t *owners_of(const rondo_chash *chash) {
    json_t *owners = json_array();
    for (size_t i = 0; i < rondo_chash_size(chash); i++) {
        if (json_array_append_new(owners, json_string(rondo_chash_owner(chash, i))) != 0) {
            json_decref(owners);
            return NULL;
        }
    }
    return owners;
}

static bool write_fields(FILE *out, const rondo_document *document) {
    const rondo_draft *draft = document->draft;
    const rondo_chash *owners = rondo_draft_owners(draft);
    fprintf(out, "{\n  \"" FORMAT_FIELD "\": %d,\n", RONDO_DOCUMENT_FORMAT);
    if (document->saved_ms > 0) {
        fprintf(out, "  \"saved_ms\": %lld,\n", (long long)document->saved_ms);
    }
    fprintf(out, "  \"scheme\": \"%s\"", rondo_draft_scheme(draft));
    return write_section(out, "options", rondo_options_to_json(draft)) &&
           write_section(out, "settings", rondo_settings_to_json(&document->settings, false)) &&
           write_section(out, "nodes", nodes_of(draft)) &&
           (owners == NULL || write_section(out, "owners", owners_of(owners))) &&
           fputs("\n}\n", out) != EOF && !ferror(out);
}

static rondo_status fail_too_long(rondo_error *err) {
    return FAIL(err, RONDO_ERR_LIMIT, "the ring's document would be over the limit of %d MiB",
                RONDO_MAX_DOCUMENT_BYTES >> 20);
}

rondo_status rondo_document_write(const rondo_document *document, char **text, size_t *len,
                                  rondo_error *err) {
    const rondo_chash *owners = rondo_draft_owners(document->draft);
    *text = NULL;
    if (owners != NULL &&
        rondo_chash_size(owners) > RONDO_MAX_DOCUMENT_BYTES / strlen("    \"a\",\n")) {
        return fail_too_long(err);
    }
    FILE *out = open_memstream(text, len);
    if (out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    bool written = write_fields(out, document);
    written = fclose(out) == 0 && written && *text != NULL;
    if (written && *len <= RONDO_MAX_DOCUMENT_BYTES) {
        return RONDO_OK;
    }
    free(*text);
    *text = NULL;
    if (written) {
        return fail_too_long(err);
    }
    return FAIL_NO_MEMORY(err);
}

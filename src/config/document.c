/* Making documents, and reading them. */
#include "base/support.h"
#include "base/text.h"
#include "config/file.h"
#include "config/json.h"

#include <stdlib.h>

rondo_status rondo_document_new(const rondo_draft *draft, rondo_document **out, rondo_error *err) {
    *out = NULL;
    rondo_document *document = calloc(1, sizeof *document);
    if (document == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    document->settings = rondo_settings_defaults();
    rondo_status status = rondo_draft_copy(draft, &document->draft, err);
    if (status != RONDO_OK) {
        free(document);
        return status;
    }
    *out = document;
    return RONDO_OK;
}

void rondo_document_free(rondo_document *document) {
    if (document != NULL) {
        rondo_draft_free(document->draft);
        free(document);
    }
}

uint64_t rondo_revision_of(const char *text, size_t len) {
    uint64_t digest = rondo_hash(RONDO_HASH_XXH3, text, len);
    return digest != 0 ? digest : 1;
}

bool rondo_is_document(const char *text, size_t len) {
    static const char field[] = "\"" FORMAT_FIELD "\"";
    size_t at = text_bom_len(text, len);
    while (at < len && text_is_space((unsigned char)text[at])) {
        at++;
    }
    /* Anywhere in the object, since a tool may have sorted its fields. */
    return at < len && text[at] == '{' && memmem(text, len, field, sizeof field - 1) != NULL;
}

/* ---- Reading ---- */

static rondo_status read_time(json_t *object, const char *field, int64_t *ms, rondo_error *err) {
    json_t *value = json_object_get(object, field);
    if (value != NULL && (!json_is_integer(value) || json_integer_value(value) < 0)) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' must be Unix time in whole milliseconds", field);
    }
    *ms = json_integer_value(value);
    return RONDO_OK;
}

/* The object `field` holds options or, if `settings` is not NULL, settings. */
static rondo_status read_values(json_t *root, const char *field, rondo_draft *draft,
                                rondo_settings *settings, rondo_error *err) {
    json_t *values = json_object_get(root, field);
    if (values != NULL && !json_is_object(values)) {
        return FAIL(err, RONDO_ERR_INVALID, "'%s' must be an object", field);
    }
    rondo_status status = RONDO_OK;
    for (void *at = json_object_iter(values); at != NULL && status == RONDO_OK;
         at = json_object_iter_next(values, at)) {
        const char *name = json_object_iter_key(at);
        const char *text = NULL;
        status = rondo_json_text(values, name, &text, err);
        if (status == RONDO_OK && text != NULL) {
            status = settings != NULL ? rondo_settings_set(settings, name, text, err)
                                      : rondo_draft_set_option(draft, name, text, err);
        }
    }
    return status;
}

static rondo_status read_node(json_t *object, rondo_draft *draft, rondo_error *err) {
    rondo_node node;
    unsigned fields;
    rondo_status status = rondo_node_from_json(object, "joined_ms", &node, &fields, err);
    if (status == RONDO_OK) {
        status = read_time(object, "joined_ms", &node.joined_ms, err);
    }
    return status == RONDO_OK ? rondo_draft_add(draft, &node, err) : status;
}

static rondo_status read_nodes(json_t *nodes, rondo_draft *draft, rondo_error *err) {
    if (!json_is_array(nodes)) {
        return FAIL(err, RONDO_ERR_INVALID, "'nodes' must be an array");
    }
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        rondo_status status = read_node(json_array_get(nodes, i), draft, err);
        if (status != RONDO_OK) {
            rondo_error_prefix(err, "node %zu", i + 1);
            return status;
        }
    }
    return RONDO_OK;
}

static rondo_status read_owners(json_t *owners, rondo_draft *draft, rondo_error *err) {
    size_t count = json_array_size(owners);
    const char **names = calloc(count + 1, sizeof *names);
    if (names == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    bool named = count > 0;
    for (size_t i = 0; named && i < count; i++) {
        named = (names[i] = json_string_value(json_array_get(owners, i))) != NULL;
    }
    rondo_chash *chash = NULL;
    rondo_status status =
        named ? rondo_chash_from_owners(names, count, &chash, err)
              : rondo_error_set(err, RONDO_ERR_INVALID, "'owners' must be an array of names");
    if (status == RONDO_OK) {
        status = rondo_draft_set_owners(draft, chash, err);
    }
    rondo_chash_release(chash);
    free(names);
    return status;
}

static rondo_status read_draft(json_t *root, rondo_draft **draft, rondo_error *err) {
    const char *scheme = json_string_value(json_object_get(root, "scheme"));
    json_t *owners = json_object_get(root, "owners");
    if (scheme == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "'scheme' must be a string");
    }
    rondo_status status = rondo_draft_new(scheme, draft, err);
    if (status == RONDO_OK) {
        status = read_values(root, "options", *draft, NULL, err);
    }
    if (status == RONDO_OK) {
        status = read_nodes(json_object_get(root, "nodes"), *draft, err);
    }
    return status == RONDO_OK && owners != NULL ? read_owners(owners, *draft, err) : status;
}

static rondo_status read_fields(json_t *root, rondo_document *document, rondo_error *err) {
    static const char *const known[] = {FORMAT_FIELD, "saved_ms", "scheme", "options",
                                        "settings",   "nodes",    "owners", NULL};
    if (json_integer_value(json_object_get(root, FORMAT_FIELD)) < 1) {
        return FAIL(err, RONDO_ERR_INVALID, "'" FORMAT_FIELD "' must be a whole number from 1");
    }
    document->settings = rondo_settings_defaults();
    rondo_status status = rondo_json_check_fields(root, known, err);
    if (status == RONDO_OK) {
        status = read_time(root, "saved_ms", &document->saved_ms, err);
    }
    if (status == RONDO_OK) {
        status = read_values(root, "settings", NULL, &document->settings, err);
    }
    if (status == RONDO_OK) {
        status = rondo_settings_check(&document->settings, err);
    }
    return status == RONDO_OK ? read_draft(root, &document->draft, err) : status;
}

static rondo_status read_text(const char *text, size_t len, rondo_document *document,
                              rondo_error *err) {
    if (len > RONDO_MAX_DOCUMENT_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "the ring document is over the limit of %d MiB",
                    RONDO_MAX_DOCUMENT_BYTES >> 20);
    }
    json_error_t syntax;
    json_t *root;
    rondo_status status = rondo_json_parse(text, len, &root, &syntax);
    if (status != RONDO_OK) {
        return status == RONDO_ERR_NO_MEMORY
                   ? FAIL_NO_MEMORY(err)
                   : FAIL(err, RONDO_ERR_DAMAGED, "damaged at line %d: %s", syntax.line,
                          syntax.text);
    }
    json_int_t format = json_integer_value(json_object_get(root, FORMAT_FIELD));
    rondo_error cause;
    if (format > RONDO_DOCUMENT_FORMAT) {
        status = FAIL(err, RONDO_ERR_UNSUPPORTED,
                      "format %lld is newer than this rondo, which reads up to %d; upgrade rondo",
                      (long long)format, RONDO_DOCUMENT_FORMAT);
    } else if (read_fields(root, document, &cause) != RONDO_OK) {
        status = cause.status == RONDO_ERR_NO_MEMORY
                     ? FAIL_NO_MEMORY(err)
                     : FAIL(err, RONDO_ERR_DAMAGED, "damaged: %s", cause.message);
    }
    json_decref(root);
    return status;
}

rondo_status rondo_document_read(const char *text, size_t len, const char *source,
                                 rondo_document **out, rondo_error *err) {
    *out = NULL;
    rondo_document *document = calloc(1, sizeof *document);
    if (document == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = read_text(text, len, document, err);
    if (status != RONDO_OK) {
        if (source != NULL) {
            rondo_error_prefix(err, "%s", source);
        }
        rondo_document_free(document);
        return status;
    }
    document->revision = rondo_revision_of(text, len);
    *out = document;
    return RONDO_OK;
}

rondo_status rondo_document_load(const char *path, rondo_document **out, rondo_error *err) {
    char *text;
    size_t len;
    *out = NULL;
    rondo_status status = rondo_file_read(path, RONDO_MAX_DOCUMENT_BYTES, &text, &len, err);
    if (status == RONDO_OK) {
        status = rondo_document_read(text, len, path, out, err);
    }
    free(text);
    return status;
}

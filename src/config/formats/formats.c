/* The table of formats, and what is checked before and after any of them. */
#include "config/formats/reader.h"

typedef struct format {
    const char *name;
    const char *extensions[2];
    rondo_status (*read)(list_reader *reader); /* NULL for the one that librondo reads */
} format;

static const format formats[] = {
    {"plain", {"txt"}, NULL},
    {"csv", {"csv"}, rondo_read_csv},
    {"tsv", {"tsv", "tab"}, rondo_read_csv},
    {"json", {"json"}, rondo_read_json},
    {"twemproxy", {"yml", "yaml"}, rondo_read_twemproxy},
    {"nginx", {"conf", "nginx"}, rondo_read_nginx},
};

const char *rondo_format_name(size_t number) {
    return number < COUNT_OF(formats) ? formats[number].name : NULL;
}

static bool has_extension(const format *candidate, const char *extension) {
    for (size_t i = 0; i < COUNT_OF(candidate->extensions) && candidate->extensions[i]; i++) {
        if (text_is_word(extension, strlen(extension), candidate->extensions[i])) {
            return true;
        }
    }
    return false;
}

/* NULL if the extension says nothing. */
static const format *format_of_file(const char *source) {
    const char *dot = source == NULL ? NULL : strrchr(source, '.');
    for (size_t i = 0; dot != NULL && i < COUNT_OF(formats); i++) {
        if (has_extension(&formats[i], dot + 1)) {
            return &formats[i];
        }
    }
    return NULL;
}

static const format *format_named(const char *name, rondo_error *err) {
    char known[128] = "";
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (text_is_word(name, strlen(name), formats[i].name) || has_extension(&formats[i], name)) {
            return &formats[i];
        }
        text_list_add(known, sizeof known, formats[i].name);
    }
    rondo_error_set(err, RONDO_ERR_INVALID, "unknown format '%.64s'; use one of %s", name, known);
    return NULL;
}

/* A list copied from a Markdown page comes between two lines of backticks. */
static void drop_fence(list_reader *reader) {
    const char *body = memchr(reader->text, '\n', reader->len);
    if (body != NULL && reader->len > 3 && memcmp(reader->text, "```", 3) == 0) {
        const char *end = reader->text + reader->len;
        while (end > body && strchr("`\r\n ", end[-1]) != NULL) {
            end--;
        }
        reader->text = body;
        reader->len = (size_t)(end - body);
    }
}

static rondo_status read_plain(list_reader *reader, const char *source) {
    rondo_status status = rondo_reader_start(reader, NULL);
    if (status != RONDO_OK) {
        return status;
    }
    status = rondo_draft_read_list(reader->draft, reader->text, reader->len, source, reader->err);
    bool was_assumed = reader->request->format == NULL && format_of_file(source) == NULL;
    if (status == RONDO_ERR_INVALID && was_assumed && source != NULL && reader->err != NULL) {
        rondo_error cause = *reader->err;
        return FAIL(reader->err, status, "%s (if this is not a plain list, give its --format)",
                    cause.message);
    }
    return status;
}

static rondo_status read_other(list_reader *reader, const format *chosen, const char *source) {
    rondo_status status = chosen->read(reader);
    if (status == RONDO_OK && rondo_draft_count(reader->draft) == 0) {
        reader->line = 0;
        status = FAIL(reader->err, RONDO_ERR_INVALID, "no servers: the list is empty; add one");
    }
    if (status == RONDO_OK || reader->blames_request) {
        return status;
    }
    if (reader->line > 0) {
        rondo_error_prefix(reader->err, "%s%s%zu", source ? source : "", source ? ":" : "line ",
                           reader->line);
    } else if (source != NULL) {
        rondo_error_prefix(reader->err, "%s", source);
    }
    return status;
}

rondo_status rondo_list_read(const char *text, size_t len, const char *source,
                             const rondo_list_request *request, rondo_draft **out,
                             rondo_error *err) {
    static const rondo_list_request defaults;
    request = request != NULL ? request : &defaults;
    *out = NULL;
    const format *chosen =
        request->format != NULL ? format_named(request->format, err) : format_of_file(source);
    if (chosen == NULL && request->format != NULL) {
        return RONDO_ERR_INVALID;
    }
    list_reader reader = {.text = len == 0 ? "" : text, .len = len, .request = request, .err = err};
    /* What is too large or is not text in any format gets the plain reader's refusal. */
    bool is_text = len <= RONDO_MAX_LIST_BYTES && memchr(reader.text, '\0', len) == NULL;
    if (is_text) {
        size_t bom = text_bom_len(reader.text, len);
        reader.text += bom;
        reader.len -= bom;
        drop_fence(&reader);
    }
    bool is_plain = !is_text || chosen == NULL || chosen->read == NULL;
    rondo_status status =
        is_plain ? read_plain(&reader, source) : read_other(&reader, chosen, source);
    if (status == RONDO_OK) {
        *out = reader.draft;
    } else {
        rondo_draft_free(reader.draft);
    }
    return status;
}

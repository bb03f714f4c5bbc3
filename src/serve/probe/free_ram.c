#include "serve/probe/free_ram.h"

#include "base/support.h"
#include "base/text.h"

#include <jansson.h>
#include <math.h>
#include <stdlib.h>

static bool is_amount(double number) {
    return isfinite(number) && number >= 0;
}

/* A member's own name may hold dots, so the whole path is tried before its first step. */
static const json_t *follow(const json_t *value, const char *path) {
    while (value != NULL && json_object_get(value, path) == NULL) {
        size_t step = strcspn(path, ".");
        uint64_t index = 0;
        bool indexes = json_is_array(value) && text_to_number(path, step, SIZE_MAX, &index);
        value = indexes ? json_array_get(value, index) : json_object_getn(value, path, step);
        if (path[step] == '\0') {
            return value;
        }
        path += step + 1;
    }
    return json_object_get(value, path);
}

rondo_status serve_free_ram_in_json(const char *reply, size_t len, const char *field,
                                    double *amount, rondo_error *err) {
    size_t bom = text_bom_len(reply, len);
    json_error_t problem;
    json_t *root = json_loadb(reply + bom, len - bom, JSON_DECODE_INT_AS_REAL, &problem);
    if (root == NULL) {
        return FAIL(err, RONDO_ERR_INVALID, "the reply is not JSON (line %d)", problem.line);
    }
    const json_t *value = follow(root, field);
    *amount = json_number_value(value);
    rondo_status status = RONDO_OK;
    if (value == NULL) {
        status = FAIL(err, RONDO_ERR_NOT_FOUND, "the reply has no field '%s'", field);
    } else if (!json_is_number(value) || !is_amount(*amount)) {
        status = FAIL(err, RONDO_ERR_INVALID, "field '%s' is not a number from 0 up", field);
    }
    json_decref(root);
    return status;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

static const char *skip_blanks(const char *at, const char *end) {
    while (at < end && is_blank(*at)) {
        at++;
    }
    return at;
}

/* Label values are quoted, and may hold braces and escaped quotes. */
static const char *skip_labels(const char *at, const char *end) {
    for (bool quoted = false; at < end; at++) {
        if (quoted && *at == '\\' && at + 1 < end) {
            at++;
        } else if (*at == '"') {
            quoted = !quoted;
        } else if (!quoted && *at == '}') {
            return at + 1;
        }
    }
    return end;
}

/* Where the value begins, if this line is a sample of `metric`; else NULL. */
static const char *sample_value(const char *line, const char *end, const char *metric) {
    size_t len = strlen(metric);
    line = skip_blanks(line, end);
    if ((size_t)(end - line) <= len || memcmp(line, metric, len) != 0 ||
        !(is_blank(line[len]) || line[len] == '{')) {
        return NULL;
    }
    const char *at = skip_blanks(line + len, end);
    return at < end && *at == '{' ? skip_blanks(skip_labels(at, end), end) : at;
}

static bool read_amount(const char *at, const char *end, double *amount) {
    char word[64];
    size_t len = 0;
    for (; at < end && !is_blank(*at); at++) {
        if (len + 1 == sizeof word) {
            return false;
        }
        word[len++] = *at;
    }
    word[len] = '\0';
    char *rest = NULL;
    *amount = strtod(word, &rest);
    return len > 0 && rest == word + len && is_amount(*amount);
}

rondo_status serve_free_ram_in_metrics(const char *reply, size_t len, const char *metric,
                                       double *amount, rondo_error *err) {
    bool found = false;
    for (size_t at = text_bom_len(reply, len); at < len;) {
        const char *newline = memchr(reply + at, '\n', len - at);
        const char *end = newline != NULL ? newline : reply + len;
        const char *value = sample_value(reply + at, end, metric);
        if (value != NULL && found) {
            return FAIL(err, RONDO_ERR_INVALID,
                        "metric '%s' has several series; add the labels of one", metric);
        }
        if (value != NULL && !read_amount(value, end, amount)) {
            return FAIL(err, RONDO_ERR_INVALID, "metric '%s' is not a number from 0 up", metric);
        }
        found = found || value != NULL;
        at = (size_t)(end - reply) + 1;
    }
    return found ? RONDO_OK
                 : FAIL(err, RONDO_ERR_NOT_FOUND, "the reply has no metric '%s'", metric);
}

/*
 * The file is one line of health, then the ring document as the store would write it. So the
 * document keeps its revision, and is read by the one parser.
 */
#include <rondo/live.h>

#include "base/support.h"
#include "base/text.h"
#include "config/file.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define LIVE_FIELD "rondo_live"
#define OPENING "{\"" LIVE_FIELD "\":"
#define MAX_LIVE_BYTES (2 * (size_t)RONDO_MAX_DOCUMENT_BYTES)

void rondo_live_free(rondo_live *live) {
    if (live != NULL) {
        rondo_document_free(live->document);
        free(live->health);
        free(live);
    }
}

rondo_health rondo_live_health(const rondo_live *live, size_t index, int64_t now_ms) {
    bool known = now_ms < live->stale_ms && index < rondo_draft_count(live->document->draft);
    return known ? live->health[index] : (rondo_health){0};
}

/* ---- Reading ---- */

static bool read_failures(const json_t *times, rondo_health *health) {
    if (times != NULL && (!json_is_array(times) || json_array_size(times) > RONDO_MAX_FAILURES)) {
        return false;
    }
    for (; health->failure_count < json_array_size(times); health->failure_count++) {
        const json_t *time = json_array_get(times, health->failure_count);
        if (!json_is_integer(time) || json_integer_value(time) < 0) {
            return false;
        }
        health->failures_ms[health->failure_count] = json_integer_value(time);
    }
    return true;
}

static rondo_status read_node(json_t *object, rondo_live *live, rondo_error *err) {
    const char *identity = NULL;
    int down = 0;
    int low_ram = 0;
    json_int_t free_ram_mb = -1;
    json_int_t reported_ms = 0;
    json_int_t pressure_ms = 0;
    json_t *failures = NULL;
    json_error_t problem;
    if (json_unpack_ex(object, &problem, 0, "{s:s, s?b, s?b, s?I, s?I, s?I, s?o}", "node",
                       &identity, "down", &down, "low_ram", &low_ram, "free_ram_mb", &free_ram_mb,
                       "ram_reported_ms", &reported_ms, "pressure_until_ms", &pressure_ms,
                       "failures_ms", &failures) != 0) {
        return FAIL(err, RONDO_ERR_DAMAGED, "a node's health: %s", problem.text);
    }
    rondo_index index = rondo_draft_find(live->document->draft, identity);
    if (index == RONDO_NO_NODE) {
        return FAIL(err, RONDO_ERR_DAMAGED, "there is health for '%s', but no such node", identity);
    }
    live->health[index] =
        (rondo_health){.down_until_ms = down ? RONDO_FOREVER : 0,
                       .pressure_until_ms = pressure_ms,
                       .ram_reported = free_ram_mb >= 0,
                       .low_ram = low_ram,
                       .free_ram_mb = free_ram_mb >= 0 ? (uint32_t)free_ram_mb : 0,
                       .ram_reported_ms = reported_ms};
    if (free_ram_mb > UINT32_MAX || reported_ms < 0 || pressure_ms < 0 ||
        !read_failures(failures, &live->health[index])) {
        return FAIL(err, RONDO_ERR_DAMAGED, "the health of '%s' is out of range", identity);
    }
    return RONDO_OK;
}

static rondo_status read_health(json_t *head, rondo_live *live, rondo_error *err) {
    json_int_t written_ms = 0;
    json_int_t stale_ms = 0;
    json_t *nodes = NULL;
    if (json_unpack(head, "{s:I, s:I, s:o}", "written_ms", &written_ms, "stale_ms", &stale_ms,
                    "health", &nodes) != 0 ||
        written_ms < 0 || stale_ms < 0 || !json_is_array(nodes)) {
        return FAIL(err, RONDO_ERR_DAMAGED, "line 1 needs written_ms, stale_ms and health");
    }
    live->written_ms = written_ms;
    live->stale_ms = stale_ms;
    rondo_status status = RONDO_OK;
    for (size_t i = 0; status == RONDO_OK && i < json_array_size(nodes); i++) {
        status = read_node(json_array_get(nodes, i), live, err);
    }
    return status;
}

/* Leaves `*head` NULL if the text is a document alone. `*used` is where the document begins. */
static rondo_status read_head(const char *text, size_t len, json_t **head, size_t *used,
                              rondo_error *err) {
    size_t bom = text_bom_len(text, len);
    if (len - bom < strlen(OPENING) || memcmp(text + bom, OPENING, strlen(OPENING)) != 0) {
        return RONDO_OK;
    }
    const char *newline = memchr(text, '\n', len);
    *used = newline != NULL ? (size_t)(newline + 1 - text) : len;
    json_error_t problem;
    *head = json_loadb(text + bom, *used - bom, 0, &problem);
    if (*head == NULL) {
        return FAIL(err, RONDO_ERR_DAMAGED, "line 1: %s", problem.text);
    }
    if (json_integer_value(json_object_get(*head, LIVE_FIELD)) != RONDO_LIVE_FORMAT) {
        return FAIL(err, RONDO_ERR_UNSUPPORTED,
                    "this live file is not of format %d; upgrade its reader", RONDO_LIVE_FORMAT);
    }
    return RONDO_OK;
}

static rondo_status read_parts(const char *text, size_t len, rondo_live *live, rondo_error *err) {
    if (len > MAX_LIVE_BYTES) {
        return FAIL(err, RONDO_ERR_LIMIT, "a live file holds at most %zu MiB",
                    MAX_LIVE_BYTES >> 20);
    }
    json_t *head = NULL;
    size_t used = 0;
    rondo_status status = read_head(text, len, &head, &used, err);
    if (status == RONDO_OK) {
        status = rondo_document_read(text + used, len - used, head != NULL ? "its ring" : NULL,
                                     &live->document, err);
    }
    if (status == RONDO_OK) {
        live->health = calloc(rondo_draft_count(live->document->draft) + 1, sizeof *live->health);
        status = live->health != NULL ? RONDO_OK : FAIL_NO_MEMORY(err);
    }
    if (status == RONDO_OK && head != NULL) {
        status = read_health(head, live, err);
    }
    json_decref(head);
    return status;
}

rondo_status rondo_live_read(const char *text, size_t len, const char *source, rondo_live **out,
                             rondo_error *err) {
    *out = calloc(1, sizeof **out);
    if (*out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = read_parts(len > 0 ? text : "", len, *out, err);
    if (status != RONDO_OK) {
        rondo_live_free(*out);
        *out = NULL;
    }
    if (status != RONDO_OK && source != NULL) {
        rondo_error_prefix(err, "%s", source);
    }
    return status;
}

rondo_status rondo_live_load(const char *path, rondo_live **out, rondo_error *err) {
    char *text;
    size_t len;
    *out = NULL;
    rondo_status status = rondo_file_read(path, MAX_LIVE_BYTES, &text, &len, err);
    if (status == RONDO_OK) {
        status = rondo_live_read(text, len, path, out, err);
    }
    free(text);
    return status;
}

/* ---- Writing ---- */

/* Takes over `value`. */
static bool set_if(bool wanted, json_t *object, const char *field, json_t *value) {
    bool failed = wanted && json_object_set(object, field, value) != 0;
    json_decref(value);
    return !failed;
}

/* Only what is known is written, and a node of which nothing is known is left out. */
static bool append_node(json_t *nodes, const rondo_node *node, const rondo_health *health,
                        int64_t now_ms) {
    bool down = health->down_until_ms > now_ms;
    if (!down && !health->low_ram && !health->ram_reported && health->pressure_until_ms == 0 &&
        health->failure_count == 0) {
        return true;
    }
    json_t *failures = json_array();
    bool whole = true;
    for (size_t i = 0; i < min_size(health->failure_count, RONDO_MAX_FAILURES); i++) {
        whole &= json_array_append_new(failures, json_integer(health->failures_ms[i])) == 0;
    }
    json_t *object = json_pack("{s:s}", "node", rondo_node_identity(node));
    whole &= set_if(down, object, "down", json_true());
    whole &= set_if(health->low_ram, object, "low_ram", json_true());
    whole &= set_if(health->ram_reported, object, "free_ram_mb", json_integer(health->free_ram_mb));
    whole &= set_if(health->ram_reported, object, "ram_reported_ms",
                    json_integer(health->ram_reported_ms));
    whole &= set_if(health->pressure_until_ms != 0, object, "pressure_until_ms",
                    json_integer(health->pressure_until_ms));
    whole &= set_if(health->failure_count > 0, object, "failures_ms", failures);
    return json_array_append_new(nodes, object) == 0 && whole;
}

/* The caller frees it. NULL without memory. */
static char *write_head(const rondo_live *live) {
    const rondo_draft *draft = live->document->draft;
    json_t *nodes = json_array();
    bool whole = true;
    for (size_t i = 0; whole && i < rondo_draft_count(draft); i++) {
        whole = append_node(nodes, rondo_draft_node(draft, i), &live->health[i], live->written_ms);
    }
    json_t *head = json_pack("{s:i, s:I, s:I, s:o}", LIVE_FIELD, RONDO_LIVE_FORMAT, "written_ms",
                             (json_int_t)live->written_ms, "stale_ms", (json_int_t)live->stale_ms,
                             "health", nodes);
    char *line = whole ? json_dumps(head, JSON_COMPACT) : NULL;
    json_decref(head);
    return line;
}

rondo_status rondo_live_save(const rondo_live *live, const char *path, rondo_error *err) {
    char *document;
    size_t len;
    rondo_status status = rondo_document_write(live->document, &document, &len, err);
    if (status != RONDO_OK) {
        return status;
    }
    char unfinished[PATH_MAX + sizeof ".new"];
    snprintf(unfinished, sizeof unfinished, "%s.new", path);
    char *head = write_head(live);
    char *text = NULL;
    if (head == NULL || asprintf(&text, "%s\n%s", head, document) < 0) {
        status = FAIL_NO_MEMORY(err);
    } else {
        status = rondo_file_replace(path, unfinished, text, strlen(text), err);
        free(text);
    }
    free(head);
    free(document);
    return status;
}

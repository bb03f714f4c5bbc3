#include "serve/api/call.h"

#include "base/support.h"
#include "base/text.h"
#include "serve/api/routes.h"
#include "serve/clock.h"
#include "store/etcd/etcd.h"

#include <event2/http.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_JSON_ITEMS = 1 << 20 /* room for the largest ring, and for the largest batch */
};

void serve_call_clear(serve_call *call) {
    free(call->ring_name.bytes);
    free(call->item_name.bytes);
    for (size_t i = 0; i < SERVE_MAX_PARAMETERS; i++) {
        free(call->parameters[i].bytes);
    }
    serve_version_release(call->version);
    free(call->views);
    rondo_store_close(call->store);
    json_decref(call->json);
}

/* ---- The URL ---- */

rondo_status serve_call_decode(serve_call *call, const char *encoded, size_t len, bool in_query,
                               serve_text *text) {
    char *piece = strndup(encoded, len);
    text->bytes = piece != NULL ? evhttp_uridecode(piece, in_query, &text->len) : NULL;
    free(piece);
    return text->bytes != NULL ? RONDO_OK : FAIL_NO_MEMORY(&call->err);
}

/* SERVE_MAX_PARAMETERS if the route does not take it. */
static size_t position_of(const serve_route *route, const char *name, size_t len) {
    for (size_t i = 0; i < SERVE_MAX_PARAMETERS && route->parameters[i] != NULL; i++) {
        if (strncmp(route->parameters[i], name, len) == 0 && route->parameters[i][len] == '\0') {
            return i;
        }
    }
    return SERVE_MAX_PARAMETERS;
}

static rondo_status refuse_parameter(serve_call *call, const char *name, size_t len) {
    char known[128] = "none";
    char *end = known;
    for (size_t i = 0; i < SERVE_MAX_PARAMETERS && call->route->parameters[i] != NULL; i++) {
        end = stpcpy(stpcpy(end, i > 0 ? ", " : ""), call->route->parameters[i]);
    }
    return FAIL(&call->err, RONDO_ERR_INVALID, "unknown parameter '%.*s'; this call takes %s",
                (int)min_size(len, 64), name, known);
}

/* libevent's own parser would cut a key at %00. And to pass over `dry-run` would be to edit. */
static rondo_status read_parameter(serve_call *call, const char *pair, size_t len) {
    size_t name_len = strcspn(pair, "=&");
    size_t position = position_of(call->route, pair, name_len);
    if (position == SERVE_MAX_PARAMETERS) {
        return refuse_parameter(call, pair, name_len);
    }
    if (call->parameters[position].bytes != NULL) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "parameter '%.*s' is given twice", (int)name_len,
                    pair);
    }
    size_t value_at = min_size(name_len + 1, len);
    return serve_call_decode(call, pair + value_at, len - value_at, true,
                             &call->parameters[position]);
}

rondo_status serve_call_read_query(serve_call *call) {
    rondo_status status = RONDO_OK;
    for (const char *at = call->query; status == RONDO_OK && at != NULL && *at != '\0';) {
        size_t len = strcspn(at, "&");
        status = len > 0 ? read_parameter(call, at, len) : RONDO_OK;
        at += max_size(len, 1);
    }
    return status;
}

const serve_text *serve_call_parameter(const serve_call *call, const char *name) {
    for (size_t i = 0; i < SERVE_MAX_PARAMETERS; i++) {
        if (call->parameters[i].bytes != NULL && strcmp(call->route->parameters[i], name) == 0) {
            return &call->parameters[i];
        }
    }
    return NULL;
}

rondo_status serve_call_string(serve_call *call, const char *name, const char **value) {
    const serve_text *text = serve_call_parameter(call, name);
    if (text != NULL && strlen(text->bytes) != text->len) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "%s cannot hold %%00", name);
    }
    *value = text != NULL ? text->bytes : *value;
    return RONDO_OK;
}

rondo_status serve_call_flag(serve_call *call, const char *name, bool *value) {
    const serve_text *text = serve_call_parameter(call, name);
    if (text == NULL) {
        return RONDO_OK;
    }
    *value = text->len == 0 || text_is_word(text->bytes, text->len, "true") ||
             text_is_word(text->bytes, text->len, "1");
    if (*value || text_is_word(text->bytes, text->len, "false") ||
        text_is_word(text->bytes, text->len, "0")) {
        return RONDO_OK;
    }
    return FAIL(&call->err, RONDO_ERR_INVALID, "%s is true or false, not '%.64s'", name,
                text->bytes);
}

rondo_status serve_call_number(serve_call *call, const char *name, uint64_t min, uint64_t max,
                               uint64_t *value) {
    const serve_text *text = serve_call_parameter(call, name);
    if (text == NULL || (text_to_number(text->bytes, text->len, max, value) && *value >= min)) {
        return RONDO_OK;
    }
    return FAIL(&call->err, RONDO_ERR_INVALID,
                "%s is a whole number from %" PRIu64 " to %" PRIu64 ", not '%.64s'", name, min, max,
                text->bytes);
}

/* ---- The body, the store and the time ---- */

bool serve_call_has_more_items(const serve_call *call, size_t most) {
    size_t items = 0;
    bool quoted = false;
    for (size_t i = 0; call->body_len > most && i < call->body_len && items <= most; i++) {
        char byte = call->body[i];
        quoted ^= byte == '"';
        if (quoted) {
            i += byte == '\\';
        } else {
            items += byte == ',' || byte == '[' || byte == '{';
        }
    }
    return items > most;
}

rondo_status serve_call_read_json(serve_call *call, size_t flags) {
    if (call->body_len == 0) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "this call needs a JSON body");
    }
    if (serve_call_has_more_items(call, MAX_JSON_ITEMS)) {
        return FAIL(&call->err, RONDO_ERR_LIMIT, "a JSON body holds at most %d items",
                    MAX_JSON_ITEMS);
    }
    size_t bom = text_bom_len(call->body, call->body_len);
    json_error_t problem;
    call->json = json_loadb(call->body + bom, call->body_len - bom, flags | JSON_REJECT_DUPLICATES,
                            &problem);
    if (call->json == NULL) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "the body is not JSON: line %d, column %d: %s",
                    problem.line, problem.column, problem.text);
    }
    return RONDO_OK;
}

rondo_status serve_call_open_store(serve_call *call) {
    const char *location = call->service->options->store;
    if (location == NULL) {
        return FAIL(&call->err, RONDO_ERR_NOT_FOUND,
                    "this server has a server list and no store; start it without --servers");
    }
    return call->store != NULL ? RONDO_OK : store_open_any(location, &call->store, &call->err);
}

bool serve_call_is_late(const serve_call *call) {
    return call->service->stopping || serve_steady_ms() > call->deadline_ms;
}

/* ---- Replies ---- */

static int append(const char *bytes, size_t len, void *out) {
    return evbuffer_add(out, bytes, len);
}

bool serve_write_json(struct evbuffer *out, const json_t *json, size_t flags) {
    return json_dump_callback(json, append, out, JSON_COMPACT | JSON_REAL_PRECISION(15) | flags) ==
           0;
}

static bool write_line(struct evbuffer *out, json_t *json) {
    bool written = serve_write_json(out, json, 0) && evbuffer_add(out, "\n", 1) == 0;
    json_decref(json);
    return written;
}

void serve_write_error(struct evbuffer *out, const char *name, const char *message) {
    write_line(out, json_pack("{s:s, s:s}", "error", name, "message", message));
}

rondo_status serve_call_reply(serve_call *call, json_t *report) {
    return write_line(call->out, report) ? RONDO_OK : FAIL_NO_MEMORY(&call->err);
}

void serve_call_refuse(serve_call *call, int status, const char *name) {
    evbuffer_drain(call->out, evbuffer_get_length(call->out));
    serve_write_error(call->out, name, call->err.message);
    call->status = status;
    call->reply_type = "application/json";
    call->etag = 0;
}

void serve_call_fail(serve_call *call) {
    static const int statuses[] = {
        [RONDO_ERR_INVALID] = 400,   [RONDO_ERR_UNSUPPORTED] = 422, [RONDO_ERR_LIMIT] = 413,
        [RONDO_ERR_NOT_FOUND] = 404, [RONDO_ERR_EXISTS] = 409,      [RONDO_ERR_EMPTY] = 503,
        [RONDO_ERR_ALL_DOWN] = 503,  [RONDO_ERR_OWNER_DOWN] = 503,  [RONDO_ERR_CONFLICT] = 412,
        [RONDO_ERR_DAMAGED] = 500,   [RONDO_ERR_IO] = 503,          [RONDO_ERR_CANCELLED] = 503,
        [RONDO_ERR_NO_MEMORY] = 500,
    };
    rondo_status status = call->err.status;
    const char *name = rondo_status_name(status);
    if (status == RONDO_ERR_CANCELLED && call->service->stopping) {
        name = "busy";
        rondo_error_set(&call->err, status, "the server is stopping");
    } else if (status == RONDO_ERR_CANCELLED) {
        name = "timeout";
        rondo_error_set(&call->err, status, "not done in %g s; ask for less, or raise --timeout",
                        (double)call->service->options->timeout_ms / 1000);
    }
    serve_call_refuse(call, statuses[status], name);
}

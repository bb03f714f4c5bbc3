/* Assignments, the one path on which speed matters. Replies are pieced together from kept JSON. */
#include "base/support.h"
#include "base/text.h"
#include "report/assignment.h"
#include "report/key.h"
#include "serve/api/routes.h"
#include "serve/clock.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_BATCH_REPLICAS = 64
};

static rondo_status read_request(serve_call *call, uint64_t max_replicas, rondo_request *request,
                                 bool *with_reasons) {
    uint64_t replicas = RONDO_DEFAULT_REPLICAS;
    uint64_t minimum = UINT64_MAX;
    const char *pin = "";
    *with_reasons = false;
    bool read = serve_call_number(call, "replicas", 1, max_replicas, &replicas) == RONDO_OK &&
                serve_call_number(call, "min_free_ram_mb", 0, UINT32_MAX, &minimum) == RONDO_OK &&
                serve_call_string(call, "pin", &pin) == RONDO_OK &&
                serve_call_flag(call, "reasons", with_reasons) == RONDO_OK;
    *request = (rondo_request){.now_ms = serve_unix_ms(),
                               .replicas = replicas,
                               .pin = pin[0] != '\0' ? pin : NULL,
                               .own_minimum = minimum != UINT64_MAX,
                               .min_free_ram_mb = (uint32_t)minimum};
    return read ? RONDO_OK : RONDO_ERR_INVALID;
}

static bool write_text(struct evbuffer *out, const char *text) {
    return evbuffer_add(out, text, strlen(text)) == 0;
}

/* Room for `size` more bytes of the reply, or NULL. */
static char *reserve(serve_call *call, size_t size, struct evbuffer_iovec *space) {
    return evbuffer_reserve_space(call->out, (ev_ssize_t)size, space, 1) == 1 ? space->iov_base
                                                                              : NULL;
}

static bool commit(serve_call *call, struct evbuffer_iovec *space, const char *end) {
    space->iov_len = (size_t)(end - (char *)space->iov_base);
    return evbuffer_commit_space(call->out, space, 1) == 0;
}

/* Each item is followed by a comma, and the closing bracket takes the place of the last. */
static char *close_list(char *at) {
    at -= at[-1] == ',';
    *at = ']';
    return at + 1;
}

/* The last member of either reply, and its end. */
static bool write_nodes(serve_call *call, const rondo_index *indexes, size_t count) {
    const serve_version *version = call->ring->version;
    const uint32_t *starts = version->node_starts;
    size_t size = sizeof ",\"nodes\":[]}\n";
    for (size_t i = 0; i < count; i++) {
        size += starts[indexes[i] + 1] - starts[indexes[i]];
    }
    struct evbuffer_iovec space;
    char *at = reserve(call, size, &space);
    if (at == NULL) {
        return false;
    }
    at = stpcpy(at, ",\"nodes\":[");
    for (size_t i = 0; i < count; i++) {
        const uint32_t *start = &starts[indexes[i]];
        at = mempcpy(at, version->nodes_json + start[0], start[1] - start[0]);
    }
    return commit(call, &space, stpcpy(close_list(at), "}\n"));
}

/* ---- One key ---- */

static rondo_status explain(serve_call *call, rondo_key key, const rondo_request *request) {
    rondo_explanation explanation;
    rondo_status status = rondo_router_explain(call->ring->router, key.bytes, key.len, request,
                                               &explanation, &call->err);
    if (status != RONDO_OK) {
        return status;
    }
    call->ring->nodes[explanation.taken[0].node]->primaries++;
    return serve_call_reply(
        call, report_explanation(call->ring->version->ring, key, request, &explanation));
}

static rondo_status assign(serve_call *call, rondo_key key, const rondo_request *request) {
    rondo_assignment assignment;
    rondo_status status = rondo_router_assign(call->ring->router, key.bytes, key.len, request,
                                              &assignment, &call->err);
    if (status != RONDO_OK) {
        return status;
    }
    call->ring->nodes[assignment.nodes[0]]->primaries++;
    json_t *keyed = report_with_key(json_object(), key.bytes, key.len);
    bool written = write_text(call->out, "{") && serve_write_json(call->out, keyed, JSON_EMBED) &&
                   write_text(call->out, ",\"reason\":\"") &&
                   write_text(call->out, rondo_reason_name(assignment.reason)) &&
                   write_text(call->out, "\"") &&
                   write_nodes(call, assignment.nodes, assignment.count);
    json_decref(keyed);
    return written ? RONDO_OK : FAIL_NO_MEMORY(&call->err);
}

rondo_status serve_assign(serve_call *call) {
    const serve_text *text = serve_call_parameter(call, "key");
    if (text == NULL) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "which key? add ?key=KEY");
    }
    rondo_key key = {text->bytes, text->len};
    rondo_request request;
    bool with_reasons;
    rondo_status status = read_request(call, RONDO_MAX_NODES, &request, &with_reasons);
    if (status != RONDO_OK) {
        return status;
    }
    return with_reasons ? explain(call, key, &request) : assign(call, key, &request);
}

/* ---- A batch ---- */

/* A number in decimal, and a comma. */
typedef struct numeral {
    char text[7];
    uint8_t len;
} numeral;

typedef struct batch {
    rondo_key *keys; /* borrowed from the call's body */
    size_t count;
    size_t replicas;
    rondo_index *lists;
    rondo_reason *reasons;
    rondo_index *used; /* the nodes in the reply, in order of first use */
    size_t used_count;
    numeral *places; /* for each node of the ring, its place in `used`; or zeros */
} batch;

static rondo_status refuse_size(serve_call *call) {
    return FAIL(&call->err, RONDO_ERR_LIMIT,
                "a batch holds at most %" PRIu64 " keys; split it, or raise --max-batch",
                call->service->options->max_batch);
}

static rondo_status make_room(serve_call *call, batch *work, size_t count) {
    if (count > call->service->options->max_batch) {
        return refuse_size(call);
    }
    work->count = count;
    work->keys = malloc((count + 1) * sizeof *work->keys);
    work->lists = malloc((count + 1) * work->replicas * sizeof *work->lists);
    work->reasons = malloc((count + 1) * sizeof *work->reasons);
    work->used = malloc((call->ring->count + 1) * sizeof *work->used);
    work->places = calloc(call->ring->count + 1, sizeof *work->places);
    return work->keys && work->lists && work->reasons && work->used && work->places
               ? RONDO_OK
               : FAIL_NO_MEMORY(&call->err);
}

/* The line at `*at`, without its LF or CRLF. It moves `*at` on to the next. */
static rondo_key next_line(const serve_call *call, size_t *at) {
    const char *line = call->body + *at;
    const char *newline = memchr(line, '\n', call->body_len - *at);
    size_t len = newline != NULL ? (size_t)(newline - line) : call->body_len - *at;
    *at += len + 1;
    return (rondo_key){line, len - (newline != NULL && len > 0 && line[len - 1] == '\r')};
}

static rondo_status read_lines(serve_call *call, batch *work) {
    size_t start = text_bom_len(call->body, call->body_len);
    size_t count = 0;
    for (size_t at = start; at < call->body_len && count <= call->service->options->max_batch;) {
        next_line(call, &at);
        count++;
    }
    rondo_status status = make_room(call, work, count);
    for (size_t i = 0; status == RONDO_OK && i < count; i++) {
        work->keys[i] = next_line(call, &start);
    }
    return status;
}

static rondo_status read_array(serve_call *call, batch *work) {
    if (serve_call_has_more_items(call, 1 + call->service->options->max_batch)) {
        return refuse_size(call);
    }
    rondo_status status = serve_call_read_json(call, JSON_ALLOW_NUL);
    const json_t *keys = json_object_get(call->json, "keys");
    if (status == RONDO_OK && (!json_is_array(keys) || json_object_size(call->json) != 1)) {
        return FAIL(&call->err, RONDO_ERR_INVALID,
                    "the body is {\"keys\": [...]} alone; options go in the query");
    }
    status = status != RONDO_OK ? status : make_room(call, work, json_array_size(keys));
    for (size_t i = 0; status == RONDO_OK && i < work->count; i++) {
        const json_t *key = json_array_get(keys, i);
        work->keys[i] = (rondo_key){json_string_value(key), json_string_length(key)};
        if (work->keys[i].bytes == NULL) {
            return FAIL(&call->err, RONDO_ERR_INVALID, "keys[%zu] is not a string; quote it", i);
        }
    }
    return status;
}

static numeral numeral_of(unsigned number) {
    uint8_t digits =
        (uint8_t)(1 + (number >= 10) + (number >= 100) + (number >= 1000) + (number >= 10000));
    numeral result = {.len = (uint8_t)(digits + 1)};
    result.text[digits] = ',';
    for (size_t i = digits; i-- > 0; number /= 10) {
        result.text[i] = (char)('0' + number % 10);
    }
    return result;
}

static char *put_list(char *at, batch *work, const rondo_index *list) {
    *at++ = '[';
    for (const rondo_index *end = list + work->replicas; list < end && *list != RONDO_NO_NODE;
         list++) {
        numeral *place = &work->places[*list];
        if (place->len == 0) {
            *place = numeral_of((unsigned)work->used_count);
            work->used[work->used_count++] = *list;
        }
        memcpy(at, place, sizeof *place); /* one store, whatever its length */
        at += place->len;
    }
    return close_list(at);
}

static bool write_lists(serve_call *call, batch *work) {
    struct evbuffer_iovec space;
    char *at =
        reserve(call, sizeof "[]" + work->count * (sizeof "[]," + work->replicas * sizeof(numeral)),
                &space);
    if (at == NULL) {
        return false;
    }
    *at++ = '[';
    for (size_t i = 0; i < work->count; i++) {
        at = put_list(at, work, &work->lists[i * work->replicas]);
        *at++ = ',';
    }
    return commit(call, &space, close_list(at));
}

static bool write_reasons(serve_call *call, const batch *work) {
    size_t size = sizeof ",\"reasons\":[]";
    for (size_t i = 0; i < work->count; i++) {
        size += strlen(rondo_reason_name(work->reasons[i])) + strlen("\"\",");
    }
    struct evbuffer_iovec space;
    char *at = reserve(call, size, &space);
    if (at == NULL) {
        return false;
    }
    at = stpcpy(at, ",\"reasons\":[");
    for (size_t i = 0; i < work->count; i++) {
        at = stpcpy(stpcpy(stpcpy(at, "\""), rondo_reason_name(work->reasons[i])), "\",");
    }
    return commit(call, &space, close_list(at));
}

static void count_primaries(const serve_ring *ring, const batch *work) {
    for (size_t i = 0; i < work->count; i++) {
        rondo_index primary = work->lists[i * work->replicas];
        if (primary != RONDO_NO_NODE) {
            ring->nodes[primary]->primaries++;
        }
    }
}

static rondo_status assign_batch(serve_call *call, batch *work, const rondo_request *request,
                                 bool with_reasons) {
    const char *type = call->content_type != NULL ? call->content_type : "";
    bool as_lines = text_is_word(type, strcspn(type, "; "), "text/plain");
    rondo_status status = as_lines ? read_lines(call, work) : read_array(call, work);
    if (status != RONDO_OK) {
        return status;
    }
    status = rondo_router_assign_batch(call->ring->router, work->keys, work->count, request,
                                       work->lists, work->reasons, &call->err);
    if (status != RONDO_OK && status != RONDO_ERR_OWNER_DOWN) { /* that leaves the other keys */
        return status;
    }
    count_primaries(call->ring, work);
    bool written =
        evbuffer_add_printf(call->out, "{\"fingerprint\":\"%016" PRIx64 "\",\"assignments\":",
                            rondo_ring_fingerprint(call->ring->version->ring)) > 0 &&
        write_lists(call, work) && (!with_reasons || write_reasons(call, work)) &&
        write_nodes(call, work->used, work->used_count);
    return written ? RONDO_OK : FAIL_NO_MEMORY(&call->err);
}

rondo_status serve_assign_batch(serve_call *call) {
    rondo_request request;
    bool with_reasons;
    rondo_status status = read_request(call, MAX_BATCH_REPLICAS, &request, &with_reasons);
    if (status != RONDO_OK) {
        return status;
    }
    batch work = {.replicas = request.replicas};
    status = assign_batch(call, &work, &request, with_reasons);
    free(work.keys);
    free(work.lists);
    free(work.reasons);
    free(work.used);
    free(work.places);
    return status;
}

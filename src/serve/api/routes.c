#include "serve/api/routes.h"

#include "base/support.h"
#include "explorer_files.h"

#include <string.h>

#define RING "/v1/rings/*"
#define ASSIGNING "replicas", "min_free_ram_mb", "pin", "reasons"

static const serve_route routes[] = {
    {"GET", RING "/assign", serve_assign, SERVE_ON_LOOP, SERVE_RING, {"key", ASSIGNING}},
    {"POST", RING "/assign", serve_assign_batch, SERVE_ON_LOOP, SERVE_RING, {ASSIGNING}},
    {"POST", RING "/reports", serve_take_reports, SERVE_ON_LOOP, SERVE_RING, {0}},
    {"GET", RING "/health", serve_show_health, SERVE_REPORTS, SERVE_RING | SERVE_VIEWS, {0}},

    {"GET", "/v1/rings", serve_list_rings, SERVE_ON_LOOP, 0, {0}},
    {"POST", "/v1/rings", serve_create_ring, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"GET", RING, serve_show_ring, SERVE_REPORTS, SERVE_RING, {0}},
    {"PATCH", RING, serve_change_ring, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"DELETE", RING, serve_remove_ring, SERVE_STORE, SERVE_EDITS, {"dry_run"}},

    {"GET", RING "/nodes", serve_list_nodes, SERVE_REPORTS, SERVE_RING, {0}},
    {"POST", RING "/nodes", serve_add_node, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"DELETE", RING "/nodes", serve_clear_nodes, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"GET", RING "/nodes/*", serve_show_node, SERVE_ON_LOOP, SERVE_RING, {0}},
    {"PATCH", RING "/nodes/*", serve_set_node, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"DELETE", RING "/nodes/*", serve_remove_node, SERVE_STORE, SERVE_EDITS, {"dry_run"}},

    {"GET", RING "/stashes", serve_list_stashes, SERVE_STORE, 0, {0}},
    {"DELETE", RING "/stashes", serve_clear_stashes, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"GET", RING "/stashes/*", serve_show_stash, SERVE_STORE, 0, {0}},
    {"PUT", RING "/stashes/*", serve_save_stash, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"DELETE", RING "/stashes/*", serve_remove_stash, SERVE_STORE, SERVE_EDITS, {"dry_run"}},
    {"POST", RING "/stashes/*/apply", serve_apply_stash, SERVE_STORE, SERVE_EDITS, {"dry_run"}},

    {"GET", RING "/balance", serve_balance, SERVE_ANALYSIS, SERVE_RING, {"keys"}},
    {"GET", "/v1/diff", serve_diff, SERVE_ANALYSIS, 0, {"from", "to", "replicas"}},

    {"GET", "/v1/events", serve_stream_events, SERVE_ON_LOOP, 0, {0}},
    {"GET", "/healthz", serve_healthz, SERVE_ON_LOOP, SERVE_PUBLIC, {0}},
    {"GET", "/metrics", serve_metrics, SERVE_ON_LOOP, 0, {0}},
};

/* ---- Finding the route ---- */

typedef struct span {
    const char *start;
    size_t len;
} span;

static bool matches(const char *pattern, const char *path, span *names) {
    names[0] = names[1] = (span){0};
    for (; *pattern != '\0'; pattern++) {
        size_t len = *pattern == '*' ? strcspn(path, "/") : *pattern == *path;
        if (len == 0) {
            return false;
        }
        if (*pattern == '*') {
            *names++ = (span){path, len};
        }
        path += len;
    }
    return *path == '\0';
}

static const char *method_of(const serve_call *call) {
    return strcmp(call->method, "HEAD") == 0 ? "GET" : call->method;
}

/* If there is none, `call->allow` has the methods that the path does take. */
static const serve_route *find_route(serve_call *call, span *names) {
    const char *method = method_of(call);
    char *allowed = call->allow;
    for (const serve_route *route = routes; route < routes + COUNT_OF(routes); route++) {
        if (!matches(route->path, call->path, names)) {
            continue;
        }
        if (strcmp(route->method, method) == 0) {
            return route;
        }
        allowed = stpcpy(stpcpy(allowed, allowed > call->allow ? ", " : ""), route->method);
    }
    return NULL;
}

static void refuse_path(serve_call *call) {
    if (call->allow[0] != '\0') {
        rondo_error_set(&call->err, RONDO_ERR_INVALID, "this path takes %s", call->allow);
        serve_call_refuse(call, 405, "method_not_allowed");
    } else {
        rondo_error_set(&call->err, RONDO_ERR_NOT_FOUND, "no such path: %.200s", call->path);
        serve_call_fail(call);
    }
}

/* ---- Admitting the caller ---- */

static bool refuse(serve_call *call, int status, const char *name, const char *message) {
    rondo_error_set(&call->err, RONDO_ERR_INVALID, "%s", message);
    serve_call_refuse(call, status, name);
    return false;
}

/* With a token any Host will do: a page that borrows this address still lacks the token. */
static bool admits_host(serve_call *call) {
    return call->service->options->token != NULL || serve_host_is_local(&call->caller) ||
           refuse(call, 403, "forbidden",
                  "without a token, Host must be localhost or a loopback address");
}

static bool admits_caller(serve_call *call, unsigned flags) {
    const serve_options *options = call->service->options;
    if (serve_is_cross_origin(&call->caller)) {
        return refuse(call, 403, "forbidden", "a page from another origin cannot use this API");
    }
    if (options->token != NULL && !(flags & SERVE_PUBLIC) &&
        !serve_has_token(&call->caller, options->token)) {
        return refuse(call, 401, "unauthorized",
                      "send the server's token, as 'Authorization: Bearer TOKEN'");
    }
    if (options->store == NULL && (flags & SERVE_EDITS)) {
        return refuse(call, 403, "read_only",
                      "this server's ring comes from a server list; edit that and send SIGHUP");
    }
    return true;
}

/* The explorer holds no secrets, so a link from elsewhere may open it. */
static bool serves_page(serve_call *call) {
    const explorer_file *file = rondo_explorer_file(call->path);
    if (file == NULL || strcmp(method_of(call), "GET") != 0) {
        return false;
    }
    evbuffer_add_reference(call->out, file->bytes, file->len, NULL, NULL);
    call->reply_type = file->content_type;
    call->page_policy = EXPLORER_POLICY;
    return true;
}

/* ---- Gathering what the route needs ---- */

static rondo_status decode_name(serve_call *call, span name, serve_text *text) {
    if (name.start == NULL) {
        return RONDO_OK;
    }
    rondo_status status = serve_call_decode(call, name.start, name.len, false, text);
    if (status == RONDO_OK && strlen(text->bytes) != text->len) {
        return FAIL(&call->err, RONDO_ERR_INVALID, "a name cannot hold %%00");
    }
    return status;
}

static rondo_status find_ring(serve_call *call) {
    const serve_catalog *catalog = &call->service->catalog;
    const char *name = call->ring_name.bytes;
    const serve_entry *entry = serve_catalog_find(catalog, name);
    rondo_error *err = &call->err;
    if (entry == NULL && !catalog->in_step) {
        return FAIL(err, RONDO_ERR_IO, "the store cannot be read, and ring '%.200s' is not known",
                    name);
    }
    if (entry == NULL) {
        return FAIL(err, RONDO_ERR_NOT_FOUND, "no ring '%.200s'; GET /v1/rings lists them", name);
    }
    if (entry->ring == NULL) {
        return FAIL(err, RONDO_ERR_DAMAGED, "%s", entry->problem != NULL ? entry->problem : name);
    }
    if ((call->route->flags & SERVE_VIEWS) &&
        (call->views = serve_ring_look(entry->ring)) == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    if (call->route->lane == SERVE_ON_LOOP) {
        call->ring = entry->ring;
    } else {
        call->version = serve_version_retain(entry->ring->version);
    }
    return RONDO_OK;
}

bool serve_api_begin(serve_call *call) {
    call->status = 200;
    call->reply_type = "application/json";
    span names[2];
    call->route = find_route(call, names);
    if (!admits_host(call) || (call->route == NULL && serves_page(call)) ||
        !admits_caller(call, call->route != NULL ? call->route->flags : 0)) {
        return false;
    }
    if (call->route == NULL) {
        refuse_path(call);
        return false;
    }
    if (decode_name(call, names[0], &call->ring_name) != RONDO_OK ||
        decode_name(call, names[1], &call->item_name) != RONDO_OK ||
        serve_call_read_query(call) != RONDO_OK ||
        serve_call_flag(call, "dry_run", &call->dry_run) != RONDO_OK ||
        ((call->route->flags & SERVE_RING) && find_ring(call) != RONDO_OK)) {
        serve_call_fail(call);
        return false;
    }
    return true;
}

void serve_api_run(serve_call *call) {
    if (call->route->lane != SERVE_ON_LOOP && serve_call_is_late(call)) {
        call->err.status = RONDO_ERR_CANCELLED;
        serve_call_fail(call);
    } else if (call->route->handle(call) != RONDO_OK) {
        serve_call_fail(call);
    }
}

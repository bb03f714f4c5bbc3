/*
 * One request to the API and its reply, apart from any socket. A call belongs to one thread at a
 * time: the server's loop, or the lane that its route names.
 */
#ifndef RONDO_SERVE_API_CALL_H
#define RONDO_SERVE_API_CALL_H

#include "serve/http/guard.h"
#include "serve/options.h"
#include "serve/state/follower.h"
#include "serve/state/health.h"

#include <event2/buffer.h>

enum {
    SERVE_MAX_PARAMETERS = 6,
    SERVE_HTTP_STATUSES = 600
};

/* What calls work on. */
typedef struct serve_service {
    const serve_options *options;
    serve_follower *follower;
    atomic_bool stopping;

    /* For the loop alone. */
    serve_catalog catalog;
    uint64_t replies[SERVE_HTTP_STATUSES];
    uint64_t connections;
} serve_service;

/* Percent-decoded and terminated. It can hold NUL. */
typedef struct serve_text {
    char *bytes;
    size_t len;
} serve_text;

typedef struct serve_call {
    /* The request. The caller fills these in; the rest starts as zeros. */
    serve_service *service;
    const char *method;
    const char *path;
    const char *query;        /* or NULL, as are the headers */
    const char *content_type; /* of the body */
    const char *if_match;
    serve_caller caller;
    const char *body;
    size_t body_len;
    int64_t deadline_ms; /* on the steady clock */
    struct evbuffer *out;

    /* Found by serve_api_begin(). */
    const struct serve_route *route;
    serve_text ring_name;
    serve_text item_name;                        /* of a node or a stash */
    serve_text parameters[SERVE_MAX_PARAMETERS]; /* in the order of the route's */
    bool dry_run;
    serve_ring *ring;       /* for the loop alone */
    serve_version *version; /* for a lane */
    serve_node_view *views; /* likewise */

    /* Opened or parsed on demand. */
    rondo_store *store;
    json_t *json;

    /* The reply, beside what is in `out`. */
    int status;
    const char *reply_type;
    uint64_t etag;           /* or 0 */
    char allow[48];          /* the path's methods, after a 405 */
    bool streams;            /* the reply is the event stream */
    const char *page_policy; /* the Content-Security-Policy of one of the explorer's files */
    rondo_error err;
} serve_call;

/* Free all that a call has gathered. */
void serve_call_clear(serve_call *call);

/* ---- Reading the request; a failure is in `call->err` ---- */

/* Decode `len` bytes of a URL. In a query, `+` is a space. */
rondo_status serve_call_decode(serve_call *call, const char *encoded, size_t len, bool in_query,
                               serve_text *text);

/* Fill in `parameters`. One that the route does not take, or that is repeated, is refused. */
rondo_status serve_call_read_query(serve_call *call);

/* NULL if it was not given. */
const serve_text *serve_call_parameter(const serve_call *call, const char *name);

/* Each of these leaves `*value` alone if the parameter was not given. */
rondo_status serve_call_string(serve_call *call, const char *name, const char **value);
rondo_status serve_call_flag(serve_call *call, const char *name, bool *value);
rondo_status serve_call_number(serve_call *call, const char *name, uint64_t min, uint64_t max,
                               uint64_t *value);

/*
 * Whether the body, as JSON, has over `most` items in its arrays and objects. Parsed, three bytes
 * can take 200, so ask before parsing.
 */
bool serve_call_has_more_items(const serve_call *call, size_t most);

/* Parse the body into `call->json`, with Jansson's `flags`. */
rondo_status serve_call_read_json(serve_call *call, size_t flags);

/* Open `call->store`. Using it blocks, so only for a lane. */
rondo_status serve_call_open_store(serve_call *call);

/* Whether the call has had its time, or the server is stopping. */
bool serve_call_is_late(const serve_call *call);

/* ---- Replying ---- */

/* Drops the reference to `report`; NULL reads as out of memory. */
rondo_status serve_call_reply(serve_call *call, json_t *report);

/* Replace any reply with `call->err`, under this status and name. */
void serve_call_refuse(serve_call *call, int status, const char *name);

/* The same, under the status and name that go with the error. */
void serve_call_fail(serve_call *call);

/* Append Error, of the OpenAPI file. */
void serve_write_error(struct evbuffer *out, const char *name, const char *message);

/* Append compact JSON, with Jansson's `flags`. False without memory. */
bool serve_write_json(struct evbuffer *out, const json_t *json, size_t flags);

#endif

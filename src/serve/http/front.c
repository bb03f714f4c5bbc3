#include "serve/http/front.h"

#include "base/support.h"
#include "serve/api/routes.h"
#include "serve/clock.h"
#include "serve/http/connections.h"
#include "serve/log.h"

#include <errno.h>
#include <event2/keyvalq_struct.h>
#include <event2/listener.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_CALLS_IN_LANE = 256,
    HEARTBEAT_MS = 15000
};

static const size_t lane_threads[SERVE_LANES] = {
    [SERVE_REPORTS] = 2, [SERVE_STORE] = 4, [SERVE_ANALYSIS] = 4};

struct serve_front {
    serve_service *service;
    serve_inbox *inbox;
    struct evhttp *http;
    struct evhttp_bound_socket *listener;
    serve_connections *connections;
    serve_pool *lanes[SERVE_LANES];
    size_t calls_in_lane[SERVE_LANES];
    int64_t heartbeat_ms;
    char date[40]; /* for the Date header; evhttp would work it out for every reply */
};

/* A call and the request that it came in. */
typedef struct exchange {
    serve_front *front;
    struct evhttp_request *request;
    serve_task task;
    serve_call call;
} exchange;

/* ---- Replies ---- */

static void add_headers(const serve_front *front, const serve_call *call,
                        struct evkeyvalq *headers) {
    evhttp_add_header(headers, "Date", front->date);
    evhttp_add_header(headers, "Cache-Control", "no-store");
    if (call->status != HTTP_NOCONTENT) {
        evhttp_add_header(headers, "Content-Type", call->reply_type);
    }
    /* Other replies never reach a page from another origin, and are not for showing. */
    if (call->page_policy != NULL) {
        evhttp_add_header(headers, "Content-Security-Policy", call->page_policy);
        evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
        evhttp_add_header(headers, "Referrer-Policy", "no-referrer");
    }
    if (call->etag != 0) {
        char etag[24];
        snprintf(etag, sizeof etag, "\"%016" PRIx64 "\"", call->etag);
        evhttp_add_header(headers, "ETag", etag);
    }
    if (call->status == 401) {
        evhttp_add_header(headers, "WWW-Authenticate", "Bearer");
    } else if (call->status == HTTP_BADMETHOD) {
        evhttp_add_header(headers, "Allow", call->allow);
    }
    if (call->streams) {
        evhttp_add_header(headers, "X-Accel-Buffering", "no"); /* or nginx holds events back */
    }
    if (front->service->stopping) {
        evhttp_add_header(headers, "Connection", "close");
    }
}

/* Lookups are not logged: there are too many, and keys can be private. */
static void log_edit(const exchange *self) {
    const serve_call *call = &self->call;
    struct evhttp_connection *connection = evhttp_request_get_connection(self->request);
    char *client = NULL;
    ev_uint16_t port;
    if (connection != NULL) {
        evhttp_connection_get_peer(connection, &client, &port);
    }
    bool failed = call->status >= HTTP_BADREQUEST;
    serve_log_info("%s %.400s from %s: %d%s%s", call->method, call->path, client ? client : "?",
                   call->status,
                   failed          ? ", "
                   : call->dry_run ? ", dry run"
                                   : "",
                   failed ? call->err.message : "");
}

static void reply(exchange *self) {
    serve_call *call = &self->call;
    serve_front *front = self->front;
    bool head = evhttp_request_get_command(self->request) == EVHTTP_REQ_HEAD;
    if (head) {
        evbuffer_drain(call->out, evbuffer_get_length(call->out));
    }
    add_headers(front, call, evhttp_request_get_output_headers(self->request));
    if (call->streams && !head) {
        serve_connections_stream(front->connections, self->request);
    } else {
        serve_connections_reply(front->connections, self->request, call->status);
    }
    serve_call_clear(call);
    free(self);
}

/* ---- Lanes ---- */

static void on_return(serve_task *task) {
    exchange *self = SERVE_OWNER_OF(task, exchange, task);
    self->front->calls_in_lane[self->call.route->lane]--;
    if (self->call.route->flags & SERVE_EDITS) {
        log_edit(self);
    }
    reply(self);
}

/* Until there is a reply evhttp leaves the request alone, so its buffers are safe to use here. */
static void run_in_lane(serve_task *task) {
    exchange *self = SERVE_OWNER_OF(task, exchange, task);
    serve_api_run(&self->call);
    serve_inbox_post(self->front->inbox, task, on_return);
}

static void dispatch(exchange *self) {
    serve_front *front = self->front;
    serve_call *call = &self->call;
    serve_lane lane = call->route->lane;
    if (lane == SERVE_ON_LOOP) {
        serve_api_run(call);
        reply(self);
    } else if (front->calls_in_lane[lane] >= MAX_CALLS_IN_LANE) {
        rondo_error_set(&call->err, RONDO_ERR_LIMIT, "%d calls of this kind are waiting; retry",
                        MAX_CALLS_IN_LANE);
        serve_call_refuse(call, HTTP_SERVUNAVAIL, "busy");
        reply(self);
    } else {
        front->calls_in_lane[lane]++;
        call->deadline_ms = serve_steady_ms() + front->service->options->timeout_ms;
        serve_connections_hold(front->connections, self->request);
        serve_pool_post(front->lanes[lane], &self->task, run_in_lane);
    }
}

/* ---- Requests ---- */

static const char *method_of(const struct evhttp_request *request) {
    switch (evhttp_request_get_command(request)) {
    case EVHTTP_REQ_GET:
        return "GET";
    case EVHTTP_REQ_HEAD:
        return "HEAD";
    case EVHTTP_REQ_POST:
        return "POST";
    case EVHTTP_REQ_PUT:
        return "PUT";
    case EVHTTP_REQ_PATCH:
        return "PATCH";
    case EVHTTP_REQ_DELETE:
        return "DELETE";
    default:
        return "another method";
    }
}

static void read_request(struct evhttp_request *request, serve_call *call) {
    const struct evhttp_uri *uri = evhttp_request_get_evhttp_uri(request);
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    struct evbuffer *body = evhttp_request_get_input_buffer(request);
    call->method = method_of(request);
    call->path = evhttp_uri_get_path(uri) != NULL ? evhttp_uri_get_path(uri) : "";
    call->query = evhttp_uri_get_query(uri);
    call->content_type = evhttp_find_header(headers, "Content-Type");
    call->if_match = evhttp_find_header(headers, "If-Match");
    call->caller = (serve_caller){.host = evhttp_find_header(headers, "Host"),
                                  .origin = evhttp_find_header(headers, "Origin"),
                                  .fetch_site = evhttp_find_header(headers, "Sec-Fetch-Site"),
                                  .authorization = evhttp_find_header(headers, "Authorization")};
    call->body = (const char *)evbuffer_pullup(body, -1);
    call->body_len = call->body != NULL ? evbuffer_get_length(body) : 0;
    call->out = evhttp_request_get_output_buffer(request);
}

static void on_request(struct evhttp_request *request, void *context) {
    serve_front *front = context;
    exchange *self = malloc(sizeof *self);
    if (self == NULL) {
        serve_connections_reply(front->connections, request, HTTP_INTERNAL);
        return;
    }
    *self = (exchange){.front = front, .request = request, .call.service = front->service};
    read_request(request, &self->call);
    if (serve_api_begin(&self->call)) {
        dispatch(self);
    } else {
        reply(self);
    }
}

static void on_event(void *context, const char *kind, const json_t *data) {
    serve_front *front = context;
    struct evbuffer *text =
        serve_connections_have_streams(front->connections) ? evbuffer_new() : NULL;
    if (text != NULL) {
        serve_write_event(text, kind, data);
        serve_connections_broadcast(front->connections, evbuffer_pullup(text, -1),
                                    evbuffer_get_length(text));
        evbuffer_free(text);
    }
}

/* ---- Starting and stopping ---- */

serve_front *serve_front_new(struct event_base *base, serve_inbox *inbox, serve_service *service) {
    serve_front *front = calloc(1, sizeof *front);
    if (front == NULL) {
        return NULL;
    }
    front->service = service;
    front->inbox = inbox;
    bool ready = (front->http = evhttp_new(base)) != NULL &&
                 (front->connections = serve_connections_new(base, front->http, service)) != NULL;
    for (serve_lane lane = SERVE_ON_LOOP + 1; ready && lane < SERVE_LANES; lane++) {
        ready = (front->lanes[lane] = serve_pool_new(lane_threads[lane])) != NULL;
    }
    if (!ready) {
        serve_front_free(front);
        return NULL;
    }
    evhttp_set_allowed_methods(front->http, UINT16_MAX); /* the routes do the refusing */
    evhttp_set_gencb(front->http, on_request, front);
    service->catalog.events = (serve_events){on_event, front};
    return front;
}

/* Out of descriptors, the listener would be ready again at once, for ever. The next tick retries.
 */
static void on_accept_error(struct evconnlistener *listener, void *http) {
    (void)http;
    serve_log_warning("cannot accept a connection: %s", strerror(errno));
    evconnlistener_disable(listener);
}

rondo_status serve_front_accept(serve_front *front, int socket, rondo_error *err) {
    front->listener = evhttp_accept_socket_with_handle(front->http, socket);
    if (front->listener == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    evconnlistener_set_error_cb(evhttp_bound_socket_get_listener(front->listener), on_accept_error);
    serve_front_tick(front);
    return RONDO_OK;
}

void serve_front_tick(serve_front *front) {
    evutil_date_rfc1123(front->date, sizeof front->date, NULL);
    if (front->listener != NULL) {
        evconnlistener_enable(evhttp_bound_socket_get_listener(front->listener));
    }
    if (serve_steady_ms() - front->heartbeat_ms >= HEARTBEAT_MS) {
        front->heartbeat_ms = serve_steady_ms();
        serve_connections_broadcast(front->connections, ":\n\n", 3); /* proxies close quiet ones */
    }
}

bool serve_front_wind_down(serve_front *front) {
    if (front->listener != NULL) {
        evhttp_del_accept_socket(front->http, front->listener);
        front->listener = NULL;
    }
    serve_connections_wind_down(front->connections);
    return front->service->connections == 0;
}

void serve_front_free(serve_front *front) {
    if (front == NULL) {
        return;
    }
    for (serve_lane lane = 0; lane < SERVE_LANES; lane++) {
        serve_pool_free(front->lanes[lane]);
    }
    serve_inbox_drain(front->inbox);
    front->service->catalog.events = (serve_events){0};
    serve_connections_free(front->connections);
    if (front->http != NULL) {
        evhttp_free(front->http);
    }
    free(front);
}

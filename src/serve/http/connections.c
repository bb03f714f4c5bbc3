#include "serve/http/connections.h"

#include "base/support.h"
#include "base/text.h"
#include "serve/clock.h"
#include "serve/http/linger.h"

#include <event2/bufferevent.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MAX_HEADER_BYTES = 64 << 10,
    MAX_UNSENT_EVENT_BYTES = 4 << 20,
    IDLE_MS = 75000
};

typedef enum phase {
    ARRIVING, /* evhttp has not finished setting it up */
    IDLE,
    RECEIVING,
    WORKING,
    SENDING,
    STREAMING,
    REJECTED /* by evhttp, whose reply is about to be replaced */
} phase;

typedef struct connection {
    serve_connections *all;
    struct bufferevent *buffers;
    struct evhttp_connection *http;
    phase phase;
    int64_t deadline_ms;
    struct event *attention;       /* at the deadline, or sooner if a callback cannot act itself */
    struct evhttp_request *stream; /* while events are being sent */
    LIST_ENTRY(connection) link;
    LIST_ENTRY(connection) stream_link;
} connection;

struct serve_connections {
    struct event_base *base;
    serve_service *service;
    LIST_HEAD(, connection) open;
    LIST_HEAD(, connection) streams;
    connection **by_socket;
    size_t socket_count;
    serve_lingerers lingerers;
};

static void enter(connection *self, phase next) {
    int64_t allowed_ms = self->all->service->options->timeout_ms;
    self->phase = next;
    self->deadline_ms = next == WORKING || next == STREAMING   ? INT64_MAX
                        : next == IDLE && allowed_ms < IDLE_MS ? serve_steady_ms() + IDLE_MS
                                                               : serve_steady_ms() + allowed_ms;
}

static size_t socket_of(struct evhttp_connection *http) {
    return (size_t)bufferevent_getfd(evhttp_connection_get_bufferevent(http));
}

/* NULL if the client has gone, or there was no memory to watch it. */
static connection *connection_of(const serve_connections *all, struct evhttp_request *request) {
    struct evhttp_connection *http = evhttp_request_get_connection(request);
    size_t socket = http != NULL ? socket_of(http) : SIZE_MAX;
    return socket < all->socket_count ? all->by_socket[socket] : NULL;
}

/* ---- Watching the bytes go by ---- */

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context) {
    connection *self = context;
    if (change->n_added == 0) {
        return;
    }
    if (self->phase == IDLE) {
        enter(self, RECEIVING);
    }
    /* evhttp bounds neither the line that gives a chunk's size, nor what comes during a reply. */
    if (evbuffer_get_length(input) >
        self->all->service->options->max_body_bytes + MAX_HEADER_BYTES) {
        self->deadline_ms = 0;
        event_active(self->attention, EV_TIMEOUT, 0);
    }
}

/* The status in the line that `output` begins with. */
static uint64_t status_in(struct evbuffer *output) {
    char line[sizeof "HTTP/1.1 200" - 1];
    uint64_t status = 0;
    if (evbuffer_copyout(output, line, sizeof line) == sizeof line) {
        text_to_number(line + sizeof line - 3, 3, SERVE_HTTP_STATUSES - 1, &status);
    }
    return status;
}

/* Before the API has the request, only evhttp writes: "100 Continue", or an error in HTML. */
static void on_output(struct evbuffer *output, const struct evbuffer_cb_info *change,
                      void *context) {
    connection *self = context;
    if (self->phase == RECEIVING && change->n_added > 0 && status_in(output) >= 400) {
        self->phase = REJECTED;
        event_active(self->attention, EV_TIMEOUT, 0);
    }
}

/* ---- Closing ---- */

static void forget(connection *self) {
    evbuffer_remove_cb(bufferevent_get_input(self->buffers), on_input, self);
    evbuffer_remove_cb(bufferevent_get_output(self->buffers), on_output, self);
    bufferevent_decref(self->buffers);
    event_free(self->attention);
    LIST_REMOVE(self, link);
    free(self);
}

static void on_close(struct evhttp_connection *http, void *context) {
    connection *self = context;
    if (socket_of(http) < self->all->socket_count) {
        self->all->by_socket[socket_of(http)] = NULL;
    }
    if (self->stream != NULL) {
        LIST_REMOVE(self, stream_link);
        if (evhttp_request_get_connection(self->stream) == NULL) {
            evhttp_send_reply_end(self->stream); /* evhttp has let go of it; this frees it */
        }
    }
    self->all->service->connections--;
    forget(self);
}

typedef enum refusal {
    TOO_MANY,
    TOO_LARGE,
    TOO_SLOW,
    MALFORMED
} refusal;

static void explain(refusal kind, const serve_options *options, char *text, size_t size) {
    switch (kind) {
    case TOO_MANY:
        snprintf(text, size, "%" PRIu64 " connections are open; retry, or raise --max-connections",
                 options->max_connections);
        break;
    case TOO_LARGE:
        snprintf(text, size,
                 "a body holds at most %" PRIu64 " bytes; send less, or raise --max-body",
                 options->max_body_bytes);
        break;
    case TOO_SLOW:
        snprintf(text, size, "the request did not arrive within %g s; see --timeout",
                 (double)options->timeout_ms / 1000);
        break;
    case MALFORMED:
        snprintf(text, size, "this is not an HTTP request, or its URL and headers are over %d KiB",
                 MAX_HEADER_BYTES >> 10);
        break;
    }
}

/* There is no request to reply to, so this goes straight to the socket. */
static void refuse(connection *self, refusal kind) {
    static const struct {
        int status;
        const char *phrase;
        const char *name;
    } replies[] = {
        [TOO_MANY] = {503, "Service Unavailable", "busy"},
        [TOO_LARGE] = {413, "Content Too Large", "limit"},
        [TOO_SLOW] = {408, "Request Timeout", "timeout"},
        [MALFORMED] = {400, "Bad Request", "invalid"},
    };
    serve_connections *all = self->all;
    int socket = bufferevent_getfd(self->buffers);
    char text[160];
    struct evbuffer *reply = evbuffer_new();
    if (reply != NULL) {
        explain(kind, all->service->options, text, sizeof text);
        serve_write_error(reply, replies[kind].name, text);
        snprintf(text, sizeof text,
                 "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
                 "Connection: close\r\n\r\n",
                 replies[kind].status, replies[kind].phrase, evbuffer_get_length(reply));
        evbuffer_prepend(reply, text, strlen(text));
        evbuffer_write(reply, socket);
        evbuffer_free(reply);
    }
    all->service->replies[replies[kind].status]++;
    serve_linger(&all->lingerers, all->base, socket);
    evhttp_connection_free(self->http);
}

/* ---- Opening, and deadlines ---- */

static bool index_socket(connection *self) {
    serve_connections *all = self->all;
    size_t socket = socket_of(self->http);
    if (socket >= all->socket_count) {
        connection **grown = realloc(all->by_socket, 2 * (socket + 1) * sizeof(connection *));
        if (grown == NULL) {
            return false;
        }
        all->by_socket = grown;
        while (all->socket_count < 2 * (socket + 1)) {
            grown[all->socket_count++] = NULL;
        }
    }
    all->by_socket[socket] = self;
    return true;
}

/*
 * No deadline is ever set sooner than --timeout away. So a timer that waits no longer than that
 * misses none, and a request need not touch it.
 */
static void look_again_later(connection *self) {
    int64_t left_ms = self->deadline_ms - serve_steady_ms();
    int64_t longest_ms = self->all->service->options->timeout_ms;
    struct timeval delay = serve_timeval(1 + (left_ms < longest_ms ? left_ms : longest_ms));
    evtimer_add(self->attention, &delay);
}

/* evhttp shows its connection nowhere but as the argument of the callbacks that it has set. */
static void adopt(connection *self) {
    void *http = NULL;
    bufferevent_getcb(self->buffers, NULL, NULL, NULL, &http);
    if (http == NULL) {
        forget(self);
        return;
    }
    self->http = http;
    evhttp_connection_set_closecb(http, on_close, self);
    serve_service *service = self->all->service;
    if (service->connections++ >= service->options->max_connections || !index_socket(self)) {
        refuse(self, TOO_MANY);
        return;
    }
    enter(self, IDLE);
    look_again_later(self);
}

static void on_attention(evutil_socket_t socket, short what, void *context) {
    (void)socket, (void)what;
    connection *self = context;
    if (self->phase == ARRIVING) {
        adopt(self);
    } else if (self->phase == REJECTED) {
        bool large = status_in(bufferevent_get_output(self->buffers)) == HTTP_ENTITYTOOLARGE;
        refuse(self, large ? TOO_LARGE : MALFORMED);
    } else if (self->deadline_ms > serve_steady_ms()) {
        look_again_later(self);
    } else if (self->phase == RECEIVING) {
        refuse(self, self->deadline_ms == 0 ? TOO_LARGE : TOO_SLOW);
    } else {
        evhttp_connection_free(self->http);
    }
}

/* Given NULL, evhttp makes buffers of its own, and the connection goes unwatched. */
static struct bufferevent *on_accept(struct event_base *base, void *context) {
    serve_connections *all = context;
    connection *self = calloc(1, sizeof *self);
    if (self == NULL || (self->attention = evtimer_new(base, on_attention, self)) == NULL) {
        free(self);
        return NULL;
    }
    self->buffers = bufferevent_socket_new(base, -1, 0);
    if (self->buffers == NULL) {
        event_free(self->attention);
        free(self);
        return NULL;
    }
    self->all = all;
    bufferevent_incref(self->buffers);
    evbuffer_add_cb(bufferevent_get_input(self->buffers), on_input, self);
    evbuffer_add_cb(bufferevent_get_output(self->buffers), on_output, self);
    LIST_INSERT_HEAD(&all->open, self, link);
    event_active(self->attention, EV_TIMEOUT, 0); /* which runs before anything is read */
    return self->buffers;
}

serve_connections *serve_connections_new(struct event_base *base, struct evhttp *http,
                                         serve_service *service) {
    serve_connections *all = calloc(1, sizeof *all);
    if (all != NULL) {
        all->base = base;
        all->service = service;
        evhttp_set_bevcb(http, on_accept, all);
        evhttp_set_max_headers_size(http, MAX_HEADER_BYTES);
        evhttp_set_max_body_size(http, (ev_ssize_t)service->options->max_body_bytes);
    }
    return all;
}

void serve_connections_free(serve_connections *all) {
    if (all == NULL) {
        return;
    }
    for (connection *each = LIST_FIRST(&all->open), *next; each != NULL; each = next) {
        next = LIST_NEXT(each, link);
        if (each->http != NULL) {
            evhttp_connection_free(each->http);
        } else {
            forget(each);
        }
    }
    serve_lingerers_close(&all->lingerers);
    free(all->by_socket);
    free(all);
}

/* ---- Replies ---- */

void serve_connections_hold(serve_connections *all, struct evhttp_request *request) {
    connection *self = connection_of(all, request);
    if (self != NULL) {
        enter(self, WORKING);
    }
}

static void on_sent(struct evhttp_request *request, void *context) {
    (void)request;
    connection *self = context;
    bool next_has_begun = evbuffer_get_length(bufferevent_get_input(self->buffers)) > 0;
    enter(self, next_has_begun ? RECEIVING : IDLE);
}

/* evhttp would first ask epoll whether the socket can be written, which it nearly always can. */
static void send_at_once(connection *self) {
    struct evbuffer *output = bufferevent_get_output(self->buffers);
    evbuffer_unfreeze(output, 1);
    evbuffer_write(output, bufferevent_getfd(self->buffers));
    evbuffer_freeze(output, 1);
    if (evbuffer_get_length(output) == 0) {
        bufferevent_disable(self->buffers, EV_WRITE);
        bufferevent_trigger(self->buffers, EV_WRITE, BEV_TRIG_DEFER_CALLBACKS);
    }
}

void serve_connections_reply(serve_connections *all, struct evhttp_request *request, int status) {
    connection *self = connection_of(all, request);
    all->service->replies[status]++;
    if (self != NULL) {
        enter(self, SENDING);
        evhttp_request_set_on_complete_cb(request, on_sent, self);
    }
    evhttp_send_reply(request, status, NULL, NULL);
    if (self != NULL) {
        send_at_once(self);
    }
}

/* ---- Streams ---- */

void serve_connections_stream(serve_connections *all, struct evhttp_request *request) {
    connection *self = connection_of(all, request);
    struct evbuffer *first = self != NULL ? evbuffer_new() : NULL;
    if (first == NULL) {
        serve_connections_reply(all, request, HTTP_OK);
        return;
    }
    all->service->replies[HTTP_OK]++;
    enter(self, STREAMING);
    self->stream = request;
    LIST_INSERT_HEAD(&all->streams, self, stream_link);
    evbuffer_add_buffer(first, evhttp_request_get_output_buffer(request));
    evhttp_add_header(evhttp_request_get_output_headers(request), "Connection", "close");
    evhttp_send_reply_start(request, HTTP_OK, NULL);
    evhttp_send_reply_chunk(request, first);
    evbuffer_free(first);
}

bool serve_connections_have_streams(const serve_connections *all) {
    return !LIST_EMPTY(&all->streams);
}

void serve_connections_broadcast(serve_connections *all, const void *bytes, size_t len) {
    struct evbuffer *chunk = evbuffer_new();
    for (connection *each = LIST_FIRST(&all->streams), *next; each != NULL; each = next) {
        next = LIST_NEXT(each, stream_link);
        size_t unsent = evbuffer_get_length(bufferevent_get_output(each->buffers));
        if (chunk == NULL || unsent > MAX_UNSENT_EVENT_BYTES ||
            evbuffer_add(chunk, bytes, len) != 0) {
            evhttp_connection_free(each->http); /* a gap would mislead it; it can reconnect */
        } else {
            evhttp_send_reply_chunk(each->stream, chunk);
        }
    }
    if (chunk != NULL) {
        evbuffer_free(chunk);
    }
}

void serve_connections_wind_down(serve_connections *all) {
    for (connection *each = LIST_FIRST(&all->open), *next; each != NULL; each = next) {
        next = LIST_NEXT(each, link);
        struct evhttp_request *stream = each->stream;
        if (stream != NULL) {
            LIST_REMOVE(each, stream_link);
            each->stream = NULL;
            enter(each, SENDING);
            evhttp_send_reply_end(stream);
        } else if (each->phase == IDLE) {
            evhttp_connection_free(each->http);
        }
    }
}

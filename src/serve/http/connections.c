#include "serve/http/connections.h"

#include "base/support.h"
#include "base/text.h"
#include "serve/clock.h"
#include "serve/http/linger.h"
#include "serve/http/refusal.h"

#include <event2/bufferevent.h>
#include <stdlib.h>

enum {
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
    REJECTED, /* by evhttp, whose reply is about to be replaced */
    REFUSED   /* and about to linger */
} phase;

typedef struct connection {
    serve_connections *all;
    struct bufferevent *buffers;
    struct evhttp_connection *http;
    phase phase;
    int64_t deadline_ms;
    serve_refusal refusal;         /* for a request that is still arriving at the deadline */
    size_t held_bytes;             /* received, and not yet answered */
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
    size_t held_bytes;
    serve_lingerers lingerers;
};

static void enter(connection *self, phase next) {
    int64_t allowed_ms = self->all->service->options->timeout_ms;
    self->phase = next;
    self->refusal = SERVE_TOO_SLOW;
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

static void set_held(connection *self, size_t bytes) {
    self->all->held_bytes += bytes - self->held_bytes;
    self->held_bytes = bytes;
}

static void cut_short(connection *self, serve_refusal why) {
    self->refusal = why;
    self->deadline_ms = 0;
    event_active(self->attention, EV_TIMEOUT, 0);
}

static void on_input(struct evbuffer *input, const struct evbuffer_cb_info *change, void *context) {
    connection *self = context;
    if (change->n_added == 0) {
        return;
    }
    if (self->phase == IDLE) {
        enter(self, RECEIVING);
    }
    set_held(self, self->held_bytes + change->n_added);
    /* evhttp bounds neither the line that gives a chunk's size, nor what comes during a reply. */
    if (evbuffer_get_length(input) >
        self->all->service->options->max_body_bytes + SERVE_MAX_HEADER_BYTES) {
        cut_short(self, SERVE_TOO_LARGE);
    }
    /* A body is read before its token is seen. Small requests get through regardless. */
    if (self->all->held_bytes > SERVE_MAX_HELD_BYTES && self->held_bytes > SERVE_MAX_HEADER_BYTES) {
        cut_short(self, SERVE_TOO_MUCH_HELD);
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
    set_held(self, 0);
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

/*
 * It lingers only after a turn of the loop has taken the socket out of epoll. A socket that is
 * closed while a copy is open would stay there, always ready.
 */
static void refuse(connection *self, serve_refusal kind) {
    serve_service *service = self->all->service;
    service
        ->replies[serve_send_refusal(bufferevent_getfd(self->buffers), kind, service->options)]++;
    bufferevent_disable(self->buffers, EV_READ | EV_WRITE);
    self->phase = REFUSED;
    evtimer_add(self->attention, &(struct timeval){0});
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
        refuse(self, SERVE_TOO_MANY);
        return;
    }
    enter(self, IDLE);
    self->deadline_ms = serve_steady_ms() + service->options->timeout_ms; /* to say anything */
    look_again_later(self);
}

static void on_attention(evutil_socket_t socket, short what, void *context) {
    (void)socket, (void)what;
    connection *self = context;
    if (self->phase == ARRIVING) {
        adopt(self);
    } else if (self->phase == REJECTED) {
        bool large = status_in(bufferevent_get_output(self->buffers)) == HTTP_ENTITYTOOLARGE;
        refuse(self, large ? SERVE_TOO_LARGE : SERVE_MALFORMED);
    } else if (self->phase == REFUSED) {
        serve_linger(&self->all->lingerers, self->all->base, bufferevent_getfd(self->buffers));
        evhttp_connection_free(self->http);
    } else if (self->deadline_ms > serve_steady_ms()) {
        look_again_later(self);
    } else if (self->phase == RECEIVING) {
        refuse(self, self->refusal);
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
        evhttp_set_max_headers_size(http, SERVE_MAX_HEADER_BYTES);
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
    set_held(self, evbuffer_get_length(bufferevent_get_input(self->buffers)));
    enter(self, self->held_bytes > 0 ? RECEIVING : IDLE);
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
    bufferevent_enable(self->buffers, EV_READ); /* to notice at once when the client leaves */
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

#include "serve/http/refusal.h"

#include "serve/api/call.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const struct {
    int status;
    const char *phrase;
    const char *name;
} replies[] = {
    [SERVE_TOO_MANY] = {503, "Service Unavailable", "busy"},
    [SERVE_TOO_MUCH_HELD] = {503, "Service Unavailable", "busy"},
    [SERVE_TOO_LARGE] = {413, "Content Too Large", "limit"},
    [SERVE_TOO_SLOW] = {408, "Request Timeout", "timeout"},
    [SERVE_MALFORMED] = {400, "Bad Request", "invalid"},
};

static void explain(serve_refusal kind, const serve_options *options, char *text, size_t size) {
    switch (kind) {
    case SERVE_TOO_MANY:
        snprintf(text, size, "%" PRIu64 " connections are open; retry, or raise --max-connections",
                 options->max_connections);
        break;
    case SERVE_TOO_MUCH_HELD:
        snprintf(text, size, "other requests hold %d MiB; retry", SERVE_MAX_HELD_BYTES >> 20);
        break;
    case SERVE_TOO_LARGE:
        snprintf(text, size,
                 "a body holds at most %" PRIu64 " bytes; send less, or raise --max-body",
                 options->max_body_bytes);
        break;
    case SERVE_TOO_SLOW:
        snprintf(text, size, "the request did not arrive within %g s; see --timeout",
                 (double)options->timeout_ms / 1000);
        break;
    case SERVE_MALFORMED:
        snprintf(text, size, "this is not an HTTP request, or its URL and headers are over %d KiB",
                 SERVE_MAX_HEADER_BYTES >> 10);
        break;
    }
}

int serve_send_refusal(int socket, serve_refusal kind, const serve_options *options) {
    struct evbuffer *reply = evbuffer_new();
    if (reply != NULL) {
        char text[160];
        explain(kind, options, text, sizeof text);
        serve_write_error(reply, replies[kind].name, text);
        snprintf(text, sizeof text,
                 "HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %zu\r\n"
                 "Connection: close\r\n\r\n",
                 replies[kind].status, replies[kind].phrase, evbuffer_get_length(reply));
        evbuffer_prepend(reply, text, strlen(text));
        evbuffer_write(reply, socket);
        evbuffer_free(reply);
    }
    return replies[kind].status;
}

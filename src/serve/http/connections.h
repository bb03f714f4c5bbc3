/*
 * What evhttp 2.1 leaves out: a cap on connections, deadlines that trickling cannot put off, and
 * refusals that are JSON and name the limit. Only the server's loop touches any of this.
 */
#ifndef RONDO_SERVE_HTTP_CONNECTIONS_H
#define RONDO_SERVE_HTTP_CONNECTIONS_H

#include "serve/api/call.h"

#include <event2/http.h>

typedef struct serve_connections serve_connections;

/* Watch over every connection that `http` accepts, and count them in `service`. NULL on failure. */
serve_connections *serve_connections_new(struct event_base *base, struct evhttp *http,
                                         serve_service *service);

/* Closes those that are left. NULL is allowed. */
void serve_connections_free(serve_connections *all);

/* The request has come whole. Its connection has no deadline until the reply is sent. */
void serve_connections_hold(serve_connections *all, struct evhttp_request *request);

/* Send what is in the request's output buffer. The request must not be used again. */
void serve_connections_reply(serve_connections *all, struct evhttp_request *request, int status);

/* The same, but the reply goes on with each broadcast. */
void serve_connections_stream(serve_connections *all, struct evhttp_request *request);

bool serve_connections_have_streams(const serve_connections *all);

/* Add to every stream. A client that has fallen far behind is dropped. */
void serve_connections_broadcast(serve_connections *all, const void *bytes, size_t len);

/* End the streams, and close each connection that is between requests. */
void serve_connections_wind_down(serve_connections *all);

#endif

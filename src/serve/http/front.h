/* Carries requests from evhttp to the API, by way of their lanes, and the replies back. */
#ifndef RONDO_SERVE_HTTP_FRONT_H
#define RONDO_SERVE_HTTP_FRONT_H

#include "serve/api/call.h"

typedef struct serve_front serve_front;

/* It becomes the listener for the catalog's events. NULL on failure. */
serve_front *serve_front_new(struct event_base *base, serve_inbox *inbox, serve_service *service);

/* Waits for the calls that are in a lane, and closes every connection. NULL is allowed. */
void serve_front_free(serve_front *front);

/* Take over a listening socket, and begin to accept. */
rondo_status serve_front_accept(serve_front *front, int socket, rondo_error *err);

/* Call it several times a second. */
void serve_front_tick(serve_front *front);

/* Stop accepting, and close what is not in use. True once no connection is left. */
bool serve_front_wind_down(serve_front *front);

#endif

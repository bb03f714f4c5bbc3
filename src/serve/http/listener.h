/* The listening socket. */
#ifndef RONDO_SERVE_HTTP_LISTENER_H
#define RONDO_SERVE_HTTP_LISTENER_H

#include <rondo/base.h>

typedef struct serve_listener {
    int socket;
    bool loopback;
    char url[96]; /* with the port that was chosen, if 0 was asked for */
} serve_listener;

/*
 * Listen on `HOST:PORT`, or on a port of 127.0.0.1 if there is no host. Unless `has_token`, an
 * address that other machines could reach is refused before it is bound.
 */
rondo_status serve_listen(const char *address, bool has_token, serve_listener *listener,
                          rondo_error *err);

#endif

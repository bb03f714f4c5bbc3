/* Who may call. Nothing here touches a socket. */
#ifndef RONDO_SERVE_HTTP_GUARD_H
#define RONDO_SERVE_HTTP_GUARD_H

#include <stdbool.h>
#include <sys/socket.h>

/* A request's headers; NULL for one that it lacks. */
typedef struct serve_caller {
    const char *host;
    const char *origin;
    const char *fetch_site; /* Sec-Fetch-Site */
    const char *authorization;
} serve_caller;

bool serve_is_loopback(const struct sockaddr *address);

/*
 * Whether Host names this machine in a way that DNS cannot change. A page whose own name was
 * pointed at 127.0.0.1 is "same origin" to the browser, and only its Host gives it away.
 */
bool serve_host_is_local(const serve_caller *caller);

/* Whether a browser sent the request for a page that this server did not give it. */
bool serve_is_cross_origin(const serve_caller *caller);

/* The time taken does not tell how much of a guess was right. */
bool serve_has_token(const serve_caller *caller, const char *token);

#endif

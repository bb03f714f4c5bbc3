/*
 * Closing a socket while its client is still sending resets it, and the client then sees a broken
 * pipe in place of the refusal. A lingering socket is read, and ignored, for a moment longer.
 */
#ifndef RONDO_SERVE_HTTP_LINGER_H
#define RONDO_SERVE_HTTP_LINGER_H

#include <event2/event.h>
#include <stdint.h>

enum {
    SERVE_MAX_LINGERING = 32
};

typedef struct serve_lingerer {
    struct event *readable; /* NULL while the place is free */
    int64_t deadline_ms;
} serve_lingerer;

/* Start from zeros. */
typedef struct serve_lingerers {
    serve_lingerer places[SERVE_MAX_LINGERING];
} serve_lingerers;

/* Keep a copy of `socket` open, if there is room. The caller closes its own as usual. */
void serve_linger(serve_lingerers *all, struct event_base *base, int socket);

void serve_lingerers_close(serve_lingerers *all);

#endif

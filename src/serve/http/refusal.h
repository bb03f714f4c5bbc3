/* Refusals of what never became a request. There is none to reply to, so they go to the socket. */
#ifndef RONDO_SERVE_HTTP_REFUSAL_H
#define RONDO_SERVE_HTTP_REFUSAL_H

#include "serve/options.h"

enum {
    SERVE_MAX_HEADER_BYTES = 64 << 10,
    SERVE_MAX_HELD_BYTES = 256 << 20 /* of all the requests that are not yet answered */
};

typedef enum serve_refusal {
    SERVE_TOO_MANY,
    SERVE_TOO_MUCH_HELD,
    SERVE_TOO_LARGE,
    SERVE_TOO_SLOW,
    SERVE_MALFORMED
} serve_refusal;

/* Write a whole reply that names the limit, without waiting, and give its status. */
int serve_send_refusal(int socket, serve_refusal kind, const serve_options *options);

#endif

#include "serve/http/linger.h"

#include "serve/clock.h"

#include <fcntl.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    LINGER_MS = 2000
};

static void let_go(serve_lingerer *place) {
    int socket = event_get_fd(place->readable);
    event_free(place->readable);
    place->readable = NULL;
    close(socket);
}

static void on_readable(evutil_socket_t socket, short what, void *context) {
    serve_lingerer *place = context;
    char ignored[1 << 16];
    if ((what & EV_TIMEOUT) || recv(socket, ignored, sizeof ignored, MSG_DONTWAIT) <= 0 ||
        serve_steady_ms() > place->deadline_ms) {
        let_go(place);
    }
}

void serve_linger(serve_lingerers *all, struct event_base *base, int socket) {
    serve_lingerer *place = all->places;
    while (place < all->places + SERVE_MAX_LINGERING && place->readable != NULL) {
        place++;
    }
    int copy = place < all->places + SERVE_MAX_LINGERING ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy < 0) {
        return;
    }
    place->deadline_ms = serve_steady_ms() + LINGER_MS;
    place->readable = event_new(base, copy, EV_READ | EV_PERSIST, on_readable, place);
    struct timeval silence = serve_timeval(LINGER_MS);
    if (place->readable == NULL) {
        close(copy);
    } else if (event_add(place->readable, &silence) != 0) {
        let_go(place);
    }
}

void serve_lingerers_close(serve_lingerers *all) {
    for (size_t i = 0; i < SERVE_MAX_LINGERING; i++) {
        if (all->places[i].readable != NULL) {
            let_go(&all->places[i]);
        }
    }
}

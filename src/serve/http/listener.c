#include "serve/http/listener.h"

#include "base/support.h"
#include "base/text.h"
#include "serve/http/guard.h"

#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <unistd.h>

static rondo_status resolve(const char *address, struct addrinfo **found, rondo_error *err) {
    const char *colon = strrchr(address, ':');
    const char *port = colon != NULL ? colon + 1 : address;
    uint64_t number;
    if (!text_to_number(port, strlen(port), UINT16_MAX, &number)) {
        return FAIL(err, RONDO_ERR_INVALID, "give HOST:PORT, such as 127.0.0.1:7420");
    }
    char host[NI_MAXHOST] = "127.0.0.1";
    if (colon != NULL && colon > address) {
        int brackets = address[0] == '[' && colon[-1] == ']';
        snprintf(host, sizeof host, "%.*s", (int)(colon - address) - 2 * brackets,
                 address + brackets);
    }
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(host, port, &hints, found);
    return failure == 0 ? RONDO_OK : FAIL(err, RONDO_ERR_INVALID, "%s", gai_strerror(failure));
}

static rondo_status open_socket(const struct addrinfo *address, int *out, rondo_error *err) {
    int on = 1;
    int fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    /* Connections inherit TCP_NODELAY. Without it the tail of a long reply waits 40 ms. */
    if (fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) == 0 &&
        setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0 &&
        bind(fd, address->ai_addr, address->ai_addrlen) == 0 && listen(fd, SOMAXCONN) == 0) {
        *out = fd;
        return RONDO_OK;
    }
    rondo_error_set(err, RONDO_ERR_IO, "%s%s", strerror(errno),
                    errno == EADDRINUSE ? "; choose another port with --listen" : "");
    if (fd >= 0) {
        close(fd);
    }
    return RONDO_ERR_IO;
}

static void describe(serve_listener *listener) {
    struct sockaddr_storage bound = {0};
    socklen_t len = sizeof bound;
    char host[64] = "";
    char port[8] = "";
    getsockname(listener->socket, (struct sockaddr *)&bound, &len);
    getnameinfo((struct sockaddr *)&bound, len, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    snprintf(listener->url, sizeof listener->url,
             bound.ss_family == AF_INET6 ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

rondo_status serve_listen(const char *address, bool has_token, serve_listener *listener,
                          rondo_error *err) {
    struct addrinfo *found = NULL;
    rondo_status status = resolve(address, &found, err);
    if (status == RONDO_OK) {
        listener->loopback = serve_is_loopback(found->ai_addr);
        if (listener->loopback || has_token) {
            status = open_socket(found, &listener->socket, err);
        } else {
            status = FAIL(err, RONDO_ERR_INVALID,
                          "other machines could reach it, so it needs a token; "
                          "give --token-file FILE or set RONDO_TOKEN");
        }
        freeaddrinfo(found);
    }
    if (status != RONDO_OK) {
        rondo_error_prefix(err, "cannot listen on %s", address);
        return status;
    }
    describe(listener);
    return RONDO_OK;
}

#include "peer.h"

#define DEFAULT_PORT 80

static bool set_label(node_peer *peer, const char *identity) {
    static const char plain[] = "-._~:/[]@";
    u_char *out = malloc(3 * strlen(identity));
    if (out == NULL) {
        return false;
    }
    peer->label.data = out;
    for (const u_char *at = (const u_char *)identity; *at != '\0'; at++) {
        if ((*at < 0x80 && isalnum(*at)) || strchr(plain, *at) != NULL) {
            *out++ = *at;
        } else {
            out = ngx_sprintf(out, "%%%02Xd", *at);
        }
    }
    peer->label.len = (size_t)(out - peer->label.data);
    return true;
}

/* Returns the length of the address that `host` spells, or 0 if it spells none. */
static socklen_t read_literal(const char *host, bool path, ngx_sockaddr_t *out) {
    if (path) {
        const char *file = host[0] == '/' ? host : host + strlen("unix:");
        if (strlen(file) >= sizeof out->sockaddr_un.sun_path) {
            return 0;
        }
        out->sockaddr.sa_family = AF_UNIX;
        ngx_memcpy(out->sockaddr_un.sun_path, file, strlen(file));
        return sizeof out->sockaddr_un;
    }
    if (inet_pton(AF_INET, host, &out->sockaddr_in.sin_addr) == 1) {
        out->sockaddr.sa_family = AF_INET;
        return sizeof out->sockaddr_in;
    }
    if (inet_pton(AF_INET6, host, &out->sockaddr_in6.sin6_addr) == 1) {
        out->sockaddr.sa_family = AF_INET6;
        return sizeof out->sockaddr_in6;
    }
    return 0;
}

static bool set_host(node_peer *peer, const char *address) {
    rondo_address parts;
    if (rondo_address_parse(address, &parts, NULL) != RONDO_OK) {
        return false;
    }
    peer->port = parts.port != 0 ? parts.port : DEFAULT_PORT;
    peer->host = strndup(parts.host, parts.host_len);
    if (peer->host == NULL) {
        return false;
    }
    peer_address literal = {0};
    literal.socklen = read_literal(peer->host, parts.path, &literal.sockaddr);
    if (literal.socklen == 0 && !parts.path) {
        return true;
    }
    free(peer->host);
    peer->host = NULL;
    if (literal.socklen == 0) {
        ngx_log_error(NGX_LOG_ERR, ngx_cycle->log, 0,
                      "rondo: node %V is down: its socket's path is too long", &peer->label);
        return true;
    }
    peer_address *addresses = malloc(sizeof literal);
    if (addresses == NULL) {
        return false;
    }
    *addresses = literal;
    peer_set_addresses(peer, addresses, 1);
    return true;
}

node_peer *peer_new(const rondo_node *node, const node_limits *limits) {
    node_peer *peer = malloc(sizeof *peer);
    if (peer == NULL) {
        return NULL;
    }
    *peer = (node_peer){.references = 1, .index = RONDO_NO_NODE, .limits = *limits};
    if (!set_label(peer, rondo_node_identity(node)) || !set_host(peer, node->address)) {
        peer_release(peer);
        return NULL;
    }
    return peer;
}

void peer_release(node_peer *peer) {
    if (peer == NULL || --peer->references != 0) {
        return;
    }
    if (peer->tls_session != NULL) {
        ngx_ssl_free_session(peer->tls_session);
    }
    shared_leave(peer->seat);
    free(peer->addresses);
    free(peer->host);
    free(peer->label.data);
    free(peer);
}

/* ---- Addresses ---- */

static int compare_addresses(const void *a, const void *b) {
    return strcmp((const char *)((const peer_address *)a)->text,
                  (const char *)((const peer_address *)b)->text);
}

static void share_addresses(const node_peer *peer) {
    if (peer->host != NULL && peer->seat != NULL && peer->address_count != 0) {
        shared_save_addresses(peer->seat, peer->addresses,
                              peer->address_count * sizeof *peer->addresses);
    }
}

void peer_set_addresses(node_peer *peer, peer_address *addresses, size_t count) {
    for (peer_address *address = addresses; address < addresses + count; address++) {
        struct sockaddr *sockaddr = &address->sockaddr.sockaddr;
        ngx_inet_set_port(sockaddr, peer->port);
        address->text_len =
            ngx_sock_ntop(sockaddr, address->socklen, address->text, sizeof address->text - 1, 1);
        const peer_address *known = peer->address_count == 0
                                        ? NULL
                                        : bsearch(address, peer->addresses, peer->address_count,
                                                  sizeof *address, compare_addresses);
        address->avoid_until_ms = known != NULL ? known->avoid_until_ms : 0;
    }
    qsort(addresses, count, sizeof *addresses, compare_addresses);
    free(peer->addresses);
    peer->addresses = addresses;
    peer->address_count = count;
    share_addresses(peer);
}

bool peer_join(node_peer *peer, shared_seat *upstream, const rondo_node *node) {
    peer->seat = shared_join_node(upstream, rondo_node_identity(node), node->address);
    if (peer->seat == NULL) {
        return false;
    }
    /* A worker that replaces a crashed one inherits answers as old as the configuration. */
    bool dated = peer->lookup_due_ms != 0 && peer->lookup_due_ms <= unix_ms();
    size_t bytes = 0;
    peer_address *found =
        peer->address_count == 0 || dated ? shared_copy_addresses(peer->seat, &bytes) : NULL;
    if (found != NULL) {
        peer_set_addresses(peer, found, bytes / sizeof *found);
    } else {
        share_addresses(peer);
    }
    return true;
}

/* The first address from `start` round that has not failed lately, else `address_count`. */
static size_t first_working(const node_peer *peer, size_t start, int64_t now_ms) {
    for (size_t step = 0; step < peer->address_count; step++) {
        size_t number = (start + step) % peer->address_count;
        if (peer->addresses[number].avoid_until_ms <= now_ms) {
            return number;
        }
    }
    return peer->address_count;
}

size_t peer_choose_address(const node_peer *peer, const ngx_str_t *key, int64_t now_ms) {
    if (peer->address_count <= 1) {
        return 0;
    }
    size_t home = rondo_hash(RONDO_HASH_XXH3, key->data, key->len) % peer->address_count;
    size_t working = first_working(peer, home, now_ms);
    return working < peer->address_count ? working : home;
}

bool peer_fail_address(node_peer *peer, size_t number, int64_t now_ms) {
    if (number < peer->address_count) {
        peer->addresses[number].avoid_until_ms = now_ms + ngx_max(peer->limits.fail_timeout_ms, 1);
    }
    return first_working(peer, 0, now_ms) == peer->address_count;
}

/* ---- TLS ---- */

ngx_int_t peer_resume_tls(const node_peer *peer, ngx_connection_t *connection) {
    return ngx_ssl_set_session(connection, peer->tls_session);
}

void peer_remember_tls(node_peer *peer, ngx_connection_t *connection) {
    ngx_ssl_session_t *session = ngx_ssl_get_session(connection);
    if (session == NULL) {
        return;
    }
    if (peer->tls_session != NULL) {
        ngx_ssl_free_session(peer->tls_session);
    }
    peer->tls_session = session;
}

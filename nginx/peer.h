/*
 * A peer is one worker's way to reach a node. It is counted: it passes from ring to ring while the
 * node keeps its identity and address, and lasts until the last request to it has ended.
 */
#ifndef RONDO_NGINX_PEER_H
#define RONDO_NGINX_PEER_H

#include "module.h"

typedef struct peer_address {
    ngx_sockaddr_t sockaddr;
    socklen_t socklen;
    size_t text_len;
    u_char text[NGX_SOCKADDR_STRLEN];
    int64_t avoid_until_ms; /* after a failure, the peer's other addresses come first */
} peer_address;

typedef struct node_peer {
    ngx_uint_t references;
    rondo_index index; /* in the ring in use; RONDO_NO_NODE before and after */
    ngx_str_t label;   /* the identity, escaped to be fit for cookies, headers and logs */
    node_limits limits;

    peer_address *addresses; /* sorted, so that balancers agree */
    size_t address_count;
    void *tls_session;

    /* Kept by balancer.c. */
    shared_seat *seat;
    ngx_atomic_uint_t seen_version;
    bool marked; /* by `max_fails`, and not yet proved well again */

    /* Kept by names.c. */
    char *host; /* NULL unless it is a name to look up */
    in_port_t port;
    bool looking_up;
    bool lookup_failed;
    int64_t lookup_due_ms; /* 0 until the first answer */
} node_peer;

/* A host name is left for names.h to look up. NULL without memory. */
node_peer *peer_new(const rondo_node *node, const node_limits *limits);

static inline node_peer *peer_retain(node_peer *peer) {
    peer->references++;
    return peer;
}

/* NULL is allowed. */
void peer_release(node_peer *peer);

/* Take over `addresses`, from calloc(), in which only `sockaddr` and `socklen` are set. */
void peer_set_addresses(node_peer *peer, peer_address *addresses, size_t count);

/* Take a seat, and any addresses that other workers have found. False if the zone is full. */
bool peer_join(node_peer *peer, shared_seat *upstream, const rondo_node *node);

/* The number of the address that a key stays with, for as long as that one works. */
size_t peer_choose_address(const node_peer *peer, const ngx_str_t *key, int64_t now_ms);

/* Note that an address failed. Returns whether all the others have too. */
bool peer_fail_address(node_peer *peer, size_t number, int64_t now_ms);

ngx_int_t peer_resume_tls(const node_peer *peer, ngx_connection_t *connection);
void peer_remember_tls(node_peer *peer, ngx_connection_t *connection);

#endif

/* A route is one request's way through a balancer: its key, its list and the nodes tried. */
#ifndef RONDO_NGINX_ROUTE_H
#define RONDO_NGINX_ROUTE_H

#include "balancer.h"

#define ROUTE_MAX_BACKUPS 7
#define ROUTE_SPREAD_KEY_BYTES 16

typedef struct request_route {
    ngx_http_request_t *request;
    const ngx_http_upstream_t *owner; /* an internal redirect gives the request another */
    upstream_balancer *balancer;
    ngx_str_t key;
    const char *pin;
    bool spread; /* the key was empty, and is made up */
    u_char spread_key[ROUTE_SPREAD_KEY_BYTES];

    /* The latest answer, holding a reference to each peer. It is empty if no node was left. */
    node_peer *list[1 + ROUTE_MAX_BACKUPS];
    size_t count;
    const char *reason;
    uint64_t fingerprint;
    bool last_node; /* a strict router will name no other */

    /* Peers outlive a change of ring; their indexes are worked out anew for each retry. */
    ngx_array_t tried_peers;
    ngx_array_t tried_indexes;

    /* The attempt on the head of the list; kept by attempt.c. */
    ngx_sockaddr_t sockaddr;
    size_t address;
    size_t addresses_tried;
    bool trial;    /* it is to show whether a node that was marked down is well again */
    bool forgiven; /* a kept-alive connection was found closed, and tried afresh */
} request_route;

/* Evaluate the key and the pin, and choose, unless that is done already. NULL on failure. */
request_route *route_begin(ngx_http_request_t *r, const rondo_upstream *upstream);

/* The request's latest route, even after an internal redirect, or NULL. */
request_route *route_find(ngx_http_request_t *r);

/* Leave out the head of the list from now on, and choose again. */
ngx_int_t route_advance(request_route *route);

#endif

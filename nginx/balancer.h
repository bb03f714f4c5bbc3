/*
 * A balancer is one worker's router for one upstream, with the peers behind its nodes. The router
 * is private; it hears of other workers' failures, and of a live file's health, from here.
 */
#ifndef RONDO_NGINX_BALANCER_H
#define RONDO_NGINX_BALANCER_H

#include "roster.h"

#include <rondo/live.h>

typedef struct balancer {
    const rondo_upstream *upstream;
    rondo_router *router;
    ring_roster *roster;
    rondo_live *live; /* NULL with `server` lines */
    bool strict;
    ngx_uint_t tries; /* the addresses of all nodes that the ring does not call down */
    shared_seat *seat;
    ngx_atomic_uint_t seen_version;
} upstream_balancer;

/*
 * Route by `roster` and `live`, and take over both, even on failure. A NULL roster keeps the one in
 * use. The first call comes from the master, whose workers inherit the result. In a worker, the
 * roster's peers must have their seats.
 */
rondo_status balancer_adopt(upstream_balancer *balancer, ring_roster *roster, rondo_live *live,
                            rondo_error *err);

/* In a new worker: start sharing. Returns false if the zone is full. */
bool balancer_join(upstream_balancer *balancer, shared_zone *zone);

void balancer_clear(upstream_balancer *balancer);

/* Tell the router everything again, since the live file or some peer's addresses changed. */
void balancer_review(upstream_balancer *balancer);

/* rondo_router_assign(), under the load and the failures that all workers have seen. */
rondo_status balancer_assign(upstream_balancer *balancer, const ngx_str_t *key,
                             rondo_request request, rondo_assignment *out);

#endif

/* The steps of one assignment, which single keys, batches and explanations share. */
#ifndef RONDO_ROUTER_ROUTE_H
#define RONDO_ROUTER_ROUTE_H

#include "router/router.h"

/* A request, resolved against one snapshot. */
typedef struct rondo_route {
    rondo_router *router;
    const rondo_request *request;
    rondo_query query;
    size_t replicas;
    size_t depth;    /* the replicas that the ring can supply */
    rondo_index pin; /* RONDO_NO_NODE unless it holds */
    bool ramping;    /* some node is still in slow start */
    bool steered;    /* the answer may differ from the start of the ranked list */
} rondo_route;

/* Catch up and check the request. Errors: RONDO_ERR_EMPTY, RONDO_ERR_LIMIT, RONDO_ERR_NO_MEMORY. */
rondo_status rondo_route_begin(rondo_route *route, rondo_router *router,
                               const rondo_request *request, size_t longest_key, rondo_error *err);

/* A ranked list as health alone makes it, by the quickest way. Some node must be open. */
rondo_list rondo_route_list(rondo_route *route, uint64_t hash);

/*
 * Apply slow start, strictness, the pin, retries and the load bound to that list, or to an empty
 * one if no node is open. An empty answer has the status that says why.
 */
rondo_status rondo_route_finish(rondo_route *route, uint64_t hash, rondo_list *list);

/* Put that status, for the hash last finished, into words. */
rondo_status rondo_route_refuse(const rondo_route *route, rondo_status status, rondo_error *err);

bool rondo_route_has_tried(const rondo_route *route, rondo_index node);

/* Whether the pin names a node, and if so why that one cannot take the key. */
rondo_step rondo_route_judge_pin(const rondo_route *route);

#endif

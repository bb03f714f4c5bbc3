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
    size_t depth;     /* the replicas that the ring can supply */
    rondo_index pin;  /* RONDO_NO_NODE unless it holds */
    bool tries_order; /* the start of a key's order is the first guess at its list */
    bool ramping;     /* some node is still in slow start */
    bool steered;     /* the answer may differ from the start of the ranked list */
} rondo_route;

/* Catch up and check the request. Errors: RONDO_ERR_EMPTY, RONDO_ERR_LIMIT, RONDO_ERR_NO_MEMORY. */
rondo_status rondo_route_begin(rondo_route *route, rondo_router *router,
                               const rondo_request *request, size_t longest_key, rondo_error *err);

/* A ranked list as health alone makes it, by the quickest way. */
rondo_list rondo_route_list(rondo_route *route, uint64_t hash);

/*
 * Write the finished answers of those hashes that go to their owners and are quickly found, each
 * at its place in `nodes`. List the other places in `unsettled`, and return how many there are.
 */
size_t rondo_route_owned_lists(const rondo_route *route, const uint64_t *hashes, size_t count,
                               rondo_index *nodes, uint16_t *unsettled);

/*
 * Apply slow start, strictness, the pin, retries and the load bound to that list. An empty answer
 * has the status that says why.
 */
rondo_status rondo_route_finish(rondo_route *route, uint64_t hash, rondo_list *list);

/* Put that status, for the hash last finished, into words. */
rondo_status rondo_route_refuse(const rondo_route *route, rondo_status status, rondo_error *err);

bool rondo_route_has_tried(const rondo_route *route, rondo_index node);

/* Whether the pin names a node, and if so why that one cannot take the key. */
rondo_step rondo_route_judge_pin(const rondo_route *route);

#endif

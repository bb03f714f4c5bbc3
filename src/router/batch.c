/* Assigning many keys under one snapshot. */
#include "router/route.h"

/* Keys hashed at a time: enough to fill the lanes, few enough to stay in the nearest cache. */
enum {
    CHUNK = 256
};

typedef struct batch {
    rondo_route route;
    rondo_index *nodes;
    rondo_reason *reasons; /* or NULL */
    rondo_status status;   /* of the first key that failed */
    rondo_error *err;
} batch;

static void assign_one(batch *b, const rondo_chunk *chunk, size_t place) {
    rondo_route *route = &b->route;
    rondo_list list = rondo_route_list(route, chunk->hashes[place]);
    rondo_status status = route_finish(route, chunk->hashes[place], &list);
    if (UNLIKELY(status != RONDO_OK && b->status == RONDO_OK)) {
        b->status = rondo_route_refuse(route, status, b->err);
    }
    rondo_index *nodes = &chunk->nodes[place * route->replicas];
    for (size_t at = 0; at < route->replicas; at++) {
        nodes[at] = at < list.count ? list.nodes[at] : RONDO_NO_NODE;
    }
    if (chunk->reasons != NULL) {
        chunk->reasons[place] = list.reason;
    }
}

/* The hashes are those of the keys from `first` on. */
static void assign_hashes(batch *b, size_t first, const uint64_t *hashes, size_t count) {
    uint16_t unsettled[CHUNK];
    rondo_chunk chunk = {hashes, count, &b->nodes[first * b->route.replicas],
                         b->reasons != NULL ? &b->reasons[first] : NULL, unsettled};
    size_t left = rondo_route_answer_quickly(&b->route, &chunk);
    for (size_t i = 0; i < left; i++) {
        assign_one(b, &chunk, unsettled[i]);
    }
}

rondo_status rondo_router_assign_hashed_batch(rondo_router *router, const uint64_t *hashes,
                                              size_t count, const rondo_request *request,
                                              rondo_index *nodes, rondo_reason *reasons,
                                              rondo_error *err) {
    batch b = {.nodes = nodes, .reasons = reasons, .err = err};
    rondo_status status = route_begin(&b.route, router, request, 0, err);
    if (status != RONDO_OK) {
        return status;
    }
    for (size_t done = 0; done < count; done += CHUNK) {
        assign_hashes(&b, done, &hashes[done], min_size(count - done, CHUNK));
    }
    return b.status;
}

rondo_status rondo_router_assign_batch(rondo_router *router, const rondo_key *keys, size_t count,
                                       const rondo_request *request, rondo_index *nodes,
                                       rondo_reason *reasons, rondo_error *err) {
    size_t longest_key = 0;
    for (size_t i = 0; i < count; i++) {
        longest_key = max_size(longest_key, keys[i].len);
    }
    batch b = {.nodes = nodes, .reasons = reasons, .err = err};
    rondo_status status = route_begin(&b.route, router, request, longest_key, err);
    if (status != RONDO_OK) {
        return status;
    }
    const rondo_ring *ring = router->roster->ring;
    for (size_t done = 0; done < count; done += CHUNK) {
        uint64_t hashes[CHUNK];
        size_t step = min_size(count - done, CHUNK);
        ring->lookups.hash_batch(ring, &keys[done], step, hashes);
        assign_hashes(&b, done, hashes, step);
    }
    return b.status;
}

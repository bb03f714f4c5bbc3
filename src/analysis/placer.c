#include "analysis/placer.h"

#include "base/support.h"

#include <stdlib.h>
#include <string.h>

static bool all_up(const rondo_ring *ring) {
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        if (rondo_ring_node(ring, i)->state != RONDO_UP) {
            return false;
        }
    }
    return true;
}

rondo_status rondo_with_all_up(const rondo_ring *ring, bool keep_weights, rondo_ring **out,
                               rondo_error *err) {
    if (all_up(ring)) {
        *out = rondo_ring_retain(ring);
        return RONDO_OK;
    }
    rondo_draft *draft = NULL;
    rondo_status status = rondo_draft_copy(rondo_ring_draft(ring), &draft, err);
    for (size_t i = 0; status == RONDO_OK && i < rondo_ring_count(ring); i++) {
        rondo_node node = *rondo_ring_node(ring, i);
        if (node.state != RONDO_UP) {
            node.state = RONDO_UP;
            node.weight = keep_weights ? node.weight : 0;
            status = rondo_draft_replace(draft, i, &node, err);
        }
    }
    if (status == RONDO_OK) {
        status = rondo_ring_build(draft, out, err);
    }
    rondo_draft_free(draft);
    return status;
}

/*
 * On slots without zones, passing a node over gives the orders that the ring would have without
 * it. Building that ring is far quicker than having a router search each slot's order.
 */
static bool can_leave_out_the_absent(const rondo_draft *draft) {
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        if (rondo_draft_node(draft, i)->zone != NULL) {
            return false;
        }
    }
    return rondo_draft_layout(draft) == RONDO_LAYOUT_SLOTS && rondo_live_weight(draft) > 0;
}

rondo_status rondo_placer_open(rondo_placer *placer, const rondo_ring *ring, size_t replicas,
                               rondo_error *err) {
    size_t size = CHUNK * replicas * sizeof(rondo_index);
    *placer = (rondo_placer){
        .ring = rondo_ring_retain(ring), .replicas = replicas, .lists = malloc(size)};
    if (placer->lists == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    memset(placer->lists, 0xFF, size); /* an empty ring leaves them so */
    rondo_status status = RONDO_OK;
    if (can_leave_out_the_absent(rondo_ring_draft(ring))) {
        status = rondo_with_all_up(ring, false, &placer->asked, err);
    } else {
        placer->asked = rondo_ring_retain(ring);
    }
    if (status != RONDO_OK || rondo_ring_depth(ring) == 0 ||
        (replicas == 1 && all_up(placer->asked))) {
        return status;
    }
    rondo_router_options options = rondo_router_defaults();
    options.cache_entries = 0;
    return rondo_router_new(placer->asked, &options, &placer->router, err);
}

void rondo_placer_close(rondo_placer *placer) {
    rondo_router_free(placer->router);
    rondo_ring_release(placer->asked);
    rondo_ring_release(placer->ring);
    free(placer->lists);
    *placer = (rondo_placer){0};
}

static rondo_status allow_all_down(rondo_status status, const rondo_error *why, rondo_error *err) {
    if (status == RONDO_OK || status == RONDO_ERR_ALL_DOWN) {
        return RONDO_OK;
    }
    return FAIL(err, status, "%s", why->message);
}

rondo_status rondo_route_hashes(rondo_router *router, const uint64_t *hashes, size_t count,
                                size_t replicas, rondo_index *lists, rondo_error *err) {
    rondo_error why;
    rondo_request request = {.replicas = replicas};
    rondo_status status =
        rondo_router_assign_hashed_batch(router, hashes, count, &request, lists, NULL, &why);
    return allow_all_down(status, &why, err);
}

rondo_status rondo_place_hashes(rondo_placer *placer, const uint64_t *hashes, size_t count,
                                rondo_error *err) {
    if (placer->router == NULL) {
        if (rondo_ring_depth(placer->ring) > 0) {
            rondo_ring_order_hashed_batch(placer->asked, hashes, count, 1, placer->lists);
        }
        return RONDO_OK;
    }
    return rondo_route_hashes(placer->router, hashes, count, placer->replicas, placer->lists, err);
}

rondo_status rondo_place_keys(rondo_placer *placer, const rondo_key *keys, size_t count,
                              rondo_error *err) {
    if (placer->router == NULL) {
        if (rondo_ring_depth(placer->ring) > 0) {
            rondo_ring_order_batch(placer->asked, keys, count, 1, placer->lists);
        }
        return RONDO_OK;
    }
    rondo_error why;
    rondo_request request = {.replicas = placer->replicas};
    rondo_status status =
        rondo_router_assign_batch(placer->router, keys, count, &request, placer->lists, NULL, &why);
    return allow_all_down(status, &why, err);
}

rondo_status rondo_check_keys(const rondo_key *keys, size_t count, rondo_error *err) {
    for (size_t i = 0; i < count; i++) {
        if (keys[i].len > RONDO_MAX_KEY_BYTES) {
            return FAIL(err, RONDO_ERR_LIMIT, "a key has %zu bytes; the limit is %d", keys[i].len,
                        RONDO_MAX_KEY_BYTES);
        }
    }
    return RONDO_OK;
}

double rondo_live_weight(const rondo_draft *draft) {
    double total = 0;
    for (size_t i = 0; i < rondo_draft_count(draft); i++) {
        total += live_weight_of(rondo_draft_node(draft, i));
    }
    return total;
}

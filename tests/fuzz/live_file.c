/* Whatever live file is accepted gives health that a router can take and assign by. */
#include <rondo/live.h>

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The file's own scheme could take seconds to build, and has a target of its own. */
static rondo_ring *small_ring_of(const rondo_draft *nodes) {
    rondo_draft *draft = NULL;
    rondo_ring *ring = NULL;
    if (rondo_draft_new(NULL, &draft, NULL) != RONDO_OK ||
        rondo_draft_set_option(draft, "slots", "1024", NULL) != RONDO_OK) {
        abort();
    }
    for (size_t i = 0; i < rondo_draft_count(nodes); i++) {
        rondo_draft_add(draft, rondo_draft_node(nodes, i), NULL);
    }
    rondo_ring_build(draft, &ring, NULL);
    rondo_draft_free(draft);
    return ring;
}

static void route_by(const rondo_live *live, const rondo_ring *ring) {
    rondo_router *router;
    if (rondo_router_new(ring, &live->document->settings.router, &router, NULL) != RONDO_OK) {
        abort();
    }
    rondo_request request = {.now_ms = 1500, .replicas = 3};
    for (size_t i = 0; i < rondo_ring_count(ring); i++) {
        rondo_health health = rondo_live_health(live, i, request.now_ms);
        rondo_router_set_health(router, (rondo_index)i, &health);
    }
    rondo_assignment assignment;
    rondo_router_assign(router, "key", 3, &request, &assignment, NULL);
    rondo_router_free(router);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rondo_live *live;
    rondo_error err;
    if (rondo_live_read((const char *)data, size, "fuzz.live", &live, &err) == RONDO_OK) {
        rondo_ring *ring = small_ring_of(live->document->draft);
        if (ring != NULL) {
            route_by(live, ring);
        }
        rondo_ring_release(ring);
        rondo_live_free(live);
    }
    return 0;
}

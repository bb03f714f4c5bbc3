#include "serve/state/ring.h"

#include "base/support.h"
#include "serve/state/health.h"

#include <stdlib.h>
#include <string.h>

static void free_node(serve_node *node) {
    if (node != NULL) {
        serve_probe_stop(node->probe);
        free(node->problem);
        free(node);
    }
}

/* The served node with the identity of `node`, or NULL. */
static serve_node *namesake(const serve_ring *ring, const rondo_node *node) {
    if (ring->version == NULL) {
        return NULL;
    }
    const char *identity = rondo_node_identity(node);
    const rondo_draft *draft = rondo_ring_draft(ring->version->ring);
    rondo_index index = rondo_draft_find(draft, identity);
    bool same = index != RONDO_NO_NODE &&
                strcmp(rondo_node_identity(rondo_draft_node(draft, index)), identity) == 0;
    return same ? ring->nodes[index] : NULL;
}

/* A newcomer has no ring until it is settled. */
static void discard_newcomers(serve_node **nodes, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] != NULL && nodes[i]->ring == NULL) {
            free(nodes[i]);
        }
    }
    free(nodes);
}

/* The nodes of `next`, old and new, with nothing changed yet. NULL without memory. */
static serve_node **line_up(const serve_ring *ring, const rondo_ring *next, size_t count) {
    serve_node **nodes = calloc(count + 1, sizeof(serve_node *));
    for (size_t i = 0; nodes != NULL && i < count; i++) {
        nodes[i] = namesake(ring, rondo_ring_node(next, i));
        if (nodes[i] == NULL && (nodes[i] = calloc(1, sizeof **nodes)) == NULL) {
            discard_newcomers(nodes, count);
            return NULL;
        }
    }
    return nodes;
}

static rondo_status move_router(serve_ring *ring, const serve_version *version, rondo_error *err) {
    const rondo_router_options *options = &version->document->settings.router;
    if (ring->router == NULL) {
        return rondo_router_new(version->ring, options, &ring->router, err);
    }
    /* The ring goes last: once it is swapped, the nodes must follow. */
    rondo_status status = rondo_router_set_options(ring->router, options, err);
    return status != RONDO_OK ? status : rondo_router_set_ring(ring->router, version->ring, err);
}

static void on_finding(void *node, const serve_finding *finding) {
    serve_node_probed(node, finding);
}

/* `before` is the version that the node was in, or NULL for a newcomer. */
static void settle(serve_ring *ring, size_t index, const serve_version *before) {
    serve_node *node = ring->nodes[index];
    const rondo_settings *settings = &ring->version->document->settings;
    const char *address = rondo_ring_node(ring->version->ring, index)->address;
    bool moved =
        before != NULL && strcmp(rondo_ring_node(before->ring, node->index)->address, address) != 0;
    node->ring = ring;
    node->index = (rondo_index)index;

    if (node->probe != NULL && before != NULL &&
        (moved || !serve_probes_alike(&before->document->settings, settings))) {
        serve_probe_stop(node->probe);
        node->probe = NULL;
    }
    if (moved || (settings->probe == RONDO_PROBE_OFF && (node->probed || node->problem != NULL))) {
        serve_node_forget(node);
    }
    if (node->probe == NULL && settings->probe != RONDO_PROBE_OFF && ring->prober != NULL) {
        node->probe = serve_probe_start(ring->prober, address, settings, on_finding, node);
    }
}

rondo_status serve_ring_update(serve_ring *ring, serve_version *version, rondo_error *err) {
    size_t count = rondo_ring_count(version->ring);
    serve_node **nodes = line_up(ring, version->ring, count);
    if (nodes == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = move_router(ring, version, err);
    if (status != RONDO_OK) {
        discard_newcomers(nodes, count);
        return status;
    }
    serve_ring old = *ring;
    ring->version = serve_version_retain(version);
    ring->nodes = nodes;
    ring->count = count;
    ring->unpublished = true;
    ring->versions++;
    for (size_t i = 0; i < count; i++) {
        bool stays = nodes[i]->ring != NULL;
        if (stays) {
            old.nodes[nodes[i]->index] = NULL;
        }
        settle(ring, i, stays ? old.version : NULL);
    }
    for (size_t i = 0; i < old.count; i++) {
        free_node(old.nodes[i]);
    }
    free(old.nodes);
    serve_version_release(old.version);
    return RONDO_OK;
}

rondo_status serve_ring_new(serve_version *version, serve_prober *prober,
                            const serve_events *events, serve_ring **out, rondo_error *err) {
    *out = calloc(1, sizeof **out);
    if (*out == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    (*out)->prober = prober;
    (*out)->events = events;
    rondo_status status = serve_ring_update(*out, version, err);
    if (status != RONDO_OK) {
        serve_ring_free(*out);
        *out = NULL;
    }
    return status;
}

void serve_ring_free(serve_ring *ring) {
    if (ring == NULL) {
        return;
    }
    for (size_t i = 0; i < ring->count; i++) {
        free_node(ring->nodes[i]);
    }
    free(ring->nodes);
    rondo_router_free(ring->router);
    serve_version_release(ring->version);
    free(ring);
}

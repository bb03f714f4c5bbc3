/* Probes and reports go in, to the router; changes come out, as events and in the log. */
#ifndef RONDO_SERVE_STATE_HEALTH_H
#define RONDO_SERVE_STATE_HEALTH_H

#include "serve/state/ring.h"

typedef struct serve_report {
    bool has_ram;
    uint32_t free_ram_mb;
    bool has_load;
    uint32_t in_flight;
    bool failed;
} serve_report;

void serve_node_reported(serve_node *node, const serve_report *report);

/* The node goes down after probe-fall failures in a row, and up after probe-rise passes. */
void serve_node_probed(serve_node *node, const serve_finding *finding);

/* Take up what an earlier run knew of the node. */
void serve_node_recall(serve_node *node, const rondo_health *health);

/* Drop all that is known: it was of another address, or from a probe that is now off. */
void serve_node_forget(serve_node *node);

/* Notice what time alone has changed: pressure that lifts, and reports that go stale. */
void serve_ring_review(serve_ring *ring);

/* A copy of a node's health, which can go to another thread. */
typedef struct serve_node_view {
    rondo_state state;
    const char *probe; /* static */
    char problem[160]; /* empty if there is none */
    bool has_ram;
    uint32_t free_ram_mb;
    bool low_ram;
    uint32_t failures;
    bool pressure;
    uint64_t in_flight;
    bool stale;
} serve_node_view;

serve_node_view serve_node_look(const serve_node *node);

/* A view of each node. The caller frees them. NULL without memory. */
serve_node_view *serve_ring_look(const serve_ring *ring);

/* NodeHealth in the OpenAPI file. A new reference, or NULL without memory. */
json_t *serve_node_view_json(const rondo_node *node, const serve_node_view *view);

#endif

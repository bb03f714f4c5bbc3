/*
 * A ring that is being served: its latest version, its router, and what probes and reports have
 * told of each node. Only the server's loop touches it.
 */
#ifndef RONDO_SERVE_STATE_RING_H
#define RONDO_SERVE_STATE_RING_H

#include "serve/probe/prober.h"
#include "serve/state/events.h"
#include "serve/state/version.h"

typedef struct serve_ring serve_ring;

/* It lasts from version to version for as long as its identity does. */
typedef struct serve_node {
    serve_ring *ring;
    rondo_index index;
    serve_probe *probe;
    bool probed;      /* a probe has given a verdict */
    bool probed_down; /* and these have added up to this */
    uint32_t streak;  /* verdicts in a row against `probed_down` */
    char *problem;    /* with the last probe, or NULL */
    int64_t load_reported_ms;
    unsigned announced; /* the conditions that were last made known */
    uint64_t primaries; /* keys that it was given */
} serve_node;

struct serve_ring {
    serve_prober *prober; /* NULL never to probe */
    const serve_events *events;
    serve_version *version;
    rondo_router *router;
    serve_node **nodes; /* in the version's order */
    size_t count;

    bool has_health; /* something is known that could go stale */
    bool unpublished;
    int64_t published_ms;

    uint64_t versions;
    uint64_t probes_passed;
    uint64_t probes_failed;
};

/* Takes a reference of its own to `version`. */
rondo_status serve_ring_new(serve_version *version, serve_prober *prober,
                            const serve_events *events, serve_ring **out, rondo_error *err);

/* Move on to another version. A node that stays keeps its health, and its probe runs on. */
rondo_status serve_ring_update(serve_ring *ring, serve_version *version, rondo_error *err);

/* NULL is allowed. */
void serve_ring_free(serve_ring *ring);

#endif

/* A named ring as it stood after one edit. It is counted and never changes, so threads share it. */
#ifndef RONDO_SERVE_STATE_VERSION_H
#define RONDO_SERVE_STATE_VERSION_H

#include <rondo/store.h>

#include <stdatomic.h>

typedef struct serve_version {
    atomic_size_t references;
    char name[RONDO_MAX_STORE_NAME_BYTES + 1];
    rondo_document *document;
    rondo_ring *ring;

    /* Each node as an assignment shows it, and a comma, one after another. */
    char *nodes_json;
    uint32_t *node_starts; /* and, last, where they end */
} serve_version;

/* Build the ring of `document`, which is taken over even on failure. */
rondo_status serve_version_new(const char *name, rondo_document *document, serve_version **out,
                               rondo_error *err);

serve_version *serve_version_retain(serve_version *version);

/* NULL is allowed. */
void serve_version_release(serve_version *version);

#endif

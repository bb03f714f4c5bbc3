/* Every ring that is served, by name. Only the server's loop touches it. */
#ifndef RONDO_SERVE_STATE_CATALOG_H
#define RONDO_SERVE_STATE_CATALOG_H

#include "serve/state/live_files.h"

typedef struct serve_entry {
    char name[RONDO_MAX_STORE_NAME_BYTES + 1];
    serve_ring *ring; /* NULL if no version of it could ever be read */
    char *problem;    /* why the stored version is not served, or NULL */
} serve_entry;

/* Start from zeros. The first three fields are optional. */
typedef struct serve_catalog {
    serve_prober *prober;
    serve_live_files *live_files;
    serve_events events;

    serve_entry *entries; /* in order of name */
    size_t count;
    bool in_step; /* the store has been read, and answers still */
} serve_catalog;

/* NULL if there is none. Entries move when one is added or removed. */
const serve_entry *serve_catalog_find(const serve_catalog *catalog, const char *name);

/* Serve `version` from now on. `recalled` is NULL, or its nodes' health from an earlier run. */
void serve_catalog_put(serve_catalog *catalog, serve_version *version,
                       const rondo_health *recalled);

/* Say why a stored ring cannot be used. Any version that is served stays. */
void serve_catalog_put_problem(serve_catalog *catalog, const char *name, const char *problem);

void serve_catalog_remove(serve_catalog *catalog, const char *name);

void serve_catalog_set_in_step(serve_catalog *catalog, bool in_step);

/* Call it several times a second: it notices what time changes, and keeps live files fresh. */
void serve_catalog_tick(serve_catalog *catalog);

/* Tell a new listener how things stand, in the events that would have led there. */
void serve_catalog_replay(const serve_catalog *catalog, const serve_events *events);

/* Write what is unwritten, and free every ring. The live files stay. */
void serve_catalog_close(serve_catalog *catalog);

#endif

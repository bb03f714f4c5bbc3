/* How a server is set up. It borrows all of this for as long as it runs. */
#ifndef RONDO_SERVE_OPTIONS_H
#define RONDO_SERVE_OPTIONS_H

#include <rondo/document.h>

#define SERVE_LIST_RING "default"

typedef struct serve_options {
    const char *listen;
    const char *token; /* NULL for none */

    /* The rings come from `store`; or, if that is NULL, the one ring comes from a server list. */
    const char *store;
    struct {
        /* Called at the start and on each SIGHUP, from any thread. Prints why it gives NULL. */
        rondo_document *(*read)(const void *context);
        const void *context;
    } list;

    const char *live_directory; /* NULL for none */
    bool live_directory_chosen; /* by the user, so that it is an error not to get it */

    uint64_t max_body_bytes;
    uint64_t max_batch;
    uint64_t max_connections;
    int64_t timeout_ms; /* for each of: receiving a request, working on it, sending the reply */
} serve_options;

#endif

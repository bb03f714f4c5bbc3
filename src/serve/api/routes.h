/* The API as a table. docs/openapi.yaml describes the same, and a test holds the two together. */
#ifndef RONDO_SERVE_API_ROUTES_H
#define RONDO_SERVE_API_ROUTES_H

#include "serve/api/call.h"

/* Where a call runs. Each kind of slow work has its own threads, and so delays no other kind. */
typedef enum serve_lane {
    SERVE_ON_LOOP,
    SERVE_REPORTS, /* writing out a whole ring */
    SERVE_STORE,   /* waiting for the store, and building rings */
    SERVE_ANALYSIS,
    SERVE_LANES
} serve_lane;

enum {
    SERVE_PUBLIC = 1 << 0, /* no token needed */
    SERVE_EDITS = 1 << 1,
    SERVE_RING = 1 << 2, /* it needs `ring` on the loop, or `version` in a lane */
    SERVE_VIEWS = 1 << 3 /* and `views` */
};

/* It writes its reply, or fails with `call->err` set. */
typedef rondo_status serve_handler(serve_call *call);

typedef struct serve_route {
    const char *method;
    const char *path; /* a `*` stands for a name */
    serve_handler *handle;
    serve_lane lane;
    unsigned flags;
    const char *parameters[SERVE_MAX_PARAMETERS];
} serve_route;

/* On the loop: admit the call and find its route. If that fails, the reply is ready. */
bool serve_api_begin(serve_call *call);

/* On the route's lane: make the reply. */
void serve_api_run(serve_call *call);

/* assign.c */
serve_handler serve_assign, serve_assign_batch;

/* health.c */
serve_handler serve_take_reports, serve_show_health, serve_stream_events, serve_healthz;

/* A listener for serve_events that appends each, as a server-sent event, to the evbuffer `out`. */
void serve_write_event(void *out, const char *kind, const json_t *data);

/* metrics.c */
serve_handler serve_metrics;

/* rings.c */
serve_handler serve_list_rings, serve_show_ring, serve_list_nodes, serve_show_node;

/* edits.c */
serve_handler serve_create_ring, serve_change_ring, serve_remove_ring, serve_add_node,
    serve_set_node, serve_remove_node, serve_clear_nodes, serve_apply_stash;

/* stashes.c */
serve_handler serve_list_stashes, serve_show_stash, serve_save_stash, serve_remove_stash,
    serve_clear_stashes;

/* analysis.c */
serve_handler serve_balance, serve_diff;

#endif

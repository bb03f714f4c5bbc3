/*
 * Keeps the catalog in step with a store. Rings are read and built away from the server's loop,
 * and reach it through its inbox in the order in which they were read.
 */
#ifndef RONDO_SERVE_STATE_FOLLOWER_H
#define RONDO_SERVE_STATE_FOLLOWER_H

#include "serve/state/catalog.h"

typedef struct serve_follower serve_follower;

/* NULL without memory. */
serve_follower *serve_follower_new(serve_catalog *catalog, serve_inbox *inbox);

/* Stop watching the store; refreshes still work. NULL is allowed. */
void serve_follower_stop(serve_follower *follower);

/* Stops it, and drains the inbox of what it posted. NULL is allowed. */
void serve_follower_free(serve_follower *follower);

/*
 * Serve the rings in the live files of `live_directory`, if it is not NULL, and from then on those
 * of the store at `location`, whether or not it answers now.
 */
rondo_status serve_follower_start(serve_follower *follower, const char *location,
                                  const char *live_directory, rondo_error *err);

/* Whether the store has been tried, well or badly. Only for the loop. */
bool serve_follower_has_tried(const serve_follower *follower);

/*
 * From any thread: read a ring again now, as after an edit. What the caller posts to the inbox
 * next finds the new version served.
 */
rondo_status serve_follower_refresh(serve_follower *follower, rondo_store *store, const char *name,
                                    rondo_error *err);

/* From any thread: the same for a ring that is in no store. It takes over `document`. */
rondo_status serve_follower_offer(serve_follower *follower, const char *name,
                                  rondo_document *document, rondo_error *err);

#endif

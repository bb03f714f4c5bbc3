/* The folder of live files, DIR/NAME.live, which are written on a thread of their own. */
#ifndef RONDO_SERVE_STATE_LIVE_FILES_H
#define RONDO_SERVE_STATE_LIVE_FILES_H

#include "serve/state/ring.h"

#include <rondo/live.h>

typedef struct serve_live_files serve_live_files;

/*
 * Create `directory` if need be, and hold it against other servers.
 * Errors: RONDO_ERR_IO, and RONDO_ERR_CONFLICT if another server holds it.
 */
rondo_status serve_live_files_open(const char *directory, serve_live_files **out, rondo_error *err);

/* Waits for the writes that were asked for. NULL is allowed. */
void serve_live_files_close(serve_live_files *files);

/* Whether writes are under way. Waiting for the end of them keeps a slow disk's queue short. */
bool serve_live_files_busy(const serve_live_files *files);

/* Write the ring's file if the ring has changed, or if readers would soon think it stale. */
void serve_live_files_refresh(serve_live_files *files, serve_ring *ring);

void serve_live_files_remove(serve_live_files *files, const char *name);

/* Hand over each file that an earlier run left. `take` may keep the document, leaving NULL. */
void serve_live_files_recall(const char *directory,
                             void (*take)(void *context, const char *name, rondo_live *live),
                             void *context);

#endif

/* Following a ring file: a thread reads it and builds the ring, and the event loop swaps it in. */
#ifndef RONDO_NGINX_WATCH_H
#define RONDO_NGINX_WATCH_H

#include "module.h"

typedef struct watch file_watch;

/* Give the upstream's balancer its first ring, which must be good, and set `upstream->watch`. */
rondo_status watch_open(rondo_upstream *upstream, ngx_conf_t *cf, rondo_error *err);

/* In a new worker: catch up with the file, and keep doing so. */
void watch_start(file_watch *watch);

/* Whether a new worker still lacks first answers for host names: half a second at most. */
bool watch_warming_up(file_watch *watch);

/* NULL is allowed. The threads must have stopped. */
void watch_close(file_watch *watch);

#endif

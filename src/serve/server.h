/*
 * `rondo serve`. One event loop owns the routers and answers every lookup; whatever can block or
 * take long (the store, probes, live files, analysis) runs elsewhere and posts its result back.
 */
#ifndef RONDO_SERVE_SERVER_H
#define RONDO_SERVE_SERVER_H

#include "serve/options.h"

/*
 * Serve until SIGTERM or SIGINT. It takes over the process's signals and its limit on descriptors.
 * Errors: any that keeps it from starting; RONDO_ERR_CANCELLED if the server list gave its own.
 */
rondo_status serve_run(const serve_options *options, rondo_error *err);

#endif

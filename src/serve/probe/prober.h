/*
 * Probes servers again and again, all at once, on a thread of its own. Every function here, and
 * every listener, runs on the thread of the inbox that the prober was given.
 */
#ifndef RONDO_SERVE_PROBE_PROBER_H
#define RONDO_SERVE_PROBE_PROBER_H

#include "serve/probe/attempt.h"
#include "serve/tasks.h"

typedef struct serve_prober serve_prober;
typedef struct serve_probe serve_probe;
typedef void serve_probe_listener(void *context, const serve_finding *finding);

/* NULL on failure. */
serve_prober *serve_prober_new(serve_inbox *findings);

/* Stop every probe first, and drain the inbox afterwards. NULL is allowed. */
void serve_prober_free(serve_prober *prober);

/* Copies what it is given. NULL without memory. */
serve_probe *serve_probe_start(serve_prober *prober, const char *address,
                               const rondo_settings *settings, serve_probe_listener *listener,
                               void *context);

/* The listener is not called again. NULL is allowed. */
void serve_probe_stop(serve_probe *probe);

/* Whether a probe started under one would do just the same under the other. */
bool serve_probes_alike(const rondo_settings *a, const rondo_settings *b);

#endif

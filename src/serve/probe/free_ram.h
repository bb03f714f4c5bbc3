/* Finding a server's free RAM in its reply to a probe. The number comes back in the reply's unit.
 */
#ifndef RONDO_SERVE_PROBE_FREE_RAM_H
#define RONDO_SERVE_PROBE_FREE_RAM_H

#include <rondo/base.h>

/* `field` is a member of a JSON object, or a path such as `memory.free` or `pools.0.free`. */
rondo_status serve_free_ram_in_json(const char *reply, size_t len, const char *field,
                                    double *amount, rondo_error *err);

/*
 * `metric` is a name in Prometheus's text format. If it has several series, it must be followed by
 * the labels of one, as the reply spells them.
 */
rondo_status serve_free_ram_in_metrics(const char *reply, size_t len, const char *metric,
                                       double *amount, rondo_error *err);

#endif

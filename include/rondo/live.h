/*
 * A live file is a ring together with its nodes' health, as `rondo serve` last saw it, for
 * balancers on the same host. Part of librondo-store; docs/serve.md describes the format.
 *
 * Ownership: arguments are borrowed for the call. The caller frees what is read with
 * rondo_live_free(); on failure `*out` is NULL.
 * Threads: any number may read at once, and need no lock against a writer.
 * Errors: any call that returns a status can also fail with RONDO_ERR_NO_MEMORY.
 */
#ifndef RONDO_LIVE_H
#define RONDO_LIVE_H

#include <rondo/document.h>

RONDO_BEGIN_DECLS

/* The newest format that this library reads, and the one it writes. */
#define RONDO_LIVE_FORMAT 1

typedef struct rondo_live {
    rondo_document *document; /* its revision changes only when the ring or its settings do */
    rondo_health *health;     /* one for each node of the document's draft, in its order */
    int64_t written_ms;       /* Unix time; 0 for a ring document alone */
    int64_t stale_ms;         /* the Unix time from which `health` is not to be believed */
} rondo_live;

/*
 * Read a live file from `len` bytes, which need no terminator. A ring document alone is read too,
 * as a ring of whose health nothing is known. No ring is built. Messages begin with `source`, if
 * it is not NULL.
 *
 * Errors: RONDO_ERR_DAMAGED, RONDO_ERR_UNSUPPORTED for a newer format, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_live_read(const char *text, size_t len, const char *source,
                                       rondo_live **out, rondo_error *err);

/* The same from a file. Errors: also RONDO_ERR_NOT_FOUND and RONDO_ERR_IO. */
RONDO_API rondo_status rondo_live_load(const char *path, rondo_live **out, rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_live_free(rondo_live *live);

/*
 * The health of the node at `index`, for rondo_router_set_health(). From `stale_ms` on, and past
 * the last node, it is all zeros: a writer that has stopped must not keep a node out for ever.
 */
RONDO_API rondo_health rondo_live_health(const rondo_live *live, size_t index, int64_t now_ms);

/*
 * Put `live` in place of the file at `path`, atomically and durably. Only one writer at a time
 * may use a path. Errors: RONDO_ERR_IO, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_live_save(const rondo_live *live, const char *path, rondo_error *err);

RONDO_END_DECLS

#endif

/*
 * Server lists as people keep them: plain text, CSV, TSV, JSON, a twemproxy pool or an nginx
 * upstream. Part of librondo-store; docs/server-lists.md describes each format.
 *
 * Ownership: all arguments are borrowed for the call. On success the caller frees `*out` with
 * rondo_draft_free(); on failure it is NULL.
 * Threads: any number may read lists at once.
 */
#ifndef RONDO_FORMATS_H
#define RONDO_FORMATS_H

#include <rondo/draft.h>

RONDO_BEGIN_DECLS

/* A scheme's option and its text, as rondo_draft_set_option() takes them. */
typedef struct rondo_option_value {
    const char *name;
    const char *value;
} rondo_option_value;

/*
 * How to read a list. Every field may be left zero.
 *
 * A twemproxy pool or an nginx upstream brings its own scheme and options. `scheme` and `options`
 * win over them; under another scheme, only the pool's servers and its hash tag are kept.
 */
typedef struct rondo_list_request {
    const char *format; /* NULL to go by the file's extension, and plain if that says nothing */
    const char *pool;   /* which pool or upstream; may be NULL when the file has only one */
    const char *scheme; /* NULL for the pool's own, else the default */
    const rondo_option_value *options;
    size_t option_count;
} rondo_list_request;

/* The static name of each format in turn, "plain" first; NULL past the last. */
RONDO_API const char *rondo_format_name(size_t number);

/*
 * Read a server list from `len` bytes, which need no terminator. `source` is the file's name, for
 * its extension and to begin messages with. `source` and `request` may be NULL.
 *
 * Errors: those of rondo_draft_new(), rondo_draft_set_option() and rondo_draft_add(), and
 *   RONDO_ERR_INVALID      an unknown format, a malformed or empty list, or no pool chosen
 *   RONDO_ERR_NOT_FOUND    no such pool
 *   RONDO_ERR_UNSUPPORTED  a setting that changes placement and cannot be honoured
 *   RONDO_ERR_LIMIT        more than RONDO_MAX_LIST_BYTES
 */
RONDO_API rondo_status rondo_list_read(const char *text, size_t len, const char *source,
                                       const rondo_list_request *request, rondo_draft **out,
                                       rondo_error *err);

RONDO_END_DECLS

#endif

/*
 * A ring document is all that is kept about a ring: its draft and its settings, written as JSON
 * that people can read and diff. Part of librondo-store; docs/store.md describes the format.
 *
 * Ownership: arguments are borrowed for the call. The caller frees a document that comes out with
 * rondo_document_free(); on failure `*out` is NULL.
 * Threads: many may read one document; an edit needs it alone.
 * Errors: any call that returns a status can also fail with RONDO_ERR_NO_MEMORY.
 */
#ifndef RONDO_DOCUMENT_H
#define RONDO_DOCUMENT_H

#include <rondo/claim.h>
#include <rondo/settings.h>

RONDO_BEGIN_DECLS

/* The newest format that this library reads, and the one it writes. */
#define RONDO_DOCUMENT_FORMAT 1
#define RONDO_MAX_DOCUMENT_BYTES RONDO_MAX_LIST_BYTES

typedef struct rondo_document {
    rondo_draft *draft; /* owned by the document */
    rondo_settings settings;
    int64_t saved_ms; /* in a stash, the Unix time at which it was saved; else 0 */
    /*
     * A digest of the text that it was read from or stored as, never 0; else 0. It is the same in
     * every store, and serves as an ETag. Revisions have no order.
     */
    uint64_t revision;
} rondo_document;

/* Make a document of a copy of `draft` and the default settings. */
RONDO_API rondo_status rondo_document_new(const rondo_draft *draft, rondo_document **out,
                                          rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_document_free(rondo_document *document);

/*
 * Read a document from `len` bytes, which need no terminator. Messages begin with `source`, if it
 * is not NULL. An unknown field is refused, since it might have moved keys.
 *
 * Errors: RONDO_ERR_DAMAGED, RONDO_ERR_UNSUPPORTED for a newer format, RONDO_ERR_LIMIT.
 */
RONDO_API rondo_status rondo_document_read(const char *text, size_t len, const char *source,
                                           rondo_document **out, rondo_error *err);

/*
 * The same from a file, such as STORE/rings/NAME.json. It takes no lock and needs none.
 * Errors: those of rondo_document_read(), RONDO_ERR_NOT_FOUND and RONDO_ERR_IO.
 */
RONDO_API rondo_status rondo_document_load(const char *path, rondo_document **out,
                                           rondo_error *err);

/* Whether `text` begins as a document of any format does, and so is not a server list. */
RONDO_API bool rondo_is_document(const char *text, size_t len);

/*
 * Write a document as UTF-8 JSON, a node to a line. Equal documents give equal text. The caller
 * frees `*text`, which has a terminator past `*len`, with free().
 *
 * Errors: RONDO_ERR_LIMIT past RONDO_MAX_DOCUMENT_BYTES.
 */
RONDO_API rondo_status rondo_document_write(const rondo_document *document, char **text,
                                            size_t *len, rondo_error *err);

/* ---- Changes ---- */

typedef enum rondo_change_kind {
    RONDO_CHANGE_ADD,    /* add `node`, or with `share` a node of that share */
    RONDO_CHANGE_SET,    /* give the node called `name` the `fields` of `node`, or that `share` */
    RONDO_CHANGE_REMOVE, /* remove the node called `name` */
    RONDO_CHANGE_CLEAR,  /* remove every node */
    /*
     * Make the nodes those of `list`, in its order, and the owners too if it has any. A node that
     * stays keeps its state, data and time of joining, unless the list gives it others than the
     * defaults: a list that is silent does not bring a drained node back.
     */
    RONDO_CHANGE_NODES,
    RONDO_CHANGE_LIST,   /* the same, and take the list's scheme and options */
    RONDO_CHANGE_SCHEME, /* move to the scheme `name`, with those options that it shares */
    RONDO_CHANGE_OPTION, /* set the scheme's option `name` to `value`; NULL for its default */
    RONDO_CHANGE_SETTING /* set the setting `name` to `value`; NULL for its default */
} rondo_change_kind;

typedef enum rondo_field {
    RONDO_FIELD_ADDRESS = 1 << 0,
    RONDO_FIELD_NAME = 1 << 1,
    RONDO_FIELD_ZONE = 1 << 2,
    RONDO_FIELD_WEIGHT = 1 << 3, /* the copies, under `explicit-copies` */
    RONDO_FIELD_STATE = 1 << 4,
    RONDO_FIELD_DATA = 1 << 5
} rondo_field;

/* One step of an edit. Leave zero what its kind does not use. */
typedef struct rondo_change {
    rondo_change_kind kind;
    const char *name; /* a node is named as for rondo_draft_find() */
    const char *value;
    rondo_node node;
    unsigned fields; /* rondo_field bits */
    /*
     * Above 0 and below 1: instead of `node.weight`, the weight that gives the node this fraction
     * of the keys beside the other nodes that are up.
     */
    double share;
    const rondo_draft *list;
} rondo_change;

/*
 * Make a new document from `base` and `count` changes, taken in order and as one. A node that
 * starts to take keys from others (added, brought up or given weight) gets `now_ms` as its time of
 * joining.
 *
 * A partition ring is claimed once, from the owners it had, if it has none or if its members,
 * weights, zones or spacing have changed; a renamed node keeps its partitions. Unless `plan` is
 * NULL it receives the claim's plan, or NULL, for rondo_plan_free().
 *
 * Errors: those of the draft's edits and of rondo_settings_set() and rondo_settings_check();
 * RONDO_ERR_NOT_FOUND for no such node; RONDO_ERR_UNSUPPORTED for a share that whole weights
 * cannot come within a tenth of.
 */
RONDO_API rondo_status rondo_document_change(const rondo_document *base,
                                             const rondo_change *changes, size_t count,
                                             int64_t now_ms, rondo_document **out,
                                             rondo_plan **plan, rondo_error *err);

RONDO_END_DECLS

#endif

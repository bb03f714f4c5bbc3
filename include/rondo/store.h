/*
 * Named rings and their stashes, kept in a directory. Part of librondo-store; see docs/store.md.
 * Every edit is atomic and durable, and any number of processes may edit and read at once.
 *
 * Ownership: arguments are borrowed for the call. The caller frees what comes out; on failure
 * there is nothing to free.
 * Threads: a handle serves one thread at a time, except for rondo_store_cancel(). Opening is cheap
 * and touches nothing, so give each thread its own.
 * Errors: besides those named, any call can fail with
 *   RONDO_ERR_INVALID      a name that rondo_store_check_name() refuses
 *   RONDO_ERR_DAMAGED      a stored document cannot be read; it is left untouched
 *   RONDO_ERR_UNSUPPORTED  a stored document has a newer format; it is left untouched
 *   RONDO_ERR_IO           the store failed, or did not answer in time
 *   RONDO_ERR_CANCELLED    after rondo_store_cancel()
 *   RONDO_ERR_NO_MEMORY
 */
#ifndef RONDO_STORE_H
#define RONDO_STORE_H

#include <rondo/document.h>

RONDO_BEGIN_DECLS

#define RONDO_MAX_STORE_NAME_BYTES 100 /* of a ring or a stash */
#define RONDO_AUTOMATIC_STASHES 10     /* kept for each ring */

typedef struct rondo_store rondo_store;

/*
 * Open the store in `directory`, which the first edit creates. NULL means $RONDO_STORE, else
 * `rondo` under the XDG data directory.
 * Errors: RONDO_ERR_UNSUPPORTED for a URL; only the command speaks to etcd.
 */
RONDO_API rondo_status rondo_store_open(const char *directory, rondo_store **out, rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_store_close(rondo_store *store);

/* Where the store is, fit for a log. It lasts as long as the handle. */
RONDO_API const char *rondo_store_location(const rondo_store *store);

/* From any thread: make the call that is waiting, and every later one, fail promptly. */
RONDO_API void rondo_store_cancel(rondo_store *store);

/* A name is ASCII letters, digits, `_`, `-` and `.`, and does not begin with `-` or `.`. */
RONDO_API rondo_status rondo_store_check_name(const char *name, rondo_error *err);

/* ---- Reading ---- */

/* Names in byte order. */
typedef struct rondo_names {
    char **names;
    size_t count;
} rondo_names;

RONDO_API void rondo_names_free(rondo_names *names);

RONDO_API rondo_status rondo_store_rings(rondo_store *store, rondo_names *out, rondo_error *err);

/*
 * The stashes of `ring`, which need not exist any more. If `ring` is NULL, those of every ring,
 * each as `RING@STASH`.
 */
RONDO_API rondo_status rondo_store_stashes(rondo_store *store, const char *ring, rondo_names *out,
                                           rondo_error *err);

/* Read a ring or, if `stash` is not NULL, that stash of it. Errors: RONDO_ERR_NOT_FOUND. */
RONDO_API rondo_status rondo_store_read(rondo_store *store, const char *ring, const char *stash,
                                        rondo_document **out, rondo_error *err);

/* The same for `RING` or `RING@STASH`. `RING@` is the ring. */
RONDO_API rondo_status rondo_store_read_named(rondo_store *store, const char *name,
                                              rondo_document **out, rondo_error *err);

/*
 * Block until rings differ from what the last wait on this handle saw, and name those that were
 * created, edited or removed. The first wait returns at once with every ring, perhaps none. After
 * a failure wait again, following a pause: no change is missed.
 */
RONDO_API rondo_status rondo_store_wait(rondo_store *store, rondo_names *changed, rondo_error *err);

/* ---- Editing a ring ---- */

typedef enum rondo_edit_kind {
    RONDO_EDIT_CHANGE,  /* make `changes` to a ring that exists */
    RONDO_EDIT_CREATE,  /* store `document`, after `changes`, under a name that is free */
    RONDO_EDIT_PUT,     /* the same, in place of any ring of that name */
    RONDO_EDIT_RESTORE, /* the same, with the document in the ring's stash `stash` */
    RONDO_EDIT_REMOVE   /* remove the ring; its stashes stay */
} rondo_edit_kind;

/* Leave zero what the kind does not use. */
typedef struct rondo_edit {
    rondo_edit_kind kind;
    const rondo_change *changes;
    size_t change_count;
    const rondo_document *document; /* a partition ring without owners is claimed */
    const char *stash;
    uint64_t if_revision; /* unless 0, go ahead only if the ring has this revision */
    bool dry_run;         /* work out the outcome and store nothing */
} rondo_edit;

typedef struct rondo_outcome {
    rondo_ring *before;       /* NULL if there was no ring */
    rondo_ring *after;        /* NULL if it was removed */
    rondo_document *document; /* that of `after`, with its revision */
    rondo_plan *plan;         /* that of the claim, if there was one */
    bool changed;             /* false if the ring was so already */
    bool dry_run;
    char stash[RONDO_MAX_STORE_NAME_BYTES + 1]; /* the automatic stash of `before`, or empty */
} rondo_outcome;

RONDO_API void rondo_outcome_free(rondo_outcome *outcome);

/*
 * Make one edit, whole or not at all, to the ring as it stands then: a concurrent edit is never
 * overwritten. Only a ring that builds is stored. An edit that removes or replaces a ring,
 * discards nodes or their data, transfers partitions, or gives it another list, scheme or option,
 * first keeps it in an automatic stash, `auto-N`. `outcome` may be NULL.
 *
 * Errors: those of rondo_document_change() and rondo_ring_build(), and
 *   RONDO_ERR_NOT_FOUND  no such ring or stash
 *   RONDO_ERR_EXISTS     the name to create is taken
 *   RONDO_ERR_CONFLICT   the revision is not `if_revision`
 */
RONDO_API rondo_status rondo_store_edit(rondo_store *store, const char *ring,
                                        const rondo_edit *edit, rondo_outcome *outcome,
                                        rondo_error *err);

/* ---- Stashes ---- */

RONDO_API bool rondo_stash_is_automatic(const char *stash);

/*
 * Save a ring, whole and with the time, as `stash`. `saved`, which may be NULL, receives it.
 * Errors: RONDO_ERR_NOT_FOUND, RONDO_ERR_EXISTS since a stash is never overwritten, and
 * RONDO_ERR_INVALID for the name of an automatic one.
 */
RONDO_API rondo_status rondo_store_save_stash(rondo_store *store, const char *ring,
                                              const char *stash, bool dry_run,
                                              rondo_document **saved, rondo_error *err);

/* Errors: RONDO_ERR_NOT_FOUND. */
RONDO_API rondo_status rondo_store_remove_stash(rondo_store *store, const char *ring,
                                                const char *stash, bool dry_run, rondo_error *err);

/*
 * Remove what rondo_store_stashes() lists, and name them as it does in `removed`. If one of them
 * cannot be read, none is removed.
 */
RONDO_API rondo_status rondo_store_clear_stashes(rondo_store *store, const char *ring, bool dry_run,
                                                 rondo_names *removed, rondo_error *err);

RONDO_END_DECLS

#endif

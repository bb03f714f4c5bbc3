/*
 * What a store needs from the place that keeps it: two folders of texts, and a compare-and-swap
 * on one text. Names, documents, edits and stashes are built on that once, for every backend.
 */
#ifndef RONDO_STORE_BACKEND_H
#define RONDO_STORE_BACKEND_H

#include <jansson.h>
#include <rondo/store.h>
#include <stdatomic.h>

#define RINGS "rings"
#define STASHES "stashes"

/* One text, named RING in the folder RINGS or RING@STASH in the folder STASHES. */
typedef struct store_record {
    const char *folder;
    char name[2 * RONDO_MAX_STORE_NAME_BYTES + 2];
    char *text; /* owned; NULL if there is none */
    size_t len;
    int64_t read_at; /* the backend's own note of when it was read */
    int64_t version; /* and of when it was written */
} store_record;

typedef struct store_backend {
    const char *suffix; /* of a record's path, in messages */

    /* Fill in the record that `folder` and `name` give. That there is none is no error. */
    rondo_status (*get)(rondo_store *store, store_record *record, rondo_error *err);

    /*
     * Durably put `text` in place of what get() gave, or remove that if `text` is NULL.
     * RONDO_ERR_CONFLICT means that it has changed since, and that nothing was written.
     */
    rondo_status (*swap)(rondo_store *store, const store_record *old, const char *text, size_t len,
                         rondo_error *err);

    /* Add to `stamps` each name in `folder` that has `prefix`, with a value that a swap changes. */
    rondo_status (*list)(rondo_store *store, const char *folder, const char *prefix, json_t *stamps,
                         rondo_error *err);

    /* Block for a while, but not for long after RINGS has changed since it was last listed. */
    void (*idle)(rondo_store *store);

    /* Optional: shut out other writers from get() to swap(), which then need not compare. */
    rondo_status (*lock)(rondo_store *store, rondo_error *err);
    void (*unlock)(rondo_store *store);

    /* Optional: free what the backend keeps after its rondo_store. */
    void (*close)(rondo_store *store);
} store_backend;

/* The first member of a backend's own struct. */
struct rondo_store {
    const store_backend *backend;
    char *location;
    json_t *seen; /* the stamps of the rings at the last wait */
    atomic_bool cancelled;
};

/* No wait goes longer without looking at `cancelled`. */
enum {
    STORE_TICK_MS = 50
};

/* `location`, else $RONDO_STORE, else NULL. */
const char *rondo_store_choose(const char *location);

/* Allocate a backend's struct of `size` bytes, zeroed but for its first member. */
rondo_status rondo_store_new(const store_backend *backend, size_t size, const char *location,
                             rondo_store **out, rondo_error *err);

/* Sleep, unless cancelled. Errors: RONDO_ERR_CANCELLED. */
rondo_status rondo_store_pause(rondo_store *store, int64_t ms, rondo_error *err);

/* A clock that never steps back, for deadlines. */
int64_t rondo_store_ticks_ms(void);

#endif

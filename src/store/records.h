/* Documents in a backend's records: what reading, editing and stashing share. */
#ifndef RONDO_STORE_RECORDS_H
#define RONDO_STORE_RECORDS_H

#include "store/backend.h"

/* A record and the document in it, which is NULL if there is none. */
typedef struct store_entry {
    store_record record;
    rondo_document *document;
} store_entry;

/* Read a ring or, if `stash` is not NULL, that stash. The caller frees it, after a failure too. */
rondo_status rondo_entry_find(rondo_store *store, const char *ring, const char *stash,
                              store_entry *entry, rondo_error *err);

/* The same, where none is RONDO_ERR_NOT_FOUND. */
rondo_status rondo_entry_need(rondo_store *store, const char *ring, const char *stash,
                              store_entry *entry, rondo_error *err);

void rondo_entry_free(store_entry *entry);

/*
 * Run `attempt`, which reads entries and swaps them, until no other writer gets in between. An
 * attempt says so by returning RONDO_ERR_CONFLICT.
 */
typedef rondo_status store_attempt(rondo_store *store, void *context, rondo_error *err);
rondo_status rondo_store_transact(rondo_store *store, bool dry_run, store_attempt *attempt,
                                  void *context, rondo_error *err);

int64_t rondo_store_now_ms(void);

/* Within an attempt: see that the newest automatic stash holds `document`, and give its name. */
rondo_status rondo_stash_automatically(rondo_store *store, const char *ring,
                                       const rondo_document *document,
                                       char stash[RONDO_MAX_STORE_NAME_BYTES + 1],
                                       rondo_error *err);

/* Within an attempt: remove all automatic stashes but the last few, as far as that can be done. */
void rondo_stash_prune(rondo_store *store, const char *ring);

#endif

/* Requests to etcd's JSON gateway: logging in, and moving on from a member that fails. */
#ifndef RONDO_STORE_ETCD_CLIENT_H
#define RONDO_STORE_ETCD_CLIENT_H

#include "store/backend.h"
#include "store/etcd/cluster.h"

typedef struct etcd_client etcd_client;

/* Both are borrowed for the client's life; `store` says when to give up. NULL without memory. */
etcd_client *etcd_client_new(const etcd_cluster *cluster, rondo_store *store);

/* NULL is allowed. */
void etcd_client_free(etcd_client *client);

/*
 * Post `request` to `path` until some member answers. It takes the reference to `request`, and
 * reads NULL as out of memory. The caller drops `*reply`, which is NULL on failure.
 *
 * A write passes `unanswered`, which is set if a try went out and got no verdict: that one may
 * have taken effect, whatever a later one is told.
 *
 * Errors: RONDO_ERR_IO, RONDO_ERR_LIMIT, RONDO_ERR_CANCELLED, RONDO_ERR_NO_MEMORY.
 */
rondo_status etcd_call(etcd_client *client, const char *path, json_t *request, bool *unanswered,
                       json_t **reply, rondo_error *err);

/*
 * Watch `range`, whose reference it takes, on the member that last answered. Gives the first
 * event, which the caller drops; or NULL after a few seconds, or when the watch is refused or cut.
 */
json_t *etcd_first_event(etcd_client *client, json_t *range);

#endif

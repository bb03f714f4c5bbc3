/* Which etcd to use and how to get in, from a URL and the environment. */
#ifndef RONDO_STORE_ETCD_CLUSTER_H
#define RONDO_STORE_ETCD_CLUSTER_H

#include <rondo/draft.h>

enum {
    ETCD_MAX_ENDPOINTS = 16,
    ETCD_MAX_PASSWORD_BYTES = 1024
};

typedef struct etcd_cluster {
    char endpoints[ETCD_MAX_ENDPOINTS][RONDO_MAX_NAME_BYTES + sizeof ":2379"];
    size_t endpoint_count;
    char prefix[RONDO_MAX_NAME_BYTES + 1]; /* with a slash before it and none after */
    bool tls;
    const char *ca; /* these four are in the environment, or NULL */
    const char *certificate;
    const char *key;
    const char *user;
    char password[ETCD_MAX_PASSWORD_BYTES + 1];
} etcd_cluster;

bool etcd_is_url(const char *location);

/*
 * No message repeats the URL, into which someone may have put a password.
 * Errors: RONDO_ERR_INVALID, and those of reading the password's file.
 */
rondo_status etcd_cluster_read(const char *url, etcd_cluster *cluster, rondo_error *err);

#endif

/* The store in etcd. Only the command links it; <rondo/store.h> holds for it as it stands. */
#ifndef RONDO_STORE_ETCD_H
#define RONDO_STORE_ETCD_H

#include <rondo/store.h>

/*
 * rondo_store_open(), which here also takes `etcd://HOST:PORT[,...]/PREFIX`, or `etcds://` for
 * TLS. Certificates and credentials come from the RONDO_ETCD_* variables in docs/store.md. It does
 * not connect; while etcd is gone, each later call fails within about ten seconds.
 */
rondo_status store_open_any(const char *location, rondo_store **out, rondo_error *err);

#endif

/* A ring made of an upstream's own `server` lines. */
#ifndef RONDO_NGINX_SERVERS_H
#define RONDO_NGINX_SERVERS_H

#include "module.h"

/* Give the upstream's balancer its one ring. nginx has already resolved the lines' host names. */
rondo_status servers_open(rondo_upstream *upstream, rondo_error *err);

#endif

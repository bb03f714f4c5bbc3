/*
 * Host names in ring files. They go to the `resolver` of the http block if it has one, else to the
 * system's, on a thread. A name that stops resolving keeps its last addresses.
 */
#ifndef RONDO_NGINX_NAMES_H
#define RONDO_NGINX_NAMES_H

#include "roster.h"

typedef struct name_service {
    ngx_resolver_t *resolver; /* NULL for the system's */
    ngx_msec_t timeout;
    ngx_thread_pool_t *threads;
    ngx_uint_t busy_threads;
    ngx_queue_t waiting; /* lookups that have no thread yet */
    ngx_queue_t asking;  /* lookups under way */
    bool changed;        /* set when some peer's number of addresses changes */
} name_service;

ngx_int_t names_init(name_service *names, ngx_conf_t *cf);

/* Abandon the lookups that have not ended. The event loop and the threads must have stopped. */
void names_close(name_service *names);

/* For the master, which may block: ask the system's resolver now, if that is the one in use. */
void names_look_up_now(name_service *names, ring_roster *roster, ngx_log_t *log);

/* Start the lookups that are due. Returns whether every name has had a first answer. */
bool names_refresh(name_service *names, ring_roster *roster);

#endif

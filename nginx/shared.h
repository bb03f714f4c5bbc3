/*
 * What workers share: each node's requests in flight, failures and addresses. They are kept by
 * identity, since workers swap rings at different moments, in a zone that outlasts reloads.
 */
#ifndef RONDO_NGINX_SHARED_H
#define RONDO_NGINX_SHARED_H

#include <ngx_config.h>
#include <ngx_core.h>

#include <rondo/router.h>

/* nginx's `max_fails`, `fail_timeout` and `max_conns`. A count of 0 sets no limit. */
typedef struct node_limits {
    ngx_uint_t max_fails;
    int64_t fail_timeout_ms;
    ngx_uint_t max_conns;
} node_limits;

typedef struct failure_history {
    int64_t down_until_ms; /* 0 when well; once past, the node awaits a trial request */
    int64_t streak_began_ms;
    ngx_uint_t streak;
    ngx_uint_t total;
    int64_t latest_ms[RONDO_MAX_FAILURES]; /* failure number n is at n modulo the length */
} failure_history;

/* A node of one upstream, or the upstream itself, which counts for all its nodes together. */
typedef struct shared_record {
    ngx_str_node_t entry;
    uint64_t digest[3]; /* of the upstream's name, the identity and the address */
    ngx_uint_t seats;
    ngx_atomic_t in_flight;
    ngx_atomic_t version; /* grows with each change to the history */
    failure_history history;
    void *addresses; /* what its host name last resolved to, or NULL */
    size_t address_bytes;
} shared_record;

typedef struct shared_zone shared_zone;

/* One worker's use of a record, noted so that another can undo it should the worker crash. */
typedef struct shared_seat {
    ngx_queue_t link;
    shared_zone *zone;
    shared_record *record;
    struct shared_seat *upstream; /* NULL in the upstream's own seat */
    ngx_pid_t pid;
    ngx_atomic_int_t in_flight;
} shared_seat;

/* Declare the zone. By the time workers start, its `data` is a shared_zone. */
ngx_shm_zone_t *shared_add_zone(ngx_conf_t *cf);

/* Both give NULL if the zone is full. */
shared_seat *shared_join_upstream(shared_zone *zone, const ngx_str_t *name);
shared_seat *shared_join_node(shared_seat *upstream, const char *identity, const char *address);

/* NULL is allowed. */
void shared_leave(shared_seat *seat);

/* For a new worker, once it has its seats: give back those of dead ones, and their requests. */
void shared_clear_dead_seats(shared_zone *zone);

/* Count a request in, for a node and its upstream, unless the node is at `max_conns`. */
bool shared_begin_request(shared_seat *seat, const node_limits *limits);
void shared_end_request(shared_seat *seat);

/* Keep a node's addresses for later workers, which may start while DNS is down. */
void shared_save_addresses(shared_seat *seat, const void *addresses, size_t bytes);

/* A copy of them from malloc(), or NULL. */
void *shared_copy_addresses(const shared_seat *seat, size_t *bytes);

/* Copy the node's history, and return its version. */
ngx_atomic_uint_t shared_read_history(const shared_seat *seat, failure_history *history);

/* Returns whether this failure marked a well node down. */
bool shared_record_failure(shared_seat *seat, const node_limits *limits, int64_t now_ms);

/* Move the end of a node's mark, or with 0 declare it well. A well node is left so. */
void shared_move_mark(shared_seat *seat, int64_t down_until_ms);

#endif

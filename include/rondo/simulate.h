/*
 * Five ways of choosing a server, tried on the same requests while servers join, fail and return.
 *
 * Each user's data is on one server: at first the one that the policy picks, then the one that
 * served the user last. A server that fails loses all it holds, and goes on being chosen until the
 * failure is noticed. Time is counted in requests. The same seed gives the same run everywhere.
 *
 * Ownership: a simulation copies what it is given. What it hands out is borrowed, and lasts until
 * the next call that changes it.
 * Threads: one at a time.
 * Errors: any call that returns a status can also fail with RONDO_ERR_NO_MEMORY.
 */
#ifndef RONDO_SIMULATE_H
#define RONDO_SIMULATE_H

#include <rondo/analysis.h>

RONDO_BEGIN_DECLS

#define RONDO_SIM_MAX_USERS (1 << 24)
#define RONDO_SIM_MAX_IN_FLIGHT (1 << 24)
#define RONDO_SIM_MAX_SKEW 10

/* All five honour weights. */
typedef enum rondo_policy {
    RONDO_POLICY_ROUND_ROBIN,
    RONDO_POLICY_RANDOM,
    RONDO_POLICY_MODULO, /* the key's hash % N, over the servers thought to be up */
    RONDO_POLICY_RING,
    RONDO_POLICY_BOUNDED, /* the ring, with bounded load */
    RONDO_POLICIES
} rondo_policy;

/* "round-robin", "random", "modulo", "ring" or "bounded"; static. */
RONDO_API const char *rondo_policy_name(rondo_policy policy);

/* Zeros give the defaults. */
typedef struct rondo_sim_options {
    uint64_t seed;
    size_t users; /* with the keys "user-1" and up; 10,000 by default */
    /* Or `users` keys of your own. One that is repeated is one user, who asks that much more. */
    const rondo_key *keys;
    double skew;           /* the k-th user asks in proportion to 1 / k^skew */
    uint64_t notice_after; /* requests between a failure and the policies' knowing of it */
    size_t in_flight;      /* requests being served at once; by default 100 per server */
    double load_factor;    /* the bound on load, over a fair share; 1.25 by default */
} rondo_sim_options;

typedef struct rondo_sim rondo_sim;

/*
 * Start a simulation over the nodes of `ring`, which keep their indexes throughout. Those that are
 * down or draining start switched off. `options` may be NULL. The caller frees it.
 * Errors: RONDO_ERR_EMPTY, RONDO_ERR_INVALID, RONDO_ERR_LIMIT. On failure `*out` is NULL.
 */
RONDO_API rondo_status rondo_sim_new(const rondo_ring *ring, const rondo_sim_options *options,
                                     rondo_sim **out, rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_sim_free(rondo_sim *sim);

/* ---- One step at a time ---- */

typedef enum rondo_sim_outcome {
    RONDO_REACHED_DATA, /* served by the server that holds the user's data */
    RONDO_MISSED_DATA,  /* served by another, where the user starts again */
    RONDO_LOST          /* sent to a dead server, or there was none to send it to */
} rondo_sim_outcome;

/* One request, and what each policy did with it. */
typedef struct rondo_sim_request {
    size_t user;
    rondo_index server[RONDO_POLICIES]; /* RONDO_NO_NODE if none is thought to be up */
    rondo_sim_outcome outcome[RONDO_POLICIES];
} rondo_sim_request;

/* Draw the next request and send it under every policy. `request` may be NULL. */
RONDO_API rondo_status rondo_sim_step(rondo_sim *sim, rondo_sim_request *request, rondo_error *err);

/* Switch a server off or on; one that returns is used at once. Errors: RONDO_ERR_NOT_FOUND. */
RONDO_API rondo_status rondo_sim_switch(rondo_sim *sim, size_t server, bool on, rondo_error *err);

/* Add a server, with the next index. Errors: those of rondo_draft_add() and rondo_ring_build(). */
RONDO_API rondo_status rondo_sim_join(rondo_sim *sim, const rondo_node *node, rondo_error *err);

/* ---- A whole run ---- */

typedef enum rondo_sim_event_kind {
    RONDO_SIM_JOIN,
    RONDO_SIM_FAIL,
    RONDO_SIM_RETURN
} rondo_sim_event_kind;

typedef struct rondo_sim_event {
    uint64_t at; /* after this many requests of the run */
    rondo_sim_event_kind kind;
    const char *node; /* a name or an address; a server that joins has the mean weight */
} rondo_sim_event;

/*
 * Send `requests` more requests, with `events`, which are in order of time.
 * Errors: those of the calls above, RONDO_ERR_INVALID for an event out of order or past the end,
 * RONDO_ERR_CANCELLED. What ran before a failure stays counted.
 */
RONDO_API rondo_status rondo_sim_run(rondo_sim *sim, uint64_t requests,
                                     const rondo_sim_event *events, size_t event_count,
                                     const rondo_progress *progress, rondo_error *err);

/* ---- Looking at it ---- */

typedef struct rondo_sim_counters {
    uint64_t served;
    uint64_t reached_data;    /* those served by the server holding the user's data */
    uint64_t users_lost_data; /* users who were served without it at least once */
    uint64_t lost;            /* requests that were not served */
    double peak_load;         /* the most that a server served, over its fair share while on */
} rondo_sim_counters;

/* A policy's totals so far. It takes time in proportion to the servers. */
RONDO_API rondo_sim_counters rondo_sim_count(const rondo_sim *sim, rondo_policy policy);

/* The servers, those that joined included. */
RONDO_API const rondo_ring *rondo_sim_ring(const rondo_sim *sim);

/* False also if `server` is past the end. */
RONDO_API bool rondo_sim_is_on(const rondo_sim *sim, size_t server);

/* The requests that a server has served under a policy; 0 if it is past the end. */
RONDO_API uint64_t rondo_sim_served(const rondo_sim *sim, rondo_policy policy, size_t server);

/* Distinct users, numbered from 0 in order of first mention. */
RONDO_API size_t rondo_sim_users(const rondo_sim *sim);

/*
 * Where RONDO_POLICY_MODULO or RONDO_POLICY_RING would send a user now, without sending anything.
 * RONDO_NO_NODE for another policy, a user past the end, or if no server is thought to be up.
 */
RONDO_API rondo_index rondo_sim_place(rondo_sim *sim, rondo_policy policy, size_t user);

RONDO_END_DECLS

#endif

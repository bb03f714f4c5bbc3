/* The inside of a simulation. */
#ifndef RONDO_ANALYSIS_SIM_H
#define RONDO_ANALYSIS_SIM_H

#include "analysis/tickets.h"
#include "analysis/traffic.h"

#include <rondo/router.h>

#define NEVER UINT64_MAX

typedef struct sim_server {
    bool on;
    bool thought_on;
    uint64_t noticed_at; /* when its failure will be; NEVER if there is none to notice */
    double fair_load;    /* the requests it was due, up to `fair_until` */
    uint64_t served[RONDO_POLICIES];
} sim_server;

struct rondo_sim {
    rondo_ring *ring; /* every node up; the routers' marks say which are off */
    sim_server *servers;
    size_t server_count;
    sim_traffic traffic;

    uint64_t now;
    uint64_t notice_after;
    uint64_t next_notice;
    uint64_t fair_until;

    sim_tickets tickets;
    uint64_t random_seed;
    unsigned hash_shift; /* a short hash sits in the top half */
    rondo_router *plain;
    rondo_router *bounded;
    rondo_lease *leases; /* of the latest requests, which are those in flight */
    size_t in_flight;

    rondo_sim_counters counters[RONDO_POLICIES];
};

/* Take `ring`, and a server for each of its nodes that is new. On failure nothing changes. */
rondo_status rondo_sim_adopt(rondo_sim *sim, rondo_ring *ring, rondo_error *err);

/* Tell the policies of the servers that have returned, and of the failures that are due. */
void rondo_sim_notice(rondo_sim *sim);

/* The requests that each unit of weight that is on has been due since `fair_until`. */
double rondo_sim_recent_fair_load(const rondo_sim *sim);

#endif

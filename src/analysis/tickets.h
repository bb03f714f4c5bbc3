/*
 * What round robin, random and modulo choose from: numbered tickets, dealt to the servers in
 * proportion to their weights. Servers of equal weight hold one each.
 */
#ifndef RONDO_ANALYSIS_TICKETS_H
#define RONDO_ANALYSIS_TICKETS_H

#include <rondo/ring.h>

typedef struct sim_holder {
    uint32_t end; /* one past its last ticket */
    rondo_index server;
} sim_holder;

typedef struct sim_tickets {
    sim_holder *holders; /* room for every server */
    size_t holder_count;
    uint32_t count;
    uint32_t
        stride; /* steps of this size visit every ticket, and seldom one server twice running */
    uint32_t turn;
} sim_tickets;

/* Deal to the servers that the caller has put in `holders`; each has a weight above 0. */
void rondo_tickets_deal(sim_tickets *tickets, const rondo_ring *ring);

/* These give RONDO_NO_NODE when there are no holders. */

/* The holder of ticket `number` % count. */
rondo_index rondo_tickets_holder(const sim_tickets *tickets, uint64_t number);
rondo_index rondo_tickets_next_turn(sim_tickets *tickets);

#endif

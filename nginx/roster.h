/* A roster is a ring with a peer for each node. */
#ifndef RONDO_NGINX_ROSTER_H
#define RONDO_NGINX_ROSTER_H

#include "peer.h"

typedef struct ring_roster {
    rondo_ring *ring;
    size_t count;
    size_t named;       /* how many peers have a host name */
    node_peer *peers[]; /* in the ring's order */
} ring_roster;

/*
 * Take a reference to `ring`, and share with `previous`, which may be NULL, the peers of nodes
 * that have stayed. Other nodes get new peers, under `limits`. NULL without memory.
 */
ring_roster *roster_new(const rondo_ring *ring, const ring_roster *previous,
                        const node_limits *limits);

/* NULL is allowed. */
void roster_free(ring_roster *roster);

/* The node with exactly this identity, or RONDO_NO_NODE. */
rondo_index roster_find(const ring_roster *roster, const char *identity);

/* Give a seat to each peer that has none. Returns false if the zone is full. */
bool roster_join(ring_roster *roster, shared_seat *upstream);

/* Point each peer's index into `next`, and at no node for those that only `previous` has. */
void roster_renumber(ring_roster *previous, ring_roster *next);

#endif

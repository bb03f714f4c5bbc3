#include "roster.h"

rondo_index roster_find(const ring_roster *roster, const char *identity) {
    return rondo_draft_find_identity(rondo_ring_draft(roster->ring), identity);
}

static node_peer *surviving_peer(const ring_roster *previous, const rondo_node *node) {
    if (previous == NULL) {
        return NULL;
    }
    rondo_index index = roster_find(previous, rondo_node_identity(node));
    const rondo_node *old = rondo_ring_node(previous->ring, index);
    return old != NULL && strcmp(old->address, node->address) == 0 ? previous->peers[index] : NULL;
}

ring_roster *roster_new(const rondo_ring *ring, const ring_roster *previous,
                        const node_limits *limits) {
    size_t count = rondo_ring_count(ring);
    ring_roster *roster = calloc(1, sizeof *roster + count * sizeof(node_peer *));
    if (roster == NULL) {
        return NULL;
    }
    roster->ring = rondo_ring_retain(ring);
    while (roster->count < count) {
        const rondo_node *node = rondo_ring_node(ring, roster->count);
        node_peer *peer = surviving_peer(previous, node);
        peer = peer != NULL ? peer_retain(peer) : peer_new(node, limits);
        if (peer == NULL) {
            roster_free(roster);
            return NULL;
        }
        roster->named += peer->host != NULL;
        roster->peers[roster->count++] = peer;
    }
    return roster;
}

void roster_free(ring_roster *roster) {
    if (roster == NULL) {
        return;
    }
    for (size_t i = 0; i < roster->count; i++) {
        peer_release(roster->peers[i]);
    }
    rondo_ring_release(roster->ring);
    free(roster);
}

bool roster_join(ring_roster *roster, shared_seat *upstream) {
    for (size_t i = 0; i < roster->count; i++) {
        node_peer *peer = roster->peers[i];
        if (peer->seat == NULL && !peer_join(peer, upstream, rondo_ring_node(roster->ring, i))) {
            return false;
        }
    }
    return true;
}

void roster_renumber(ring_roster *previous, ring_roster *next) {
    for (size_t i = 0; previous != NULL && i < previous->count; i++) {
        previous->peers[i]->index = RONDO_NO_NODE;
    }
    for (size_t i = 0; i < next->count; i++) {
        next->peers[i]->index = (rondo_index)i;
    }
}

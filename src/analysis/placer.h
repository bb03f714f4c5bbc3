/* Where a fresh router sends keys: the one view of a ring that every analysis takes. */
#ifndef RONDO_ANALYSIS_PLACER_H
#define RONDO_ANALYSIS_PLACER_H

#include <rondo/analysis.h>
#include <rondo/router.h>

enum {
    CHUNK = 1024 /* keys or arcs handled at a time */
};

typedef struct rondo_placer {
    rondo_ring *ring;
    rondo_ring *asked;    /* `ring`, or one that gives the same answers sooner */
    rondo_router *router; /* NULL where `asked` gives the same answers by itself */
    size_t replicas;
    rondo_index *lists; /* the latest answers, `replicas` apart and padded with RONDO_NO_NODE */
} rondo_placer;

/* Close it even if this fails. */
rondo_status rondo_placer_open(rondo_placer *placer, const rondo_ring *ring, size_t replicas,
                               rondo_error *err);
void rondo_placer_close(rondo_placer *placer);

/* Fill `lists` for up to CHUNK hashes or keys. That no node takes one is not an error. */
rondo_status rondo_place_hashes(rondo_placer *placer, const uint64_t *hashes, size_t count,
                                rondo_error *err);
rondo_status rondo_place_keys(rondo_placer *placer, const rondo_key *keys, size_t count,
                              rondo_error *err);

/* The same through any router. */
rondo_status rondo_route_hashes(rondo_router *router, const uint64_t *hashes, size_t count,
                                size_t replicas, rondo_index *lists, rondo_error *err);

/* `ring` with every node up. Those that were not get weight 0, unless `keep_weights`. */
rondo_status rondo_with_all_up(const rondo_ring *ring, bool keep_weights, rondo_ring **out,
                               rondo_error *err);

/* Refuse a key that a lookup would. */
rondo_status rondo_check_keys(const rondo_key *keys, size_t count, rondo_error *err);

/* The weight of the nodes that are up. */
double rondo_live_weight(const rondo_draft *draft);

static inline double live_weight_of(const rondo_node *node) {
    return node->state == RONDO_UP ? node->weight : 0;
}

#endif

/*
 * The continuum: points on a circle (Karger and others, 1997). Each node gets a stem and a number
 * of labels, each label is hashed to points, and the sorted points make the table.
 */
#ifndef RONDO_RING_CONTINUUM_CONTINUUM_H
#define RONDO_RING_CONTINUUM_CONTINUUM_H

#include "ring/continuum/rules.h"
#include "ring/ring.h"

extern const rondo_layout rondo_continuum_layout;

/* The first node in a hash's order whose flag is set. One such node must have points. */
rondo_index rondo_continuum_first_among(const rondo_ring *ring, uint64_t hash, const bool *wanted);

typedef struct continuum_stem {
    size_t len;
    char bytes[RONDO_MAX_NAME_BYTES + sizeof ":65535"];
} continuum_stem;

/* A node, as a build sees it. */
typedef struct continuum_member {
    double weight;
    uint32_t labels;
    rondo_index node;
    continuum_stem stem;
} continuum_member;

typedef struct continuum_point {
    uint32_t high, low; /* the halves of its position */
    rondo_index node;
} continuum_point;

/* Errors: RONDO_ERR_UNSUPPORTED for an address that the scheme's peer has no stem for. */
rondo_status rondo_continuum_stem(const rondo_draft *draft, const rondo_node *node,
                                  continuum_stem *stem, rondo_error *err);

/* Refuse a weight that the scheme's peer would refuse or misread. */
rondo_status rondo_continuum_check_weight(const rondo_draft *draft, const rondo_node *node,
                                          rondo_error *err);

/* Set the `labels` of a member for each node, and count their points. Errors: RONDO_ERR_LIMIT. */
rondo_status rondo_continuum_count(const rondo_draft *draft, continuum_member *members,
                                   size_t *point_count, rondo_error *err);

/* Write the points of each member in turn. False if out of memory. */
bool rondo_continuum_make_points(const continuum_rules *rules, const continuum_member *members,
                                 size_t count, continuum_point *points);

/*
 * Give `ring` a table of the first `count` points, which has room for as many more to sort in.
 * Of equal points the earliest is kept. False if out of memory.
 */
bool rondo_continuum_make_table(rondo_ring *ring, pick_rule pick, continuum_point *points,
                                size_t count);

#endif

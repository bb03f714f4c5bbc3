/*
 * The circle in pieces that no arc of one ring, or of two, cuts. A piece's size is the number of
 * values in it that the key hash can take, so sums of sizes are exact.
 */
#ifndef RONDO_ANALYSIS_ARCS_H
#define RONDO_ANALYSIS_ARCS_H

#include "analysis/placer.h"

/* Takes up to CHUNK pieces, none empty: a hash within each, and its size. */
typedef rondo_status rondo_piece_handler(void *context, const uint64_t *hashes,
                                         const uint64_t *sizes, size_t count, rondo_error *err);

/* The sizes of all pieces together. At most 2^56, which leaves room for sums over replicas. */
uint64_t rondo_circle_size(rondo_hash_kind key_hash);

/* Hand over every piece, in order. `other` may be NULL. */
rondo_status rondo_walk_arcs(const rondo_ring *ring, const rondo_ring *other,
                             rondo_hash_kind key_hash, rondo_piece_handler *handle, void *context,
                             const rondo_progress *progress, rondo_error *err);

/* Add to `sizes` the part of the circle for which each node is primary. */
rondo_status rondo_measure_shares(rondo_placer *placer, uint64_t *sizes,
                                  const rondo_progress *progress, rondo_error *err);

#endif

/* The inside of an identification. */
#ifndef RONDO_ANALYSIS_IDENTIFY_H
#define RONDO_ANALYSIS_IDENTIFY_H

#include "analysis/addresses.h"
#include "analysis/placer.h"

/*
 * A key hash and a hash tag leave a ring's points alone, so candidates that differ only in those
 * share `points`, and hash keys through a ring without nodes. Only fits keep their rings.
 */
typedef struct trial {
    rondo_candidate candidate;
    size_t number; /* in the order of trying */
    rondo_ring *points;
    rondo_ring *hasher;
    char *text; /* holds the flags and the reason */
} trial;

typedef struct telling_key {
    char text[RONDO_MAX_NAME_BYTES + 16];
} telling_key;

struct rondo_identification {
    rondo_identify_summary summary;
    rondo_draft *servers;
    rondo_addresses addresses;
    uint32_t *address_of; /* each node's */

    trial *trials; /* the fits come first */
    size_t trial_count;
    size_t trial_capacity;

    telling_key *telling_keys; /* fewer than there are fits */
    size_t telling_key_count;
    uint32_t *answers; /* a row per group, `summary.fits` apart, with an address for each key */
};

static inline uint32_t identify_address(const rondo_identification *found, rondo_index node) {
    return node == RONDO_NO_NODE ? NO_ADDRESS : found->address_of[node];
}

/* Build the ring that a candidate makes of `servers`; or, without its nodes, just its hashing. */
rondo_status rondo_candidate_build(const rondo_candidate *candidate, const rondo_draft *servers,
                                   bool with_nodes, rondo_ring **out, rondo_error *err);

/* Add a trial of `candidate`, giving it its flags and a copy of its reason. */
rondo_status rondo_trial_add(rondo_identification *found, const rondo_candidate *candidate,
                             rondo_error *err);

/* Group the fits, and find keys that tell the groups apart. */
rondo_status rondo_tell_apart(rondo_identification *found, const rondo_progress *progress,
                              rondo_error *err);

#endif

/* A simulation's users, and which of them asks next. */
#ifndef RONDO_ANALYSIS_TRAFFIC_H
#define RONDO_ANALYSIS_TRAFFIC_H

#include <rondo/simulate.h>

typedef struct sim_user {
    uint64_t hash;
    rondo_index home[RONDO_POLICIES]; /* where the user's data is; RONDO_NO_NODE once it is gone */
    uint8_t lost_data;                /* a bit per policy */
} sim_user;

typedef struct sim_traffic {
    sim_user *users;
    size_t user_count;
    size_t mentions;      /* the keys given, repeats included */
    uint32_t *mentioned;  /* the user of each; NULL if they are numbered */
    double *running_odds; /* of each and all before it; NULL if the odds are even */
    uint64_t seed;
} sim_traffic;

/* Make the users and hash their keys; homes are left to the caller. Close it even if this fails. */
rondo_status rondo_traffic_open(sim_traffic *traffic, const rondo_ring *ring,
                                const rondo_sim_options *options, rondo_error *err);
void rondo_traffic_close(sim_traffic *traffic);

size_t rondo_traffic_draw(sim_traffic *traffic);

#endif

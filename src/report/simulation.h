/* How each policy did in a simulation. */
#ifndef RONDO_REPORT_SIMULATION_H
#define RONDO_REPORT_SIMULATION_H

#include <rondo/simulate.h>

#include <jansson.h>

/* "join", "fail" or "return"; static. */
const char *report_event_name(rondo_sim_event_kind kind);

/*
 * {scheme, users, requests, events: [{at, event, node}], policies: [{policy, served, reached_data,
 * users_lost_data, lost, peak_load}]}. A new reference, or NULL without memory.
 */
json_t *report_simulation(const rondo_sim *sim, const rondo_sim_event *events, size_t event_count);

#endif

#include "report/simulation.h"

#include "report/compose.h"

const char *report_event_name(rondo_sim_event_kind kind) {
    static const char *const names[] = {
        [RONDO_SIM_JOIN] = "join", [RONDO_SIM_FAIL] = "fail", [RONDO_SIM_RETURN] = "return"};
    return names[kind];
}

static json_t *policy_json(const rondo_sim *sim, rondo_policy policy) {
    rondo_sim_counters counted = rondo_sim_count(sim, policy);
    return json_pack("{s:s, s:I, s:I, s:I, s:I, s:f}", "policy", rondo_policy_name(policy),
                     "served", (json_int_t)counted.served, "reached_data",
                     (json_int_t)counted.reached_data, "users_lost_data",
                     (json_int_t)counted.users_lost_data, "lost", (json_int_t)counted.lost,
                     "peak_load", counted.peak_load);
}

json_t *report_simulation(const rondo_sim *sim, const rondo_sim_event *events, size_t event_count) {
    json_t *story = json_array();
    for (size_t i = 0; i < event_count; i++) {
        story = report_append(story,
                              json_pack("{s:I, s:s, s:s}", "at", (json_int_t)events[i].at, "event",
                                        report_event_name(events[i].kind), "node", events[i].node));
    }
    json_t *policies = json_array();
    for (rondo_policy policy = 0; policy < RONDO_POLICIES; policy++) {
        policies = report_append(policies, policy_json(sim, policy));
    }
    rondo_sim_counters any = rondo_sim_count(sim, RONDO_POLICY_RING);
    uint64_t requests = any.served + any.lost;
    return json_pack("{s:s, s:I, s:I, s:o, s:o}", "scheme",
                     rondo_draft_scheme(rondo_ring_draft(rondo_sim_ring(sim))), "users",
                     (json_int_t)rondo_sim_users(sim), "requests", (json_int_t)requests, "events",
                     story, "policies", policies);
}

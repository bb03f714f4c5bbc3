/* The simulation, a request at a time. Replies are keyed by the name of the policy. */
#include "reply.h"

#include <rondo/simulate.h>

BINDING rondo_status sim_new(const rondo_ring *ring, size_t users, uint32_t notice_after,
                             rondo_sim **out, rondo_error *err) {
    rondo_sim_options options = {.seed = 1, .users = users, .notice_after = notice_after};
    return rondo_sim_new(ring, &options, out, err);
}

static void reply_counters(const rondo_sim *sim, rondo_policy policy) {
    rondo_sim_counters counters = rondo_sim_count(sim, policy);
    reply_object("counters");
    reply_count("served", counters.served);
    reply_count("reachedData", counters.reached_data);
    reply_count("usersLostData", counters.users_lost_data);
    reply_count("lost", counters.lost);
    reply_end();
}

BINDING rondo_status sim_step(rondo_sim *sim, rondo_error *err) {
    static const char *const outcomes[] = {
        [RONDO_REACHED_DATA] = "reached", [RONDO_MISSED_DATA] = "missed", [RONDO_LOST] = "lost"};
    rondo_sim_request request;
    rondo_status status = rondo_sim_step(sim, &request, err);
    for (rondo_policy policy = 0; status == RONDO_OK && policy < RONDO_POLICIES; policy++) {
        reply_object(rondo_policy_name(policy));
        reply_count("user", request.user);
        reply_node("server", request.server[policy]);
        reply_text("outcome", outcomes[request.outcome[policy]]);
        reply_counters(sim, policy);
        reply_end();
    }
    return status;
}

static void reply_places(rondo_sim *sim, rondo_policy policy) {
    reply_list(rondo_policy_name(policy));
    for (size_t user = 0; user < rondo_sim_users(sim); user++) {
        reply_node(NULL, rondo_sim_place(sim, policy, user));
    }
    reply_end();
}

BINDING void sim_places(rondo_sim *sim) {
    reply_places(sim, RONDO_POLICY_MODULO);
    reply_places(sim, RONDO_POLICY_RING);
}

/* A simulation's requests: where each policy sends one, and what comes of it. */
#include "analysis/sim.h"

#include "analysis/placer.h"
#include "base/random.h"
#include "base/support.h"

#include <stdlib.h>

enum {
    DEFAULT_USERS = 10000,
    IN_FLIGHT_PER_SERVER = 100
};

#define DEFAULT_LOAD_FACTOR 1.25

const char *rondo_policy_name(rondo_policy policy) {
    static const char *const names[] = {"round-robin", "random", "modulo", "ring", "bounded"};
    return (size_t)policy < COUNT_OF(names) ? names[policy] : "unknown";
}

static rondo_index by_modulo(const rondo_sim *sim, const sim_user *user) {
    return rondo_tickets_holder(&sim->tickets, user->hash >> sim->hash_shift);
}

/* Every choice but that of the bounded ring. */
static rondo_status choose(rondo_sim *sim, const sim_user *user, rondo_index *servers,
                           rondo_error *err) {
    servers[RONDO_POLICY_ROUND_ROBIN] = rondo_tickets_next_turn(&sim->tickets);
    servers[RONDO_POLICY_RANDOM] =
        rondo_tickets_holder(&sim->tickets, random_next(&sim->random_seed));
    servers[RONDO_POLICY_MODULO] = by_modulo(sim, user);
    return rondo_route_hashes(sim->plain, &user->hash, 1, 1, &servers[RONDO_POLICY_RING], err);
}

/* ---- Starting ---- */

static rondo_status complete_options(rondo_sim_options *options, size_t servers, rondo_error *err) {
    if (options->keys != NULL && options->users == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "there are no keys to take as users");
    }
    options->users = options->users == 0 ? DEFAULT_USERS : options->users;
    options->in_flight =
        options->in_flight == 0 ? IN_FLIGHT_PER_SERVER * servers : options->in_flight;
    options->load_factor = options->load_factor == 0 ? DEFAULT_LOAD_FACTOR : options->load_factor;
    if (options->users > RONDO_SIM_MAX_USERS) {
        return FAIL(err, RONDO_ERR_LIMIT, "a simulation takes at most %d users",
                    RONDO_SIM_MAX_USERS);
    }
    if (options->in_flight > RONDO_SIM_MAX_IN_FLIGHT) {
        return FAIL(err, RONDO_ERR_LIMIT, "a simulation takes at most %d requests in flight",
                    RONDO_SIM_MAX_IN_FLIGHT);
    }
    if (!(options->skew >= 0 && options->skew <= RONDO_SIM_MAX_SKEW)) {
        return FAIL(err, RONDO_ERR_INVALID, "the skew must be from 0 to %d", RONDO_SIM_MAX_SKEW);
    }
    return RONDO_OK;
}

static rondo_status start_servers(rondo_sim *sim, const rondo_ring *given, double load_factor,
                                  rondo_error *err) {
    rondo_router_options options = rondo_router_defaults();
    options.cache_entries = 0;
    options.load_factor = load_factor;
    rondo_ring *ring = NULL;
    /* A node that the ring itself calls down could never be switched on. */
    rondo_status status = rondo_with_all_up(given, true, &ring, err);
    if (status == RONDO_OK) {
        status = rondo_router_new(ring, &options, &sim->bounded, err);
    }
    if (status == RONDO_OK) {
        status = rondo_sim_adopt(sim, ring, err);
    }
    rondo_ring_release(ring);
    if (status == RONDO_OK) {
        for (size_t i = 0; i < sim->server_count; i++) {
            sim->servers[i].on = rondo_ring_node(given, i)->state == RONDO_UP;
            sim->servers[i].noticed_at = 0;
        }
        rondo_sim_notice(sim);
    }
    return status;
}

static rondo_status start_users(rondo_sim *sim, const rondo_sim_options *options,
                                rondo_error *err) {
    rondo_status status = rondo_traffic_open(&sim->traffic, sim->ring, options, err);
    for (size_t i = 0; status == RONDO_OK && i < sim->traffic.user_count; i++) {
        sim_user *user = &sim->traffic.users[i];
        status = choose(sim, user, user->home, err);
        user->home[RONDO_POLICY_BOUNDED] = user->home[RONDO_POLICY_RING];
    }
    sim->tickets.turn = 0;
    return status;
}

rondo_status rondo_sim_new(const rondo_ring *ring, const rondo_sim_options *options,
                           rondo_sim **out, rondo_error *err) {
    *out = NULL;
    rondo_sim_options full = options == NULL ? (rondo_sim_options){0} : *options;
    rondo_status status = rondo_ring_check(ring, 0, err);
    if (status == RONDO_OK) {
        status = complete_options(&full, rondo_ring_count(ring), err);
    }
    if (status != RONDO_OK) {
        return status;
    }
    rondo_sim *sim = calloc(1, sizeof *sim);
    if (sim == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    sim->notice_after = full.notice_after;
    sim->random_seed = ~full.seed;
    sim->hash_shift = 64 - rondo_hash_bits(rondo_ring_key_hash(ring));
    sim->in_flight = full.in_flight;
    sim->leases = calloc(max_size(full.in_flight, 1), sizeof *sim->leases);
    if (sim->leases == NULL) {
        free(sim);
        return FAIL_NO_MEMORY(err);
    }
    status = start_servers(sim, ring, full.load_factor, err);
    if (status == RONDO_OK) {
        status = start_users(sim, &full, err);
    }
    if (status != RONDO_OK) {
        rondo_sim_free(sim);
        return status;
    }
    *out = sim;
    return RONDO_OK;
}

void rondo_sim_free(rondo_sim *sim) {
    if (sim != NULL) {
        rondo_router_free(sim->plain);
        rondo_router_free(sim->bounded);
        rondo_ring_release(sim->ring);
        rondo_traffic_close(&sim->traffic);
        free(sim->tickets.holders);
        free(sim->servers);
        free(sim->leases);
        free(sim);
    }
}

/* ---- Requests ---- */

static rondo_sim_outcome serve(rondo_sim *sim, sim_user *user, size_t policy, rondo_index server) {
    rondo_sim_counters *counters = &sim->counters[policy];
    if (!rondo_sim_is_on(sim, server)) {
        counters->lost++;
        return RONDO_LOST;
    }
    bool reached = user->home[policy] == server;
    uint8_t loss = (uint8_t)((unsigned)!reached << policy);
    sim->servers[server].served[policy]++;
    counters->served++;
    counters->reached_data += reached;
    counters->users_lost_data += (loss & ~user->lost_data) != 0;
    user->lost_data |= loss;
    user->home[policy] = server;
    return reached ? RONDO_REACHED_DATA : RONDO_MISSED_DATA;
}

/* The oldest request in flight ends as this one starts. */
static rondo_status choose_bounded(rondo_sim *sim, const sim_user *user, rondo_index *server,
                                   rondo_error *err) {
    rondo_lease *lease = &sim->leases[sim->now % sim->in_flight];
    rondo_router_release(sim->bounded, *lease);
    *lease = 0;
    rondo_status status = rondo_route_hashes(sim->bounded, &user->hash, 1, 1, server, err);
    if (status == RONDO_OK && rondo_sim_is_on(sim, *server)) {
        *lease = rondo_router_acquire(sim->bounded, *server);
    }
    return status;
}

rondo_status rondo_sim_step(rondo_sim *sim, rondo_sim_request *request, rondo_error *err) {
    rondo_sim_request sent = {.user = rondo_traffic_draw(&sim->traffic)};
    sim_user *user = &sim->traffic.users[sent.user];
    rondo_status status = choose(sim, user, sent.server, err);
    if (status == RONDO_OK) {
        status = choose_bounded(sim, user, &sent.server[RONDO_POLICY_BOUNDED], err);
    }
    if (status != RONDO_OK) {
        return status;
    }
    for (size_t policy = 0; policy < RONDO_POLICIES; policy++) {
        sent.outcome[policy] = serve(sim, user, policy, sent.server[policy]);
    }
    if (++sim->now >= sim->next_notice) {
        rondo_sim_notice(sim);
    }
    if (request != NULL) {
        *request = sent;
    }
    return RONDO_OK;
}

/* ---- Looking at it ---- */

rondo_sim_counters rondo_sim_count(const rondo_sim *sim, rondo_policy policy) {
    if ((size_t)policy >= RONDO_POLICIES) {
        return (rondo_sim_counters){0};
    }
    rondo_sim_counters counters = sim->counters[policy];
    double recent = rondo_sim_recent_fair_load(sim);
    for (size_t i = 0; i < sim->server_count; i++) {
        const sim_server *server = &sim->servers[i];
        double fair =
            server->fair_load + (server->on ? recent * rondo_ring_node(sim->ring, i)->weight : 0);
        double load = fair > 0 ? (double)server->served[policy] / fair : 0;
        counters.peak_load = load > counters.peak_load ? load : counters.peak_load;
    }
    return counters;
}

uint64_t rondo_sim_served(const rondo_sim *sim, rondo_policy policy, size_t server) {
    bool exists = server < sim->server_count && (size_t)policy < RONDO_POLICIES;
    return exists ? sim->servers[server].served[policy] : 0;
}

size_t rondo_sim_users(const rondo_sim *sim) {
    return sim->traffic.user_count;
}

rondo_index rondo_sim_place(rondo_sim *sim, rondo_policy policy, size_t user) {
    if (user >= sim->traffic.user_count) {
        return RONDO_NO_NODE;
    }
    const sim_user *placed = &sim->traffic.users[user];
    rondo_index server = RONDO_NO_NODE;
    if (policy == RONDO_POLICY_RING &&
        rondo_route_hashes(sim->plain, &placed->hash, 1, 1, &server, NULL) == RONDO_OK) {
        return server;
    }
    return policy == RONDO_POLICY_MODULO ? by_modulo(sim, placed) : RONDO_NO_NODE;
}

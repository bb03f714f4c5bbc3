/* A simulation's servers: joining, failing and returning. */
#include "analysis/sim.h"
#include "base/support.h"

#include <rondo/claim.h>

#include <stdlib.h>

static double weight_if_on(const rondo_sim *sim, size_t server) {
    return sim->servers[server].on ? rondo_ring_node(sim->ring, server)->weight : 0;
}

double rondo_sim_recent_fair_load(const rondo_sim *sim) {
    double weight = 0;
    for (size_t i = 0; i < sim->server_count; i++) {
        weight += weight_if_on(sim, i);
    }
    return weight > 0 ? (double)(sim->now - sim->fair_until) / weight : 0;
}

/* Called before the servers that are on change. */
static void settle_fair_loads(rondo_sim *sim) {
    double per_weight = rondo_sim_recent_fair_load(sim);
    for (size_t i = 0; i < sim->server_count; i++) {
        sim->servers[i].fair_load += per_weight * weight_if_on(sim, i);
    }
    sim->fair_until = sim->now;
}

static void tell_routers(rondo_sim *sim, size_t index, bool on) {
    void (*mark)(rondo_router *, rondo_index) = on ? rondo_router_mark_up : rondo_router_mark_down;
    mark(sim->plain, (rondo_index)index);
    mark(sim->bounded, (rondo_index)index);
    sim->servers[index].thought_on = on;
}

void rondo_sim_notice(rondo_sim *sim) {
    sim->next_notice = NEVER;
    sim->tickets.holder_count = 0;
    for (size_t i = 0; i < sim->server_count; i++) {
        sim_server *server = &sim->servers[i];
        if (server->on || server->noticed_at <= sim->now) {
            server->noticed_at = NEVER;
            if (server->thought_on != server->on) {
                tell_routers(sim, i, server->on);
            }
        }
        if (server->noticed_at < sim->next_notice) {
            sim->next_notice = server->noticed_at;
        }
        if (server->thought_on && rondo_ring_node(sim->ring, i)->weight > 0) {
            sim->tickets.holders[sim->tickets.holder_count++].server = (rondo_index)i;
        }
    }
    rondo_tickets_deal(&sim->tickets, sim->ring);
}

static void lose_data(rondo_sim *sim, size_t server) {
    for (size_t i = 0; i < sim->traffic.user_count; i++) {
        rondo_index *home = sim->traffic.users[i].home;
        for (size_t policy = 0; policy < RONDO_POLICIES; policy++) {
            home[policy] = home[policy] == server ? RONDO_NO_NODE : home[policy];
        }
    }
}

rondo_status rondo_sim_switch(rondo_sim *sim, size_t server, bool on, rondo_error *err) {
    if (server >= sim->server_count) {
        return FAIL(err, RONDO_ERR_NOT_FOUND, "there is no server %zu among %zu", server,
                    sim->server_count);
    }
    if (sim->servers[server].on == on) {
        return RONDO_OK;
    }
    settle_fair_loads(sim);
    sim->servers[server].on = on;
    if (!on) {
        lose_data(sim, server);
        sim->servers[server].noticed_at =
            sim->notice_after < NEVER - sim->now ? sim->now + sim->notice_after : NEVER;
    }
    rondo_sim_notice(sim);
    return RONDO_OK;
}

static bool make_room(rondo_sim *sim, size_t count) {
    sim_server *servers = realloc(sim->servers, count * sizeof *servers);
    if (servers == NULL) {
        return false;
    }
    sim->servers = servers;
    sim_holder *holders = realloc(sim->tickets.holders, count * sizeof *holders);
    if (holders == NULL) {
        return false;
    }
    sim->tickets.holders = holders;
    return true;
}

/* Both routers take the ring, or neither does: the plain one has no state to carry over. */
static rondo_status route_by(rondo_sim *sim, const rondo_ring *ring, rondo_error *err) {
    rondo_router_options options = rondo_router_get_options(sim->bounded);
    options.load_factor = 0;
    rondo_router *plain = NULL;
    rondo_status status = rondo_router_new(ring, &options, &plain, err);
    if (status == RONDO_OK) {
        status = rondo_router_set_ring(sim->bounded, ring, err);
    }
    if (status != RONDO_OK) {
        rondo_router_free(plain);
        return status;
    }
    rondo_router_free(sim->plain);
    sim->plain = plain;
    for (size_t i = 0; i < sim->server_count; i++) {
        if (!sim->servers[i].thought_on) {
            rondo_router_mark_down(plain, (rondo_index)i);
        }
    }
    return RONDO_OK;
}

rondo_status rondo_sim_adopt(rondo_sim *sim, rondo_ring *ring, rondo_error *err) {
    size_t count = rondo_ring_count(ring);
    if (!make_room(sim, count)) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = route_by(sim, ring, err);
    if (status != RONDO_OK) {
        return status;
    }
    settle_fair_loads(sim);
    rondo_ring_release(sim->ring);
    sim->ring = rondo_ring_retain(ring);
    while (sim->server_count < count) {
        sim->servers[sim->server_count++] = (sim_server){.on = true, .thought_on = true};
    }
    rondo_sim_notice(sim);
    return RONDO_OK;
}

rondo_status rondo_sim_join(rondo_sim *sim, const rondo_node *node, rondo_error *err) {
    rondo_node joining = *node;
    joining.state = RONDO_UP;
    rondo_draft *draft = NULL;
    rondo_ring *ring = NULL;
    rondo_status status = rondo_draft_copy(rondo_ring_draft(sim->ring), &draft, err);
    if (status == RONDO_OK) {
        status = rondo_draft_add(draft, &joining, err);
    }
    if (status == RONDO_OK && rondo_draft_layout(draft) == RONDO_LAYOUT_PARTITIONS) {
        status = rondo_draft_claim(draft, RONDO_ANY_TRANSFERS, NULL, err);
    }
    if (status == RONDO_OK) {
        status = rondo_ring_build(draft, &ring, err);
    }
    if (status == RONDO_OK) {
        status = rondo_sim_adopt(sim, ring, err);
    }
    rondo_ring_release(ring);
    rondo_draft_free(draft);
    return status;
}

const rondo_ring *rondo_sim_ring(const rondo_sim *sim) {
    return sim->ring;
}

bool rondo_sim_is_on(const rondo_sim *sim, size_t server) {
    return server < sim->server_count && sim->servers[server].on;
}

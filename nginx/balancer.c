#include "balancer.h"

#include "base/support.h"

/* ---- Health ---- */

/* The live file's word on a node, with what requests have found out laid over it. */
static void tell_router(upstream_balancer *balancer, node_peer *peer, int64_t now_ms) {
    failure_history history;
    peer->seen_version = shared_read_history(peer->seat, &history);
    peer->marked = history.down_until_ms != 0;

    rondo_health health = {0};
    if (balancer->live != NULL) {
        health = rondo_live_health(balancer->live, peer->index, now_ms);
    }
    /* As in nginx, a lone server is always worth a try. */
    if (balancer->roster->count > 1 && history.down_until_ms > now_ms) {
        health.down_until_ms = ngx_max(health.down_until_ms, history.down_until_ms);
    }
    if (peer->address_count == 0) {
        health.down_until_ms = RONDO_FOREVER;
    }
    rondo_router_set_health(balancer->router, peer->index, &health);
    for (size_t i = 0; i < min_size(history.total, RONDO_MAX_FAILURES); i++) {
        rondo_router_record_failure(balancer->router, peer->index, history.latest_ms[i]);
    }
}

void balancer_review(upstream_balancer *balancer) {
    const ring_roster *roster = balancer->roster;
    balancer->seen_version = balancer->seat->record->version;
    balancer->tries = 0;
    for (size_t i = 0; i < roster->count; i++) {
        tell_router(balancer, roster->peers[i], unix_ms());
        if (rondo_ring_node(roster->ring, i)->state != RONDO_DOWN) {
            balancer->tries += roster->peers[i]->address_count;
        }
    }
}

static NEVER_INLINE void hear_of_failures(upstream_balancer *balancer, int64_t now_ms) {
    const ring_roster *roster = balancer->roster;
    balancer->seen_version = balancer->seat->record->version;
    for (size_t i = 0; i < roster->count; i++) {
        node_peer *peer = roster->peers[i];
        if (peer->seen_version != peer->seat->record->version) {
            tell_router(balancer, peer, now_ms);
        }
    }
}

/* ---- Assigning ---- */

static uint64_t load_of(void *context, rondo_index node) {
    const ring_roster *roster = context;
    return roster->peers[node]->seat->record->in_flight;
}

rondo_status balancer_assign(upstream_balancer *balancer, const ngx_str_t *key,
                             rondo_request request, rondo_assignment *out) {
    const shared_record *shared = balancer->seat->record;
    if (UNLIKELY(shared->version != balancer->seen_version)) {
        hear_of_failures(balancer, request.now_ms);
    }
    rondo_loads loads = {.total = shared->in_flight, .of = load_of, .context = balancer->roster};
    request.loads = &loads;
    return rondo_router_assign(balancer->router, key->data, key->len, &request, out, NULL);
}

/* ---- Changing rings ---- */

static rondo_status apply_settings(upstream_balancer *balancer, const rondo_live *live,
                                   rondo_error *err) {
    rondo_settings settings = live != NULL ? live->document->settings : rondo_settings_defaults();
    const setting_override *overrides = balancer->upstream->settings.elts;
    for (ngx_uint_t i = 0; i < balancer->upstream->settings.nelts; i++) {
        rondo_status status =
            rondo_settings_set(&settings, overrides[i].name, overrides[i].value, err);
        if (status != RONDO_OK) {
            return status;
        }
    }
    rondo_status status = rondo_router_set_options(balancer->router, &settings.router, err);
    if (status == RONDO_OK) {
        balancer->strict = settings.router.strict;
    }
    return status;
}

static rondo_status swap_roster(upstream_balancer *balancer, ring_roster *roster,
                                const rondo_live *live, rondo_error *err) {
    rondo_status status = RONDO_OK;
    if (balancer->router == NULL) {
        status = rondo_router_new(roster->ring, NULL, &balancer->router, err);
    }
    if (status == RONDO_OK) {
        status = apply_settings(balancer, live, err);
    }
    if (status == RONDO_OK) {
        status = rondo_router_set_ring(balancer->router, roster->ring, err);
    }
    if (status == RONDO_OK) {
        roster_renumber(balancer->roster, roster);
        roster_free(balancer->roster);
        balancer->roster = roster;
    }
    return status;
}

rondo_status balancer_adopt(upstream_balancer *balancer, ring_roster *roster, rondo_live *live,
                            rondo_error *err) {
    rondo_status status = roster != NULL ? swap_roster(balancer, roster, live, err) : RONDO_OK;
    if (status != RONDO_OK) {
        roster_free(roster);
        rondo_live_free(live);
        return status;
    }
    rondo_live_free(balancer->live);
    balancer->live = live;
    if (balancer->seat != NULL) {
        balancer_review(balancer);
    }
    return RONDO_OK;
}

bool balancer_join(upstream_balancer *balancer, shared_zone *zone) {
    balancer->seat = shared_join_upstream(zone, &balancer->upstream->block->host);
    if (balancer->seat == NULL || !roster_join(balancer->roster, balancer->seat)) {
        return false;
    }
    balancer_review(balancer);
    return true;
}

void balancer_clear(upstream_balancer *balancer) {
    rondo_router_free(balancer->router);
    roster_free(balancer->roster);
    rondo_live_free(balancer->live);
    shared_leave(balancer->seat);
    *balancer = (upstream_balancer){.upstream = balancer->upstream};
}

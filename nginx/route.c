#include "route.h"

#include "base/random.h"
#include "base/support.h"

/* A made-up key has no state to protect, so if its owner is down a strict router draws another. */
#define MOST_DRAWS 64

/* After so many nodes at `max_conns`, one pass over the ring beats asking the router after each. */
#define MOST_FULL_IN_A_ROW 8

static void draw_key(request_route *route) {
    static uint64_t state;
    if (state == 0) {
        state = (uint64_t)ngx_pid << 40 ^ (uint64_t)unix_ms();
    }
    ngx_sprintf(route->spread_key, "%016xL", random_next(&state));
    route->key = (ngx_str_t){sizeof route->spread_key, route->spread_key};
    route->spread = true;
}

static void clear_list(request_route *route) {
    while (route->count > 0) {
        peer_release(route->list[--route->count]);
    }
}

static rondo_request describe(const request_route *route) {
    node_peer *const *peers = route->tried_peers.elts;
    rondo_index *indexes = route->tried_indexes.elts;
    size_t tried = 0;
    for (size_t i = 0; i < route->tried_peers.nelts; i++) {
        if (peers[i]->index != RONDO_NO_NODE) {
            indexes[tried++] = peers[i]->index;
        }
    }
    return (rondo_request){.now_ms = unix_ms(),
                           .replicas = 1 + route->balancer->upstream->backups,
                           .pin = route->pin,
                           .tried = indexes,
                           .tried_count = tried};
}

static void ask_router(request_route *route) {
    upstream_balancer *balancer = route->balancer;
    rondo_assignment answer;
    rondo_status status = balancer_assign(balancer, &route->key, describe(route), &answer);
    for (int i = 0; status == RONDO_ERR_OWNER_DOWN && route->spread && i < MOST_DRAWS; i++) {
        draw_key(route);
        status = balancer_assign(balancer, &route->key, describe(route), &answer);
    }
    clear_list(route);
    route->fingerprint = rondo_ring_fingerprint(balancer->roster->ring);
    if (status != RONDO_OK) {
        route->reason = rondo_status_name(status);
        return;
    }
    for (; route->count < answer.count; route->count++) {
        route->list[route->count] =
            peer_retain(balancer->roster->peers[answer.nodes[route->count]]);
    }
    bool spread = route->spread && answer.reason != RONDO_REASON_PINNED;
    route->reason = spread ? "spread" : rondo_reason_name(answer.reason);
    route->last_node = balancer->strict && !spread && answer.reason == RONDO_REASON_OWNER;
}

static ngx_int_t leave_out(request_route *route, node_peer *peer) {
    ngx_pool_t *pool = route->request->pool;
    if (route->tried_peers.elts == NULL &&
        (ngx_array_init(&route->tried_peers, pool, 4, sizeof(node_peer *)) != NGX_OK ||
         ngx_array_init(&route->tried_indexes, pool, 4, sizeof(rondo_index)) != NGX_OK)) {
        return NGX_ERROR;
    }
    node_peer **slot = NULL;
    if (ngx_array_push(&route->tried_indexes) == NULL ||
        (slot = ngx_array_push(&route->tried_peers)) == NULL) {
        return NGX_ERROR;
    }
    *slot = peer_retain(peer);
    return NGX_OK;
}

static bool is_full(const node_peer *peer) {
    return peer->limits.max_conns != 0 && peer->seat->record->in_flight >= peer->limits.max_conns;
}

static ngx_int_t leave_out_all_full(request_route *route) {
    const ring_roster *roster = route->balancer->roster;
    for (size_t i = 0; i < roster->count; i++) {
        if (is_full(roster->peers[i]) && leave_out(route, roster->peers[i]) != NGX_OK) {
            return NGX_ERROR;
        }
    }
    return NGX_OK;
}

static ngx_int_t choose(request_route *route) {
    ask_router(route);
    for (size_t full = 1; route->count != 0 && is_full(route->list[0]); full++) {
        ngx_int_t status = full == MOST_FULL_IN_A_ROW ? leave_out_all_full(route)
                                                      : leave_out(route, route->list[0]);
        if (status != NGX_OK) {
            return NGX_ERROR;
        }
        ask_router(route);
    }
    return NGX_OK;
}

ngx_int_t route_advance(request_route *route) {
    return leave_out(route, route->list[0]) == NGX_OK ? choose(route) : NGX_ERROR;
}

/* ---- Beginning and end ---- */

/* A pin is escaped as a peer's label is. Only an identity counts, so names hide addresses. */
static ngx_int_t read_pin(request_route *route, ngx_http_complex_value_t *expression) {
    ngx_str_t text = ngx_null_string;
    if (expression != NULL && ngx_http_complex_value(route->request, expression, &text) != NGX_OK) {
        return NGX_ERROR;
    }
    if (text.len == 0 || text.len > 3 * RONDO_MAX_NAME_BYTES) {
        return NGX_OK;
    }
    u_char *pin = ngx_pnalloc(route->request->pool, text.len + 1);
    if (pin == NULL) {
        return NGX_ERROR;
    }
    u_char *end = pin;
    ngx_unescape_uri(&end, &text.data, text.len, 0);
    *end = '\0';
    if (ngx_strlchr(pin, end, '\0') == NULL &&
        roster_find(route->balancer->roster, (const char *)pin) != RONDO_NO_NODE) {
        route->pin = (const char *)pin;
    }
    return NGX_OK;
}

static void end_route(void *data) {
    request_route *route = data;
    clear_list(route);
    node_peer **tried = route->tried_peers.elts;
    for (size_t i = 0; i < route->tried_peers.nelts; i++) {
        peer_release(tried[i]);
    }
}

request_route *route_begin(ngx_http_request_t *r, const rondo_upstream *upstream) {
    request_route *route = ngx_http_get_module_ctx(r, ngx_http_rondo_module);
    if (route != NULL && route->owner == r->upstream) {
        return route;
    }
    if (upstream->balancer->seat == NULL) {
        ngx_log_error(NGX_LOG_ERR, r->connection->log, 0,
                      "rondo: cannot reload under \"master_process off\"; restart nginx");
        return NULL;
    }
    ngx_pool_cleanup_t *cleanup = ngx_pool_cleanup_add(r->pool, sizeof *route);
    if (cleanup == NULL) {
        return NULL;
    }
    route = cleanup->data;
    *route = (request_route){
        .request = r, .owner = r->upstream, .balancer = upstream->balancer, .reason = ""};
    cleanup->handler = end_route;
    ngx_http_set_ctx(r, route, ngx_http_rondo_module);

    if (ngx_http_complex_value(r, upstream->key, &route->key) != NGX_OK ||
        read_pin(route, upstream->pin) != NGX_OK) {
        return NULL;
    }
    if (route->key.len == 0) {
        draw_key(route);
    }
    return choose(route) == NGX_OK ? route : NULL;
}

request_route *route_find(ngx_http_request_t *r) {
    request_route *route = ngx_http_get_module_ctx(r, ngx_http_rondo_module);
    /* A redirect clears contexts but not cleanups, which are listed newest first. */
    for (ngx_pool_cleanup_t *each = r->pool->cleanup; each && route == NULL; each = each->next) {
        if (each->handler == end_route && ((request_route *)each->data)->request == r) {
            route = each->data;
        }
    }
    return route;
}

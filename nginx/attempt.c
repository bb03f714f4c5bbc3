#include "attempt.h"

#include "route.h"

static ngx_http_output_header_filter_pt next_header_filter;

/* ---- Trials: once a mark has run out, one request tests the node, and the rest stay away ---- */

static void begin_trial(request_route *route) {
    node_peer *peer = route->list[0];
    route->trial = true;
    shared_move_mark(peer->seat, unix_ms() + peer->limits.fail_timeout_ms);
}

static void end_trial(request_route *route, bool replied) {
    node_peer *peer = route->list[0];
    route->trial = false;
    /* Without a reply or a failure nothing was shown, and the next request may try. */
    shared_move_mark(peer->seat, replied ? 0 : unix_ms());
    if (replied) {
        ngx_log_error(NGX_LOG_NOTICE, route->request->connection->log, 0,
                      "rondo: node %V is up again", &peer->label);
    }
}

static ngx_int_t notice_reply(ngx_http_request_t *r) {
    request_route *route = ngx_http_get_module_ctx(r, ngx_http_rondo_module);
    if (route != NULL && route->trial) {
        end_trial(route, true);
    }
    return next_header_filter(r);
}

void attempt_add_header_filter(void) {
    next_header_filter = ngx_http_top_header_filter;
    ngx_http_top_header_filter = notice_reply;
}

/* ---- Connecting ---- */

/* It may be spent, have left the ring, or have had its last place taken by another worker. */
static bool enter_head(const request_route *route) {
    const node_peer *peer = route->list[0];
    return route->addresses_tried < peer->address_count && peer->index != RONDO_NO_NODE &&
           shared_begin_request(peer->seat, &peer->limits);
}

/* nginx keeps these pointers until it logs the request, by when a name may have moved. */
static ngx_int_t copy_address(request_route *route, ngx_peer_connection_t *pc) {
    const peer_address *address = &route->list[0]->addresses[route->address];
    ngx_str_t *name = ngx_palloc(route->request->pool, sizeof *name + address->text_len);
    if (name == NULL) {
        return NGX_ERROR;
    }
    *name = (ngx_str_t){address->text_len, (u_char *)(name + 1)};
    ngx_memcpy(name->data, address->text, name->len);
    route->sockaddr = address->sockaddr;
    pc->name = name;
    pc->sockaddr = &route->sockaddr.sockaddr;
    pc->socklen = address->socklen;
    return NGX_OK;
}

static ngx_int_t get_peer(ngx_peer_connection_t *pc, void *data) {
    request_route *route = data;
    pc->cached = 0;
    pc->connection = NULL;
    while (route->count != 0 && !enter_head(route)) {
        route->addresses_tried = 0;
        if (route_advance(route) != NGX_OK) {
            return NGX_ERROR;
        }
    }
    if (route->count == 0) {
        pc->name = &route->balancer->upstream->block->host;
        return NGX_BUSY;
    }
    node_peer *peer = route->list[0];
    route->address = peer_choose_address(peer, &route->key, unix_ms());
    if (copy_address(route, pc) != NGX_OK) {
        shared_end_request(peer->seat);
        return NGX_ERROR;
    }
    if (route->last_node) {
        /* So that nginx passes on this node's reply, rather than dropping it for a retry. */
        pc->tries = ngx_min(pc->tries, peer->address_count - route->addresses_tried);
    }
    if (peer->marked) {
        begin_trial(route);
    }
    return NGX_OK;
}

/* ---- Outcomes ---- */

/* A server may close an idle connection just as it is reused. That says nothing of its health. */
static bool lost_idle_connection(const request_route *route, const ngx_peer_connection_t *pc) {
    const ngx_connection_t *connection = pc->connection;
    return pc->cached && connection != NULL && !connection->read->timedout &&
           !connection->write->timedout && route->owner->state->bytes_received == 0;
}

static void record_failure(request_route *route, ngx_log_t *log) {
    node_peer *peer = route->list[0];
    route->trial = false;
    bool marked = shared_record_failure(peer->seat, &peer->limits, unix_ms());
    if (marked && route->balancer->roster->count > 1) {
        ngx_log_error(NGX_LOG_WARN, log, 0, "rondo: node %V is marked down for %L ms", &peer->label,
                      peer->limits.fail_timeout_ms);
    }
}

static void free_peer(ngx_peer_connection_t *pc, void *data, ngx_uint_t state) {
    request_route *route = data;
    shared_end_request(route->list[0]->seat);
    if (pc->tries > 0) {
        pc->tries--;
    }
    bool failed = (state & NGX_PEER_FAILED) != 0;
    if (!failed) {
        route->addresses_tried = SIZE_MAX; /* a retry, as after a 404, is for another node */
    } else if (!route->forgiven && lost_idle_connection(route, pc)) {
        route->forgiven = true;
    } else {
        route->addresses_tried++;
        if (peer_fail_address(route->list[0], route->address, unix_ms())) {
            record_failure(route, pc->log);
        }
    }
    if (route->trial) {
        end_trial(route, !failed && route->owner->headers_in.status_n != 0);
    }
}

static ngx_int_t set_session(ngx_peer_connection_t *pc, void *data) {
    const request_route *route = data;
    return peer_resume_tls(route->list[0], pc->connection);
}

static void save_session(ngx_peer_connection_t *pc, void *data) {
    const request_route *route = data;
    peer_remember_tls(route->list[0], pc->connection);
}

ngx_int_t attempt_init(ngx_http_request_t *r, ngx_http_upstream_srv_conf_t *block) {
    const rondo_upstream *upstream = ngx_http_conf_upstream_srv_conf(block, ngx_http_rondo_module);
    request_route *route = route_begin(r, upstream);
    if (route == NULL) {
        return NGX_ERROR;
    }
    ngx_peer_connection_t *pc = &r->upstream->peer;
    pc->data = route;
    pc->tries = upstream->balancer->tries;
    pc->get = get_peer;
    pc->free = free_peer;
    pc->set_session = set_session;
    pc->save_session = save_session;
    return NGX_OK;
}

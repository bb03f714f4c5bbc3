#include "variables.h"

#include "base/support.h"
#include "route.h"

#define FINGERPRINT_DIGITS 16

/* The block that `proxy_pass` names, outright or through variables. */
static const ngx_http_upstream_srv_conf_t *named_block(ngx_http_request_t *r) {
    if (r->upstream->resolved == NULL) {
        return r->upstream->conf->upstream;
    }
    const ngx_http_upstream_resolved_t *target = r->upstream->resolved;
    const ngx_http_upstream_main_conf_t *all =
        ngx_http_get_module_main_conf(r, ngx_http_upstream_module);
    ngx_http_upstream_srv_conf_t **blocks = all->upstreams.elts;
    for (ngx_uint_t i = 0; target->no_port && i < all->upstreams.nelts; i++) {
        if (blocks[i]->host.len == target->host.len &&
            ngx_strncasecmp(blocks[i]->host.data, target->host.data, target->host.len) == 0) {
            return blocks[i];
        }
    }
    return NULL;
}

/* nginx writes the headers for the upstream before it asks for a peer, so choose early for them. */
static const request_route *route_of(ngx_http_request_t *r) {
    bool about_to_connect = r->upstream != NULL && r->upstream->conf != NULL &&
                            r->upstream->peer.data == NULL && r->headers_out.status == 0;
    const ngx_http_upstream_srv_conf_t *block = about_to_connect ? named_block(r) : NULL;
    if (block != NULL && block->srv_conf != NULL) {
        const rondo_upstream *upstream =
            ngx_http_conf_upstream_srv_conf(block, ngx_http_rondo_module);
        if (upstream->block != NULL) {
            return route_begin(r, upstream);
        }
    }
    return route_find(r);
}

static ngx_int_t give(ngx_http_variable_value_t *value, const u_char *text, size_t len) {
    *value = (ngx_http_variable_value_t){
        .data = (u_char *)text, .len = len & 0xFFFFFFF, .valid = 1, .not_found = len == 0};
    return NGX_OK;
}

/* The labels at places `first` to `end` of the list, with commas between. */
static ngx_int_t give_labels(ngx_http_request_t *r, ngx_http_variable_value_t *value, size_t first,
                             size_t end) {
    const request_route *route = route_of(r);
    end = route != NULL ? min_size(end, route->count) : 0;
    if (first >= end) {
        return give(value, NULL, 0);
    }
    size_t size = 0;
    for (size_t i = first; i < end; i++) {
        size += route->list[i]->label.len + 1;
    }
    u_char *text = ngx_pnalloc(r->pool, size);
    if (text == NULL) {
        return NGX_ERROR;
    }
    u_char *at = text;
    for (size_t i = first; i < end; i++) {
        at = ngx_sprintf(at, "%V,", &route->list[i]->label);
    }
    return give(value, text, size - 1);
}

static ngx_int_t get_node(ngx_http_request_t *r, ngx_http_variable_value_t *value, uintptr_t data) {
    (void)data;
    return give_labels(r, value, 0, 1);
}

static ngx_int_t get_backups(ngx_http_request_t *r, ngx_http_variable_value_t *value,
                             uintptr_t data) {
    (void)data;
    return give_labels(r, value, 1, SIZE_MAX);
}

static ngx_int_t get_reason(ngx_http_request_t *r, ngx_http_variable_value_t *value,
                            uintptr_t data) {
    (void)data;
    const request_route *route = route_of(r);
    const char *reason = route != NULL ? route->reason : "";
    return give(value, (const u_char *)reason, strlen(reason));
}

static ngx_int_t get_fingerprint(ngx_http_request_t *r, ngx_http_variable_value_t *value,
                                 uintptr_t data) {
    (void)data;
    const request_route *route = route_of(r);
    if (route == NULL) {
        return give(value, NULL, 0);
    }
    u_char *text = ngx_pnalloc(r->pool, FINGERPRINT_DIGITS);
    if (text == NULL) {
        return NGX_ERROR;
    }
    ngx_sprintf(text, "%016xL", route->fingerprint);
    return give(value, text, FINGERPRINT_DIGITS);
}

ngx_int_t variables_add(ngx_conf_t *cf) {
    static const struct {
        ngx_str_t name;
        ngx_http_get_variable_pt get;
    } variables[] = {{ngx_string("rondo_node"), get_node},
                     {ngx_string("rondo_backups"), get_backups},
                     {ngx_string("rondo_reason"), get_reason},
                     {ngx_string("rondo_fingerprint"), get_fingerprint}};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        ngx_str_t name = variables[i].name;
        ngx_http_variable_t *variable = ngx_http_add_variable(cf, &name, NGX_HTTP_VAR_NOCACHEABLE);
        if (variable == NULL) {
            return NGX_ERROR;
        }
        variable->get_handler = variables[i].get;
    }
    return NGX_OK;
}

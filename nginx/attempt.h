/* What nginx calls as it connects to each node of a route, and what the outcomes show. */
#ifndef RONDO_NGINX_ATTEMPT_H
#define RONDO_NGINX_ATTEMPT_H

#include "module.h"

/* An upstream's `peer.init`. */
ngx_int_t attempt_init(ngx_http_request_t *r, ngx_http_upstream_srv_conf_t *block);

/* Hear of each reply at its header, since a stream or a WebSocket may not end for hours. */
void attempt_add_header_filter(void);

#endif

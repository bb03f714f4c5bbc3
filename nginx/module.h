/* The module, and what the `rondo` directive says about one upstream. */
#ifndef RONDO_NGINX_MODULE_H
#define RONDO_NGINX_MODULE_H

#include <ngx_config.h>
#include <ngx_core.h>
#include <ngx_http.h>

#include "shared.h"

#include <rondo/settings.h>

extern ngx_module_t ngx_http_rondo_module;

/* A setting given in the directive, which overrides a stored ring's own. */
typedef struct setting_override {
    const char *name;
    const char *value;
} setting_override;

typedef struct rondo_upstream {
    ngx_http_upstream_srv_conf_t *block; /* NULL in a block without the directive */
    u_char *conf_file;                   /* where the directive stands, for messages */
    ngx_uint_t conf_line;

    ngx_http_complex_value_t *key;
    ngx_http_complex_value_t *pin;
    ngx_uint_t backups;
    ngx_array_t settings; /* of setting_override */

    /* With `server` lines: the scheme and its options, and in time the nodes. */
    rondo_draft *draft;
    const char *owners_path;

    /* With a ring file. */
    const char *path;
    ngx_msec_t check_interval;
    node_limits limits;
    struct watch *watch;

    struct balancer *balancer;
} rondo_upstream;

/* Unix time, as rings and live files keep it. */
static inline int64_t unix_ms(void) {
    const ngx_time_t *now = ngx_timeofday();
    return (int64_t)now->sec * 1000 + (int64_t)now->msec;
}

#endif

/* Where nginx enters the module: the directive, the end of configuration and a worker's start. */
#include "module.h"

#include "attempt.h"
#include "balancer.h"
#include "base/support.h"
#include "directive.h"
#include "servers.h"
#include "variables.h"
#include "watch.h"

#define WARM_UP_STEP_MS 2

typedef struct main_conf {
    ngx_array_t upstreams; /* of rondo_upstream pointers */
    ngx_shm_zone_t *memory;
    bool warm;
} main_conf;

/* ---- Configuration ---- */

static void *create_main_conf(ngx_conf_t *cf) {
    main_conf *all = ngx_pcalloc(cf->pool, sizeof *all);
    if (all == NULL ||
        ngx_array_init(&all->upstreams, cf->pool, 4, sizeof(rondo_upstream *)) != NGX_OK) {
        return NULL;
    }
    return all;
}

static void *create_upstream(ngx_conf_t *cf) {
    return ngx_pcalloc(cf->pool, sizeof(rondo_upstream));
}

static void free_upstream(void *data) {
    rondo_upstream *upstream = data;
    watch_close(upstream->watch);
    balancer_clear(upstream->balancer);
    rondo_draft_free(upstream->draft);
}

static void report(const rondo_upstream *upstream, ngx_uint_t level, ngx_log_t *log,
                   const char *message) {
    ngx_log_error(level, log, 0, "rondo: upstream \"%V\": %s in %s:%ui", &upstream->block->host,
                  message, upstream->conf_file, upstream->conf_line);
}

static rondo_status open_ring(rondo_upstream *upstream, ngx_conf_t *cf, rondo_error *err) {
    if (upstream->path == NULL) {
        return servers_open(upstream, err);
    }
    if (upstream->block->servers->nelts > 1) {
        return FAIL(err, RONDO_ERR_INVALID, "it has both `server` lines and a ring file; drop one");
    }
    return watch_open(upstream, cf, err);
}

static ngx_int_t init_upstream(ngx_conf_t *cf, ngx_http_upstream_srv_conf_t *block) {
    rondo_upstream *upstream = ngx_http_conf_upstream_srv_conf(block, ngx_http_rondo_module);
    rondo_error err;
    if (open_ring(upstream, cf, &err) != RONDO_OK) {
        report(upstream, NGX_LOG_EMERG, cf->log, err.message);
        return NGX_ERROR;
    }
    const char *warning = NULL;
    for (size_t i = 0; (warning = rondo_ring_warning(upstream->balancer->roster->ring, i)); i++) {
        report(upstream, NGX_LOG_WARN, cf->log, warning);
    }
    /* `zone`, and other modules, take every upstream to have nginx's own list of peers. */
    if (ngx_http_upstream_init_round_robin(cf, block) != NGX_OK) {
        return NGX_ERROR;
    }
    block->peer.init = attempt_init;
    return NGX_OK;
}

/* nginx refuses a block without a `server`. This one is down, and nothing connects to it. */
static bool add_placeholder(ngx_http_upstream_srv_conf_t *block) {
    static struct sockaddr_in nowhere = {.sin_family = AF_INET};
    static ngx_addr_t address = {(struct sockaddr *)&nowhere, sizeof nowhere, ngx_string("rondo")};
    ngx_http_upstream_server_t *server = ngx_array_push(block->servers);
    if (server != NULL) {
        *server = (ngx_http_upstream_server_t){
            .name = address.name, .addrs = &address, .naddrs = 1, .weight = 1, .down = 1};
    }
    return server != NULL;
}

static rondo_status take_over(ngx_conf_t *cf, rondo_upstream *upstream, rondo_error *err) {
    ngx_http_upstream_srv_conf_t *block = upstream->block;
    if (block->peer.init_upstream != NULL) {
        return FAIL(
            err, RONDO_ERR_INVALID,
            "the directive must come before \"keepalive\", and be the only balancing method");
    }
    block->peer.init_upstream = init_upstream;

    main_conf *all = ngx_http_conf_get_module_main_conf(cf, ngx_http_rondo_module);
    rondo_upstream **slot = ngx_array_push(&all->upstreams);
    ngx_pool_cleanup_t *cleanup = ngx_pool_cleanup_add(cf->pool, 0);
    upstream->balancer = ngx_pcalloc(cf->pool, sizeof *upstream->balancer);
    all->memory = shared_add_zone(cf);
    if (slot == NULL || cleanup == NULL || upstream->balancer == NULL || all->memory == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    *slot = upstream;
    upstream->balancer->upstream = upstream;
    cleanup->handler = free_upstream;
    cleanup->data = upstream;

    rondo_status status = directive_read(cf, upstream, err);
    if (status == RONDO_OK && upstream->path != NULL && !add_placeholder(block)) {
        return FAIL_NO_MEMORY(err);
    }
    return status;
}

static char *read_directive(ngx_conf_t *cf, ngx_command_t *command, void *conf) {
    (void)command;
    rondo_upstream *upstream = conf;
    if (upstream->block != NULL) {
        return "is duplicate";
    }
    upstream->block = ngx_http_conf_get_module_srv_conf(cf, ngx_http_upstream_module);
    upstream->conf_file = cf->conf_file->file.name.data;
    upstream->conf_line = cf->conf_file->line;
    rondo_error err;
    if (take_over(cf, upstream, &err) != RONDO_OK) {
        report(upstream, NGX_LOG_EMERG, cf->log, err.message);
        return NGX_CONF_ERROR; // NOLINT(performance-no-int-to-ptr)
    }
    return NGX_CONF_OK;
}

/* ---- Warming up: a new worker holds proxied requests until its host names have resolved ---- */

static void resume_request(ngx_http_request_t *r) {
    if (r->connection->write->delayed) {
        if (ngx_handle_write_event(r->connection->write, 0) != NGX_OK) {
            ngx_http_finalize_request(r, NGX_HTTP_INTERNAL_SERVER_ERROR);
        }
        return;
    }
    r->write_event_handler = ngx_http_core_run_phases;
    ngx_http_core_run_phases(r);
}

static ngx_int_t hold_until_warm(ngx_http_request_t *r) {
    main_conf *all = ngx_http_get_module_main_conf(r, ngx_http_rondo_module);
    if (LIKELY(all->warm) || r->content_handler == NULL || r != r->main) {
        return NGX_DECLINED;
    }
    rondo_upstream **upstreams = all->upstreams.elts;
    for (size_t i = 0; i < all->upstreams.nelts; i++) {
        if (upstreams[i]->watch != NULL && watch_warming_up(upstreams[i]->watch)) {
            r->write_event_handler = resume_request;
            r->connection->write->delayed = 1;
            ngx_add_timer(r->connection->write, WARM_UP_STEP_MS);
            return NGX_AGAIN;
        }
    }
    all->warm = true;
    return NGX_DECLINED;
}

/* ---- Starting ---- */

static ngx_int_t finish_configuration(ngx_conf_t *cf) {
    const main_conf *all = ngx_http_conf_get_module_main_conf(cf, ngx_http_rondo_module);
    rondo_upstream **upstreams = all->upstreams.elts;
    if (all->upstreams.nelts == 0) {
        return NGX_OK;
    }
    for (size_t i = 0; i < all->upstreams.nelts; i++) {
        if (upstreams[i]->balancer->router == NULL) {
            report(upstreams[i], NGX_LOG_EMERG, cf->log,
                   "another balancing method follows the directive; drop one");
            return NGX_ERROR;
        }
    }
    ngx_http_core_main_conf_t *core = ngx_http_conf_get_module_main_conf(cf, ngx_http_core_module);
    ngx_http_handler_pt *handler = ngx_array_push(&core->phases[NGX_HTTP_PREACCESS_PHASE].handlers);
    if (handler == NULL) {
        return NGX_ERROR;
    }
    *handler = hold_until_warm;
    attempt_add_header_filter();
    return NGX_OK;
}

static ngx_int_t start_worker(ngx_cycle_t *cycle) {
    const main_conf *all = ngx_http_cycle_get_module_main_conf(cycle, ngx_http_rondo_module);
    if (all == NULL || all->memory == NULL || ngx_process == NGX_PROCESS_HELPER) {
        return NGX_OK;
    }
    rondo_upstream **upstreams = all->upstreams.elts;
    for (size_t i = 0; i < all->upstreams.nelts; i++) {
        if (!balancer_join(upstreams[i]->balancer, all->memory->data)) {
            report(upstreams[i], NGX_LOG_EMERG, cycle->log,
                   "the memory that workers share is full");
            return NGX_ERROR;
        }
        if (upstreams[i]->watch != NULL) {
            watch_start(upstreams[i]->watch);
        }
    }
    shared_clear_dead_seats(all->memory->data);
    return NGX_OK;
}

/* ---- What `load_module` looks for ---- */

static ngx_command_t commands[] = {{.name = ngx_string("rondo"),
                                    .type = NGX_HTTP_UPS_CONF | NGX_CONF_1MORE,
                                    .set = read_directive,
                                    .conf = NGX_HTTP_SRV_CONF_OFFSET},
                                   ngx_null_command};

static ngx_http_module_t context = {.preconfiguration = variables_add,
                                    .postconfiguration = finish_configuration,
                                    .create_main_conf = create_main_conf,
                                    .create_srv_conf = create_upstream};

ngx_module_t ngx_http_rondo_module = {NGX_MODULE_V1, .ctx = &context, .commands = commands,
                                      .type = NGX_HTTP_MODULE, .init_process = start_worker};

RONDO_API ngx_module_t *ngx_modules[] = {&ngx_http_rondo_module, NULL};
RONDO_API char *ngx_module_names[] = {"ngx_http_rondo_module", NULL};

#include "names.h"

#include <ngx_thread_pool.h>

#define DEFAULT_TIMEOUT_MS 30000
#define RETRY_MS 1000
#define SYSTEM_TTL_MS 5000 /* getaddrinfo() does not tell the real one */
#define MOST_THREADS 16    /* half of nginx's default pool, which also reads our files */

typedef struct name_lookup {
    ngx_thread_task_t task;
    ngx_queue_t link;
    name_service *names;
    node_peer *peer;
    /* The answer: addresses from calloc(), or a static reason why there are none. */
    peer_address *addresses;
    size_t count;
    const char *failure;
} name_lookup;

ngx_int_t names_init(name_service *names, ngx_conf_t *cf) {
    const ngx_http_core_loc_conf_t *http =
        ngx_http_conf_get_module_loc_conf(cf, ngx_http_core_module);
    /* Without the directive, nginx supplies a resolver that has no servers. */
    bool configured = http->resolver != NULL && http->resolver->connections.nelts != 0;
    names->resolver = configured ? http->resolver : NULL;
    names->timeout = http->resolver_timeout;
    ngx_conf_init_msec_value(names->timeout, DEFAULT_TIMEOUT_MS);
    ngx_queue_init(&names->waiting);
    ngx_queue_init(&names->asking);
    names->threads = ngx_thread_pool_add(cf, NULL);
    return names->threads != NULL ? NGX_OK : NGX_ERROR;
}

static void reserve_addresses(name_lookup *lookup, size_t count) {
    lookup->addresses = count != 0 ? calloc(count, sizeof *lookup->addresses) : NULL;
    lookup->failure = lookup->addresses == NULL ? "no address could be kept" : NULL;
}

static void add_address(name_lookup *lookup, const struct sockaddr *sockaddr, socklen_t socklen) {
    if (lookup->addresses != NULL) {
        peer_address *address = &lookup->addresses[lookup->count++];
        ngx_memcpy(&address->sockaddr, sockaddr, socklen);
        address->socklen = socklen;
    }
}

static void take_answer(name_lookup *lookup, int64_t valid_until_ms, ngx_log_t *log) {
    node_peer *peer = lookup->peer;
    bool failed = lookup->failure != NULL;
    if (!failed) {
        lookup->names->changed |= lookup->count != peer->address_count;
        peer_set_addresses(peer, lookup->addresses, lookup->count);
        lookup->addresses = NULL;
    } else if (!peer->lookup_failed) {
        ngx_log_error(NGX_LOG_ERR, log, 0, "rondo: the host of node %V does not resolve (%s); %s",
                      &peer->label, lookup->failure,
                      peer->address_count != 0 ? "keeping its last addresses"
                                               : "it is down until it does");
    }
    peer->lookup_failed = failed;
    peer->lookup_due_ms = failed ? unix_ms() + RETRY_MS : valid_until_ms;
}

static void free_lookup(name_lookup *lookup) {
    ngx_queue_remove(&lookup->link);
    lookup->peer->looking_up = false;
    peer_release(lookup->peer);
    free(lookup->addresses);
    free(lookup);
}

static void free_lookups(ngx_queue_t *lookups) {
    for (ngx_queue_t *link = ngx_queue_head(lookups); link != lookups;) {
        name_lookup *lookup = ngx_queue_data(link, name_lookup, link);
        link = ngx_queue_next(link);
        free_lookup(lookup);
    }
}

void names_close(name_service *names) {
    free_lookups(&names->waiting);
    free_lookups(&names->asking);
}

static void finish(name_lookup *lookup, int64_t valid_until_ms) {
    take_answer(lookup, valid_until_ms, ngx_cycle->log);
    free_lookup(lookup);
}

static void fail(name_lookup *lookup, const char *failure) {
    lookup->failure = failure;
    finish(lookup, 0);
}

/* ---- nginx's resolver ---- */

static void resolver_answered(ngx_resolver_ctx_t *query) {
    name_lookup *lookup = query->data;
    if (query->state != NGX_OK) {
        lookup->failure = ngx_resolver_strerror(query->state);
    } else {
        reserve_addresses(lookup, query->naddrs);
        for (ngx_uint_t i = 0; i < query->naddrs; i++) {
            add_address(lookup, query->addrs[i].sockaddr, query->addrs[i].socklen);
        }
    }
    /* The resolver answers from its cache up to and including the second `valid`. */
    int64_t valid_until_ms = ((int64_t)query->valid + 1) * 1000;
    ngx_resolve_name_done(query);
    finish(lookup, valid_until_ms);
}

static void ask_resolver(name_lookup *lookup) {
    ngx_queue_insert_tail(&lookup->names->asking, &lookup->link);
    ngx_resolver_ctx_t *query = ngx_resolve_start(lookup->names->resolver, NULL);
    if (query == NULL) {
        fail(lookup, "out of memory");
        return;
    }
    query->name = (ngx_str_t){strlen(lookup->peer->host), (u_char *)lookup->peer->host};
    query->handler = resolver_answered;
    query->data = lookup;
    query->timeout = lookup->names->timeout;
    query->cancelable = 1;
    if (ngx_resolve_name(query) != NGX_OK) {
        fail(lookup, "the resolver refused the name");
    }
}

/* ---- The system's resolver ---- */

/* Blocks. It reads only the peer's host, which never changes. */
static void ask_system(void *data, ngx_log_t *log) {
    (void)log;
    name_lookup *lookup = data;
    const struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    struct addrinfo *found = NULL;
    int error = getaddrinfo(lookup->peer->host, NULL, &hints, &found);
    if (error != 0) {
        lookup->failure = gai_strerror(error);
        return;
    }
    size_t count = 0;
    for (const struct addrinfo *each = found; each != NULL; each = each->ai_next) {
        count++;
    }
    reserve_addresses(lookup, count);
    for (const struct addrinfo *each = found; each != NULL; each = each->ai_next) {
        add_address(lookup, each->ai_addr, each->ai_addrlen);
    }
    freeaddrinfo(found);
}

static void start_waiting_lookups(name_service *names) {
    while (names->busy_threads < MOST_THREADS && !ngx_queue_empty(&names->waiting)) {
        name_lookup *lookup = ngx_queue_data(ngx_queue_head(&names->waiting), name_lookup, link);
        ngx_queue_remove(&lookup->link);
        ngx_queue_insert_tail(&names->asking, &lookup->link);
        if (ngx_thread_task_post(names->threads, &lookup->task) == NGX_OK) {
            names->busy_threads++;
        } else {
            fail(lookup, "the thread pool is full");
        }
    }
}

static void system_answered(ngx_event_t *event) {
    name_lookup *lookup = event->data;
    name_service *names = lookup->names;
    names->busy_threads--;
    finish(lookup, unix_ms() + SYSTEM_TTL_MS);
    start_waiting_lookups(names);
}

static void queue_for_system(name_lookup *lookup) {
    lookup->task.ctx = lookup;
    lookup->task.handler = ask_system;
    lookup->task.event.data = lookup;
    lookup->task.event.handler = system_answered;
    /* A ring may be waiting for a first answer, so those go ahead of renewals. */
    if (lookup->peer->lookup_due_ms == 0) {
        ngx_queue_insert_head(&lookup->names->waiting, &lookup->link);
    } else {
        ngx_queue_insert_tail(&lookup->names->waiting, &lookup->link);
    }
    start_waiting_lookups(lookup->names);
}

void names_look_up_now(name_service *names, ring_roster *roster, ngx_log_t *log) {
    for (size_t i = 0; names->resolver == NULL && i < roster->count; i++) {
        name_lookup lookup = {.names = names, .peer = roster->peers[i]};
        if (lookup.peer->host != NULL) {
            ask_system(&lookup, log);
            take_answer(&lookup, unix_ms() + SYSTEM_TTL_MS, log);
        }
    }
}

/* ---- Keeping them fresh ---- */

static void look_up(name_service *names, node_peer *peer) {
    name_lookup *lookup = calloc(1, sizeof *lookup);
    if (lookup == NULL) {
        return; /* it stays due */
    }
    lookup->names = names;
    lookup->peer = peer_retain(peer);
    peer->looking_up = true;
    if (names->resolver != NULL) {
        ask_resolver(lookup);
    } else {
        queue_for_system(lookup);
    }
}

bool names_refresh(name_service *names, ring_roster *roster) {
    bool answered = true;
    for (size_t i = 0; roster->named != 0 && i < roster->count; i++) {
        node_peer *peer = roster->peers[i];
        if (peer->host == NULL) {
            continue;
        }
        if (!peer->looking_up && peer->lookup_due_ms <= unix_ms()) {
            look_up(names, peer);
        }
        answered &= peer->lookup_due_ms != 0 || peer->address_count != 0;
    }
    return answered;
}

#include "shared.h"

#include "module.h"

/* Enough for the largest ring on 24 workers during a reload. Only pages in use take memory. */
#define ZONE_BYTES ((size_t)256 << 20)

struct shared_zone {
    ngx_slab_pool_t *pool;
    ngx_rbtree_t records;
    ngx_rbtree_node_t sentinel;
    ngx_queue_t seats;
    ngx_atomic_t reloading; /* from a reload until its first worker has its seats */
};

static ngx_int_t init_zone(ngx_shm_zone_t *memory, void *before_reload) {
    if (before_reload != NULL) {
        ((shared_zone *)before_reload)->reloading = true;
        memory->data = before_reload;
        return NGX_OK;
    }
    ngx_slab_pool_t *pool = (ngx_slab_pool_t *)memory->shm.addr;
    shared_zone *zone = ngx_slab_calloc(pool, sizeof *zone);
    if (zone == NULL) {
        return NGX_ERROR;
    }
    zone->pool = pool;
    ngx_rbtree_init(&zone->records, &zone->sentinel, ngx_str_rbtree_insert_value);
    ngx_queue_init(&zone->seats);
    memory->data = zone;
    return NGX_OK;
}

ngx_shm_zone_t *shared_add_zone(ngx_conf_t *cf) {
    ngx_str_t name = ngx_string("ngx_http_rondo_module");
    ngx_shm_zone_t *memory = ngx_shared_memory_add(cf, &name, ZONE_BYTES, &ngx_http_rondo_module);
    if (memory != NULL) {
        memory->init = init_zone;
    }
    return memory;
}

/* ---- Seats ---- */

static shared_record *find_or_add_locked(shared_zone *zone, const uint64_t digest[3]) {
    ngx_str_t name = {sizeof(uint64_t[3]), (u_char *)digest};
    uint32_t key = (uint32_t)(digest[0] + digest[1]);
    shared_record *record = (shared_record *)ngx_str_rbtree_lookup(&zone->records, &name, key);
    if (record != NULL) {
        return record;
    }
    record = ngx_slab_calloc_locked(zone->pool, sizeof *record);
    if (record != NULL) {
        ngx_memcpy(record->digest, digest, name.len);
        record->entry.node.key = key;
        record->entry.str = (ngx_str_t){name.len, (u_char *)record->digest};
        ngx_rbtree_insert(&zone->records, &record->entry.node);
    }
    return record;
}

static shared_seat *join_locked(shared_zone *zone, shared_seat *upstream,
                                const uint64_t digest[3]) {
    shared_seat *seat = ngx_slab_alloc_locked(zone->pool, sizeof *seat);
    if (seat == NULL) {
        return NULL;
    }
    shared_record *record = find_or_add_locked(zone, digest);
    if (record == NULL) {
        ngx_slab_free_locked(zone->pool, seat);
        return NULL;
    }
    record->seats++;
    *seat = (shared_seat){.zone = zone, .record = record, .upstream = upstream, .pid = ngx_pid};
    ngx_queue_insert_tail(&zone->seats, &seat->link);
    return seat;
}

static shared_seat *join(shared_zone *zone, shared_seat *upstream, const uint64_t digest[3]) {
    ngx_shmtx_lock(&zone->pool->mutex);
    shared_seat *seat = join_locked(zone, upstream, digest);
    ngx_shmtx_unlock(&zone->pool->mutex);
    return seat;
}

shared_seat *shared_join_upstream(shared_zone *zone, const ngx_str_t *name) {
    uint64_t digest[3] = {rondo_hash(RONDO_HASH_XXH3, name->data, name->len)};
    return join(zone, NULL, digest);
}

shared_seat *shared_join_node(shared_seat *upstream, const char *identity, const char *address) {
    uint64_t digest[3] = {upstream->record->digest[0],
                          rondo_hash(RONDO_HASH_XXH3, identity, strlen(identity)),
                          rondo_hash(RONDO_HASH_XXH3, address, strlen(address))};
    return join(upstream->zone, upstream, digest);
}

/* Returns how many all workers had in flight before. */
static ngx_atomic_uint_t count(shared_seat *seat, ngx_atomic_int_t requests) {
    seat->in_flight += requests;
    return ngx_atomic_fetch_add(&seat->record->in_flight, (ngx_atomic_uint_t)requests);
}

bool shared_begin_request(shared_seat *seat, const node_limits *limits) {
    if (count(seat, 1) >= limits->max_conns && limits->max_conns != 0) {
        count(seat, -1);
        return false;
    }
    count(seat->upstream, 1);
    return true;
}

void shared_end_request(shared_seat *seat) {
    count(seat, -1);
    count(seat->upstream, -1);
}

static void drop_addresses_locked(const shared_seat *seat) {
    if (seat->record->addresses != NULL) {
        ngx_slab_free_locked(seat->zone->pool, seat->record->addresses);
    }
}

static void leave_locked(shared_seat *seat) {
    shared_zone *zone = seat->zone;
    count(seat, -seat->in_flight);
    if (--seat->record->seats == 0) {
        drop_addresses_locked(seat);
        ngx_rbtree_delete(&zone->records, &seat->record->entry.node);
        ngx_slab_free_locked(zone->pool, seat->record);
    }
    ngx_queue_remove(&seat->link);
    ngx_slab_free_locked(zone->pool, seat);
}

void shared_leave(shared_seat *seat) {
    /* A record goes with its last seat, so a worker that ends before its heirs begin leaves its. */
    if (seat == NULL || (ngx_exiting && seat->zone->reloading)) {
        return;
    }
    ngx_shmtx_t *mutex = &seat->zone->pool->mutex;
    ngx_shmtx_lock(mutex);
    leave_locked(seat);
    ngx_shmtx_unlock(mutex);
}

void shared_clear_dead_seats(shared_zone *zone) {
    ngx_pid_t pid = NGX_INVALID_PID;
    bool dead = false;
    zone->reloading = false;
    ngx_shmtx_lock(&zone->pool->mutex);
    for (ngx_queue_t *link = ngx_queue_head(&zone->seats); link != &zone->seats;) {
        shared_seat *seat = ngx_queue_data(link, shared_seat, link);
        link = ngx_queue_next(link);
        if (seat->pid != pid) {
            pid = seat->pid;
            dead = kill(pid, 0) == -1 && ngx_errno == NGX_ESRCH;
        }
        if (dead) {
            leave_locked(seat);
        }
    }
    ngx_shmtx_unlock(&zone->pool->mutex);
}

/* ---- Addresses ---- */

void shared_save_addresses(shared_seat *seat, const void *addresses, size_t bytes) {
    ngx_slab_pool_t *pool = seat->zone->pool;
    ngx_shmtx_lock(&pool->mutex);
    void *copy = ngx_slab_alloc_locked(pool, bytes);
    if (copy != NULL) {
        drop_addresses_locked(seat);
        seat->record->addresses = memcpy(copy, addresses, bytes);
        seat->record->address_bytes = bytes;
    }
    ngx_shmtx_unlock(&pool->mutex);
}

void *shared_copy_addresses(const shared_seat *seat, size_t *bytes) {
    ngx_shmtx_lock(&seat->zone->pool->mutex);
    *bytes = seat->record->address_bytes;
    void *copy = *bytes != 0 ? malloc(*bytes) : NULL;
    if (copy != NULL) {
        memcpy(copy, seat->record->addresses, *bytes);
    }
    ngx_shmtx_unlock(&seat->zone->pool->mutex);
    return copy;
}

/* ---- Failures ---- */

static failure_history *begin_change(shared_seat *seat) {
    ngx_shmtx_lock(&seat->zone->pool->mutex);
    return &seat->record->history;
}

static void end_change(shared_seat *seat) {
    ngx_atomic_fetch_add(&seat->record->version, 1);
    ngx_atomic_fetch_add(&seat->upstream->record->version, 1);
    ngx_shmtx_unlock(&seat->zone->pool->mutex);
}

ngx_atomic_uint_t shared_read_history(const shared_seat *seat, failure_history *history) {
    ngx_shmtx_lock(&seat->zone->pool->mutex);
    *history = seat->record->history;
    ngx_atomic_uint_t version = seat->record->version;
    ngx_shmtx_unlock(&seat->zone->pool->mutex);
    return version;
}

bool shared_record_failure(shared_seat *seat, const node_limits *limits, int64_t now_ms) {
    failure_history *history = begin_change(seat);
    history->latest_ms[history->total++ % RONDO_MAX_FAILURES] = now_ms;
    if (now_ms - history->streak_began_ms > limits->fail_timeout_ms) {
        history->streak_began_ms = now_ms;
        history->streak = 0;
    }
    history->streak++;

    bool was_well = history->down_until_ms == 0;
    bool down = limits->max_fails != 0 && (!was_well || history->streak >= limits->max_fails);
    history->down_until_ms = down ? now_ms + limits->fail_timeout_ms : 0;
    end_change(seat);
    return was_well && down;
}

void shared_move_mark(shared_seat *seat, int64_t down_until_ms) {
    failure_history *history = begin_change(seat);
    if (history->down_until_ms != 0) {
        history->down_until_ms = down_until_ms;
        history->streak = 0;
    }
    end_change(seat);
}

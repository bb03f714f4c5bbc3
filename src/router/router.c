/* Handles, and the snapshots that they take of the shared state. */
#include "router/router.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_LOAD_FACTOR = 1000,
    AUTO_CACHE_ENTRIES = 4096
};

/* For a catching up that brings no time: nothing has ended by then. */
static const rondo_request timeless = {.now_ms = INT64_MIN};

/* ---- Options ---- */

rondo_router_options rondo_router_defaults(void) {
    return (rondo_router_options){
        .hysteresis_mb = 64,
        .pressure_failures = 3,
        .pressure_window_ms = 10000,
        .load_floor = 4,
        .cache_entries = RONDO_CACHE_AUTO,
    };
}

static rondo_status check_options(const rondo_router_options *options, rondo_error *err) {
    if (options->pressure_failures < 1 || options->pressure_failures > RONDO_MAX_FAILURES) {
        return FAIL(err, RONDO_ERR_INVALID, "pressure takes from 1 to %d failures, not %u",
                    RONDO_MAX_FAILURES, options->pressure_failures);
    }
    if (options->pressure_window_ms == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "the pressure window must be at least 1 ms");
    }
    if (options->load_factor != 0 &&
        !(options->load_factor >= 1 && options->load_factor <= MAX_LOAD_FACTOR)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "the load factor must be from 1 to %d, such as 1.25, or 0 for no bound",
                    MAX_LOAD_FACTOR);
    }
    if (options->cache_entries > RONDO_MAX_CACHE_ENTRIES &&
        options->cache_entries != RONDO_CACHE_AUTO) {
        return FAIL(err, RONDO_ERR_INVALID, "the cache holds at most %d entries, not %u",
                    RONDO_MAX_CACHE_ENTRIES, options->cache_entries);
    }
    return RONDO_OK;
}

/* A hit beats only the hashes that are slower than the cache's own work; see bench/router. */
static uint32_t cache_capacity(const rondo_router_options *options, const rondo_ring *ring) {
    if (options->cache_entries != RONDO_CACHE_AUTO) {
        return options->cache_entries;
    }
    rondo_hash_kind kind = rondo_ring_key_hash(ring);
    bool slow = kind == RONDO_HASH_MD5 || kind == RONDO_HASH_MD5_BE || kind == RONDO_HASH_MD5_128 ||
                kind == RONDO_HASH_SHA1;
    return slow ? AUTO_CACHE_ENTRIES : 0;
}

/* ---- Memory ---- */

static void workspace_free(rondo_workspace *work) {
    rondo_view_free(&work->view);
    rondo_view_free(&work->own_view);
    rondo_ranker_free(&work->ranker);
    free(work->long_list.nodes);
    free(work->answer);
    free(work->tried);
    free(work->verdicts);
    free(work->taken);
    free(work->walk);
}

/* Free it even after a failure. */
static bool workspace_init(rondo_workspace *work, size_t nodes, size_t slots, size_t longest_list) {
    size_t room = max_size(nodes, longest_list) + 1;
    *work = (rondo_workspace){
        .nodes = nodes,
        .slots = slots,
        .longest_list = longest_list,
        .long_list.nodes = malloc(room * sizeof *work->long_list.nodes),
        .answer = malloc(room * sizeof *work->answer),
        .tried = calloc(room, sizeof *work->tried),
        .verdicts = malloc(room * sizeof *work->verdicts),
        .taken = malloc(room * sizeof *work->taken),
        .walk = malloc(room * sizeof *work->walk),
    };
    return work->long_list.nodes != NULL && work->answer != NULL && work->tried != NULL &&
           work->verdicts != NULL && work->taken != NULL && work->walk != NULL &&
           rondo_view_init(&work->view, nodes, slots) &&
           rondo_view_init(&work->own_view, nodes, slots) && rondo_ranker_init(&work->ranker, room);
}

/* Make the handle fit a roster as well as those it has had. That can cost it its snapshot. */
static bool make_room(rondo_router *router, const rondo_roster *roster,
                      const rondo_router_options *options) {
    const rondo_workspace *had = &router->work;
    size_t nodes = max_size(had->nodes, max_size(roster->count, 1));
    size_t slots = max_size(had->slots, roster->slots != NULL ? roster->ring->arc_count : 0);
    size_t longest_list = max_size(had->longest_list, roster->longest_list);
    if (nodes > had->nodes || slots > had->slots || longest_list > had->longest_list) {
        rondo_workspace work;
        if (!workspace_init(&work, nodes, slots, longest_list)) {
            workspace_free(&work);
            return false;
        }
        workspace_free(&router->work);
        router->work = work;
        router->epoch = 0;
    }
    uint32_t capacity = cache_capacity(options, roster->ring);
    router->epoch = capacity == router->cache.capacity ? router->epoch : 0;
    return rondo_cache_resize(&router->cache, capacity);
}

/* ---- Snapshots ---- */

/* What is left to do once the lock is dropped. */
typedef struct copied {
    bool view;
    bool own_view;
    rondo_roster *old_roster;
} copied;

/* Returns whether any node stands otherwise than it did in the own view. */
static bool judge_by_own_minimum(rondo_router *router, uint32_t minimum_mb) {
    const uint8_t *restrict standing = router->roster->standing;
    const uint32_t *restrict free_ram_mb = router->roster->free_ram_mb;
    uint8_t *restrict own = router->work.own_view.standing;
    uint32_t bar_mb = router->roster->layout == RONDO_LAYOUT_PARTITIONS ? 0 : minimum_mb;
    uint8_t differences = router->own_epoch != router->epoch;
    for (size_t node = 0, count = router->roster->count; node < count; node++) {
        uint8_t by_ram = free_ram_mb[node] < bar_mb ? STANDING_LOW : STANDING_GOOD;
        uint8_t judged = standing[node] <= STANDING_LOW ? by_ram : standing[node];
        differences |= own[node] ^ judged;
        own[node] = judged;
    }
    router->own_epoch = router->epoch;
    router->own_ram_revision = atomic_load(&router->shared->ram_revision);
    router->own_minimum_mb = minimum_mb;
    return differences != 0;
}

static bool copy_under_lock(rondo_router *router, const rondo_request *request, copied *got) {
    rondo_shared *shared = router->shared;
    if (request != &timeless) {
        rondo_health_age(shared, request->now_ms);
    }
    uint64_t epoch = atomic_load(&shared->epoch);
    if (router->epoch != epoch) {
        if (!make_room(router, shared->roster, &shared->options)) {
            return false;
        }
        got->view = true;
        got->old_roster = router->roster;
        router->roster = rondo_roster_retain(shared->roster);
        router->options = shared->options;
        router->epoch = epoch;
        router->own_epoch = 0;
        memcpy(router->work.view.standing, shared->roster->standing, shared->roster->count);
    }
    got->own_view = request->own_minimum && judge_by_own_minimum(router, request->min_free_ram_mb);
    return true;
}

static void plan_express_path(rondo_router *router) {
    const rondo_view *view = &router->work.view;
    bool open = router->roster->slots != NULL && router->roster->ring->tag[0] == '\0' &&
                router->cache.capacity == 0 && router->options.load_factor == 0 &&
                (view->healthy || !router->options.strict) && view->even;
    router->express_lists = roster_lists(router->roster, view);
    router->express_from_ms = open ? router->ramps_end_ms : RONDO_FOREVER;
    for (size_t replicas = 0; replicas <= MEMO_DEPTH; replicas++) {
        router->express_counts[replicas] =
            (uint8_t)min_size(replicas != 0 ? replicas : RONDO_DEFAULT_REPLICAS, view->backups);
    }
}

static void start_epoch(rondo_router *router) {
    const rondo_roster *roster = router->roster;
    rondo_view_regroup(&router->work.view, roster);
    rondo_cache_clear(&router->cache);
    router->cache.automatic = router->options.cache_entries == RONDO_CACHE_AUTO;

    bool ramps = router->options.slow_start_ms > 0 && roster->layout != RONDO_LAYOUT_PARTITIONS &&
                 roster->last_joined_ms > roster->first_joined_ms;
    router->ramps_end_ms =
        ramps ? time_after(roster->last_joined_ms, router->options.slow_start_ms) : INT64_MIN;
    plan_express_path(router);
}

rondo_status rondo_router_catch_up(rondo_router *router, const rondo_request *request,
                                   rondo_error *err) {
    copied got = {0};
    shared_lock(router->shared);
    bool done = copy_under_lock(router, request, &got);
    shared_unlock(router->shared);
    if (!done) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_roster_release(got.old_roster);
    if (got.view || got.own_view) {
        router->work.long_list.query.view = NULL;
    }
    if (got.view) {
        start_epoch(router);
    }
    if (got.own_view) {
        rondo_view_regroup(&router->work.own_view, router->roster);
    }
    return RONDO_OK;
}

/* ---- The public calls ---- */

/* Takes over the reference to `shared`, which may be NULL. `ring` is for a new one. */
static rondo_status open_handle(rondo_shared *shared, const rondo_ring *ring, rondo_router **out,
                                rondo_error *err) {
    rondo_router *router = shared != NULL ? calloc(1, sizeof *router) : NULL;
    if (router == NULL) {
        rondo_shared_release(shared);
        return FAIL_NO_MEMORY(err);
    }
    router->shared = shared;
    rondo_status status = ring != NULL ? rondo_router_set_ring(router, ring, err)
                                       : rondo_router_catch_up(router, &timeless, err);
    if (status == RONDO_OK) {
        *out = router;
    } else {
        rondo_router_free(router);
    }
    return status;
}

rondo_status rondo_router_new(const rondo_ring *ring, const rondo_router_options *options,
                              rondo_router **out, rondo_error *err) {
    *out = NULL;
    rondo_router_options chosen = options != NULL ? *options : rondo_router_defaults();
    rondo_status status = check_options(&chosen, err);
    return status == RONDO_OK ? open_handle(rondo_shared_new(&chosen), ring, out, err) : status;
}

rondo_status rondo_router_share(const rondo_router *router, rondo_router **out, rondo_error *err) {
    *out = NULL;
    return open_handle(rondo_shared_retain(router->shared), NULL, out, err);
}

void rondo_router_free(rondo_router *router) {
    if (router == NULL) {
        return;
    }
    workspace_free(&router->work);
    rondo_cache_resize(&router->cache, 0);
    rondo_roster_release(router->roster);
    rondo_shared_release(router->shared);
    free(router);
}

rondo_router_options rondo_router_get_options(const rondo_router *router) {
    shared_lock(router->shared);
    rondo_router_options options = router->shared->options;
    shared_unlock(router->shared);
    return options;
}

/* Room was made before the change, so only another handle's change can make this fail. */
static rondo_status follow_own_change(rondo_router *router) {
    (void)rondo_router_catch_up(router, &timeless, NULL);
    return RONDO_OK;
}

rondo_status rondo_router_set_options(rondo_router *router, const rondo_router_options *options,
                                      rondo_error *err) {
    rondo_status status = check_options(options, err);
    if (status != RONDO_OK) {
        return status;
    }
    if (!make_room(router, router->roster, options)) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_shared_set_options(router->shared, options);
    return follow_own_change(router);
}

rondo_status rondo_router_set_ring(rondo_router *router, const rondo_ring *ring, rondo_error *err) {
    rondo_router_options options = rondo_router_get_options(router);
    rondo_roster *roster = rondo_roster_new(ring);
    bool ready = roster != NULL && make_room(router, roster, &options);
    if (ready) {
        rondo_shared_set_roster(router->shared, roster);
    }
    rondo_roster_release(roster);
    return ready ? follow_own_change(router) : (rondo_status)FAIL_NO_MEMORY(err);
}

rondo_status rondo_router_refresh(rondo_router *router, int64_t now_ms, rondo_error *err) {
    return router_is_current(router, now_ms)
               ? RONDO_OK
               : rondo_router_catch_up(router, &(rondo_request){.now_ms = now_ms}, err);
}

const rondo_ring *rondo_router_ring(const rondo_router *router) {
    return router->roster->ring;
}

rondo_status rondo_router_find(rondo_router *router, const char *identity, rondo_index *node,
                               rondo_error *err) {
    *node = RONDO_NO_NODE;
    /* A new snapshot after each report of a burst would make the burst quadratic. */
    if (UNLIKELY(atomic_load(&router->shared->last_swap_epoch) > router->epoch)) {
        rondo_status status = rondo_router_catch_up(router, &timeless, err);
        if (status != RONDO_OK) {
            return status;
        }
    }
    *node = rondo_roster_find(router->roster, identity);
    if (*node == RONDO_NO_NODE) {
        return FAIL(err, RONDO_ERR_NOT_FOUND, "the ring has no node '%s'", identity);
    }
    return RONDO_OK;
}

rondo_counters rondo_router_counters(const rondo_router *router) {
    rondo_shared *shared = router->shared;
    rondo_counters counters = {
        .cache_hits = router->cache.hits,
        .cache_misses = router->cache.misses,
        .cache_evictions = router->cache.evictions,
        .cache_capacity = router->cache.capacity,
    };
    shared_lock(shared);
    counters.epoch = atomic_load(&shared->epoch);
    counters.state_changes = shared->state_changes;
    counters.load = atomic_load(&shared->total_load);
    shared_unlock(shared);
    counters.cache_entries = counters.epoch == router->epoch ? router->cache.used : 0;
    return counters;
}

size_t rondo_router_cache(const rondo_router *router, rondo_cache_entry *entries, size_t most) {
    bool current = router->epoch == atomic_load(&router->shared->epoch);
    return current ? rondo_cache_list(&router->cache, entries, most) : 0;
}

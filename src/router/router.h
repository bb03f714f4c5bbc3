/* The inside of a handle. */
#ifndef RONDO_ROUTER_ROUTER_H
#define RONDO_ROUTER_ROUTER_H

#include "router/cache.h"
#include "router/rank.h"
#include "router/shared.h"

typedef struct rondo_long_list {
    rondo_query query; /* without a view if there is none */
    size_t depth;
    rondo_index *nodes;
    uint32_t count;
    rondo_reason reason;
} rondo_long_list;

/* All that a handle keeps in proportion to the ring, with room for so many nodes and slots. */
typedef struct rondo_workspace {
    size_t nodes;
    size_t slots;
    size_t longest_list;
    rondo_view view;
    rondo_view own_view; /* under a request's own minimum */
    rondo_ranker ranker;
    rondo_long_list long_list;
    rondo_index *answer;
    bool *tried;          /* per node, while a primary is chosen; else all false */
    rondo_step *verdicts; /* per node */
    rondo_step *taken;
    rondo_step *walk;
} rondo_workspace;

struct rondo_router {
    char before[CACHE_LINE_PAIR];
    rondo_shared *shared;

    /* The snapshot. */
    uint64_t epoch; /* 0 for none */
    rondo_roster *roster;
    rondo_router_options options;
    int64_t ramps_end_ms; /* from then on, every node admits all its keys */

    /* The express path of assign.c: when it opens, its memo, and its count by `replicas`. */
    int64_t express_from_ms;
    const rondo_memo *express_lists;
    uint8_t express_counts[MEMO_DEPTH + 1];

    /* What `own_view` was judged by. */
    uint64_t own_epoch;
    uint64_t own_ram_revision;
    uint32_t own_minimum_mb;

    rondo_index shortlist[MEMO_DEPTH];
    rondo_cache cache;
    rondo_workspace work;
    char after[CACHE_LINE_PAIR];
};

ALWAYS_INLINE bool router_is_current(const rondo_router *router, int64_t now_ms) {
    return now_ms < atomic_load_explicit(&router->shared->next_lift_ms, memory_order_acquire) &&
           router->epoch == atomic_load_explicit(&router->shared->epoch, memory_order_acquire);
}

ALWAYS_INLINE int64_t time_after(int64_t time_ms, uint32_t wait_ms) {
    return time_ms > RONDO_FOREVER - wait_ms ? RONDO_FOREVER : time_ms + wait_ms;
}

/* Take a new snapshot, with the view that `request` needs. */
rondo_status rondo_router_catch_up(rondo_router *router, const rondo_request *request,
                                   rondo_error *err);

#endif

/*
 * A router is a ring plus what changes by the second: health and load. It gives each key a ranked
 * list, whose head is the primary and whose rest serve as backups, spill targets and retries.
 *
 * Threads: a rondo_router is a handle, used by one thread at a time. rondo_router_share() makes
 * another on the same state. What one handle changes, the next assignment on any other obeys, and
 * each answer or batch comes from one consistent state. Between changes an assignment takes no
 * lock, unless it has a minimum of its own, and it allocates only for a new ring or cache.
 *
 * Indexes: every rondo_index, given or returned, is into rondo_router_ring(). A handle moves on to
 * a newer ring only inside the calls that return a status, so an index is good until the next of
 * those. A report on a node that has left meanwhile, or on RONDO_NO_NODE, is dropped.
 *
 * Time: the library has no clock. `now_ms` is Unix time, or any count of milliseconds that agrees
 * with the nodes' `joined_ms`. What has once grown old stays so if the clock steps back.
 *
 * Errors: any call that returns a status can also fail with RONDO_ERR_NO_MEMORY, and then changes
 * nothing.
 */
#ifndef RONDO_ROUTER_H
#define RONDO_ROUTER_H

#include <rondo/ring.h>

RONDO_BEGIN_DECLS

#define RONDO_DEFAULT_REPLICAS 3
#define RONDO_MAX_FAILURES 16 /* the length of a node's queue of failures */
#define RONDO_FOREVER INT64_MAX
#define RONDO_CACHE_AUTO UINT32_MAX
#define RONDO_MAX_CACHE_ENTRIES (1 << 24)
#define RONDO_MAX_CACHED_KEY_BYTES 88 /* longer keys, and longer lists, go round the cache */
#define RONDO_MAX_CACHED_REPLICAS 6

typedef struct rondo_router rondo_router;

/* ---- Making one ---- */

/* Start from rondo_router_defaults(), whose values are in brackets. */
typedef struct rondo_router_options {
    uint32_t min_free_ram_mb;    /* a node turns low below this [0: never] */
    uint32_t hysteresis_mb;      /* and recovers above the two together [64] */
    uint32_t pressure_failures;  /* from 1 to RONDO_MAX_FAILURES [3] */
    uint32_t pressure_window_ms; /* how long a failure counts [10,000] */
    double load_factor;          /* bounds load if not 0; from 1 to 1,000 [0] */
    uint32_t load_floor;         /* no node spills with fewer requests in flight [4] */
    uint32_t slow_start_ms;      /* how long a joining node takes to admit all its keys [0] */
    uint32_t cache_entries;      /* per handle; 0 for none [RONDO_CACHE_AUTO: while it pays] */
    bool strict;                 /* fail when the owner is down, with no stand-in [false] */
} rondo_router_options;

RONDO_API rondo_router_options rondo_router_defaults(void);

/*
 * Make a router, which takes its own reference to `ring`. `options` may be NULL. The caller frees
 * `*out`, which is NULL on failure.
 * Errors: RONDO_ERR_INVALID for an option out of range.
 */
RONDO_API rondo_status rondo_router_new(const rondo_ring *ring, const rondo_router_options *options,
                                        rondo_router **out, rondo_error *err);

/*
 * Make another handle, with a cache of its own, for another thread. This call alone is safe while
 * `router` is in use elsewhere. The caller frees `*out`, which is NULL on failure.
 */
RONDO_API rondo_status rondo_router_share(const rondo_router *router, rondo_router **out,
                                          rondo_error *err);

/* Handles may be freed in any order; the last takes the state with it. NULL is allowed. */
RONDO_API void rondo_router_free(rondo_router *router);

RONDO_API rondo_router_options rondo_router_get_options(const rondo_router *router);

/*
 * Change the options, and judge the latest reports and failures by them.
 * Errors: RONDO_ERR_INVALID for an option out of range.
 */
RONDO_API rondo_status rondo_router_set_options(rondo_router *router,
                                                const rondo_router_options *options,
                                                rondo_error *err);

/* Swap the ring. A node whose identity is in both keeps its health, its load and its leases. */
RONDO_API rondo_status rondo_router_set_ring(rondo_router *router, const rondo_ring *ring,
                                             rondo_error *err);

/* Catch up with other handles and with the time, as each assignment does by itself. */
RONDO_API rondo_status rondo_router_refresh(rondo_router *router, int64_t now_ms, rondo_error *err);

/* The ring that this handle's indexes are into; borrowed, and good for as long as they are. */
RONDO_API const rondo_ring *rondo_router_ring(const rondo_router *router);

/*
 * Catch up with the newest ring and find a node in it, as rondo_draft_find() does.
 * Errors: RONDO_ERR_NOT_FOUND, with `*node` set to RONDO_NO_NODE.
 */
RONDO_API rondo_status rondo_router_find(rondo_router *router, const char *identity,
                                         rondo_index *node, rondo_error *err);

/* ---- Assigning ---- */

typedef enum rondo_reason {
    /* Why a node was taken. */
    RONDO_REASON_OWNER,
    RONDO_REASON_BACKUP,
    RONDO_REASON_STAND_IN,       /* the owner is down, draining or already tried */
    RONDO_REASON_PINNED,         /* the caller named it */
    RONDO_REASON_SPILL,          /* those before it are over their load bounds */
    RONDO_REASON_PREVIOUS_OWNER, /* the owner is joining and does not admit the key yet */
    RONDO_REASON_LOW_RAM_BACKUP, /* low on RAM, but nothing better is left */
    RONDO_REASON_LAST_RESORT,    /* joining or under pressure, but nothing else is left */
    RONDO_REASON_FALLBACK,       /* holds a partition for an owner that is down or draining */
    /* Why it was passed over. */
    RONDO_REASON_DOWN,
    RONDO_REASON_DRAINING,
    RONDO_REASON_PRESSURE,
    RONDO_REASON_LOW_RAM,
    RONDO_REASON_SAME_ZONE,
    RONDO_REASON_OVERLOADED, /* passed over as the primary; it can still be a backup */
    RONDO_REASON_JOINING,
    RONDO_REASON_TRIED,
    RONDO_REASON_NOT_NEEDED,  /* the list was full */
    RONDO_REASON_UNKNOWN_PIN, /* the ring has no such node */
    RONDO_REASONS
} rondo_reason;

/* A static name for programs, such as "stand_in", and a static phrase for people. */
RONDO_API const char *rondo_reason_name(rondo_reason reason);
RONDO_API const char *rondo_reason_text(rondo_reason reason);

/*
 * Requests in flight as the caller counts them, used in place of the router's own counts. This is
 * how processes share load: keep the counts in shared memory by identity, so that they outlive a
 * swap, and in a row per process, so that the row of one that crashed can be cleared.
 */
typedef struct rondo_loads {
    uint64_t total;
    uint64_t (*of)(void *context, rondo_index node); /* must not call the router */
    void *context;
} rondo_loads;

/* All zeros is a valid request. */
typedef struct rondo_request {
    int64_t now_ms;
    size_t replicas;  /* the primary included; 0 for the default; at most RONDO_MAX_NODES */
    const char *pin;  /* identity or address of the node that has the key's state; or NULL */
    bool own_minimum; /* judge RAM by the next field alone, without hysteresis or cache */
    uint32_t min_free_ram_mb;
    const rondo_loads *loads; /* or NULL */
    const rondo_index *tried; /* for a retry: nodes to leave out, pinned or not */
    size_t tried_count;
} rondo_request;

typedef struct rondo_assignment {
    const rondo_index *nodes; /* the primary, then backups; borrowed, as indexes are */
    size_t count;             /* fewer than asked for when too few nodes qualify */
    rondo_reason reason;      /* why the primary was taken */
    bool cached;
} rondo_assignment;

/*
 * Give a key its primary and backups. A shorter list is the start of a longer one.
 *
 * On a partition ring the list is the preference list for that many replicas, in which a node can
 * repeat. Zones, RAM, pressure and slow start leave it alone; pins and bounded load apply.
 *
 * Errors, on which `out->count` is 0:
 *   RONDO_ERR_EMPTY       the ring has no nodes
 *   RONDO_ERR_ALL_DOWN    every node is down or draining, or a retry has come to the list's end
 *   RONDO_ERR_OWNER_DOWN  the router is strict, the owner is down or tried, and no pin holds
 *   RONDO_ERR_LIMIT       the key is too long, or there are too many replicas
 */
RONDO_API rondo_status rondo_router_assign(rondo_router *router, const void *key, size_t len,
                                           const rondo_request *request, rondo_assignment *out,
                                           rondo_error *err);

/*
 * The same for `count` keys under one request, hashed across vector lanes and without the cache.
 * Key i's list begins at `nodes[i * replicas]` and is padded with RONDO_NO_NODE. `reasons` gets
 * the reason for each primary, and may be NULL.
 *
 * Errors: as above. After RONDO_ERR_OWNER_DOWN and RONDO_ERR_ALL_DOWN every list has still been
 * written, and those of the keys that failed are empty, with RONDO_REASON_DOWN.
 */
RONDO_API rondo_status rondo_router_assign_batch(rondo_router *router, const rondo_key *keys,
                                                 size_t count, const rondo_request *request,
                                                 rondo_index *nodes, rondo_reason *reasons,
                                                 rondo_error *err);

/* The same for hashes from rondo_ring_hash(). Outside slow start, one arc has one list. */
RONDO_API rondo_status rondo_router_assign_hashed_batch(rondo_router *router,
                                                        const uint64_t *hashes, size_t count,
                                                        const rondo_request *request,
                                                        rondo_index *nodes, rondo_reason *reasons,
                                                        rondo_error *err);

/* ---- Reasons ---- */

typedef struct rondo_step {
    rondo_index node;
    int32_t place; /* in the assignment, 0 being the primary; -1 if the node was skipped */
    rondo_reason reason;
} rondo_step;

/* The arrays are borrowed until the handle's next call that returns a status. */
typedef struct rondo_explanation {
    uint64_t hash;
    uint64_t epoch;
    const rondo_step *taken; /* the assignment, primary first */
    size_t taken_count;
    const rondo_step *walk; /* the key's order, as far as it had a bearing */
    size_t walk_count;
    rondo_step pin; /* what became of the pin, if the request had one */
} rondo_explanation;

/*
 * Assign a key, without the cache, and say why each node was taken or skipped.
 * Errors: as rondo_router_assign(). After RONDO_ERR_ALL_DOWN and RONDO_ERR_OWNER_DOWN the walk is
 * still filled in.
 */
RONDO_API rondo_status rondo_router_explain(rondo_router *router, const void *key, size_t len,
                                            const rondo_request *request, rondo_explanation *out,
                                            rondo_error *err);

/* ---- Health: none of these allocates or fails ---- */

RONDO_API void rondo_router_report_ram(rondo_router *router, rondo_index node, uint32_t free_ram_mb,
                                       int64_t now_ms);
RONDO_API void rondo_router_record_failure(rondo_router *router, rondo_index node, int64_t now_ms);

/* A mark is apart from the state that the ring gives a node; either one makes it down. */
RONDO_API void rondo_router_mark_down(rondo_router *router, rondo_index node);
RONDO_API void rondo_router_mark_up(rondo_router *router, rondo_index node);

/* Plain values, fit for a file or shared memory. All zeros is a node of which nothing is known. */
typedef struct rondo_health {
    int64_t down_until_ms;     /* 0 if it is not marked down; RONDO_FOREVER for a plain mark */
    int64_t pressure_until_ms; /* 0 if it is not under pressure */
    bool ram_reported;
    bool low_ram;
    uint32_t free_ram_mb;
    int64_t ram_reported_ms;
    uint32_t failure_count;
    int64_t failures_ms[RONDO_MAX_FAILURES]; /* those that still count, oldest first */
} rondo_health;

/* A node's health at `now_ms`. */
RONDO_API rondo_health rondo_router_health(rondo_router *router, rondo_index node, int64_t now_ms);

/*
 * Replace a node's health with values from another router, or made up. They are taken as they are,
 * so `low_ram` holds whatever this router's minimum, and a mark with an end lifts by itself.
 */
RONDO_API void rondo_router_set_health(rondo_router *router, rondo_index node,
                                       const rondo_health *health);

/* ---- Load: a node's load is its open leases plus its last report ---- */

typedef uint64_t rondo_lease; /* 0 is none */

/* Count one more request in flight. Threads that assign at once can each pass a bound by one. */
RONDO_API rondo_lease rondo_router_acquire(rondo_router *router, rondo_index node);

/* End a lease, once, on any handle and after any number of swaps. */
RONDO_API void rondo_router_release(rondo_router *router, rondo_lease lease);

/* Say how many requests a node has in flight that hold no lease. */
RONDO_API void rondo_router_report_load(rondo_router *router, rondo_index node, uint32_t in_flight);

RONDO_API uint64_t rondo_router_load(const rondo_router *router, rondo_index node);

/* ---- Counters and the cache ---- */

typedef struct rondo_counters {
    uint64_t epoch;         /* grows whenever a list may have changed */
    uint64_t state_changes; /* times that a node turned low, down or under pressure, or back */
    uint64_t load;          /* of all nodes together */
    /* This handle's cache. */
    uint64_t cache_hits;
    uint64_t cache_misses;
    uint64_t cache_evictions;
    size_t cache_entries;
    size_t cache_capacity;
} rondo_counters;

/* Refresh first, to count what time alone has changed. */
RONDO_API rondo_counters rondo_router_counters(const rondo_router *router);

/* Borrowed until the handle's next call that returns a status. */
typedef struct rondo_cache_entry {
    rondo_key key;
    const rondo_index *nodes;
    size_t count;
} rondo_cache_entry;

/* Write up to `most` entries of the cache, the most recently used first. Returns how many. */
RONDO_API size_t rondo_router_cache(const rondo_router *router, rondo_cache_entry *entries,
                                    size_t most);

RONDO_END_DECLS

#endif

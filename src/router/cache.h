/* Ranked lists by key, of which the least recently used makes way. One thread's own. */
#ifndef RONDO_ROUTER_CACHE_H
#define RONDO_ROUTER_CACHE_H

#include <rondo/router.h>

/* Two cache lines. Links are places in `lines`, where 0 is the head of the recency list. */
typedef struct rondo_cache_line {
    uint32_t newer;
    uint32_t older;
    uint32_t next_in_bucket;
    uint32_t digest;

    /* The caller's to fill in. */
    uint64_t hash;
    rondo_index nodes[RONDO_MAX_CACHED_REPLICAS];
    uint8_t count;
    uint8_t depth; /* how many nodes were asked for */
    uint8_t reason;

    uint8_t key_len;
    unsigned char key[RONDO_MAX_CACHED_KEY_BYTES];
} rondo_cache_line;

typedef struct rondo_cache {
    rondo_cache_line *lines;
    uint32_t *buckets;
    uint32_t bucket_mask;
    uint32_t capacity;
    uint32_t used;
    bool automatic;        /* it rests whenever it does not pay */
    uint32_t trial_length; /* lookups since it was last judged */
    uint32_t trial_hits;
    uint32_t rest; /* lookups still to go round it */
    uint64_t hits;
    uint64_t misses;
    uint64_t evictions;
} rondo_cache;

/* A new capacity empties the cache and keeps its counters. On failure nothing changes. */
bool rondo_cache_resize(rondo_cache *cache, uint32_t capacity);
void rondo_cache_clear(rondo_cache *cache);

/* Whether the next lookup should use the cache. */
static inline bool cache_is_awake(rondo_cache *cache) {
    if (cache->automatic && cache->rest > 0) {
        cache->rest--;
        return false;
    }
    return cache->capacity > 0;
}

/*
 * The line for a key, now the most recent. Unless its `depth` is at least the one given, this was
 * a miss, and the caller fills it in. The cache has some capacity, and the key fits a line.
 */
rondo_cache_line *rondo_cache_touch(rondo_cache *cache, const void *key, size_t len, size_t depth);

size_t rondo_cache_list(const rondo_cache *cache, rondo_cache_entry *entries, size_t most);

#endif

#include "router/cache.h"

#include "hash/xxh3.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKETS_PER_LINE = 4, /* short chains make the branches predictable */
    TRIALS_PER_REST = 32
};

bool rondo_cache_resize(rondo_cache *cache, uint32_t capacity) {
    if (capacity == cache->capacity) {
        return true;
    }
    uint32_t bucket_count = 1;
    while (bucket_count < capacity * BUCKETS_PER_LINE) {
        bucket_count *= 2;
    }
    rondo_cache_line *lines = capacity > 0 ? calloc(capacity + 1, sizeof *lines) : NULL;
    uint32_t *buckets = capacity > 0 ? calloc(bucket_count, sizeof *buckets) : NULL;
    if (capacity > 0 && (lines == NULL || buckets == NULL)) {
        free(lines);
        free(buckets);
        return false;
    }
    free(cache->lines);
    free(cache->buckets);
    cache->lines = lines;
    cache->buckets = buckets;
    cache->bucket_mask = bucket_count - 1;
    cache->capacity = capacity;
    cache->used = cache->trial_length = cache->trial_hits = 0;
    return true;
}

static uint32_t *bucket_of(const rondo_cache *cache, uint32_t digest) {
    return &cache->buckets[digest & cache->bucket_mask];
}

void rondo_cache_clear(rondo_cache *cache) {
    if (cache->used == 0) {
        return;
    }
    for (; cache->used > 0; cache->used--) {
        *bucket_of(cache, cache->lines[cache->used].digest) = 0;
    }
    cache->lines[0].newer = cache->lines[0].older = 0;
}

static void leave_recency_list(rondo_cache_line *lines, uint32_t at) {
    lines[lines[at].newer].older = lines[at].older;
    lines[lines[at].older].newer = lines[at].newer;
}

static void become_most_recent(rondo_cache_line *lines, uint32_t at) {
    lines[at].newer = 0;
    lines[at].older = lines[0].older;
    lines[lines[0].older].newer = at;
    lines[0].older = at;
}

static uint32_t evict(rondo_cache *cache) {
    uint32_t oldest = cache->lines[0].newer;
    uint32_t *link = bucket_of(cache, cache->lines[oldest].digest);
    while (*link != oldest) {
        link = &cache->lines[*link].next_in_bucket;
    }
    *link = cache->lines[oldest].next_in_bucket;
    leave_recency_list(cache->lines, oldest);
    cache->evictions++;
    return oldest;
}

static uint32_t add(rondo_cache *cache, uint32_t digest, const void *key, size_t len) {
    uint32_t at = cache->used < cache->capacity ? ++cache->used : evict(cache);
    rondo_cache_line *line = &cache->lines[at];
    line->digest = digest;
    line->depth = 0;
    line->key_len = (uint8_t)len;
    memcpy(line->key, key, len);
    line->next_in_bucket = *bucket_of(cache, digest);
    *bucket_of(cache, digest) = at;
    return at;
}

static bool holds(const rondo_cache_line *line, uint32_t digest, const void *key, size_t len) {
    return line->digest == digest && line->key_len == len && memcmp(line->key, key, len) == 0;
}

/*
 * A hit saves about twice what a miss costs, and a mix of the two upsets the processor's guesses.
 * A trial is long enough for keys that fit the cache to pass it from cold.
 */
static void judge(rondo_cache *cache, bool hit) {
    cache->trial_hits += hit;
    if (++cache->trial_length == 4 * cache->capacity) {
        bool pays = 5 * cache->trial_hits >= 3 * cache->trial_length;
        cache->rest = pays ? 0 : TRIALS_PER_REST * cache->trial_length;
        cache->trial_hits = cache->trial_length = 0;
    }
}

rondo_cache_line *rondo_cache_touch(rondo_cache *cache, const void *key, size_t len, size_t depth) {
    key = len > 0 ? key : "";
    uint32_t digest = (uint32_t)XXH3_64bits(key, len);
    uint32_t at = *bucket_of(cache, digest);
    while (at != 0 && !holds(&cache->lines[at], digest, key, len)) {
        at = cache->lines[at].next_in_bucket;
    }
    if (at != 0) {
        leave_recency_list(cache->lines, at);
    } else {
        at = add(cache, digest, key, len);
    }
    become_most_recent(cache->lines, at);
    bool hit = cache->lines[at].depth >= depth;
    cache->hits += hit;
    cache->misses += !hit;
    if (cache->automatic) {
        judge(cache, hit);
    }
    return &cache->lines[at];
}

size_t rondo_cache_list(const rondo_cache *cache, rondo_cache_entry *entries, size_t most) {
    size_t count = 0;
    for (uint32_t at = 0; count < most && count < cache->used; count++) {
        at = cache->lines[at].older;
        const rondo_cache_line *line = &cache->lines[at];
        entries[count] = (rondo_cache_entry){{line->key, line->key_len}, line->nodes, line->count};
    }
    return count;
}

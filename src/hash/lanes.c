#include "hash/lanes.h"

#include "base/support.h"

#include <string.h>

enum {
    CHUNK = 1024, /* keys sorted at a time */
    CLASS_BYTES = 16,
    CLASSES = 64,
    FEWEST_KEYS = 5,
    LONGEST_KEY = 1 << 20 /* keeps a length in bits within a lane */
};

/* Each kernel has twice the lanes of the one before. */
static size_t group_of(rondo_kernel kernel) {
    return (size_t)WAYS * 4 << kernel;
}

static size_t result_bytes(const lanes_hash *hash) {
    return hash->one_wide == NULL ? sizeof(uint64_t) : WIDE_RESULT_BYTES;
}

static void run_one(const lanes_hash *hash, const rondo_key *key, uint8_t *result) {
    if (hash->one_wide == NULL) {
        uint64_t value = hash->one != NULL ? hash->one(key->bytes, key->len)
                                           : hash->one_after(hash->prefix, key->bytes, key->len);
        memcpy(result, &value, sizeof value);
    } else {
        hash->one_wide(key->bytes, key->len, result);
    }
}

/* Hash a group that may have only its first `count` keys. */
static void run_group(const lanes_hash *hash, rondo_kernel kernel, const lanes_group *group,
                      size_t count, uint8_t *results) {
    if (count < FEWEST_KEYS || group->longest > LONGEST_KEY) {
        for (size_t i = 0; i < count; i++) {
            run_one(hash, &group->keys[i], results + i * result_bytes(hash));
        }
    } else if (count == group_of(kernel)) {
        hash->many[kernel](group, results);
    } else {
        rondo_key padded[MAX_GROUP];
        uint8_t all_results[MAX_GROUP * WIDE_RESULT_BYTES];
        for (size_t i = 0; i < group_of(kernel); i++) {
            padded[i] = group->keys[i < count ? i : 0];
        }
        hash->many[kernel](&(lanes_group){padded, group->longest, padded, hash->prefix},
                           all_results);
        memcpy(results, all_results, count * result_bytes(hash));
    }
}

/* At least the longest length. Most groups are short, and an OR is quicker than a maximum. */
static size_t longest_of(const rondo_key *keys, size_t count) {
    size_t last_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        last_bytes |= keys[i].len - 1;
    }
    if (last_bytes < ROW_BYTES) {
        return last_bytes + 1;
    }
    size_t longest = 0;
    for (size_t i = 0; i < count; i++) {
        longest = max_size(longest, keys[i].len);
    }
    return longest;
}

static size_t class_of(const rondo_key *key) {
    return min_size(key->len / CLASS_BYTES, CLASSES - 1);
}

/* A group takes as long as its longest key, so sort the keys by length first. */
static void run_sorted(const lanes_hash *hash, rondo_kernel kernel, const rondo_key *keys,
                       size_t count, uint8_t *results) {
    uint16_t starts[CLASSES + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        starts[class_of(&keys[i]) + 1]++;
    }
    for (size_t i = 0; i < CLASSES; i++) {
        starts[i + 1] += starts[i];
    }
    uint16_t sorted[CHUNK];
    for (size_t i = 0; i < count; i++) {
        sorted[starts[class_of(&keys[i])]++] = (uint16_t)i;
    }
    for (size_t first = 0; first < count; first += group_of(kernel)) {
        size_t size = min_size(group_of(kernel), count - first);
        rondo_key group[MAX_GROUP];
        uint8_t group_results[MAX_GROUP * WIDE_RESULT_BYTES];
        for (size_t i = 0; i < size; i++) {
            group[i] = keys[sorted[first + i]];
        }
        run_group(hash, kernel, &(lanes_group){group, longest_of(group, size), group, hash->prefix},
                  size, group_results);
        for (size_t i = 0; i < size; i++) {
            for (size_t at = 0; at < result_bytes(hash); at += sizeof(uint64_t)) {
                memcpy(results + sorted[first + i] * result_bytes(hash) + at,
                       group_results + i * result_bytes(hash) + at, sizeof(uint64_t));
            }
        }
    }
}

static bool lengths_differ(const rondo_key *keys, size_t count, size_t longest) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += keys[i].len;
    }
    return longest * count - total > ROW_BYTES * count;
}

void rondo_lanes_run(const lanes_hash *hash, const rondo_key *keys, size_t count, void *results) {
    rondo_kernel kernel = rondo_kernel_active();
    for (size_t first = 0, size = 0; first < count; first += size) {
        uint8_t *to = (uint8_t *)results + first * result_bytes(hash);
        size = min_size(group_of(kernel), count - first);
        size_t longest = longest_of(keys + first, size);
        if (longest > ROW_BYTES && lengths_differ(keys + first, size, longest)) {
            size = min_size(CHUNK, count - first);
            run_sorted(hash, kernel, keys + first, size, to);
        } else {
            const rondo_key *next = keys + first + (count - first >= 2 * size ? size : 0);
            run_group(hash, kernel, &(lanes_group){keys + first, longest, next, hash->prefix}, size,
                      to);
        }
    }
}

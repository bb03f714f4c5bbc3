/* Riak Core's `chash` operations, with errors where it would crash or do nothing. */
#include "ring/partitions/chash.h"

#include "base/random.h"
#include "base/support.h"
#include "ring/partitions/wide.h"

#include <stdlib.h>
#include <string.h>

static const rondo_wide ring_top = {{1}};

static rondo_status check_limit(size_t partitions, rondo_error *err) {
    if (partitions > RONDO_MAX_POINTS) {
        return FAIL(err, RONDO_ERR_LIMIT, "a ring may have at most %d partitions",
                    RONDO_MAX_POINTS);
    }
    return RONDO_OK;
}

rondo_status rondo_owner_count_check(size_t count, rondo_error *err) {
    if (count <= RONDO_MAX_POINTS && !is_power_of_two(count)) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "there are %zu owners; give one for each partition, a power of two in all",
                    count);
    }
    return check_limit(count, err);
}

rondo_status rondo_chash_increment(size_t partitions, rondo_wide *increment, rondo_error *err) {
    if (partitions == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "a ring needs at least one partition");
    }
    rondo_status status = check_limit(partitions, err);
    if (status == RONDO_OK) {
        *increment = ring_top;
        rondo_words_divide(increment->words, WIDE_WORDS, (uint32_t)partitions);
    }
    return status;
}

/* ---- Reading ---- */

size_t rondo_chash_partitions(const rondo_chash *chash) {
    return chash->partitions;
}

size_t rondo_chash_size(const rondo_chash *chash) {
    return chash->size;
}

const char *rondo_chash_owner(const rondo_chash *chash, size_t position) {
    return position < chash->size ? chash->members[chash->owners[position]] : NULL;
}

rondo_wide rondo_chash_index(const rondo_chash *chash, size_t position) {
    if (position >= chash->size) {
        return ring_top;
    }
    rondo_wide index = chash->increment;
    rondo_words_multiply_add(index.words, WIDE_WORDS, (uint32_t)position, 0);
    return index;
}

const char *rondo_chash_member(const rondo_chash *chash, size_t number) {
    return number < chash->member_count ? chash->members[number] : NULL;
}

size_t rondo_chash_member_count(const rondo_chash *chash) {
    return chash->member_count;
}

static int name_against_member(const void *name, const void *member) {
    return strcmp(name, *(const char *const *)member);
}

size_t rondo_chash_find_member(const rondo_chash *chash, const char *name) {
    const char **member = bsearch(name, chash->members, chash->member_count, sizeof *chash->members,
                                  name_against_member);
    return member != NULL ? (size_t)(member - chash->members) : RONDO_NO_NODE;
}

bool rondo_chash_contains_name(const rondo_chash *chash, const char *name) {
    return rondo_chash_find_member(chash, name) != RONDO_NO_NODE;
}

/*
 * The position of the highest index not above `hash`. Scaling by the partitions gives it or, as
 * the increment was rounded down, the one before.
 */
static size_t position_below(const rondo_chash *chash, rondo_wide hash) {
    hash.words[0] = 0;
    rondo_wide scaled = hash;
    rondo_words_multiply_add(scaled.words, WIDE_WORDS, (uint32_t)chash->partitions, 0);
    size_t position = scaled.words[0];
    rondo_wide next = rondo_chash_index(chash, position + 1);
    return rondo_wide_compare(&next, &hash) <= 0 ? position + 1 : position;
}

static rondo_status find_entry(const rondo_chash *chash, rondo_wide index, size_t *position,
                               rondo_error *err) {
    *position = position_below(chash, index);
    rondo_wide nearest = rondo_chash_index(chash, *position);
    if (rondo_wide_compare(&nearest, &index) != 0) {
        char text[RONDO_WIDE_TEXT_BYTES];
        return FAIL(err, RONDO_ERR_NOT_FOUND,
                    "no partition has the index %s; for a key's hash, take its next index",
                    rondo_wide_decimal(index, text));
    }
    return RONDO_OK;
}

rondo_status rondo_chash_lookup(const rondo_chash *chash, rondo_wide index, const char **owner,
                                rondo_error *err) {
    size_t position = 0;
    rondo_status status = find_entry(chash, index, &position, err);
    *owner = status == RONDO_OK ? rondo_chash_owner(chash, position) : NULL;
    return status;
}

/* ---- Walking ---- */

rondo_wide rondo_chash_next_index(const rondo_chash *chash, rondo_wide hash) {
    return rondo_chash_index(chash, (position_below(chash, hash) + 1) % chash->partitions);
}

size_t rondo_chash_max_n(const rondo_chash *chash, size_t n) {
    return min_size(n, chash->partitions);
}

size_t rondo_chash_ordered_from(const rondo_chash *chash, rondo_wide hash, uint32_t *positions) {
    return rondo_chash_successors(chash, hash, chash->partitions, positions);
}

size_t rondo_chash_successors(const rondo_chash *chash, rondo_wide hash, size_t n,
                              uint32_t *positions) {
    size_t count = n >= chash->partitions ? chash->size : n;
    size_t position = position_below(chash, hash);
    for (size_t i = 0; i < count; i++) {
        position = position + 1 == chash->size ? 0 : position + 1;
        positions[i] = (uint32_t)position;
    }
    return count;
}

size_t rondo_chash_predecessors(const rondo_chash *chash, rondo_wide hash, size_t n,
                                uint32_t *positions) {
    size_t count = rondo_chash_max_n(chash, n);
    size_t position = position_below(chash, hash);
    for (size_t i = 0; i < count; i++) {
        positions[i] = (uint32_t)position;
        position = (position == 0 ? chash->size : position) - 1;
    }
    return count;
}

/* ---- Making ---- */

static rondo_key name_of(const char *owner) {
    return (rondo_key){owner, owner == NULL ? 0 : strlen(owner)};
}

static rondo_key same_owner(void *context, size_t position) {
    (void)position;
    return *(const rondo_key *)context;
}

rondo_status rondo_chash_fresh(size_t partitions, const char *owner, rondo_chash **out,
                               rondo_error *err) {
    rondo_key name = name_of(owner);
    return rondo_chash_collect(partitions, same_owner, &name, out, err);
}

static rondo_key listed_owner(void *context, size_t position) {
    return name_of(((const char *const *)context)[position]);
}

rondo_status rondo_chash_from_owners(const char *const *owners, size_t count, rondo_chash **out,
                                     rondo_error *err) {
    *out = NULL;
    rondo_status status = rondo_owner_count_check(count, err);
    return status != RONDO_OK ? status
                              : rondo_chash_collect(count, listed_owner, (void *)owners, out, err);
}

typedef struct update {
    const rondo_chash *base;
    size_t position;
    const char *owner;
} update;

static rondo_key updated_owner(void *context, size_t position) {
    const update *edit = context;
    return name_of(position == edit->position ? edit->owner
                                              : rondo_chash_owner(edit->base, position));
}

rondo_status rondo_chash_update(const rondo_chash *chash, rondo_wide index, const char *owner,
                                rondo_chash **out, rondo_error *err) {
    *out = NULL;
    update edit = {.base = chash, .owner = owner};
    rondo_status status = find_entry(chash, index, &edit.position, err);
    return status != RONDO_OK
               ? status
               : rondo_chash_collect(chash->partitions, updated_owner, &edit, out, err);
}

typedef struct merge {
    const rondo_chash *sides[2];
    uint64_t coin;
} merge;

static rondo_key merged_owner(void *context, size_t position) {
    merge *both = context;
    return name_of(rondo_chash_owner(both->sides[random_below(&both->coin, 2)], position));
}

rondo_status rondo_chash_merge(const rondo_chash *a, const rondo_chash *b, uint64_t seed,
                               rondo_chash **out, rondo_error *err) {
    *out = NULL;
    if (a->partitions != b->partitions) {
        return FAIL(err, RONDO_ERR_INVALID, "rings of %zu and %zu partitions cannot be merged",
                    a->partitions, b->partitions);
    }
    merge both = {{a, b}, seed};
    return rondo_chash_collect(a->partitions, merged_owner, &both, out, err);
}

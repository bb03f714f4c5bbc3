/* Making a chash from a name for each position, keeping each distinct name once. */
#include "base/support.h"
#include "base/text.h"
#include "hash/xxh3.h"
#include "ring/partitions/chash.h"

#include <stdlib.h>

typedef struct member {
    rondo_key name;
    uint16_t arrival;
} member;

typedef struct roster {
    member *members;
    size_t count;
    size_t text_bytes;
    uint16_t *buckets; /* open addressing; a member's number plus one */
    size_t bucket_count;
} roster;

static int by_name(const void *a, const void *b) {
    const rondo_key *left = &((const member *)a)->name;
    const rondo_key *right = &((const member *)b)->name;
    int order = memcmp(left->bytes, right->bytes, min_size(left->len, right->len));
    return order != 0 ? order : (left->len > right->len) - (left->len < right->len);
}

static rondo_status check_name(const char *name, size_t len, rondo_error *err) {
    if (len == 0 || len > RONDO_MAX_NAME_BYTES) {
        return FAIL(err, RONDO_ERR_INVALID, "an owner's name must have 1 to %d bytes, not %zu",
                    RONDO_MAX_NAME_BYTES, len);
    }
    for (size_t at = 0, size = 0; at < len; at += size) {
        uint32_t code = 0;
        size = text_decode(name + at, len - at, &code);
        if (size == 0 || text_is_control(code)) {
            return FAIL(err, RONDO_ERR_INVALID, "the owner '%.*s' %s", (int)len, name,
                        size == 0 || code == 0
                            ? "is not UTF-8 text; save it as UTF-8"
                            : "has a tab or a control character; give the name alone");
        }
    }
    return RONDO_OK;
}

static rondo_status enrol(roster *known, rondo_key name, uint16_t *number, rondo_error *err) {
    size_t mask = known->bucket_count - 1;
    size_t bucket = (size_t)XXH3_64bits(name.bytes, name.len) & mask;
    for (; known->buckets[bucket] != 0; bucket = (bucket + 1) & mask) {
        const member *held = &known->members[known->buckets[bucket] - 1];
        if (held->name.len == name.len && memcmp(held->name.bytes, name.bytes, name.len) == 0) {
            *number = held->arrival;
            return RONDO_OK;
        }
    }
    if (known->count == RONDO_MAX_NODES) {
        return FAIL(err, RONDO_ERR_LIMIT, "a ring may have at most %d owners", RONDO_MAX_NODES);
    }
    *number = (uint16_t)known->count;
    known->members[known->count++] = (member){name, *number};
    known->buckets[bucket] = (uint16_t)known->count;
    known->text_bytes += name.len + 1;
    return check_name(name.bytes, name.len, err);
}

/* Copy the names into `chash` in sorted order, and renumber its owners to match. */
static rondo_status keep_members(rondo_chash *chash, roster *known, rondo_error *err) {
    chash->members = malloc(known->count * sizeof *chash->members + known->text_bytes + 1);
    if (chash->members == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    chash->member_count = known->count;
    qsort(known->members, known->count, sizeof *known->members, by_name);
    uint16_t *ranks = known->buckets;
    char *text = (char *)(chash->members + known->count);
    for (size_t i = 0; i < known->count; i++) {
        rondo_key name = known->members[i].name;
        chash->members[i] = memcpy(text, name.bytes, name.len);
        text[name.len] = '\0';
        text += name.len + 1;
        ranks[known->members[i].arrival] = (uint16_t)i;
    }
    for (size_t position = 0; position < chash->size; position++) {
        chash->owners[position] = ranks[chash->owners[position]];
    }
    return RONDO_OK;
}

static rondo_status fill(rondo_chash *chash, rondo_owner_source *source, void *context,
                         rondo_error *err) {
    size_t most = min_size(chash->size, RONDO_MAX_NODES);
    roster known = {.bucket_count = 2};
    while (known.bucket_count < 2 * most) {
        known.bucket_count *= 2;
    }
    known.members = calloc(1, most * sizeof(member) + known.bucket_count * sizeof(uint16_t));
    if (known.members == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    known.buckets = (uint16_t *)(known.members + most);
    rondo_status status = RONDO_OK;
    for (size_t position = 0; position < chash->size && status == RONDO_OK; position++) {
        status = enrol(&known, source(context, position), &chash->owners[position], err);
    }
    if (status == RONDO_OK) {
        status = keep_members(chash, &known, err);
    }
    free(known.members);
    return status;
}

rondo_status rondo_chash_collect(size_t partitions, rondo_owner_source *source, void *context,
                                 rondo_chash **out, rondo_error *err) {
    *out = NULL;
    rondo_wide increment;
    rondo_status status = rondo_chash_increment(partitions, &increment, err);
    if (status != RONDO_OK) {
        return status;
    }
    size_t size = is_power_of_two(partitions) ? partitions : partitions + 1;
    rondo_chash *chash = calloc(1, sizeof *chash + size * sizeof *chash->owners);
    if (chash == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    atomic_init(&chash->references, 1);
    chash->partitions = partitions;
    chash->size = size;
    chash->increment = increment;
    status = fill(chash, source, context, err);
    if (status != RONDO_OK) {
        rondo_chash_release(chash);
        return status;
    }
    *out = chash;
    return RONDO_OK;
}

rondo_chash *rondo_chash_retain(const rondo_chash *chash) {
    rondo_chash *counted = (rondo_chash *)chash;
    atomic_fetch_add_explicit(&counted->references, 1, memory_order_relaxed);
    return counted;
}

void rondo_chash_release(rondo_chash *chash) {
    if (chash != NULL &&
        atomic_fetch_sub_explicit(&chash->references, 1, memory_order_acq_rel) == 1) {
        free(chash->members);
        free(chash);
    }
}

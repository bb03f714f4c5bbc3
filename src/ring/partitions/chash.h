/* The inside of a chash. */
#ifndef RONDO_RING_PARTITIONS_CHASH_H
#define RONDO_RING_PARTITIONS_CHASH_H

#include <rondo/partitions.h>

#include <stdatomic.h>

struct rondo_chash {
    atomic_size_t references;
    size_t partitions;
    size_t size;
    rondo_wide increment;
    const char **members; /* sorted; their text follows them in the same allocation */
    size_t member_count;
    uint16_t owners[]; /* a member's number for each entry */
};

static inline bool is_power_of_two(size_t number) {
    return number != 0 && (number & (number - 1)) == 0;
}

/* Gives the owner of each position, once and in order. The bytes must outlast the collecting. */
typedef rondo_key rondo_owner_source(void *context, size_t position);

/* Every chash is made here. It stops at the first owner that it must refuse. */
rondo_status rondo_chash_collect(size_t partitions, rondo_owner_source *source, void *context,
                                 rondo_chash **out, rondo_error *err);

/* A member's number, or RONDO_NO_NODE. */
size_t rondo_chash_find_member(const rondo_chash *chash, const char *name);

/* Refuse a number of owners that no ring can have. */
rondo_status rondo_owner_count_check(size_t count, rondo_error *err);

/* The number of partitions that a draft's option and its recorded owners agree on. */
rondo_status rondo_draft_partitions(const rondo_draft *draft, size_t *partitions, rondo_error *err);

#endif

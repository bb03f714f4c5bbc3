/* A partition ring, built for lookups. */
#ifndef RONDO_RING_PARTITIONS_TABLE_H
#define RONDO_RING_PARTITIONS_TABLE_H

#include "hash/sha1.h"
#include "ring/ring.h"

enum {
    LEADERS = 3 /* the start of each order, which is found without a walk */
};

typedef struct partition_table {
    rondo_sha1 prefix;
    rondo_sha1_one *hash_one;
    size_t partitions;
    /* Each position's leaders are at `leaders[position * stride]`. */
    const rondo_index *leaders;
    size_t stride;
    rondo_index owners[]; /* by position, and round again for LEADERS more */
} partition_table;

/* The partition after the one that holds the hash. */
static inline size_t first_position(const partition_table *table, uint64_t hash) {
    return (size_t)(((hash >> 32) * table->partitions >> 32) + 1) & (table->partitions - 1);
}

/* Set the lookups of a ring that has its table. */
void rondo_partitions_bind(rondo_ring *ring);

#endif

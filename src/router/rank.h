/* From a key's order and a view to the key's ranked list. */
#ifndef RONDO_ROUTER_RANK_H
#define RONDO_ROUTER_RANK_H

#include "router/roster.h"

#include <rondo/partitions.h>

/* What a ranked list depends on. */
typedef struct rondo_query {
    const rondo_roster *roster;
    const rondo_view *view;
    uint64_t hash;
    int64_t admitted_by_ms; /* nodes that joined later do not admit this key yet */
} rondo_query;

typedef struct rondo_list {
    const rondo_index *nodes;
    uint32_t count;
    rondo_reason reason; /* why its head is first */
} rondo_list;

/* Room to rank in. The flags are all false between calls. */
typedef struct rondo_ranker {
    rondo_index *order;
    rondo_index *list;
    rondo_preference *preferences;
    rondo_index *few;
    bool *wanted;
    bool *node_taken;
    bool *zone_taken;
    uint16_t *taken_zones;
} rondo_ranker;

/* `room` covers the ring's nodes and its longest list. Free it even after a failure. */
bool rondo_ranker_init(rondo_ranker *ranker, size_t room);
void rondo_ranker_free(rondo_ranker *ranker);

/*
 * The first `depth` nodes of the ranked list, or all if there are fewer. They lie in the ranker
 * until its next call. Some node must be open, and `depth` from 1 to the longest list.
 */
rondo_list rondo_rank(rondo_ranker *ranker, const rondo_query *query, size_t depth);

/* The first node of the order that admits the key, whatever its health. */
rondo_index rondo_rank_owner(rondo_ranker *ranker, const rondo_query *query);

/* The first node under pressure that is not among `tried`, or RONDO_NO_NODE. */
rondo_index rondo_rank_last_resort(rondo_ranker *ranker, const rondo_query *query,
                                   const rondo_index *tried, size_t tried_count);

/* Indexes past the ring's end are ignored. */
ALWAYS_INLINE void flag_nodes(bool *flags, const rondo_roster *roster, const rondo_index *nodes,
                              size_t count, bool value) {
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] < roster->count) {
            flags[nodes[i]] = value;
        }
    }
}

ALWAYS_INLINE bool query_admits(const rondo_query *query, rondo_index node) {
    return query->admitted_by_ms == RONDO_FOREVER ||
           query->roster->nodes[node].joined_ms <= query->admitted_by_ms;
}

#endif

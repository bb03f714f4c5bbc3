/*
 * Claim chooses who owns each partition of a `riak` ring. Its goals, most important first:
 *   1. balance: each node gets the floor or the ceiling of its weighted quota;
 *   2. spacing: any `spacing` partitions in a row, across the wrap too, have different owners;
 *   3. zone spacing: any `zone-spacing` in a row lie in different zones, if nodes have zones;
 *   4. few transfers.
 *
 * The result depends on the recorded owners and on the nodes' identities, weights and zones: not
 * on their order or state, the machine or the clock. Claiming again on it moves nothing, unless a
 * limit held it back.
 *
 * Threads: a claim only reads its draft, and a plan never changes. A claim can take seconds on a
 * large ring; keep it off the request path.
 */
#ifndef RONDO_CLAIM_H
#define RONDO_CLAIM_H

#include <rondo/partitions.h>

RONDO_BEGIN_DECLS

#define RONDO_ANY_TRANSFERS SIZE_MAX

/* What a claim does to one node. */
typedef struct rondo_holding {
    const char *identity;
    double quota; /* its due in partitions, after any cap; 0 for an owner that has left */
    size_t before;
    size_t after;
    bool capped; /* its weight asks for more partitions than can be spaced */
} rondo_holding;

/* Only the library makes plans. All that one points to lasts until it is freed. */
typedef struct rondo_plan {
    const rondo_chash *before; /* NULL for a claim from nothing, which has no transfers */
    const rondo_chash *owners;

    const uint32_t *transfers; /* the positions that go to another node, ascending */
    size_t transfer_count;
    size_t least_transfers; /* what balance alone needs; spacing can force more */
    size_t zone_transfers;  /* how many of the transfers are made for zone spacing */

    size_t spacing;
    size_t zone_spacing;    /* 0 when no node has a zone */
    size_t node_violations; /* positions whose owner recurs within the spacing */
    size_t zone_violations; /* positions whose zone recurs within the zone spacing */

    const rondo_holding *holdings; /* the nodes and the owners that left, sorted by identity */
    size_t holding_count;

    const char *const *warnings; /* why a quota was capped or a goal was missed, a line each */
    size_t warning_count;
} rondo_plan;

/*
 * Plan new owners for the nodes of `draft`, starting from its recorded owners if it has any. The
 * caller frees the plan; on failure `*out` is NULL. A goal that cannot be met is a warning.
 * An owner recorded by its address keeps its partitions when its node is given a name.
 *
 * Zone spacing gives way to keep the plan within `max_transfers`, and a later claim carries on
 * from there. Balance and node spacing never do: a plan that needs more for them has a warning.
 *
 * Errors:
 *   RONDO_ERR_UNSUPPORTED  the scheme has no partitions
 *   RONDO_ERR_EMPTY        no node has a weight above 0
 *   RONDO_ERR_INVALID      the `partitions` option differs from the number of recorded owners, or
 *                          that number is not a power of two
 *   RONDO_ERR_NO_MEMORY
 */
RONDO_API rondo_status rondo_claim(const rondo_draft *draft, size_t max_transfers, rondo_plan **out,
                                   rondo_error *err);

/*
 * Claim, and record the result in the draft, which can then be built. A draft without nodes just
 * forgets its owners. Unless `plan` is NULL it receives the plan, or NULL if there is none.
 * Errors: those of rondo_claim(); the draft stays as it was.
 */
RONDO_API rondo_status rondo_draft_claim(rondo_draft *draft, size_t max_transfers,
                                         rondo_plan **plan, rondo_error *err);

/*
 * How a ring's owners stand against the goals, as a plan that moves nothing. The caller frees it.
 * Errors: those of rondo_claim().
 */
RONDO_API rondo_status rondo_claim_review(const rondo_ring *ring, rondo_plan **out,
                                          rondo_error *err);

/* NULL is allowed. */
RONDO_API void rondo_plan_free(rondo_plan *plan);

RONDO_END_DECLS

#endif

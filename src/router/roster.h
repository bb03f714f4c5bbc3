/* A ring made ready for routing, with a record for each of its nodes. Counted. */
#ifndef RONDO_ROUTER_ROSTER_H
#define RONDO_ROUTER_ROSTER_H

#include "ring/slots/slots.h"
#include "router/view.h"

#include <rondo/router.h>

/* What a node keeps when the ring is swapped. */
typedef struct rondo_member {
    uint64_t serial; /* names it in leases */
    uint32_t leases;
    uint32_t reported_load;
    rondo_health health;
} rondo_member;

struct rondo_roster {
    /* Fixed. */
    rondo_ring *ring;
    const rondo_node *nodes;
    size_t count;
    rondo_layout_kind layout;
    size_t longest_list;
    const slots_table *slots; /* NULL on other layouts */
    uint16_t *zone;           /* a number per node; nodes without a zone share one */
    size_t zone_count;        /* at least 1 */
    rondo_index *by_zone;     /* the nodes that are in orders, zone by zone */
    const rondo_node **named; /* the nodes that have names, by address */
    size_t named_count;
    int64_t first_joined_ms;
    int64_t last_joined_ms;
    rondo_view ideal; /* every node good; with zones, any handle fills in its lists */

    /* Under the state's lock. The arrays after `members` repeat what handles read in bulk. */
    rondo_member *members;
    uint8_t *standing;
    uint32_t *free_ram_mb;  /* UINT32_MAX if never reported */
    _Atomic uint64_t *load; /* read without the lock */

    atomic_size_t references;
};

/* Its members are blank. NULL without memory. */
rondo_roster *rondo_roster_new(const rondo_ring *ring);

rondo_roster *rondo_roster_retain(rondo_roster *roster);

/* NULL is allowed. */
void rondo_roster_release(rondo_roster *roster);

/* As rondo_draft_find(), but quick to miss: clients go on sending pins to nodes that have left. */
rondo_index rondo_roster_find(const rondo_roster *roster, const char *identity);

/* Where the node at `node` in `from` is in `to`, or RONDO_NO_NODE. */
rondo_index rondo_roster_follow(const rondo_roster *from, size_t node, const rondo_roster *to);

/* The memo that has a view's lists. All healthy views share one. */
ALWAYS_INLINE const rondo_memo *roster_lists(const rondo_roster *roster, const rondo_view *view) {
    return view->healthy ? &roster->ideal.lists : &view->lists;
}

#endif

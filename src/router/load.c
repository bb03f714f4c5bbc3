/* Counting requests in flight. */
#include "router/router.h"

/* A lease is a member's serial number, over the index that it had at the time. */
enum {
    LEASE_INDEX_BITS = 16
};

/* `change` wraps round to subtract. */
static void add_load(rondo_shared *shared, size_t node, uint64_t change) {
    add_under_lock(&shared->roster->load[node], change);
    add_under_lock(&shared->total_load, change);
}

rondo_lease rondo_router_acquire(rondo_router *router, rondo_index node) {
    rondo_shared *shared = router->shared;
    rondo_lease lease = 0;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        rondo_member *member = &shared->roster->members[node];
        member->leases++;
        add_load(shared, node, 1);
        lease = member->serial << LEASE_INDEX_BITS | node;
    }
    shared_unlock(shared);
    return lease;
}

/* Look backwards from where the node was, since removing others moves it that way. */
static rondo_index find_leased(const rondo_roster *roster, rondo_lease lease) {
    size_t after = min_size((size_t)(rondo_index)lease + 1, roster->count);
    for (size_t looked = 0; looked < roster->count; looked++) {
        if (roster->members[after - 1].serial == lease >> LEASE_INDEX_BITS) {
            return (rondo_index)(after - 1);
        }
        after = after > 1 ? after - 1 : roster->count;
    }
    return RONDO_NO_NODE;
}

void rondo_router_release(rondo_router *router, rondo_lease lease) {
    if (lease == 0) {
        return;
    }
    rondo_shared *shared = router->shared;
    shared_lock(shared);
    rondo_index node = find_leased(shared->roster, lease);
    if (node != RONDO_NO_NODE && shared->roster->members[node].leases > 0) {
        shared->roster->members[node].leases--;
        add_load(shared, node, (uint64_t)-1);
    }
    shared_unlock(shared);
}

void rondo_router_report_load(rondo_router *router, rondo_index node, uint32_t in_flight) {
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    if (node != RONDO_NO_NODE) {
        rondo_member *member = &shared->roster->members[node];
        add_load(shared, node, (uint64_t)in_flight - member->reported_load);
        member->reported_load = in_flight;
    }
    shared_unlock(shared);
}

uint64_t rondo_router_load(const rondo_router *router, rondo_index node) {
    rondo_shared *shared = router->shared;
    node = shared_lock_node(shared, router->roster, node);
    uint64_t load = node != RONDO_NO_NODE ? atomic_load(&shared->roster->load[node]) : 0;
    shared_unlock(shared);
    return load;
}

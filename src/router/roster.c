#include "router/roster.h"

#include <stdlib.h>
#include <string.h>

typedef struct zoned_node {
    const char *zone;
    rondo_index node;
} zoned_node;

static int compare_zones(const void *a, const void *b) {
    const zoned_node *left = a;
    const zoned_node *right = b;
    int by_name = strcmp(left->zone, right->zone);
    return by_name != 0 ? by_name : left->node - right->node;
}

/* Put the nodes that are in orders into `by_zone`, for now in any sequence. */
static void list_ordered_nodes(rondo_roster *roster) {
    if (roster->ring->depth < roster->count) {
        rondo_ring_order_hashed(roster->ring, 0, roster->count, roster->by_zone);
        return;
    }
    for (size_t i = 0; i < roster->count; i++) {
        roster->by_zone[i] = (rondo_index)i;
    }
}

static bool number_zones(rondo_roster *roster) {
    size_t depth = roster->ring->depth;
    zoned_node *sorted = malloc((depth + 1) * sizeof *sorted);
    if (sorted == NULL) {
        return false;
    }
    bool any_zone = false;
    for (size_t i = 0; i < depth; i++) {
        const char *zone = roster->nodes[roster->by_zone[i]].zone;
        sorted[i] = (zoned_node){zone != NULL ? zone : "", roster->by_zone[i]};
        any_zone = any_zone || zone != NULL;
    }
    roster->zone_count = 1;
    if (any_zone) {
        qsort(sorted, depth, sizeof *sorted, compare_zones);
        for (size_t i = 0; i < depth; i++) {
            roster->zone_count += i > 0 && strcmp(sorted[i - 1].zone, sorted[i].zone) != 0;
            roster->by_zone[i] = sorted[i].node;
            roster->zone[sorted[i].node] = (uint16_t)(roster->zone_count - 1);
        }
    }
    free(sorted);
    return true;
}

static void find_joining_times(rondo_roster *roster) {
    for (size_t i = 0; i < roster->ring->depth; i++) {
        int64_t joined_ms = roster->nodes[roster->by_zone[i]].joined_ms;
        if (i == 0 || joined_ms < roster->first_joined_ms) {
            roster->first_joined_ms = joined_ms;
        }
        if (i == 0 || joined_ms > roster->last_joined_ms) {
            roster->last_joined_ms = joined_ms;
        }
    }
}

static int compare_addresses(const void *a, const void *b) {
    return strcmp((*(const rondo_node *const *)a)->address,
                  (*(const rondo_node *const *)b)->address);
}

static void list_named_nodes(rondo_roster *roster) {
    for (size_t i = 0; i < roster->count; i++) {
        if (roster->nodes[i].name != NULL) {
            roster->named[roster->named_count++] = &roster->nodes[i];
        }
    }
    qsort(roster->named, roster->named_count, sizeof(const rondo_node *), compare_addresses);
}

static bool prepare(rondo_roster *roster) {
    size_t room = roster->count + 1;
    roster->zone = calloc(room, sizeof *roster->zone);
    roster->by_zone = calloc(room, sizeof *roster->by_zone);
    roster->named = calloc(room, sizeof(const rondo_node *));
    roster->members = calloc(room, sizeof *roster->members);
    roster->standing = calloc(room, sizeof *roster->standing);
    roster->free_ram_mb = calloc(room, sizeof *roster->free_ram_mb);
    roster->load = calloc(room, sizeof *roster->load);
    if (roster->zone == NULL || roster->by_zone == NULL || roster->named == NULL ||
        roster->members == NULL || roster->standing == NULL || roster->free_ram_mb == NULL ||
        roster->load == NULL) {
        return false;
    }
    list_ordered_nodes(roster);
    list_named_nodes(roster);
    find_joining_times(roster);
    if (!number_zones(roster)) {
        return false;
    }
    size_t slots = roster->slots != NULL && roster->zone_count > 1 ? roster->ring->arc_count : 0;
    if (!rondo_view_init(&roster->ideal, roster->count, slots)) {
        return false;
    }
    rondo_view_regroup(&roster->ideal, roster);
    return true;
}

rondo_roster *rondo_roster_new(const rondo_ring *ring) {
    rondo_roster *roster = calloc(1, sizeof *roster);
    if (roster == NULL) {
        return NULL;
    }
    roster->ring = rondo_ring_retain(ring);
    roster->nodes = ring->draft->nodes;
    roster->count = ring->draft->count;
    roster->layout = rondo_draft_layout(ring->draft);
    roster->slots = roster->layout == RONDO_LAYOUT_SLOTS ? ring->table : NULL;
    roster->longest_list = roster->layout == RONDO_LAYOUT_PARTITIONS
                               ? min_size(ring->arc_count, RONDO_MAX_NODES)
                               : ring->depth;
    atomic_init(&roster->references, 1);
    if (!prepare(roster)) {
        rondo_roster_release(roster);
        return NULL;
    }
    return roster;
}

rondo_roster *rondo_roster_retain(rondo_roster *roster) {
    atomic_fetch_add_explicit(&roster->references, 1, memory_order_relaxed);
    return roster;
}

void rondo_roster_release(rondo_roster *roster) {
    if (roster == NULL ||
        atomic_fetch_sub_explicit(&roster->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    rondo_ring_release(roster->ring);
    rondo_view_free(&roster->ideal);
    free(roster->zone);
    free(roster->by_zone);
    free(roster->named);
    free(roster->members);
    free(roster->standing);
    free(roster->free_ram_mb);
    free((void *)roster->load);
    free(roster);
}

rondo_index rondo_roster_find(const rondo_roster *roster, const char *identity) {
    rondo_index node = rondo_draft_find_identity(roster->ring->draft, identity);
    if (node != RONDO_NO_NODE) {
        return node;
    }
    const rondo_node *wanted = &(rondo_node){.address = identity};
    const rondo_node **first = roster->named;
    const rondo_node **found =
        bsearch(&wanted, first, roster->named_count, sizeof(const rondo_node *), compare_addresses);
    if (found == NULL || (found > first && compare_addresses(found - 1, found) == 0) ||
        (found + 1 < first + roster->named_count && compare_addresses(found + 1, found) == 0)) {
        return RONDO_NO_NODE;
    }
    return (rondo_index)(*found - roster->nodes);
}

rondo_index rondo_roster_follow(const rondo_roster *from, size_t node, const rondo_roster *to) {
    return rondo_draft_find_identity(to->ring->draft, rondo_node_identity(&from->nodes[node]));
}

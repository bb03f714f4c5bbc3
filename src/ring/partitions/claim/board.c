#include "ring/partitions/claim/board.h"

#include <stdlib.h>

#define NO_POSITION UINT32_MAX

static void set_add(board *ring, position_kind kind, uint32_t position) {
    position_set *set = &ring->sets[kind];
    if (!(ring->marks[position] & 1U << kind)) {
        ring->marks[position] |= (uint8_t)(1U << kind);
        set->positions[set->count++] = position;
    }
}

static void list_add(position_lists *lists, rondo_index owner, uint32_t position) {
    uint32_t next = lists->cursors[owner];
    uint32_t previous = next == NO_POSITION ? position : lists->previous[next];
    next = next == NO_POSITION ? position : next;
    lists->next[position] = lists->cursors[owner] = next;
    lists->previous[position] = previous;
    lists->next[previous] = lists->previous[next] = position;
}

static void list_remove(position_lists *lists, rondo_index owner, uint32_t position) {
    uint32_t next = lists->next[position];
    lists->next[lists->previous[position]] = next;
    lists->previous[next] = lists->previous[position];
    if (lists->cursors[owner] == position) {
        lists->cursors[owner] = next == position ? NO_POSITION : next;
    }
}

/* Write a position, and its copies beyond the ends. */
static void write_owner(board *ring, uint32_t position, rondo_index owner) {
    ptrdiff_t size = (ptrdiff_t)ring->mask + 1;
    ptrdiff_t reach = (ptrdiff_t)ring->reach;
    for (ptrdiff_t at = (ptrdiff_t)((position + ring->reach) & ring->mask) - reach;
         at < size + reach; at += size) {
        ring->owners[at] = owner;
        ring->zones[at] = ring->problem->claimants[owner].zone;
    }
}

static void note_trouble(board *ring, uint32_t position) {
    for (position_kind kind = NODE_CLASHING; kind <= MOVED; kind++) {
        if (is_of_kind(ring, position, kind)) {
            set_add(ring, kind, position);
        }
    }
}

void rondo_board_give(board *ring, uint32_t position, rondo_index taker) {
    rondo_index giver = ring->owners[position];
    ring->score = score_sum(ring->score, price_gift(ring, position, taker));
    ring->counts[giver]--;
    ring->counts[taker]++;
    list_remove(&ring->by_owner, giver, position);
    list_add(&ring->by_owner, taker, position);
    write_owner(ring, position, taker);
    note_trouble(ring, position);
    set_add(ring, UNSAVED, position);
}

void rondo_board_settle(board *ring) {
    while (ring->sets[UNSAVED].count > 0) {
        uint32_t position = ring->sets[UNSAVED].positions[0];
        set_remove(ring, UNSAVED, 0);
        ring->best[position] = ring->owners[position];
    }
    ring->best_score = ring->score;
}

void rondo_board_save(board *ring) {
    if (score_less(&ring->score, &ring->best_score)) {
        rondo_board_settle(ring);
    }
}

static void *carve(char **memory, size_t count, size_t size) {
    void *part = *memory;
    *memory += count * size;
    return part;
}

static void carve_lists(position_lists *lists, char **memory, const claim_problem *problem) {
    lists->next = carve(memory, problem->partitions, sizeof(uint32_t));
    lists->previous = carve(memory, problem->partitions, sizeof(uint32_t));
    lists->cursors = carve(memory, problem->count, sizeof(uint32_t));
    memset(lists->cursors, 0xFF, problem->count * sizeof(uint32_t));
}

static bool allocate(board *ring) {
    const claim_problem *problem = ring->problem;
    size_t size = problem->partitions;
    size_t padded = size + ring->window;
    size_t words = (4 + POSITION_KINDS) * size + 3 * (size_t)problem->count;
    char *memory = ring->memory =
        calloc(1, words * sizeof(uint32_t) + 2 * padded * sizeof(uint16_t) + size);
    if (memory == NULL) {
        return false;
    }
    carve_lists(&ring->by_owner, &memory, problem);
    carve_lists(&ring->by_origin, &memory, problem);
    ring->counts = carve(&memory, problem->count, sizeof(uint32_t));
    for (size_t kind = 0; kind < POSITION_KINDS; kind++) {
        ring->sets[kind].positions = carve(&memory, size, sizeof(uint32_t));
    }
    ring->owners = (rondo_index *)carve(&memory, padded, sizeof(uint16_t)) + ring->reach;
    ring->zones = (uint16_t *)carve(&memory, padded, sizeof(uint16_t)) + ring->reach;
    ring->marks = carve(&memory, size, 1);
    return true;
}

static void take_stock(board *ring) {
    const claim_problem *problem = ring->problem;
    for (uint32_t position = 0; position < problem->partitions; position++) {
        rondo_index owner = ring->owners[position];
        ring->counts[owner]++;
        ring->score.node_clashes += node_clashes_at(ring, position, owner);
        ring->score.zone_clashes += zone_clashes_at(ring, position, ring->zones[position]);
        ring->score.transfers += is_of_kind(ring, position, MOVED);
        note_trouble(ring, position);
        list_add(&ring->by_owner, owner, position);
        if (ring->origins != NULL && ring->origins[position] != RONDO_NO_NODE) {
            list_add(&ring->by_origin, ring->origins[position], position);
        }
    }
    ring->score.node_clashes /= 2; /* each was seen from both ends */
    ring->score.zone_clashes /= 2;
    for (size_t i = 0; i < problem->count; i++) {
        const claimant *each = &problem->claimants[i];
        ring->score.imbalance += (int64_t)(max_size(ring->counts[i], each->most) - each->most +
                                           each->least - min_size(ring->counts[i], each->least));
    }
    ring->best_score = ring->score;
}

bool rondo_board_open(board *ring, const claim_problem *problem, rondo_index *owners) {
    uint32_t reach = (uint32_t)max_size(problem->spacing, problem->zone_spacing) - 1;
    *ring = (board){.problem = problem,
                    .mask = problem->partitions - 1,
                    .reach = reach,
                    .window = (2 * reach + LANE_COUNT) / LANE_COUNT * LANE_COUNT,
                    .origins = problem->origins,
                    .best = owners};
    for (uint32_t distance = 1; distance <= reach; distance++) {
        ring->node_weights[reach - distance] = ring->node_weights[reach + distance] =
            node_clash_weight(problem, distance);
        ring->zone_weights[reach - distance] = ring->zone_weights[reach + distance] =
            distance < problem->zone_spacing;
    }
    if (!allocate(ring)) {
        return false;
    }
    for (uint32_t position = 0; position < problem->partitions; position++) {
        write_owner(ring, position, owners[position]);
    }
    take_stock(ring);
    return true;
}

void rondo_board_close(board *ring) {
    free(ring->memory);
}

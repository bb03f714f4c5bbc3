/* Seeded lists of nodes for the tests of scheme `rondo`. */
#ifndef RONDO_TESTS_RING_LISTS_H
#define RONDO_TESTS_RING_LISTS_H

#include "support/check.h"

static inline rondo_draft *slots_draft(unsigned bits) {
    rondo_draft *draft;
    char slots[16];
    snprintf(slots, sizeof slots, "%u", 1U << bits);
    assert_ok(rondo_draft_new("rondo", &draft, &error));
    assert_ok(rondo_draft_set_option(draft, "slots", slots, &error));
    return draft;
}

static inline void add_random_node(rondo_draft *draft, uint64_t *seed, double weight) {
    char address[32];
    snprintf(address, sizeof address, "%016llx:1", (unsigned long long)random_next(seed));
    assert_ok(rondo_draft_add(draft, &(rondo_node){.address = address, .weight = weight}, &error));
}

static inline rondo_ring *built(const rondo_draft *draft) {
    rondo_ring *ring;
    assert_ok(rondo_ring_build(draft, &ring, &error));
    return ring;
}

static inline uint64_t hash_of_slot(size_t slot, unsigned bits) {
    return (uint64_t)slot << (64 - bits);
}

#endif

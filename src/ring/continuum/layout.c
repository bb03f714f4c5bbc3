/* The steps of a build, in order. */
#include "base/support.h"
#include "ring/continuum/continuum.h"
#include "ring/continuum/table.h"

#include <stdlib.h>
#include <string.h>

static rondo_status check_node(const rondo_draft *draft, const rondo_node *node, rondo_error *err) {
    continuum_stem stem;
    rondo_status status = rondo_continuum_check_weight(draft, node, err);
    return status == RONDO_OK ? rondo_continuum_stem(draft, node, &stem, err) : status;
}

static int by_stem(const void *a, const void *b) {
    const continuum_stem *left = &((const continuum_member *)a)->stem;
    const continuum_stem *right = &((const continuum_member *)b)->stem;
    if (left->len != right->len) {
        return left->len < right->len ? -1 : 1;
    }
    return memcmp(left->bytes, right->bytes, left->len);
}

static rondo_status list_members(const rondo_draft *draft, bool backwards,
                                 continuum_member *members, rondo_error *err) {
    rondo_status status = RONDO_OK;
    for (size_t i = 0; status == RONDO_OK && i < draft->count; i++) {
        size_t node = backwards ? draft->count - 1 - i : i;
        members[i].node = (rondo_index)node;
        members[i].weight = draft->nodes[node].weight;
        status = rondo_continuum_stem(draft, &draft->nodes[node], &members[i].stem, err);
    }
    return status;
}

static rondo_status refuse_equal_stems(const rondo_draft *draft, const continuum_member *sorted,
                                       rondo_error *err) {
    for (size_t i = 1; i < draft->count; i++) {
        if (by_stem(&sorted[i - 1], &sorted[i]) == 0) {
            size_t first = min_size(sorted[i - 1].node, sorted[i].node);
            size_t second = max_size(sorted[i - 1].node, sorted[i].node);
            return FAIL(err, RONDO_ERR_EXISTS,
                        "scheme %s hashes nodes '%s' and '%s' alike, so one would hide the other; "
                        "remove one",
                        draft->scheme->name, rondo_node_identity(&draft->nodes[first]),
                        rondo_node_identity(&draft->nodes[second]));
        }
    }
    return RONDO_OK;
}

/* List the nodes so that each beats those after it in a tie. */
static rondo_status rank_members(const rondo_draft *draft, tie_rule tie, continuum_member *members,
                                 rondo_error *err) {
    rondo_status status = list_members(draft, false, members, err);
    if (status == RONDO_OK) {
        qsort(members, draft->count, sizeof *members, by_stem);
        status = refuse_equal_stems(draft, members, err);
    }
    if (status == RONDO_OK && tie != TIE_STEM) {
        status = list_members(draft, tie == TIE_LAST, members, err);
    }
    return status;
}

static rondo_status lay_out(rondo_ring *ring, const continuum_rules *rules,
                            const continuum_member *members, size_t point_count, rondo_error *err) {
    continuum_point *points = malloc(2 * point_count * sizeof *points);
    bool done = points != NULL &&
                rondo_continuum_make_points(rules, members, ring->draft->count, points) &&
                rondo_continuum_make_table(ring, rules->pick, points, point_count);
    free(points);
    return done ? RONDO_OK : FAIL_NO_MEMORY(err);
}

static rondo_status build(rondo_ring *ring, rondo_error *err) {
    const rondo_draft *draft = ring->draft;
    continuum_rules rules = rondo_continuum_rules(draft);
    if (rules.count == COUNT_BUDGET) {
        ring->no_keys_advice = "all nodes share the ring's copies, so raise --copies";
    }
    if (rondo_ring_key_hash(ring) == RONDO_HASH_CRC32 && draft->count > 1) {
        rondo_error_set(rondo_ring_next_warning(ring), RONDO_OK,
                        "key-hash crc32 has only 15 bits, so nearly every key goes to one node, "
                        "as it does in the client; choose another hash in both");
    }
    continuum_member *members = malloc(draft->count * sizeof *members);
    if (members == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    size_t point_count = 0;
    rondo_status status = rank_members(draft, rules.tie, members, err);
    if (status == RONDO_OK) {
        status = rondo_continuum_count(draft, members, &point_count, err);
    }
    if (status == RONDO_OK && point_count > 0) {
        status = lay_out(ring, &rules, members, point_count, err);
    }
    free(members);
    return status;
}

const rondo_layout rondo_continuum_layout = {
    .kind = RONDO_LAYOUT_CONTINUUM,
    .check_node = check_node,
    .build = build,
    .destroy = free,
    .arc_starts = rondo_continuum_arc_starts,
};

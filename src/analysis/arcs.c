#include "analysis/arcs.h"

#include "analysis/progress.h"

#include <stdlib.h>

/* Where one ring's next arcs end, in values of the key hash. */
typedef struct arc_ends {
    const rondo_ring *ring;
    size_t arcs;
    size_t next_arc;
    size_t at;
    size_t count;
    uint64_t ends[CHUNK];
} arc_ends;

typedef struct walk {
    unsigned shift; /* from a value to its hash */
    uint64_t circle;
    uint64_t position;
    arc_ends sides[2];
    uint64_t hashes[CHUNK];
    uint64_t sizes[CHUNK];
} walk;

/* A long hash loses its last 8 bits here, which is finer than a double can show. */
static unsigned value_shift(rondo_hash_kind key_hash) {
    return rondo_hash_bits(key_hash) == 32 ? 32 : 8;
}

uint64_t rondo_circle_size(rondo_hash_kind key_hash) {
    /* twemproxy's crc32 never leaves the first 2^15 values of its 32-bit circle. */
    return (uint64_t)1 << (key_hash == RONDO_HASH_CRC32 ? 15 : 64 - value_shift(key_hash));
}

static void refill(const walk *w, arc_ends *side) {
    if (side->at < side->count) {
        return;
    }
    side->at = 0;
    if (side->next_arc >= side->arcs) {
        side->count = 1;
        side->ends[0] = w->circle;
        return;
    }
    size_t count = min_size(CHUNK, side->arcs - side->next_arc);
    rondo_ring_arc_starts(side->ring, side->next_arc, count, side->ends);
    unsigned shift = w->shift;
    uint64_t circle = w->circle;
    for (size_t i = 0; i < count; i++) {
        uint64_t first_value = (side->ends[i] >> shift) + (side->ends[i] << (64 - shift) != 0);
        side->ends[i] = first_value < circle ? first_value : circle;
    }
    side->next_arc += count;
    side->count = count;
}

static size_t cut_by_one(walk *w, arc_ends *side) {
    refill(w, side);
    unsigned shift = w->shift;
    uint64_t position = w->position;
    size_t pieces = 0;
    for (size_t i = 0, count = side->count; i < count; i++) {
        uint64_t end = side->ends[i];
        w->hashes[pieces] = position << shift;
        w->sizes[pieces] = end - position;
        pieces += end != position;
        position = end;
    }
    side->at = side->count;
    w->position = position;
    return pieces;
}

static size_t cut_by_both(walk *w, arc_ends *a, arc_ends *b) {
    refill(w, a);
    refill(w, b);
    unsigned shift = w->shift;
    uint64_t position = w->position;
    size_t pieces = 0;
    size_t i = a->at;
    size_t j = b->at;
    for (size_t a_count = a->count, b_count = b->count;
         i < a_count && j < b_count && pieces < CHUNK;) {
        uint64_t end_a = a->ends[i];
        uint64_t end_b = b->ends[j];
        uint64_t end = end_a < end_b ? end_a : end_b;
        i += end_a <= end_b;
        j += end_b <= end_a;
        w->hashes[pieces] = position << shift;
        w->sizes[pieces] = end - position;
        pieces += end != position;
        position = end;
    }
    a->at = i;
    b->at = j;
    w->position = position;
    return pieces;
}

static void start_side(arc_ends *side, const rondo_ring *ring) {
    side->ring = ring;
    side->arcs = ring == NULL ? 0 : rondo_ring_arc_count(ring);
    side->next_arc = 1;
    side->at = 0;
    side->count = 0;
}

static size_t cut(walk *w) {
    return w->sides[1].ring == NULL ? cut_by_one(w, &w->sides[0])
                                    : cut_by_both(w, &w->sides[0], &w->sides[1]);
}

/* Slots and partitions are equal parts of the circle, whatever the nodes. */
static bool have_same_arcs(const rondo_ring *ring, const rondo_ring *other) {
    rondo_layout_kind layout = rondo_draft_layout(rondo_ring_draft(ring));
    return layout != RONDO_LAYOUT_CONTINUUM &&
           layout == rondo_draft_layout(rondo_ring_draft(other)) &&
           rondo_ring_arc_count(ring) == rondo_ring_arc_count(other);
}

rondo_status rondo_walk_arcs(const rondo_ring *ring, const rondo_ring *other,
                             rondo_hash_kind key_hash, rondo_piece_handler *handle, void *context,
                             const rondo_progress *progress, rondo_error *err) {
    walk *w = malloc(sizeof *w);
    if (w == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    w->shift = value_shift(key_hash);
    w->circle = rondo_circle_size(key_hash);
    w->position = 0;
    start_side(&w->sides[0], ring);
    start_side(&w->sides[1], other != NULL && have_same_arcs(ring, other) ? NULL : other);
    rondo_status status = RONDO_OK;
    while (status == RONDO_OK && w->position < w->circle) {
        size_t pieces = cut(w);
        status = handle(context, w->hashes, w->sizes, pieces, err);
        if (status == RONDO_OK) {
            status = progress_report(progress, w->position, w->circle, err);
        }
    }
    free(w);
    return status;
}

typedef struct measure {
    rondo_placer *placer;
    uint64_t *sizes;
} measure;

static rondo_status add_to_primaries(void *context, const uint64_t *hashes, const uint64_t *sizes,
                                     size_t count, rondo_error *err) {
    const measure *m = context;
    rondo_status status = rondo_place_hashes(m->placer, hashes, count, err);
    if (status != RONDO_OK) {
        return status;
    }
    const rondo_index *lists = m->placer->lists;
    size_t stride = m->placer->replicas;
    for (size_t i = 0; i < count; i++) {
        if (lists[i * stride] != RONDO_NO_NODE) {
            m->sizes[lists[i * stride]] += sizes[i];
        }
    }
    return RONDO_OK;
}

rondo_status rondo_measure_shares(rondo_placer *placer, uint64_t *sizes,
                                  const rondo_progress *progress, rondo_error *err) {
    measure m = {placer, sizes};
    return rondo_walk_arcs(placer->ring, NULL, rondo_ring_key_hash(placer->ring), add_to_primaries,
                           &m, progress, err);
}

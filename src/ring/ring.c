/* Building a ring, counting its references, and what it says about itself. */
#include "ring/ring.h"

#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

rondo_error *rondo_ring_next_warning(rondo_ring *ring) {
    return ring->warning_count < RING_MAX_WARNINGS ? &ring->warnings[ring->warning_count++] : NULL;
}

/* Options may have been set since the nodes were added, so the scheme looks at each again. */
static rondo_status check_nodes(const rondo_draft *draft, rondo_error *err) {
    const rondo_layout *layout = draft->scheme->layout;
    bool has_weight = false;
    for (size_t i = 0; i < draft->count; i++) {
        rondo_status status =
            layout->check_node ? layout->check_node(draft, &draft->nodes[i], err) : RONDO_OK;
        if (status != RONDO_OK) {
            return status;
        }
        has_weight |= draft->nodes[i].weight > 0;
    }
    if (draft->count > 0 && !has_weight) {
        return FAIL(err, RONDO_ERR_INVALID,
                    "every weight is 0, so no node could own a key; give one a positive weight");
    }
    return RONDO_OK;
}

static void warn_of_nodes_without_keys(rondo_ring *ring) {
    const char *first = NULL;
    size_t count = 0;
    for (size_t i = 0; i < ring->draft->count; i++) {
        const rondo_node *node = &ring->draft->nodes[i];
        if (node->weight > 0 && ring->points[i] == 0 && count++ == 0) {
            first = rondo_node_identity(node);
        }
    }
    if (count > 0) {
        char verb[48] = "gets";
        if (count > 1) {
            snprintf(verb, sizeof verb, "and %zu more get", count - 1);
        }
        rondo_error_set(rondo_ring_next_warning(ring), RONDO_OK,
                        "node '%s' %s no keys despite a positive weight; %s", first, verb,
                        ring->no_keys_advice);
    }
}

static rondo_status fill(rondo_ring *ring, const rondo_draft *draft, rondo_error *err) {
    rondo_status status = rondo_draft_copy(draft, &ring->draft, err);
    if (status != RONDO_OK) {
        return status;
    }
    ring->points = calloc(draft->count + 1, sizeof *ring->points);
    if (ring->points == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    ring->lookups = rondo_composed_lookups;
    ring->hasher = rondo_hasher_for(rondo_ring_key_hash(ring));
    ring->no_keys_advice = "raise the weight";
    memcpy(ring->tag, draft->options.text[OPTION_HASH_TAG], sizeof ring->tag);

    if (draft->count > 0 && (status = draft->scheme->layout->build(ring, err)) != RONDO_OK) {
        return status;
    }
    rondo_ring_finish_lookups(ring);
    warn_of_nodes_without_keys(ring);
    ring->fingerprint = rondo_fingerprint_of(ring);
    return RONDO_OK;
}

rondo_status rondo_ring_build(const rondo_draft *draft, rondo_ring **out, rondo_error *err) {
    *out = NULL;
    rondo_status status = check_nodes(draft, err);
    if (status != RONDO_OK) {
        return status;
    }
    rondo_ring *ring = calloc(1, sizeof *ring);
    if (ring == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    atomic_init(&ring->references, 1);
    status = fill(ring, draft, err);
    if (status != RONDO_OK) {
        rondo_ring_release(ring);
        return status;
    }
    *out = ring;
    return RONDO_OK;
}

rondo_status rondo_ring_from_list(const char *scheme, const char *list, rondo_ring **out,
                                  rondo_error *err) {
    *out = NULL;
    rondo_draft *draft;
    rondo_status status = rondo_draft_new(scheme, &draft, err);
    if (status == RONDO_OK) {
        status = rondo_draft_read_list(draft, list, strlen(list), NULL, err);
    }
    if (status == RONDO_OK) {
        status = rondo_ring_build(draft, out, err);
    }
    rondo_draft_free(draft);
    return status;
}

rondo_ring *rondo_ring_retain(const rondo_ring *ring) {
    rondo_ring *counted = (rondo_ring *)ring;
    atomic_fetch_add_explicit(&counted->references, 1, memory_order_relaxed);
    return counted;
}

void rondo_ring_release(rondo_ring *ring) {
    if (ring == NULL || atomic_fetch_sub_explicit(&ring->references, 1, memory_order_acq_rel) > 1) {
        return;
    }
    if (ring->table != NULL) {
        ring->draft->scheme->layout->destroy(ring->table);
    }
    rondo_draft_free(ring->draft);
    free(ring->points);
    free(ring);
}

const rondo_draft *rondo_ring_draft(const rondo_ring *ring) {
    return ring->draft;
}

size_t rondo_ring_count(const rondo_ring *ring) {
    return ring->draft->count;
}

const rondo_node *rondo_ring_node(const rondo_ring *ring, size_t index) {
    return rondo_draft_node(ring->draft, index);
}

size_t rondo_ring_depth(const rondo_ring *ring) {
    return ring->depth;
}

size_t rondo_ring_points(const rondo_ring *ring, size_t index) {
    return index < ring->draft->count ? ring->points[index] : 0;
}

size_t rondo_ring_bytes(const rondo_ring *ring) {
    return ring->bytes;
}

uint64_t rondo_ring_fingerprint(const rondo_ring *ring) {
    return ring->fingerprint;
}

const char *rondo_ring_warning(const rondo_ring *ring, size_t number) {
    return number < ring->warning_count ? ring->warnings[number].message : NULL;
}

rondo_hash_kind rondo_ring_key_hash(const rondo_ring *ring) {
    return (rondo_hash_kind)ring->draft->options.number[OPTION_KEY_HASH];
}

bool rondo_ring_hashes_alike(const rondo_ring *a, const rondo_ring *b) {
    static const rondo_option_id inputs[] = {OPTION_KEY_HASH, OPTION_HASH_TAG, OPTION_BUCKET,
                                             OPTION_TYPE};
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (strcmp(a->draft->options.text[inputs[i]], b->draft->options.text[inputs[i]]) != 0) {
            return false;
        }
    }
    return true;
}

size_t rondo_ring_arc_count(const rondo_ring *ring) {
    return ring->depth == 0 ? 0 : ring->arc_count;
}

void rondo_ring_arc_starts(const rondo_ring *ring, size_t first, size_t count, uint64_t *starts) {
    if (count > 0) {
        ring->draft->scheme->layout->arc_starts(ring, first, count, starts);
    }
}

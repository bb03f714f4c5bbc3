/* Putting the same hashes, or the same keys, to two rings. */
#include "analysis/diff.h"

#include "analysis/addresses.h"
#include "analysis/arcs.h"
#include "analysis/progress.h"
#include "base/random.h"
#include "ring/ring.h"

#include <stdlib.h>
#include <string.h>

static rondo_status open_side(diff_side *side, const rondo_ring *ring, size_t replicas,
                              rondo_error *err) {
    side->count = rondo_ring_count(ring);
    side->address = calloc(side->count + 1, sizeof *side->address);
    side->sizes = calloc(side->count + 1, sizeof *side->sizes);
    if (side->address == NULL || side->sizes == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    return rondo_placer_open(&side->placer, ring, replicas, err);
}

static void close_side(diff_side *side) {
    rondo_placer_close(&side->placer);
    free(side->address);
    free(side->sizes);
}

static void number_addresses(diff_side *side, rondo_addresses *addresses) {
    for (size_t i = 0; i < side->count; i++) {
        side->address[i] =
            rondo_addresses_add(addresses, rondo_ring_node(side->placer.ring, i)->address);
    }
}

static rondo_status match_nodes(rondo_diff *diff, rondo_error *err) {
    rondo_addresses addresses;
    rondo_status status =
        rondo_addresses_open(&addresses, diff->before.count + diff->after.count, err);
    if (status == RONDO_OK) {
        number_addresses(&diff->before, &addresses);
        number_addresses(&diff->after, &addresses);
        diff->before.address[diff->before.count] = addresses.count;
        diff->after.address[diff->after.count] = addresses.count;
        diff->node_count = addresses.count;
        diff->tallies = calloc(diff->node_count + 1, sizeof *diff->tallies);
        diff->nodes = calloc(diff->node_count + 1, sizeof *diff->nodes);
        status = diff->tallies == NULL || diff->nodes == NULL ? FAIL_NO_MEMORY(err) : RONDO_OK;
    }
    rondo_addresses_close(&addresses);
    return status;
}

static rondo_status keep_unless_failed(rondo_diff *diff, rondo_status status, rondo_diff **out) {
    if (status != RONDO_OK) {
        rondo_diff_free(diff);
        diff = NULL;
    }
    *out = diff;
    return status;
}

rondo_status rondo_diff_start(const rondo_ring *before, const rondo_ring *after, size_t replicas,
                              rondo_diff **out, rondo_error *err) {
    *out = NULL;
    if (replicas > RONDO_DIFF_MAX_REPLICAS) {
        return FAIL(err, RONDO_ERR_LIMIT, "a diff compares at most %d replicas, not %zu",
                    RONDO_DIFF_MAX_REPLICAS, replicas);
    }
    rondo_diff *diff = calloc(1, sizeof *diff);
    if (diff == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    replicas = max_size(replicas, 1);
    diff->summary = (rondo_diff_summary){
        .before = before, .after = after, .method = RONDO_DIFF_KEYS, .replicas = replicas};
    rondo_status status = open_side(&diff->before, before, replicas, err);
    if (status == RONDO_OK) {
        status = open_side(&diff->after, after, replicas, err);
    }
    if (status == RONDO_OK) {
        status = match_nodes(diff, err);
    }
    return keep_unless_failed(diff, status, out);
}

void rondo_diff_free(rondo_diff *diff) {
    if (diff != NULL) {
        close_side(&diff->before);
        close_side(&diff->after);
        free(diff->tallies);
        free(diff->flows);
        free(diff->nodes);
        free(diff->moves);
        free(diff->transfers);
        free(diff);
    }
}

static rondo_status compare_keys(rondo_diff *diff, const rondo_key *keys, size_t count,
                                 const diff_listener *listener, rondo_error *err) {
    rondo_status status = rondo_place_keys(&diff->before.placer, keys, count, err);
    if (status == RONDO_OK) {
        status = rondo_place_keys(&diff->after.placer, keys, count, err);
    }
    diff->total += count;
    return status == RONDO_OK ? rondo_diff_tally(diff, NULL, count, listener, err) : status;
}

rondo_status rondo_diff_add_keys(rondo_diff *diff, const rondo_key *keys, size_t count,
                                 rondo_key_change_handler *handle, void *context,
                                 rondo_error *err) {
    if (diff->summary.method != RONDO_DIFF_KEYS) {
        return FAIL(err, RONDO_ERR_INVALID, "only a diff from rondo_diff_start() takes keys");
    }
    rondo_status status = rondo_check_keys(keys, count, err);
    for (size_t done = 0; status == RONDO_OK && done < count; done += CHUNK) {
        diff_listener listener = {keys + done, handle, context};
        status = compare_keys(diff, keys + done, min_size(CHUNK, count - done),
                              handle == NULL ? NULL : &listener, err);
    }
    return status;
}

static rondo_status compare_pieces(void *context, const uint64_t *hashes, const uint64_t *sizes,
                                   size_t count, rondo_error *err) {
    rondo_diff *diff = context;
    rondo_status status = rondo_place_hashes(&diff->before.placer, hashes, count, err);
    if (status == RONDO_OK) {
        status = rondo_place_hashes(&diff->after.placer, hashes, count, err);
    }
    return status == RONDO_OK ? rondo_diff_tally(diff, sizes, count, NULL, err) : status;
}

static rondo_status compare_exactly(rondo_diff *diff, const rondo_progress *progress,
                                    rondo_error *err) {
    const rondo_ring *before = diff->summary.before;
    const rondo_ring *after = diff->summary.after;
    rondo_hash_kind key_hash = rondo_ring_key_hash(rondo_ring_depth(before) > 0 ? before : after);
    diff->summary.method = RONDO_DIFF_EXACT;
    diff->total = rondo_circle_size(key_hash);
    return rondo_walk_arcs(before, after, key_hash, compare_pieces, diff, progress, err);
}

/* Keys of 16 random letters from a to p: enough for even a weak key hash to spread. */
typedef struct random_keys {
    rondo_key keys[CHUNK];
    uint64_t letters[CHUNK][2];
} random_keys;

static void draw_keys(random_keys *sample, size_t count, uint64_t *seed) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = random_next(seed);
        sample->letters[i][0] = (bits & 0x0F0F0F0F0F0F0F0FU) + 0x6161616161616161U;
        sample->letters[i][1] = (bits >> 4 & 0x0F0F0F0F0F0F0F0FU) + 0x6161616161616161U;
        sample->keys[i] = (rondo_key){sample->letters[i], sizeof sample->letters[i]};
    }
}

/* Noise in sampled shares would count as keys that must move, so the exact ones replace them. */
static rondo_status use_exact_shares(diff_side *side, const rondo_progress *progress,
                                     rondo_error *err) {
    memset(side->sizes, 0, (side->count + 1) * sizeof *side->sizes);
    side->total = rondo_circle_size(rondo_ring_key_hash(side->placer.ring));
    return rondo_measure_shares(&side->placer, side->sizes, progress, err);
}

static rondo_status compare_samples(rondo_diff *diff, uint64_t samples,
                                    const rondo_progress *progress, rondo_error *err) {
    random_keys *sample = malloc(sizeof *sample);
    if (sample == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    diff->summary.method = RONDO_DIFF_SAMPLED;
    if (memcmp(diff->summary.before->tag, diff->summary.after->tag, 2) != 0) {
        diff->summary.caveat = "The hash tags differ, and the sample has no tagged keys. Most keys "
                               "with a tag will move; compare your own keys to count them.";
    }
    uint64_t seed = 0;
    rondo_status status = RONDO_OK;
    while (status == RONDO_OK && diff->total < samples) {
        size_t count = samples - diff->total < CHUNK ? (size_t)(samples - diff->total) : CHUNK;
        draw_keys(sample, count, &seed);
        status = compare_keys(diff, sample->keys, count, NULL, err);
        if (status == RONDO_OK) {
            status = progress_report(progress, diff->total, samples, err);
        }
    }
    free(sample);
    progress_step last = {progress, samples, samples};
    rondo_progress held = {progress_hold, &last};
    if (status == RONDO_OK) {
        status = use_exact_shares(&diff->before, &held, err);
    }
    return status == RONDO_OK ? use_exact_shares(&diff->after, &held, err) : status;
}

rondo_status rondo_diff_rings(const rondo_ring *before, const rondo_ring *after,
                              const rondo_diff_options *options, const rondo_progress *progress,
                              rondo_diff **out, rondo_error *err) {
    rondo_diff_options given = options == NULL ? (rondo_diff_options){0} : *options;
    rondo_status status = rondo_diff_start(before, after, given.replicas, out, err);
    if (status != RONDO_OK) {
        return status;
    }
    if (rondo_ring_hashes_alike(before, after) || rondo_ring_depth(before) == 0 ||
        rondo_ring_depth(after) == 0) {
        status = compare_exactly(*out, progress, err);
    } else {
        status = compare_samples(*out, given.samples == 0 ? RONDO_DIFF_SAMPLES : given.samples,
                                 progress, err);
    }
    if (status == RONDO_OK) {
        status = rondo_diff_finish(*out, err);
    }
    return keep_unless_failed(*out, status, out);
}

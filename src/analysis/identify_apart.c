/* Telling apart the candidates that fit every sample. */
#include "analysis/arcs.h"
#include "analysis/identify.h"
#include "analysis/progress.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEW_KEYS = 1 << 16,
    MANY_KEYS = 1 << 22,
    LABELS_PER_NODE = 32
};

/* Two fits, side by side. */
typedef struct duel {
    const rondo_identification *found;
    const trial *fits[2];
    rondo_placer placers[2];
    const rondo_progress *progress;
    uint64_t differing; /* the size of the part of the circle on which they differ */
    rondo_key keys[CHUNK];
    uint64_t hashes[CHUNK];
    char texts[CHUNK][sizeof(telling_key)];
} duel;

static rondo_status place_both(duel *d, size_t count, rondo_error *err) {
    rondo_status status = RONDO_OK;
    for (size_t side = 0; side < 2 && status == RONDO_OK; side++) {
        rondo_ring_hash_batch(d->fits[side]->hasher, d->keys, count, d->hashes);
        status = rondo_place_hashes(&d->placers[side], d->hashes, count, err);
    }
    return status == RONDO_OK ? progress_report(d->progress, 0, 0, err) : status;
}

static uint32_t answer(const duel *d, size_t side, size_t key) {
    return identify_address(d->found, d->placers[side].lists[key]);
}

/* Point `*key` at the first of `count` keys that the two send to different addresses, if any. */
static rondo_status compare(duel *d, size_t count, const char **key, rondo_error *err) {
    rondo_status status = place_both(d, count, err);
    for (size_t i = 0; status == RONDO_OK && i < count && *key == NULL; i++) {
        *key = answer(d, 0, i) != answer(d, 1, i) ? d->keys[i].bytes : NULL;
    }
    return status;
}

static void set_key(duel *d, size_t at, int len) {
    d->keys[at] = (rondo_key){d->texts[at], (size_t)len};
}

static size_t load_telling_keys(duel *d) {
    for (size_t i = 0; i < d->found->telling_key_count; i++) {
        const char *text = d->found->telling_keys[i].text;
        d->keys[i] = (rondo_key){text, strlen(text)};
    }
    return d->found->telling_key_count;
}

/* With a hash tag in each, if only one of the two heeds it. */
static rondo_status try_numbered_keys(duel *d, size_t count, const char **key, rondo_error *err) {
    const char *first = d->fits[0]->candidate.hash_tag;
    const char *second = d->fits[1]->candidate.hash_tag;
    const char *tag = first == NULL ? second : second == NULL ? first : NULL;
    rondo_status status = RONDO_OK;
    for (size_t done = 0; status == RONDO_OK && *key == NULL && done < count; done += CHUNK) {
        for (size_t i = 0; i < CHUNK; i++) {
            /* Scrambled, since a weak hash sends consecutive numbers to one place. */
            unsigned number = (unsigned)(done + i + 1) * 0x9E3779B1U;
            set_key(d, i,
                    tag == NULL ? snprintf(d->texts[i], sizeof d->texts[i], "%08x-key", number)
                                : snprintf(d->texts[i], sizeof d->texts[i], "%c%08x%c-key", tag[0],
                                           number, tag[1]));
        }
        status = compare(d, CHUNK, key, err);
    }
    return status;
}

/* A point's own label lands exactly on it, which is all that separates some schemes. */
static rondo_status try_labels(duel *d, const char **key, rondo_error *err) {
    const rondo_draft *servers = d->found->servers;
    size_t count = min_size(CHUNK, rondo_draft_count(servers) * LABELS_PER_NODE);
    for (size_t i = 0; i < count; i++) {
        const char *stem = rondo_node_identity(rondo_draft_node(servers, i / LABELS_PER_NODE));
        set_key(d, i,
                snprintf(d->texts[i], sizeof d->texts[i], "%s-%zu", stem, i % LABELS_PER_NODE));
    }
    return compare(d, count, key, err);
}

static rondo_status add_differing(void *context, const uint64_t *hashes, const uint64_t *sizes,
                                  size_t count, rondo_error *err) {
    duel *d = context;
    rondo_status status = rondo_place_hashes(&d->placers[0], hashes, count, err);
    if (status == RONDO_OK) {
        status = rondo_place_hashes(&d->placers[1], hashes, count, err);
    }
    for (size_t i = 0; status == RONDO_OK && i < count; i++) {
        d->differing += answer(d, 0, i) != answer(d, 1, i) ? sizes[i] : 0;
    }
    return status;
}

/* Where the two hash alike, their arcs say how rare a telling key is, or that there is none. */
static rondo_status search_by_arcs(duel *d, const char **key, bool *alike, rondo_error *err) {
    rondo_hash_kind key_hash = rondo_ring_key_hash(d->fits[0]->hasher);
    d->differing = 0;
    rondo_status status = rondo_walk_arcs(d->fits[0]->points, d->fits[1]->points, key_hash,
                                          add_differing, d, d->progress, err);
    *alike = d->differing == 0;
    if (status == RONDO_OK && !*alike) {
        status = try_labels(d, key, err);
    }
    if (status == RONDO_OK && !*alike && rondo_circle_size(key_hash) / d->differing < MANY_KEYS) {
        status = try_numbered_keys(d, MANY_KEYS, key, err);
    }
    return status;
}

static bool has_one_address(const rondo_identification *found) {
    uint32_t only = NO_ADDRESS;
    for (size_t i = 0; i < rondo_draft_count(found->servers); i++) {
        if (live_weight_of(rondo_draft_node(found->servers, i)) > 0) {
            if (only != NO_ADDRESS && only != found->address_of[i]) {
                return false;
            }
            only = found->address_of[i];
        }
    }
    return true;
}

static rondo_status find_new_key(duel *d, const char **key, bool *alike, rondo_error *err) {
    *alike = has_one_address(d->found);
    rondo_status status = *alike ? RONDO_OK : try_numbered_keys(d, CHUNK, key, err);
    if (status != RONDO_OK || *alike || *key != NULL) {
        return status;
    }
    return rondo_ring_hashes_alike(d->fits[0]->hasher, d->fits[1]->hasher)
               ? search_by_arcs(d, key, alike, err)
               : try_numbered_keys(d, FEW_KEYS, key, err);
}

static rondo_status take_side(duel *d, size_t side, const trial *fit, rondo_error *err) {
    d->fits[side] = fit;
    rondo_placer_close(&d->placers[side]);
    return rondo_placer_open(&d->placers[side], fit->points, 1, err);
}

/*
 * Put `fit` in the first group from which no key tells it, or in a new one. The keys so far tell
 * all groups apart, so it can pass for one group at most, and needs one new key at most.
 */
static rondo_status find_group(rondo_identification *found, duel *d, trial *fit,
                               const size_t *leaders, rondo_error *err) {
    rondo_status status = take_side(d, 0, fit, err);
    size_t group = 0;
    for (; status == RONDO_OK && group < found->summary.groups; group++) {
        const char *key = NULL;
        status = take_side(d, 1, &found->trials[leaders[group]], err);
        if (status == RONDO_OK) {
            status = compare(d, load_telling_keys(d), &key, err);
        }
        if (status != RONDO_OK || key != NULL) {
            continue;
        }
        status = find_new_key(d, &key, &fit->candidate.proved_alike, err);
        if (key == NULL) {
            fit->candidate.group = group;
            return status;
        }
        memcpy(found->telling_keys[found->telling_key_count++].text, key, strlen(key) + 1);
    }
    fit->candidate.group = found->summary.groups;
    fit->candidate.proved_alike = true;
    return status;
}

static rondo_status record_answers(rondo_identification *found, duel *d, const size_t *leaders,
                                   rondo_error *err) {
    size_t count = load_telling_keys(d);
    rondo_status status = RONDO_OK;
    for (size_t group = 0; status == RONDO_OK && group < found->summary.groups; group++) {
        status = take_side(d, 0, &found->trials[leaders[group]], err);
        if (status == RONDO_OK) {
            rondo_ring_hash_batch(d->fits[0]->hasher, d->keys, count, d->hashes);
            status = rondo_place_hashes(&d->placers[0], d->hashes, count, err);
        }
        for (size_t i = 0; status == RONDO_OK && i < count; i++) {
            found->answers[group * found->summary.fits + i] = answer(d, 0, i);
        }
    }
    return status;
}

static rondo_status form_groups(rondo_identification *found, duel *d, size_t *leaders,
                                rondo_error *err) {
    for (size_t i = 0; i < found->summary.fits; i++) {
        rondo_status status = find_group(found, d, &found->trials[i], leaders, err);
        if (status != RONDO_OK) {
            return status;
        }
        if (found->trials[i].candidate.group == found->summary.groups) {
            leaders[found->summary.groups++] = i;
        }
    }
    return record_answers(found, d, leaders, err);
}

rondo_status rondo_tell_apart(rondo_identification *found, const rondo_progress *progress,
                              rondo_error *err) {
    size_t fits = found->summary.fits;
    if (fits == 0) {
        return RONDO_OK;
    }
    found->telling_keys = calloc(fits, sizeof *found->telling_keys);
    found->answers = calloc(fits * fits, sizeof *found->answers);
    size_t *leaders = calloc(fits, sizeof *leaders); /* the first fit of each group */
    duel *d = calloc(1, sizeof *d);
    if (found->telling_keys == NULL || found->answers == NULL || leaders == NULL || d == NULL) {
        free(leaders);
        free(d);
        return FAIL_NO_MEMORY(err);
    }
    d->found = found;
    d->progress = progress;
    rondo_status status = form_groups(found, d, leaders, err);
    rondo_placer_close(&d->placers[0]);
    rondo_placer_close(&d->placers[1]);
    free(leaders);
    free(d);
    return status;
}

const char *rondo_identify_telling_key(const rondo_identification *found, size_t number) {
    return number < found->telling_key_count ? found->telling_keys[number].text : NULL;
}

const char *rondo_identify_answer(const rondo_identification *found, size_t group,
                                  size_t key_number) {
    if (group >= found->summary.groups || key_number >= found->telling_key_count) {
        return NULL;
    }
    uint32_t address = found->answers[group * found->summary.fits + key_number];
    return address == NO_ADDRESS ? NULL : found->addresses.texts[address];
}

/* Trying every scheme on the samples. */
#include "analysis/identify.h"

#include "analysis/progress.h"
#include "ring/draft.h"

#include <stdlib.h>
#include <string.h>

/* A near miss closes this much of the gap from chance to certainty, by this many deviations. */
#define NEAR_PART 0.4
#define NEAR_DEVIATIONS 3

typedef struct search {
    rondo_identification *found;
    const rondo_sample *samples;
    size_t count;
    rondo_key *keys;
    uint32_t *named;   /* each sample's address */
    size_t *frequency; /* how many samples name each address */
    const char *tags[2];
    size_t tag_count;
    size_t best; /* the most samples that agree with the list as it stands */
    progress_step step;
    rondo_progress progress;
    uint64_t hashes[CHUNK];
} search;

/* ---- One candidate ---- */

/* `by_chance` is the agreement to expect if the candidate's answers were shuffled. */
static rondo_verdict judge(const search *s, const rondo_candidate *candidate, double by_chance) {
    if (candidate->agreed == s->count) {
        return candidate->without_names || candidate->without_weights ? RONDO_NEAR_MISS
                                                                      : RONDO_FITS;
    }
    double count = (double)s->count;
    double excess = (double)candidate->agreed - by_chance;
    double variance = by_chance * (1 - by_chance / count);
    bool near = excess > NEAR_PART * (count - by_chance) &&
                excess * excess >= NEAR_DEVIATIONS * NEAR_DEVIATIONS * variance;
    return near ? RONDO_NEAR_MISS : RONDO_MISS;
}

static void note_answer(const search *s, rondo_candidate *candidate, size_t sample,
                        uint32_t address) {
    if (address == s->named[sample] && address != NO_ADDRESS) {
        candidate->agreed++;
    } else if (candidate->agreed == sample) {
        candidate->first_miss = sample;
        candidate->instead = address == NO_ADDRESS ? NULL : s->found->addresses.texts[address];
    }
}

static rondo_status score(search *s, rondo_candidate *candidate, rondo_placer *placer,
                          const rondo_ring *hasher, rondo_error *err) {
    uint64_t pairings = 0;
    rondo_status status = RONDO_OK;
    for (size_t done = 0; status == RONDO_OK && done < s->count; done += CHUNK) {
        size_t count = min_size(CHUNK, s->count - done);
        rondo_ring_hash_batch(hasher, s->keys + done, count, s->hashes);
        status = rondo_place_hashes(placer, s->hashes, count, err);
        for (size_t i = 0; status == RONDO_OK && i < count; i++) {
            uint32_t address = identify_address(s->found, placer->lists[i]);
            note_answer(s, candidate, done + i, address);
            pairings += address == NO_ADDRESS ? 0 : s->frequency[address];
        }
        if (status == RONDO_OK) {
            status = progress_report(&s->progress, 0, 0, err);
        }
    }
    candidate->verdict = judge(s, candidate, (double)pairings / (double)s->count);
    return status;
}

static rondo_status record(search *s, const rondo_candidate *candidate, const rondo_ring *points,
                           const rondo_ring *hasher, rondo_error *err) {
    if (!candidate->without_names && !candidate->without_weights) {
        s->best = max_size(s->best, candidate->agreed);
    } else if (candidate->verdict != RONDO_NEAR_MISS || candidate->agreed <= s->best) {
        return RONDO_OK;
    }
    rondo_identification *found = s->found;
    rondo_status status = rondo_trial_add(found, candidate, err);
    if (status == RONDO_OK && candidate->verdict == RONDO_FITS) {
        found->trials[found->trial_count - 1].points = rondo_ring_retain(points);
        found->trials[found->trial_count - 1].hasher = rondo_ring_retain(hasher);
        found->summary.fits++;
    }
    return status;
}

static rondo_status try_hashing(search *s, rondo_candidate candidate, rondo_placer *placer,
                                rondo_error *err) {
    rondo_ring *hasher = NULL;
    rondo_status status = RONDO_OK;
    if (candidate.key_hash == NULL && candidate.hash_tag == NULL) {
        hasher = rondo_ring_retain(placer->ring);
    } else {
        status = rondo_candidate_build(&candidate, s->found->servers, false, &hasher, err);
    }
    if (status == RONDO_OK) {
        status = score(s, &candidate, placer, hasher, err);
    }
    if (status == RONDO_OK) {
        status = record(s, &candidate, placer->ring, hasher, err);
    }
    rondo_ring_release(hasher);
    return status;
}

/* ---- Every candidate ---- */

/* A client that changes the hash of points changes that of keys with it. */
static bool takes_key_hash(const rondo_scheme *scheme, const char *point_hash,
                           rondo_hash_kind kind) {
    if (point_hash != NULL) {
        return strcmp(point_hash, rondo_hash_name(kind)) == 0;
    }
    return kind == scheme->key_hash || (scheme->key_hashes & BIT(kind)) != 0;
}

static rondo_status try_key_hashes(search *s, const rondo_scheme *scheme, rondo_candidate candidate,
                                   const rondo_ring *points, rondo_error *err) {
    bool takes_tag = (scheme->options & BIT(OPTION_HASH_TAG)) != 0;
    rondo_placer placer;
    rondo_status status = rondo_placer_open(&placer, points, 1, err);
    for (size_t tag = 0; tag < (takes_tag ? s->tag_count : 1); tag++) {
        candidate.hash_tag = takes_tag ? s->tags[tag] : NULL;
        for (rondo_hash_kind kind = 0; status == RONDO_OK && kind < RONDO_HASH_KINDS; kind++) {
            if (takes_key_hash(scheme, candidate.point_hash, kind)) {
                candidate.key_hash = kind == scheme->key_hash ? NULL : rondo_hash_name(kind);
                status = try_hashing(s, candidate, &placer, err);
            }
        }
    }
    rondo_placer_close(&placer);
    return status;
}

static rondo_status try_points(search *s, const rondo_scheme *scheme, rondo_candidate candidate,
                               rondo_error *err) {
    rondo_ring *points = NULL;
    rondo_error why;
    rondo_status status = rondo_candidate_build(&candidate, s->found->servers, true, &points, &why);
    if (status == RONDO_OK) {
        status = rondo_ring_check(points, 0, &why);
    }
    if (status == RONDO_OK) {
        status = try_key_hashes(s, scheme, candidate, points, err);
    } else if (status == RONDO_ERR_NO_MEMORY) {
        status = FAIL_NO_MEMORY(err);
    } else if (candidate.point_hash == NULL) {
        candidate.verdict = RONDO_NOT_TRIED;
        candidate.reason = why.message;
        status = record(s, &candidate, NULL, NULL, err);
    } else {
        status = RONDO_OK;
    }
    rondo_ring_release(points);
    return status;
}

static rondo_status try_scheme(search *s, const rondo_scheme *scheme, rondo_candidate candidate,
                               rondo_error *err) {
    candidate.scheme = scheme->name;
    rondo_status status = try_points(s, scheme, candidate, err);
    uint32_t others =
        scheme->options & BIT(OPTION_POINT_HASH) ? scheme->key_hashes & ~BIT(scheme->key_hash) : 0;
    for (rondo_hash_kind kind = 0; status == RONDO_OK && kind < RONDO_HASH_KINDS; kind++) {
        if (others & BIT(kind)) {
            candidate.point_hash = rondo_hash_name(kind);
            status = try_points(s, scheme, candidate, err);
        }
    }
    return status;
}

static rondo_status try_schemes(search *s, rondo_candidate candidate, rondo_error *err) {
    rondo_status status = RONDO_OK;
    const char *name = NULL;
    for (size_t i = 0; status == RONDO_OK && (name = rondo_scheme_name(i)) != NULL; i++) {
        const rondo_scheme *scheme = NULL;
        status = rondo_scheme_find(name, &scheme, err);
        if (status == RONDO_OK && (scheme->names_place_keys || !candidate.without_names)) {
            status = try_scheme(s, scheme, candidate, err);
        }
        s->step.done++;
    }
    return status;
}

static rondo_status try_all(search *s, rondo_error *err) {
    const rondo_draft *servers = s->found->servers;
    bool has_names = false;
    bool has_weights = false;
    for (size_t i = 0; i < servers->count; i++) {
        has_names |= servers->nodes[i].name != NULL;
        has_weights |= servers->nodes[i].weight != 1;
    }
    size_t schemes = 0;
    while (rondo_scheme_name(schemes) != NULL) {
        schemes++;
    }
    s->step.total = schemes * (has_names ? 2 : 1) * (has_weights ? 2 : 1);
    rondo_status status = RONDO_OK;
    for (unsigned dropped = 0; status == RONDO_OK && dropped < 4; dropped++) {
        rondo_candidate list = {.without_names = dropped & 1, .without_weights = dropped & 2};
        if (s->found->summary.fits == 0 && (has_names || !list.without_names) &&
            (has_weights || !list.without_weights)) {
            status = try_schemes(s, list, err);
        }
    }
    s->step.done = s->step.total;
    return status;
}

/* ---- The samples ---- */

/* The list's own tag or lack of one; and the opposite, if it would hash any sample otherwise. */
static rondo_status choose_tags(search *s, rondo_error *err) {
    const char *own = rondo_draft_option(s->found->servers, "hash-tag");
    own = own != NULL && own[0] != '\0' ? own : NULL;
    s->tags[0] = own;
    s->tags[1] = own == NULL ? "{}" : NULL;
    s->tag_count = 1;
    rondo_candidate tagged = {.hash_tag = own == NULL ? "{}" : own};
    rondo_ring *hasher = NULL;
    rondo_status status = rondo_candidate_build(&tagged, s->found->servers, false, &hasher, err);
    for (size_t i = 0; status == RONDO_OK && i < s->count && s->tag_count == 1; i++) {
        rondo_key key = s->keys[i];
        s->tag_count += rondo_ring_hash(hasher, key.bytes, key.len) !=
                        rondo_hash(rondo_ring_key_hash(hasher), key.bytes, key.len);
    }
    rondo_ring_release(hasher);
    return status;
}

static uint32_t address_named(const rondo_identification *found, const char *node) {
    uint32_t address = rondo_addresses_find(&found->addresses, node);
    return address != NO_ADDRESS
               ? address
               : identify_address(found, rondo_draft_find_identity(found->servers, node));
}

static rondo_status read_samples(search *s, rondo_error *err) {
    rondo_identify_summary *summary = &s->found->summary;
    s->keys = calloc(s->count, sizeof *s->keys);
    s->named = calloc(s->count, sizeof *s->named);
    s->frequency = calloc(s->found->servers->count, sizeof *s->frequency);
    if (s->keys == NULL || s->named == NULL || s->frequency == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    summary->samples = s->count;
    for (size_t i = 0; i < s->count; i++) {
        s->keys[i] = s->samples[i].key;
        s->named[i] = address_named(s->found, s->samples[i].node);
        if (s->named[i] != NO_ADDRESS) {
            s->frequency[s->named[i]]++;
        } else if (summary->strangers++ == 0) {
            summary->first_stranger = i;
        }
    }
    rondo_status status = rondo_check_keys(s->keys, s->count, err);
    return status == RONDO_OK ? choose_tags(s, err) : status;
}

/* A wrong candidate agrees with a sample about as often as its node's weight says. */
static rondo_status find_luck(const search *s, rondo_error *err) {
    rondo_identification *found = s->found;
    double *shares = calloc(found->servers->count, sizeof *shares);
    if (shares == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    double total = rondo_live_weight(found->servers);
    for (size_t i = 0; i < found->servers->count && total > 0; i++) {
        shares[found->address_of[i]] += live_weight_of(&found->servers->nodes[i]) / total;
    }
    double luck = (double)found->trial_count;
    for (size_t i = 0; i < s->count && luck > 0; i++) {
        luck *= s->named[i] == NO_ADDRESS ? 0 : shares[s->named[i]];
        luck = luck < 1e-100 ? 0 : luck;
    }
    found->summary.luck = luck < 1 ? luck : 1;
    free(shares);
    return RONDO_OK;
}

/* ---- The report ---- */

static int in_report_order(const void *left, const void *right) {
    const trial *a = left;
    const trial *b = right;
    const size_t a_rank[] = {a->candidate.verdict, a->candidate.group, ~a->candidate.agreed,
                             a->number};
    const size_t b_rank[] = {b->candidate.verdict, b->candidate.group, ~b->candidate.agreed,
                             b->number};
    size_t i = 0;
    while (i + 1 < COUNT_OF(a_rank) && a_rank[i] == b_rank[i]) {
        i++;
    }
    return a_rank[i] < b_rank[i] ? -1 : a_rank[i] > b_rank[i];
}

static rondo_status take_servers(rondo_identification *found, const rondo_draft *servers,
                                 rondo_error *err) {
    found->address_of = calloc(servers->count, sizeof *found->address_of);
    if (found->address_of == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = rondo_draft_copy(servers, &found->servers, err);
    if (status == RONDO_OK) {
        status = rondo_addresses_open(&found->addresses, servers->count, err);
    }
    for (size_t i = 0; status == RONDO_OK && i < servers->count; i++) {
        found->address_of[i] =
            rondo_addresses_add(&found->addresses, found->servers->nodes[i].address);
    }
    return status;
}

static rondo_status run(search *s, const rondo_draft *servers, rondo_error *err) {
    rondo_identification *found = s->found;
    rondo_status status = take_servers(found, servers, err);
    if (status == RONDO_OK) {
        status = read_samples(s, err);
    }
    if (status == RONDO_OK) {
        status = try_all(s, err);
    }
    if (status == RONDO_OK) {
        status = find_luck(s, err);
    }
    if (status == RONDO_OK) {
        qsort(found->trials, found->trial_count, sizeof(trial), in_report_order);
        status = rondo_tell_apart(found, &s->progress, err);
        qsort(found->trials, found->trial_count, sizeof(trial), in_report_order);
    }
    return status;
}

static void release_rings(rondo_identification *found) {
    for (size_t i = 0; i < found->trial_count; i++) {
        rondo_ring_release(found->trials[i].points);
        rondo_ring_release(found->trials[i].hasher);
        found->trials[i].points = found->trials[i].hasher = NULL;
    }
}

rondo_status rondo_identify(const rondo_draft *servers, const rondo_sample *samples, size_t count,
                            const rondo_progress *progress, rondo_identification **out,
                            rondo_error *err) {
    *out = NULL;
    if (count == 0) {
        return FAIL(err, RONDO_ERR_INVALID, "there are no samples; give a key and its server");
    }
    if (servers->count == 0) {
        return FAIL(err, RONDO_ERR_EMPTY, "the list has no nodes; add those that clients use");
    }
    search *s = malloc(sizeof *s);
    rondo_identification *found = calloc(1, sizeof *found);
    if (s == NULL || found == NULL) {
        free(s);
        free(found);
        return FAIL_NO_MEMORY(err);
    }
    *s = (search){.found = found, .samples = samples, .count = count, .step.whole = progress};
    s->progress = (rondo_progress){progress_hold, &s->step};
    rondo_status status = run(s, servers, err);
    free(s->keys);
    free(s->named);
    free(s->frequency);
    free(s);
    release_rings(found);
    if (status != RONDO_OK) {
        rondo_identification_free(found);
        return status;
    }
    *out = found;
    return RONDO_OK;
}

void rondo_identification_free(rondo_identification *found) {
    if (found == NULL) {
        return;
    }
    for (size_t i = 0; i < found->trial_count; i++) {
        free(found->trials[i].text);
    }
    free(found->trials);
    free(found->telling_keys);
    free(found->answers);
    free(found->address_of);
    rondo_addresses_close(&found->addresses);
    rondo_draft_free(found->servers);
    free(found);
}

const rondo_identify_summary *rondo_identify_summarize(const rondo_identification *found) {
    return &found->summary;
}

const rondo_candidate *rondo_identify_candidate(const rondo_identification *found, size_t number) {
    return number < found->trial_count ? &found->trials[number].candidate : NULL;
}

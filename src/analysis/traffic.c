#include "analysis/traffic.h"

#include "analysis/placer.h"
#include "analysis/power.h"
#include "base/random.h"
#include "base/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void number_users(sim_traffic *traffic, const rondo_ring *ring) {
    traffic->user_count = traffic->mentions;
    for (size_t i = 0; i < traffic->user_count; i++) {
        char key[32];
        size_t len = (size_t)snprintf(key, sizeof key, "user-%zu", i + 1);
        traffic->users[i].hash = rondo_ring_hash(ring, key, len);
    }
}

static bool same_key(rondo_key a, rondo_key b) {
    return a.len == b.len && (a.len == 0 || memcmp(a.bytes, b.bytes, a.len) == 0);
}

static rondo_status gather_users(sim_traffic *traffic, const rondo_ring *ring,
                                 const rondo_key *keys, rondo_error *err) {
    size_t buckets = 2;
    while (buckets < 2 * traffic->mentions) {
        buckets *= 2;
    }
    uint32_t *first_mention = calloc(buckets, sizeof *first_mention); /* + 1, or 0 */
    traffic->mentioned = calloc(traffic->mentions, sizeof *traffic->mentioned);
    if (first_mention == NULL || traffic->mentioned == NULL) {
        free(first_mention);
        return FAIL_NO_MEMORY(err);
    }
    for (size_t i = 0; i < traffic->mentions; i++) {
        size_t at = (size_t)rondo_hash(RONDO_HASH_XXH3, keys[i].bytes, keys[i].len) & (buckets - 1);
        while (first_mention[at] != 0 && !same_key(keys[first_mention[at] - 1], keys[i])) {
            at = (at + 1) & (buckets - 1);
        }
        if (first_mention[at] != 0) {
            traffic->mentioned[i] = traffic->mentioned[first_mention[at] - 1];
            continue;
        }
        first_mention[at] = (uint32_t)i + 1;
        traffic->mentioned[i] = (uint32_t)traffic->user_count;
        traffic->users[traffic->user_count++].hash =
            rondo_ring_hash(ring, keys[i].bytes, keys[i].len);
    }
    free(first_mention);
    return RONDO_OK;
}

static rondo_status set_odds(sim_traffic *traffic, double skew, rondo_error *err) {
    traffic->running_odds = calloc(traffic->mentions, sizeof *traffic->running_odds);
    if (traffic->running_odds == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    double sum = 0;
    for (size_t i = 0; i < traffic->mentions; i++) {
        sum += power((double)(i + 1), -skew);
        traffic->running_odds[i] = sum;
    }
    return RONDO_OK;
}

rondo_status rondo_traffic_open(sim_traffic *traffic, const rondo_ring *ring,
                                const rondo_sim_options *options, rondo_error *err) {
    *traffic = (sim_traffic){.users = calloc(options->users, sizeof(sim_user)),
                             .mentions = options->users,
                             .seed = options->seed};
    if (traffic->users == NULL) {
        return FAIL_NO_MEMORY(err);
    }
    rondo_status status = options->skew > 0 ? set_odds(traffic, options->skew, err) : RONDO_OK;
    if (status != RONDO_OK) {
        return status;
    }
    if (options->keys == NULL) {
        number_users(traffic, ring);
        return RONDO_OK;
    }
    status = rondo_check_keys(options->keys, options->users, err);
    return status == RONDO_OK ? gather_users(traffic, ring, options->keys, err) : status;
}

void rondo_traffic_close(sim_traffic *traffic) {
    free(traffic->users);
    free(traffic->mentioned);
    free(traffic->running_odds);
}

size_t rondo_traffic_draw(sim_traffic *traffic) {
    size_t mention = 0;
    if (traffic->running_odds == NULL) {
        mention = random_below(&traffic->seed, (uint32_t)traffic->mentions);
    } else {
        const double *odds = traffic->running_odds;
        double drawn = random_fraction(&traffic->seed) * odds[traffic->mentions - 1];
        for (size_t span = traffic->mentions; span > 1; span -= span / 2) {
            mention += odds[mention + span / 2 - 1] <= drawn ? span / 2 : 0;
        }
    }
    return traffic->mentioned == NULL ? mention : traffic->mentioned[mention];
}

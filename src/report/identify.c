#include "report/identify.h"

#include "report/compose.h"
#include "report/key.h"

static json_t *first_miss_json(const rondo_candidate *candidate, const rondo_sample *sample) {
    /* A sample's node is the user's bytes, and reads as null if they are not UTF-8. */
    return report_merge(report_with_key(json_object(), sample->key.bytes, sample->key.len),
                        json_pack("{s:o?, s:s?}", "sample", json_string(sample->node), "scheme",
                                  candidate->instead));
}

static json_t *outcome_json(const rondo_candidate *candidate, const rondo_sample *samples,
                            size_t count) {
    if (candidate->verdict == RONDO_NOT_TRIED) {
        return json_pack("{s:s}", "reason", candidate->reason);
    }
    if (candidate->verdict == RONDO_FITS) {
        return json_pack("{s:I, s:b}", "group", (json_int_t)candidate->group, "proved_alike",
                         candidate->proved_alike);
    }
    json_t *miss = candidate->agreed == count
                       ? json_null()
                       : first_miss_json(candidate, &samples[candidate->first_miss]);
    return json_pack("{s:I, s:b, s:b, s:o}", "agreed", (json_int_t)candidate->agreed,
                     "without_names", candidate->without_names, "without_weights",
                     candidate->without_weights, "first_miss", miss);
}

static json_t *candidates_json(const rondo_identification *found, const rondo_sample *samples,
                               rondo_verdict verdict) {
    json_t *list = json_array();
    const rondo_candidate *candidate;
    for (size_t i = 0; (candidate = rondo_identify_candidate(found, i)) != NULL; i++) {
        if (candidate->verdict == verdict) {
            json_t *row =
                json_pack("{s:s, s:s*, s:s*, s:s*, s:s}", "scheme", candidate->scheme, "key_hash",
                          candidate->key_hash, "point_hash", candidate->point_hash, "hash_tag",
                          candidate->hash_tag, "flags", candidate->flags);
            size_t count = rondo_identify_summarize(found)->samples;
            list = report_append(list, report_merge(row, outcome_json(candidate, samples, count)));
        }
    }
    return list;
}

static json_t *telling_keys_json(const rondo_identification *found) {
    json_t *list = json_array();
    const char *key;
    for (size_t i = 0; (key = rondo_identify_telling_key(found, i)) != NULL; i++) {
        json_t *answers = json_array();
        for (size_t group = 0; group < rondo_identify_summarize(found)->groups; group++) {
            answers =
                report_append(answers, json_pack("s?", rondo_identify_answer(found, group, i)));
        }
        list = report_append(list, json_pack("{s:s, s:o}", "key", key, "answers", answers));
    }
    return list;
}

json_t *report_identification(const rondo_identification *found, const rondo_sample *samples) {
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    return json_pack("{s:I, s:I, s:f, s:o, s:o, s:o, s:o, s:o}", "samples",
                     (json_int_t)summary->samples, "strangers", (json_int_t)summary->strangers,
                     "luck", summary->luck, "fits", candidates_json(found, samples, RONDO_FITS),
                     "telling_keys", telling_keys_json(found), "near_misses",
                     candidates_json(found, samples, RONDO_NEAR_MISS), "misses",
                     candidates_json(found, samples, RONDO_MISS), "not_tried",
                     candidates_json(found, samples, RONDO_NOT_TRIED));
}

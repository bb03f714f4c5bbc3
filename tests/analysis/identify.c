/* Finding the scheme behind some samples. */
#include "rings.h"

enum {
    MAX_SAMPLES = 400
};

typedef struct evidence {
    rondo_ring *client;
    rondo_sample samples[MAX_SAMPLES];
    size_t count;
} evidence;

static const char *address_for(const rondo_ring *ring, rondo_key key) {
    rondo_router *router = router_over(ring);
    const char *address = rondo_ring_node(ring, assigned(router, key, 1).nodes[0])->address;
    rondo_router_free(router);
    return address;
}

static void ask(evidence *e, rondo_key key) {
    e->samples[e->count++] = (rondo_sample){key, address_for(e->client, key)};
}

static evidence evidence_from(rondo_ring *client, size_t count) {
    evidence e = {.client = client};
    for (const rondo_key *key = random_keys(count); e.count < count; key++) {
        ask(&e, *key);
    }
    return e;
}

static rondo_identification *identified(const evidence *e, const char *list) {
    rondo_draft *draft = draft_with(NULL, "", list);
    rondo_identification *found = NULL;
    assert_ok(rondo_identify(draft, e->samples, e->count, NULL, &found, &error));
    rondo_draft_free(draft);
    return found;
}

static const rondo_candidate *candidate_with(const rondo_identification *found, const char *flags) {
    const rondo_candidate *next = NULL;
    for (size_t i = 0; (next = rondo_identify_candidate(found, i)) != NULL; i++) {
        if (strcmp(next->flags, flags) == 0) {
            return next;
        }
    }
    fail_msg("no candidate has the flags %s", flags);
    abort();
}

/* Built the ordinary way, with nodes and options together. */
static rondo_ring *ring_for(const rondo_candidate *candidate, const char *list) {
    rondo_draft *draft = draft_with(candidate->scheme, "", list);
    const char *const names[] = {"key-hash", "point-hash", "hash-tag"};
    const char *const values[] = {candidate->key_hash, candidate->point_hash, candidate->hash_tag};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (values[i] != NULL) {
            assert_ok(rondo_draft_set_option(draft, names[i], values[i], &error));
        }
    }
    return finished(draft);
}

TEST(every_candidate_is_found_from_its_own_answers_and_only_true_ones_fit) {
    const char *list = "10.0.0.1:11211\n10.0.0.2:11212\n10.0.0.3:11211 state=down\n10.0.0.4:9\n";
    evidence any = evidence_from(ring_of("rondo", list), 1);
    rondo_identification *all = identified(&any, list);
    size_t tried = 0;
    const rondo_candidate *truth;
    for (size_t i = 0; (truth = rondo_identify_candidate(all, i))->verdict != RONDO_NOT_TRIED;
         i++) {
        evidence e = evidence_from(ring_for(truth, list), 60);
        rondo_identification *found = identified(&e, list);
        assert_int_equal(candidate_with(found, truth->flags)->verdict, RONDO_FITS);
        for (size_t j = 0; j < rondo_identify_summarize(found)->fits; j++) {
            rondo_ring *ring = ring_for(rondo_identify_candidate(found, j), list);
            for (size_t k = 0; k < e.count; k++) {
                assert_string_equal(address_for(ring, e.samples[k].key), e.samples[k].node);
            }
            rondo_ring_release(ring);
        }
        rondo_identification_free(found);
        rondo_ring_release(e.client);
        tried++;
    }
    assert_true(tried >= 39);
    assert_string_equal(truth->scheme, "riak");
    assert_non_null(strstr(truth->reason, "owners"));
    rondo_identification_free(all);
    rondo_ring_release(any.client);
}

TEST(the_telling_keys_leave_one_group_whichever_is_true) {
    const char *list = servers(3, 0);
    evidence few = evidence_from(ring_of("ketama", list), 1);
    rondo_identification *found = identified(&few, list);
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    assert_true(summary->groups > 5 && summary->luck == 1);
    for (size_t i = 0; i < summary->fits; i++) {
        const rondo_candidate *fit = rondo_identify_candidate(found, i);
        evidence more = evidence_from(ring_for(fit, list), 1);
        const char *key;
        for (size_t k = 0; (key = rondo_identify_telling_key(found, k)) != NULL; k++) {
            ask(&more, (rondo_key){key, strlen(key)});
            assert_string_equal(more.samples[k + 1].node,
                                rondo_identify_answer(found, fit->group, k));
        }
        rondo_identification *again = identified(&more, list);
        assert_int_equal(rondo_identify_summarize(again)->groups, 1);
        assert_int_equal(candidate_with(again, fit->flags)->verdict, RONDO_FITS);
        rondo_identification_free(again);
        rondo_ring_release(more.client);
    }
    rondo_identification_free(found);
    rondo_ring_release(few.client);
}

TEST(schemes_that_differ_only_on_a_point_are_told_apart_by_a_label) {
    evidence e = evidence_from(ring_of("ketama", servers(4, 0)), 300);
    rondo_identification *found = identified(&e, servers(4, 0));
    assert_int_equal(rondo_identify_summarize(found)->groups, 2);
    assert_true(rondo_identify_summarize(found)->luck < 1e-9);
    assert_int_equal(candidate_with(found, "--scheme uhashring-ketama")->group, 1);
    assert_int_equal(candidate_with(found, "--scheme node-hashring")->group, 0);
    assert_true(candidate_with(found, "--scheme node-hashring")->proved_alike);
    assert_int_equal(candidate_with(found, "--scheme libmemcached")->verdict, RONDO_MISS);
    assert_non_null(strstr(rondo_identify_telling_key(found, 0), ":11211-"));
    assert_null(rondo_identify_telling_key(found, 1));
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(one_wrong_sample_makes_a_near_miss) {
    evidence e = evidence_from(ring_of("nginx", servers(4, 0)), 100);
    const char *truth = e.samples[40].node;
    e.samples[40].node = strcmp(truth, "10.0.0.1:11211") == 0 ? "10.0.0.2:11211" : "10.0.0.1:11211";
    e.samples[70].node = "10.9.9.9:1";
    rondo_identification *found = identified(&e, servers(4, 0));
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    assert_true(summary->fits == 0 && summary->strangers == 1 && summary->first_stranger == 70);
    const rondo_candidate *near = rondo_identify_candidate(found, 0);
    assert_string_equal(near->flags, "--scheme nginx");
    assert_true(near->verdict == RONDO_NEAR_MISS && near->agreed == 98 && near->first_miss == 40);
    assert_string_equal(near->instead, truth);
    assert_int_equal(rondo_identify_candidate(found, 1)->verdict, RONDO_MISS);
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(agreeing_on_a_heavy_node_is_no_near_miss) {
    const char *list = "10.0.0.1:1 18\n10.0.0.2:1\n10.0.0.3:1\n";
    evidence e = evidence_from(ring_with("rondo", "slots=2048 ", list), 400);
    rondo_identification *found = identified(&e, list);
    assert_true(rondo_identify_candidate(found, 0)->agreed > 300);
    assert_int_equal(rondo_identify_candidate(found, 0)->verdict, RONDO_MISS);
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(a_client_that_drops_names_or_weights_is_a_near_miss) {
    evidence e = evidence_from(ring_of("uhashring", "10.0.0.1:1\n10.0.0.2:1\n10.0.0.3:1\n"), 100);
    rondo_identification *found =
        identified(&e, "10.0.0.1:1 1 a\n10.0.0.2:1 3 b\n10.0.0.3:1 1 c\n");
    const rondo_candidate *near = rondo_identify_candidate(found, 0);
    assert_string_equal(near->scheme, "uhashring");
    assert_true(near->verdict == RONDO_NEAR_MISS && near->agreed == 100);
    assert_true(near->without_names && near->without_weights);
    assert_int_equal(rondo_identify_summarize(found)->fits, 0);
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(a_hash_tag_is_found_when_keys_have_one) {
    evidence e = evidence_from(ring_with("twemproxy", "hash-tag={} ", servers(5, 0)), 50);
    char keys[20][16];
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        ask(&e, (rondo_key){keys[i], (size_t)sprintf(keys[i], "{%zu user}:x", i)});
    }
    rondo_identification *found = identified(&e, servers(5, 0));
    assert_int_equal(candidate_with(found, "--scheme twemproxy --hash-tag '{}'")->verdict,
                     RONDO_FITS);
    assert_int_equal(candidate_with(found, "--scheme twemproxy")->verdict, RONDO_NEAR_MISS);
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(options_and_owners_carry_over) {
    const char *const schemes[][3] = {
        {"erlang-ketama", "copies=80 no-expand=true separator=' ",
         "--scheme erlang-ketama --copies 80 --no-expand --separator ''\\'''"},
        {"riak", "bucket=users ", "--scheme riak --bucket users"}};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        evidence e = evidence_from(ring_with(schemes[i][0], schemes[i][1], servers(5, 0)), 50);
        rondo_identification *found = NULL;
        assert_ok(
            rondo_identify(rondo_ring_draft(e.client), e.samples, e.count, NULL, &found, &error));
        assert_int_equal(rondo_identify_summarize(found)->fits, 1);
        assert_string_equal(rondo_identify_candidate(found, 0)->flags, schemes[i][2]);
        rondo_identification_free(found);
        rondo_ring_release(e.client);
    }
}

TEST(one_server_fits_everything_alike) {
    evidence e = evidence_from(ring_of("ketama", servers(1, 0)), 5);
    rondo_identification *found = identified(&e, servers(1, 0));
    const rondo_identify_summary *summary = rondo_identify_summarize(found);
    assert_true(summary->fits > 30 && summary->groups == 1);
    assert_true(rondo_identify_candidate(found, summary->fits - 1)->proved_alike);
    rondo_identification_free(found);
    rondo_ring_release(e.client);
}

TEST(it_needs_samples_and_nodes_and_can_be_stopped) {
    evidence e = evidence_from(ring_of("ketama", servers(3, 0)), 3);
    const rondo_draft *list = rondo_ring_draft(e.client);
    rondo_draft *empty = draft_with(NULL, "", "");
    rondo_identification *found = NULL;
    assert_fails(rondo_identify(list, e.samples, 0, NULL, &found, &error), RONDO_ERR_INVALID,
                 "no samples");
    assert_fails(rondo_identify(empty, e.samples, 3, NULL, &found, &error), RONDO_ERR_EMPTY,
                 "no nodes");
    watcher w = {0};
    for (size_t stop_at = 1; found == NULL; stop_at += 7) {
        w = (watcher){.stop_at = stop_at};
        rondo_status status =
            rondo_identify(list, e.samples, 3, &(rondo_progress){watch, &w}, &found, &error);
        assert_int_equal(status, w.reports == stop_at ? RONDO_ERR_CANCELLED : RONDO_OK);
    }
    assert_true(w.reports > 40 && w.part == 1);
    rondo_identification_free(found);
    rondo_draft_free(empty);
    rondo_ring_release(e.client);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_candidate_is_found_from_its_own_answers_and_only_true_ones_fit),
        cmocka_unit_test(the_telling_keys_leave_one_group_whichever_is_true),
        cmocka_unit_test(schemes_that_differ_only_on_a_point_are_told_apart_by_a_label),
        cmocka_unit_test(one_wrong_sample_makes_a_near_miss),
        cmocka_unit_test(agreeing_on_a_heavy_node_is_no_near_miss),
        cmocka_unit_test(a_client_that_drops_names_or_weights_is_a_near_miss),
        cmocka_unit_test(a_hash_tag_is_found_when_keys_have_one),
        cmocka_unit_test(options_and_owners_carry_over),
        cmocka_unit_test(one_server_fits_everything_alike),
        cmocka_unit_test(it_needs_samples_and_nodes_and_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

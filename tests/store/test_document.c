#include "config/file.h"
#include "config/json.h"
#include "fixtures.h"

#include <errno.h>

#define FORMAT_1 TEST_DATA "/documents/format-1"

static rondo_document *sample(const char *name) {
    rondo_store *store;
    rondo_document *document;
    assert_ok(rondo_store_open(FORMAT_1, &store, &error));
    assert_ok(rondo_store_read_named(store, name, &document, &error));
    rondo_store_close(store);
    return document;
}

TEST(format_1_gives_every_field_of_a_node) {
    rondo_document *document = sample("everything");
    const rondo_node *nodes[6];
    assert_int_equal(rondo_draft_count(document->draft), COUNT_OF(nodes));
    for (size_t i = 0; i < COUNT_OF(nodes); i++) {
        nodes[i] = rondo_draft_node(document->draft, i);
    }
    assert_string_equal(rondo_draft_option(document->draft, "hash-tag"), "{}");
    assert_string_equal(nodes[1]->address, "[2001:db8::2]:11211");
    assert_string_equal(nodes[1]->name, "zürich");
    assert_string_equal(nodes[1]->zone, "eu \"west\"");
    assert_true(nodes[1]->weight == 0.1 && nodes[2]->weight == 0.1 + 0.2 && nodes[4]->weight == 0);
    assert_true(nodes[2]->state == RONDO_DRAINING && nodes[3]->state == RONDO_DOWN);
    assert_string_equal(nodes[2]->data, "line one\nline two");
    assert_int_equal(nodes[3]->data_len, 3);
    assert_memory_equal(nodes[3]->data, "\x00\xff\x10", 3);
    assert_int_equal(nodes[5]->joined_ms, 1767225600123);
    rondo_document_free(document);
}

TEST(format_1_gives_every_setting) {
    rondo_document *document = sample("everything");
    const rondo_settings *got = &document->settings;
    const uint32_t numbers[][2] = {
        {got->probe, RONDO_PROBE_HTTP},
        {got->probe_port, 9100},
        {got->probe_interval_ms, 2500},
        {got->probe_timeout_ms, 400},
        {got->probe_rise, 5},
        {got->probe_fall, 6},
        {got->ram_unit, RONDO_RAM_BYTES},
        {got->stale_after_ms, 30000},
        {got->router.min_free_ram_mb, 512},
        {got->router.hysteresis_mb, 128},
        {got->router.pressure_failures, 7},
        {got->router.pressure_window_ms, 20000},
        {got->router.load_floor, 9},
        {got->router.slow_start_ms, 60000},
    };
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        assert_int_equal(numbers[i][0], numbers[i][1]);
    }
    assert_true(got->router.strict && got->router.load_factor == 1.1);
    assert_string_equal(got->probe_path, "/metrics?brief=1");
    assert_string_equal(got->ram_metric, "node_memory_MemAvailable_bytes");
    rondo_document_free(document);
}

TEST(format_1_gives_owners_and_stashes) {
    rondo_document *document = sample("riak");
    for (size_t i = 0; i < 8; i++) {
        assert_int_equal(rondo_chash_owner(rondo_draft_owners(document->draft), i)[0],
                         "abacabac"[i]);
    }
    assert_string_equal(document->settings.ram_field, "memory.free");
    rondo_document_free(document);

    document = sample("gone@trial");
    assert_int_equal(document->saved_ms, 1767225600000);
    assert_string_equal(rondo_draft_option(document->draft, "separator"), "");
    rondo_document_free(document);
}

TEST(format_1_builds_and_is_written_back_byte_for_byte) {
    static const char *const paths[] = {FORMAT_1 "/rings/everything.json",
                                        FORMAT_1 "/rings/riak.json",
                                        FORMAT_1 "/stashes/gone@trial.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        char *stored;
        char *written;
        size_t stored_len;
        size_t len;
        rondo_document *document;
        rondo_ring *ring;
        assert_ok(
            rondo_file_read(paths[i], RONDO_MAX_DOCUMENT_BYTES, &stored, &stored_len, &error));
        assert_true(rondo_is_document(stored, stored_len));
        assert_ok(rondo_document_load(paths[i], &document, &error));
        assert_ok(rondo_ring_build(document->draft, &ring, &error));
        assert_ok(rondo_document_write(document, &written, &len, &error));
        assert_int_equal(len, stored_len);
        assert_memory_equal(written, stored, len);
        rondo_ring_release(ring);
        rondo_document_free(document);
        free(written);
        free(stored);
    }
}

TEST(any_weight_and_any_data_come_back_exactly) {
    enum {
        NODES = 2000
    };
    uint64_t seed = 1;
    rondo_document *document = document_of(NULL, "");
    for (int i = 0; i < NODES; i++) {
        char address[16];
        uint64_t data = random_next(&seed) & (i % 2 ? 0x7F7F7F7F7F7F7F7F : UINT64_MAX);
        double scale = (double[]){1e-90, 1e-3, 1, 1e15, 1e17, 1e90}[i % 6];
        snprintf(address, sizeof address, "n%d", i);
        rondo_node node = {address, .weight = (1 + random_fraction(&seed)) * scale, .data = &data,
                           .data_len = random_below(&seed, 9)};
        assert_ok(rondo_draft_add(document->draft, &node, &error));
    }
    char *text;
    size_t len;
    rondo_document *again;
    assert_ok(rondo_document_write(document, &text, &len, &error));
    assert_ok(rondo_document_read(text, len, NULL, &again, &error));
    for (size_t i = 0; i < NODES; i++) {
        const rondo_node *was = rondo_draft_node(document->draft, i);
        const rondo_node *is = rondo_draft_node(again->draft, i);
        assert_true(is->weight == was->weight);
        assert_int_equal(is->data_len, was->data_len);
        assert_memory_equal(is->data, was->data, was->data_len);
    }
    free(text);
    rondo_document_free(again);
    rondo_document_free(document);
}

/* Single quotes stand for double ones. */
static rondo_status read_quoted(const char *quoted) {
    char text[256];
    size_t len = strlen(quoted);
    for (size_t i = 0; i < len; i++) {
        text[i] = (char)(quoted[i] == '\'' ? '"' : quoted[i]);
    }
    rondo_document *document;
    rondo_status status = rondo_document_read(text, len, "x.json", &document, &error);
    rondo_document_free(document);
    return status;
}

#define HEAD "{'rondo_format': 1, 'scheme': 'rondo', "

TEST(damage_is_named) {
    static const char *const cases[][2] = {
        {"", "x.json: damaged at line 1"},
        {"[]", "'rondo_format' must be"},
        {"{'rondo_format': '1'}", "'rondo_format' must be"},
        {"{'rondo_format': 1, 'nodes': []}", "'scheme' must be"},
        {"{'rondo_format': 1, 'scheme': 'maglev', 'nodes': []}", "maglev"},
        {HEAD "'nodes': [], 'nodes': []}", "duplicate object key"},
        {HEAD "'nodes': []}\nmore", "line 2"},
        {HEAD "'options': {}}", "'nodes' must be an array"},
        {HEAD "'nodes': [], 'seed': 4}", "unknown field 'seed'"},
        {HEAD "'nodes': [], 'saved_ms': -1}", "'saved_ms' must be"},
        {HEAD "'nodes': [], 'options': []}", "'options' must be an object"},
        {HEAD "'nodes': [], 'options': {'slots': [1]}}", "'slots' must be a single value"},
        {HEAD "'nodes': [], 'options': {'copies': 4}}", "no option copies"},
        {HEAD "'nodes': [], 'settings': {'probe': 'icmp'}}", "one of off, tcp, http"},
        {HEAD "'nodes': [], 'settings': {'ram-field': 'a', 'ram-metric': 'b'}}", "both set"},
        {HEAD "'nodes': [], 'owners': ['a']}", "takes no owners"},
        {HEAD "'nodes': [], 'owners': [1]}", "array of names"},
        {HEAD "'nodes': ['a']}", "node 1: expected a JSON object"},
        {HEAD "'nodes': [{'name': 'a'}]}", "address"},
        {HEAD "'nodes': [{'address': 'a'}, {'address': 'a'}]}", "node 2: duplicate"},
        {HEAD "'nodes': [{'address': 'a', 'wieght': 2}]}", "unknown field 'wieght'"},
        {HEAD "'nodes': [{'address': 'a', 'weight': '2'}]}", "'weight' must be a number"},
        {HEAD "'nodes': [{'address': 'a', 'weight': -2}]}", "weight"},
        {HEAD "'nodes': [{'address': 'a', 'zone': 2}]}", "'zone' must be a string"},
        {HEAD "'nodes': [{'address': 'a', 'state': 'ill'}]}", "ill"},
        {HEAD "'nodes': [{'address': 'a', 'data_hex': 'abc'}]}", "pairs"},
        {HEAD "'nodes': [{'address': 'a\\u0000b'}]}", "damaged at line 1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(read_quoted(cases[i][0]), RONDO_ERR_DAMAGED, cases[i][1]);
    }
}

TEST(a_newer_format_is_not_called_damage) {
    assert_fails(read_quoted("{'rondo_format': 2, 'shards': []}"), RONDO_ERR_UNSUPPORTED,
                 "x.json: format 2 is newer");
}

TEST(a_document_edited_by_hand_reads) {
    assert_ok(read_quoted("\xEF\xBB\xBF{'nodes': [{'address': 'a', 'name': null}],\r\n"
                          "'scheme': 'rondo', 'options': {'slots': 1024}, 'rondo_format': 1}\r\n"));
}

TEST(no_part_of_a_document_reads_as_a_ring) {
    char *text;
    size_t len;
    assert_ok(rondo_file_read(FORMAT_1 "/rings/riak.json", RONDO_MAX_DOCUMENT_BYTES, &text, &len,
                              &error));
    for (size_t cut = 0; cut < len - 1; cut++) {
        rondo_document *document;
        assert_fails(rondo_document_read(text, cut, NULL, &document, &error), RONDO_ERR_DAMAGED,
                     "");
    }
    free(text);
}

TEST(what_could_not_be_read_back_is_not_written) {
    static char data[RONDO_MAX_DATA_BYTES];
    rondo_document *document = document_of(NULL, "");
    for (int i = 0; i <= RONDO_MAX_DOCUMENT_BYTES / (2 * RONDO_MAX_DATA_BYTES); i++) {
        char address[16];
        snprintf(address, sizeof address, "n%d", i);
        assert_ok(rondo_draft_add(document->draft,
                                  &(rondo_node){address, .data = data, .data_len = sizeof data},
                                  &error));
    }
    char *text;
    size_t len;
    assert_fails(rondo_document_write(document, &text, &len, &error), RONDO_ERR_LIMIT, "64 MiB");
    rondo_document_free(document);
}

TEST(settings_refuse_bad_values_and_keep_the_old) {
    static const char *const cases[][3] = {
        {"colour", "red", "unknown setting"},      {"probe-port", "65536", "0 to 65535"},
        {"probe-rise", "0", "1 to 100"},           {"probe-rise", "", "1 to 100"},
        {"probe-path", "up", "begins with"},       {"probe-path", "/a\r\nHost: b", "no spaces"},
        {"ram-metric", "free{a=\"b\"}", "labels"}, {"strict", "maybe", "true or false"},
        {"load-factor", "0.5", "1 to 1000"},
    };
    rondo_settings settings = rondo_settings_defaults();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(rondo_settings_set(&settings, cases[i][0], cases[i][1], &error),
                     RONDO_ERR_INVALID, cases[i][2]);
    }
    json_t *changed = rondo_settings_to_json(&settings, false);
    assert_true(json_is_object(changed) && json_object_size(changed) == 0);
    json_decref(changed);
}

TEST(every_setting_goes_back_to_its_default) {
    rondo_document *document = sample("everything");
    for (size_t i = 0; rondo_setting(i) != NULL; i++) {
        assert_ok(rondo_settings_set(&document->settings, rondo_setting(i)->name, NULL, &error));
    }
    json_t *changed = rondo_settings_to_json(&document->settings, false);
    assert_true(json_is_object(changed) && json_object_size(changed) == 0);
    json_decref(changed);
    rondo_document_free(document);
}

TEST(a_router_takes_the_largest_settings) {
    static const char *const largest[][2] = {
        {"min-free-ram", "2147483647"}, {"ram-hysteresis", "2147483647"},
        {"failure-limit", "16"},        {"failure-window-ms", "86400000"},
        {"load-factor", "1000"},        {"load-floor", "2147483647"},
        {"slow-start-ms", "604800000"}};
    rondo_settings settings = rondo_settings_defaults();
    for (size_t i = 0; i < COUNT_OF(largest); i++) {
        assert_ok(rondo_settings_set(&settings, largest[i][0], largest[i][1], &error));
    }
    rondo_ring *ring = ring_of(NULL, "a");
    rondo_router *router;
    assert_ok(rondo_router_new(ring, &settings.router, &router, &error));
    rondo_router_free(router);
    rondo_ring_release(ring);
}

static size_t allocations_left;

static void *fail_once(size_t size) {
    if (allocations_left-- == 0) {
        errno = ENOMEM;
        return NULL;
    }
    return malloc(size);
}

/* Told that a good document is damaged, someone might throw it away. */
TEST(a_lack_of_memory_is_not_called_damage) {
    static const char text[] = "{\"rondo_format\": 1, \"scheme\": \"rondo\", \"nodes\": []}";
    json_set_alloc_funcs(fail_once, free);
    size_t failing = 0;
    for (rondo_status status = RONDO_ERR_NO_MEMORY; status != RONDO_OK; failing++) {
        rondo_document *document;
        allocations_left = failing;
        status = rondo_document_read(text, strlen(text), NULL, &document, &error);
        assert_true(status == RONDO_OK || status == RONDO_ERR_NO_MEMORY);
        rondo_document_free(document);
    }
    json_set_alloc_funcs(malloc, free);
    assert_true(failing > 5);
}

/* A document that silently lacked a field would be stored over the one that had it. */
TEST(without_memory_a_document_is_written_whole_or_not_at_all) {
    rondo_document *document = sample("everything");
    size_t refused = 0;
    json_set_alloc_funcs(fail_once, free);
    for (size_t failing = 0, reached = 1; reached; failing++) {
        char *text;
        size_t len;
        allocations_left = failing;
        rondo_status status = rondo_document_write(document, &text, &len, &error);
        reached = allocations_left > failing;
        refused += status == RONDO_ERR_NO_MEMORY;
        if (status != RONDO_ERR_NO_MEMORY) {
            allocations_left = SIZE_MAX;
            rondo_document *again;
            assert_ok(rondo_document_read(text, len, NULL, &again, &error));
            free(text);
            assert_ok(rondo_document_write(again, &text, &len, &error));
            assert_int_equal(rondo_revision_of(text, len), document->revision);
            rondo_document_free(again);
        }
        free(text);
    }
    json_set_alloc_funcs(malloc, free);
    assert_true(refused > 50);
    rondo_document_free(document);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(format_1_gives_every_field_of_a_node),
        cmocka_unit_test(format_1_gives_every_setting),
        cmocka_unit_test(format_1_gives_owners_and_stashes),
        cmocka_unit_test(format_1_builds_and_is_written_back_byte_for_byte),
        cmocka_unit_test(any_weight_and_any_data_come_back_exactly),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_newer_format_is_not_called_damage),
        cmocka_unit_test(a_document_edited_by_hand_reads),
        cmocka_unit_test(no_part_of_a_document_reads_as_a_ring),
        cmocka_unit_test(what_could_not_be_read_back_is_not_written),
        cmocka_unit_test(settings_refuse_bad_values_and_keep_the_old),
        cmocka_unit_test(every_setting_goes_back_to_its_default),
        cmocka_unit_test(a_router_takes_the_largest_settings),
        cmocka_unit_test(a_lack_of_memory_is_not_called_damage),
        cmocka_unit_test(without_memory_a_document_is_written_whole_or_not_at_all),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

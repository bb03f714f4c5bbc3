#include "support/check.h"

#include <rondo/live.h>

#include <unistd.h>

#define DOCUMENT                                                                                   \
    "{\"rondo_format\": 1, \"scheme\": \"rondo\", \"options\": {}, \"settings\": {},"              \
    " \"nodes\": [{\"address\": \"a:1\"}, {\"address\": \"b:1\"}, {\"address\": \"c:1\"}]}"
#define WITH_HEALTH(nodes)                                                                         \
    "{\"rondo_live\":1,\"written_ms\":1000,\"stale_ms\":2000,\"health\":[" nodes "]}\n" DOCUMENT

static rondo_live *live;

static rondo_status read_text(const char *text) {
    return rondo_live_read(text, strlen(text), "chat.live", &live, &error);
}

static void assert_same(rondo_health got, rondo_health wanted) {
    assert_int_equal(got.down_until_ms, wanted.down_until_ms);
    assert_int_equal(got.pressure_until_ms, wanted.pressure_until_ms);
    assert_int_equal(got.ram_reported, wanted.ram_reported);
    assert_int_equal(got.low_ram, wanted.low_ram);
    assert_int_equal(got.free_ram_mb, wanted.free_ram_mb);
    assert_int_equal(got.ram_reported_ms, wanted.ram_reported_ms);
    assert_int_equal(got.failure_count, wanted.failure_count);
    assert_memory_equal(got.failures_ms, wanted.failures_ms, sizeof got.failures_ms);
}

TEST(what_is_saved_is_loaded_until_it_is_stale) {
    rondo_health health[3] = {
        {.down_until_ms = RONDO_FOREVER},
        {0},
        {.pressure_until_ms = 5000,
         .ram_reported = true,
         .low_ram = true,
         .ram_reported_ms = 900,
         .failure_count = 3,
         .failures_ms = {700, 800, 900}},
    };
    assert_ok(read_text(DOCUMENT));
    char path[] = "/tmp/rondo-live-XXXXXX";
    close(mkstemp(path));
    assert_ok(rondo_live_save(&(rondo_live){live->document, health, 1000, 2000}, path, &error));
    rondo_live_free(live);

    assert_ok(rondo_live_load(path, &live, &error));
    assert_int_equal(live->written_ms, 1000);
    for (size_t i = 0; i < COUNT_OF(health); i++) {
        assert_same(rondo_live_health(live, i, 1999), health[i]);
        assert_same(rondo_live_health(live, i, 2000), (rondo_health){0});
    }
    assert_same(rondo_live_health(live, RONDO_NO_NODE, 1999), (rondo_health){0});
    rondo_live_free(live);
    unlink(path);
    assert_fails(rondo_live_load(path, &live, &error), RONDO_ERR_NOT_FOUND, path);
}

TEST(health_leaves_the_revision_alone) {
    assert_ok(read_text(DOCUMENT));
    uint64_t revision = live->document->revision;
    assert_int_equal(live->written_ms, 0);
    rondo_live_free(live);
    assert_ok(read_text(WITH_HEALTH("{\"node\":\"b:1\",\"down\":true}")));
    assert_int_equal(live->document->revision, revision);
    assert_int_equal(rondo_live_health(live, 1, 1500).down_until_ms, RONDO_FOREVER);
    rondo_live_free(live);
}

TEST(a_file_cut_short_anywhere_is_refused) {
    const char *text = WITH_HEALTH("{\"node\":\"b:1\",\"down\":true}");
    for (size_t len = 0; len < strlen(text); len++) {
        assert_fails(rondo_live_read(text, len, "chat.live", &live, &error), RONDO_ERR_DAMAGED,
                     "chat.live: ");
        assert_null(live);
    }
}

TEST(bad_health_and_newer_formats_are_refused) {
    assert_fails(read_text(WITH_HEALTH("{\"node\":\"z:1\"}")), RONDO_ERR_DAMAGED, "no such node");
    assert_fails(read_text(WITH_HEALTH("{\"node\":\"a:1\",\"down\":1}")), RONDO_ERR_DAMAGED,
                 "true");
    assert_fails(read_text(WITH_HEALTH("{\"node\":\"a:1\",\"free_ram_mb\":4294967296}")),
                 RONDO_ERR_DAMAGED, "out of range");
    assert_fails(read_text(WITH_HEALTH(
                     "{\"node\":\"a:1\",\"failures_ms\":[1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1]}")),
                 RONDO_ERR_DAMAGED, "out of range");
    assert_fails(read_text("{\"rondo_live\":2}\n"), RONDO_ERR_UNSUPPORTED, "upgrade");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_saved_is_loaded_until_it_is_stale),
        cmocka_unit_test(health_leaves_the_revision_alone),
        cmocka_unit_test(a_file_cut_short_anywhere_is_refused),
        cmocka_unit_test(bad_health_and_newer_formats_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

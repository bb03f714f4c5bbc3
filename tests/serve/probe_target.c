/* Which addresses can be probed. Requests are prepared, and never sent. */
#include "serve/probe/attempt.h"
#include "support/check.h"

static rondo_status prepare(const char *address, const char *probe, const char *port) {
    rondo_settings settings = rondo_settings_defaults();
    assert_ok(rondo_settings_set(&settings, "probe", probe, &error));
    assert_ok(rondo_settings_set(&settings, "probe-port", port, &error));
    serve_attempt attempt;
    rondo_status status = serve_attempt_prepare(&attempt, address, &settings, &error);
    serve_attempt_clear(&attempt);
    return status;
}

TEST(tcp_needs_a_port_from_the_address_or_the_ring) {
    assert_fails(prepare("cache.invalid", "tcp", NULL), RONDO_ERR_INVALID, "set probe-port");
    assert_ok(prepare("cache.invalid", "tcp", "11211"));
    assert_ok(prepare("cache.invalid", "http", NULL));
    assert_ok(prepare("[2001:db8::1]:11211", "tcp", NULL));
    assert_ok(prepare("https://cache.invalid/path", "tcp", NULL));
}

TEST(an_address_cannot_smuggle_in_another_host) {
    assert_fails(prepare("a.invalid@b.invalid:80", "http", NULL), RONDO_ERR_INVALID, "not a host");
    assert_fails(prepare("a.invalid?b.invalid:80", "http", NULL), RONDO_ERR_INVALID, "not a host");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(tcp_needs_a_port_from_the_address_or_the_ring),
        cmocka_unit_test(an_address_cannot_smuggle_in_another_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

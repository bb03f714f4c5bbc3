"""Who gets in. Every request here goes to 127.0.0.1, whatever its headers claim."""

import functools

import pytest

from contract import checked
from support.serve import serving

RING = "/v1/rings/chat"
TOKEN = "c0ffee-open-sesame"


@pytest.mark.parametrize("address", ["0.0.0.0:0", "[::]:0"])
def test_beyond_loopback_it_does_not_start_without_a_token(rondo, address):
    assert "needs a token" in rondo.fails("serve", "--listen", address)


def test_it_listens_on_loopback_unless_told_otherwise(rondo):
    assert "(127.0.0.1:7420)" in rondo("serve", "--help")
    for address in "0", ":0":
        with serving(rondo, "--listen", address) as server:
            assert "listening on http://127.0.0.1:" in server.log


def test_a_token_lifts_that_refusal(rondo):
    """No machine has this address, so the attempt gets as far as binding and opens nothing."""
    flags = ["serve", "--listen", "203.0.113.254:0"]
    assert "needs a token" in rondo.fails(*flags)
    assert "Cannot assign requested address" in rondo.fails(*flags, env={"RONDO_TOKEN": TOKEN})


def test_with_a_token_it_admits_only_that_token(rondo, chat):
    file = rondo.file("token", f"\ufeff{TOKEN}\r\n")
    with checked(rondo, "--token-file", file) as server:
        for wrong in ("", "Bearer", "Bearer ", f"Bearer {TOKEN[:-1]}", f"Bearer {TOKEN * 2}",
                      f"Bearer {TOKEN.upper()}", f"Basic {TOKEN}", TOKEN):
            reply = server.request("DELETE", RING, headers={"Authorization": wrong})
            assert (reply.status, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
        server.refuses(401, "unauthorized", "GET", RING, token=TOKEN)
        server.headers = {"Authorization": f"bearer {TOKEN}", "Host": "rondo.example"}
        server.refuses(400, "invalid", "DELETE", RING, token=TOKEN)
        server.refuses(403, "forbidden", "GET", RING, headers={"Origin": "http://other.example"})
        server.call("DELETE", f"{RING}/nodes/a")
        metrics = server.request("GET", "/metrics").body.decode()
    assert TOKEN not in server.log + metrics


def test_an_unusable_token_stops_it_and_is_not_shown(rondo):
    fails = functools.partial(rondo.fails, "serve", "--listen", 0)
    for value in "", " \n", "fifteen-secrets", "two long enough secrets", "secrets" * 200:
        for message in (fails(env={"RONDO_TOKEN": value}),
                        fails("--token-file", rondo.file("token", value))):
            assert "a token is one word" in message and "secrets" not in message
    assert "missing" in fails("--token-file", "missing")


def test_a_page_from_another_origin_can_neither_read_nor_edit(server):
    own = f"127.0.0.1:{server.port}"
    before = server.fingerprint("chat")
    for headers in [
            {"Origin": "http://other.example"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1"},
            {"Origin": f"http://{own}.other.example"}, {"Origin": f"http://{own}1"},
            {"Sec-Fetch-Site": "cross-site"}, {"Sec-Fetch-Site": "same-site"},
            # A name that its owner has pointed at this machine.
            {"Host": "other.example", "Origin": "http://other.example"},
            {"Host": "localhost.other.example"}, {"Host": "127.0.0.1.other.example"},
            {"Host": "localhost:80@other.example"}, {"Host": ""}]:
        for method, path in [("GET", RING), ("GET", "/v1/events"), ("GET", "/metrics"),
                             ("DELETE", RING), ("POST", f"{RING}/nodes"), ("OPTIONS", RING)]:
            body = b'{"address": "x:1"}' if method == "POST" else None
            reply = server.request(method, path, body, {**headers, "Content-Type": "text/plain"})
            assert reply.status == 403, headers
            assert not any(name.startswith("Access-Control") for name in reply.headers)
    assert server.fingerprint("chat") == before


def test_its_own_page_is_admitted_under_any_local_name(server):
    for host in f"127.0.0.1:{server.port}", "LocalHost:8080", "localhost", "[::1]:7420":
        server.get(RING, headers={"Host": host, "Origin": f"http://{host}",
                                  "Sec-Fetch-Site": "same-origin"})
    server.get(RING, headers={"Sec-Fetch-Site": "none"})


def test_the_explorer_is_open_to_all_and_locked_down(rondo):
    with serving(rondo, token=TOKEN) as server:
        server.headers = {"Sec-Fetch-Site": "cross-site"}
        page = server.request("GET", "/")
        assert (page.status, page.headers.get_content_type()) == (200, "text/html")
        assert b"rondo" in page.body and page.headers["X-Content-Type-Options"] == "nosniff"
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy
        assert "'wasm-unsafe-eval'" in policy and "unsafe-inline" not in policy
        server.headers = {"Authorization": f"Bearer {TOKEN}"}
        assert server.request("GET", "/../store").status == 404

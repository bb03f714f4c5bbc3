"""Rings, nodes and stashes over HTTP, beside the command line."""

from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

from contract import checked
from support.programs import wait_until

RING = "/v1/rings/chat"


def stored(rondo):
    return {path: path.read_bytes() for path in rondo.store.rglob("*.json")}


def test_it_starts_on_nothing_and_follows_the_command_line(rondo):
    with checked(rondo) as server:
        assert server.get("/v1/rings") == {"rings": [], "read_only": False}
        assert server.get("/healthz") == {"status": "ok"}
        for edit in (["ring", "create", "chat"], ["node", "add", "chat", "192.0.2.1:80"],
                     ["node", "set", "chat", "192.0.2.1:80", "--weight", 2]):
            rondo(*edit)
            shown = rondo.json("ring", "show", "chat")
            wait_until(lambda: server.request("GET", RING).json == shown)
        rondo("ring", "remove", "chat")
        wait_until(lambda: server.request("GET", RING).status == 404)


def test_an_edit_is_served_and_stored_by_the_time_it_is_answered(rondo, server):
    for weight in range(2, 22):
        outcome = server.call("PATCH", f"{RING}/nodes/a", {"weight": weight})
        assert server.get(f"{RING}/nodes/a")["weight"] == weight
    assert rondo.json("ring", "show", "chat")["revision"] == outcome["revision"]
    assert "PATCH /v1/rings/chat/nodes/a from 127.0.0.1: 200" in server.log


def test_a_created_ring_equals_one_from_the_command_line(rondo, server):
    for scheme, options in ("ketama", {}), ("riak", {"partitions": 16}), ("rondo", {"slots": 1024}):
        nodes = [{"address": f"192.0.2.{i}:80"} for i in range(1, 6)]
        server.call("POST", "/v1/rings", {"ring": f"{scheme}-api", "scheme": scheme, "nodes": nodes,
                                          "options": options, "settings": {"min-free-ram": 9}})
        servers = rondo.file("s.txt", "".join(node["address"] + "\n" for node in nodes))
        rondo("ring", "create", scheme, "--servers", servers, "--scheme", scheme,
              "--min-free-ram", 9, *(f"--{name}={value}" for name, value in options.items()))
        assert ({**server.get(f"/v1/rings/{scheme}-api"), "ring": scheme}
                == rondo.json("ring", "show", scheme))
    server.refuses(409, "exists", "POST", "/v1/rings", {"ring": "chat"})


def test_a_dry_run_tells_what_would_move_and_stores_nothing(rondo, server):
    server.call("PUT", f"{RING}/stashes/kept")
    before = stored(rondo)
    for method, path, body in [
            ("POST", "/v1/rings", {"ring": "new"}), ("PATCH", RING, [{"remove": "a"}]),
            ("DELETE", RING, None), ("DELETE", f"{RING}/nodes", None),
            ("DELETE", f"{RING}/nodes/a", None), ("PATCH", f"{RING}/nodes/a", {"weight": 3}),
            ("PUT", f"{RING}/stashes/new", None), ("DELETE", f"{RING}/stashes", None),
            ("DELETE", f"{RING}/stashes/kept", None), ("POST", f"{RING}/stashes/kept/apply", None)]:
        assert server.call(method, path, body, dry_run="true")["dry_run"] is True
        assert "dry_run" in server.refuses(400, "invalid", method, f"{path}?dry-run=true", body)
    node = {"address": "192.0.2.9:80", "share": 0.2}
    foreseen = server.call("POST", f"{RING}/nodes", node, dry_run="true")
    assert stored(rondo) == before
    assert 0.17 < foreseen["moves"]["moved"] < 0.23
    assert server.call("POST", f"{RING}/nodes", node)["moves"] == foreseen["moves"]


def test_an_old_etag_is_a_conflict(rondo, server):
    old = server.request("GET", RING).headers["ETag"]
    reply = server.request("DELETE", f"{RING}/nodes/a", headers={"If-Match": old})
    new = reply.headers["ETag"]
    assert reply.status == 200 and new != old
    assert server.request("GET", f"{RING}/nodes").headers["ETag"] == new
    before = stored(rondo)
    for tag in old, "", '"0000000000000000"', "nonsense", new + ", " + old:
        server.refuses(412, "conflict", "DELETE", f"{RING}/nodes/b", headers={"If-Match": tag})
    assert stored(rondo) == before
    server.call("DELETE", f"{RING}/nodes/b", headers={"If-Match": new.strip('"')})


def test_of_concurrent_edits_all_are_kept_unless_they_share_an_etag(server):
    def add(i, headers=None):
        return server.request("POST", f"{RING}/nodes", {"address": f"n{i}:1"}, headers).status

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(add, range(24))) == [200] * 24
        tag = {"If-Match": server.request("GET", RING).headers["ETag"]}
        assert sorted(pool.map(lambda i: add(i, tag), range(24, 32))) == [200] + [412] * 7
    assert server.get(RING)["node_count"] == 5 + 24 + 1


def test_a_stash_brings_back_a_removed_ring(rondo, server):
    saved = server.call("PUT", f"{RING}/stashes/good")
    server.refuses(409, "exists", "PUT", f"{RING}/stashes/good")
    first = server.call("DELETE", f"{RING}/nodes/a")["automatic_stash"]
    assert (server.get("/v1/diff", **{"from": "chat@good", "to": "chat"})
            == rondo.json("diff", "chat@good", "chat"))
    automatic = server.call("DELETE", RING)["automatic_stash"]
    server.refuses(404, "not_found", "GET", RING)
    assert server.get(f"{RING}/stashes") == rondo.json("stash", "list", "chat")
    assert server.get(f"{RING}/stashes/{automatic}")["node_count"] == 4
    server.call("POST", f"{RING}/stashes/good/apply")
    assert server.fingerprint("chat") == saved["fingerprint"]
    assert sorted(server.call("DELETE", f"{RING}/stashes")["removed"]) == [first, automatic, "good"]


def test_balance_is_the_commands(rondo, server):
    assert (server.get(f"{RING}/balance", keys=5000)
            == rondo.json("balance", "--ring", "chat", "--keys", 5000))


def test_a_node_is_named_in_a_path_whatever_it_is_called(server):
    for address in "unix:/run/a.sock", "[2001:db8::1]:80", "http://192.0.2.9:80/a?b=c+d":
        server.call("POST", f"{RING}/nodes", {"address": address})
        assert server.get(f"{RING}/nodes/{quote(address, safe='')}")["address"] == address
        server.call("DELETE", f"{RING}/nodes/{quote(address, safe='')}")


def test_bad_edits_name_the_cause_and_change_nothing(rondo, server):
    before = stored(rondo)
    for status, error, method, path, body, words in [
            (400, "invalid", "POST", f"{RING}/nodes", {"address": "x:1", "wieght": 2}, "wieght"),
            (400, "invalid", "POST", f"{RING}/nodes", {"weight": 2}, "address"),
            (409, "exists", "POST", f"{RING}/nodes", {"address": "x:1", "name": "a"}, "'a'"),
            (404, "not_found", "PATCH", RING, [{"remove": "a"}, {"remove": "z"}], "'z'"),
            (400, "invalid", "PATCH", RING, [{"setting": "probe", "to": "ping"}], "ping"),
            (400, "invalid", "POST", "/v1/rings", {"ring": "../out"}, "../out"),
            (400, "invalid", "POST", "/v1/rings", {"ring": "r", "nodes": {}}, "an array"),
            (400, "invalid", "POST", "/v1/rings", {"ring": "r", "scheme": "x"}, "scheme"),
            (400, "invalid", "DELETE", "/v1/rings/..%2Fout", None, "../out"),
            (400, "invalid", "DELETE", "/v1/rings/chat%00x", None, "%00"),
            (400, "invalid", "PUT", f"{RING}/stashes/..%2F..%2Fout", None, "../../out"),
            (400, "invalid", "GET", "/v1/diff?from=chat", None, "to=RING")]:
        assert words in server.refuses(status, error, method, path, body)
    assert stored(rondo) == before


def test_a_damaged_ring_keeps_its_last_good_version(rondo, server):
    wanted = server.assign("chat", "alice")
    path = rondo.store / "rings" / "chat.json"
    good = path.read_text()
    path.write_text(good[:40])
    (rondo.store / "rings" / "broken.json").write_text("{")
    wait_until(lambda: "keeping the last good version" in server.log and "not served" in server.log)
    assert server.assign("chat", "alice") == wanted
    assert "broken.json" in server.refuses(500, "damaged", "GET", "/v1/rings/broken")
    assert ["error" in ring for ring in server.get("/v1/rings")["rings"]] == [True, False]
    server.refuses(500, "damaged", "DELETE", f"{RING}/nodes/a")
    path.write_text(good.replace('"name": "a"', '"name": "z"'))
    wait_until(lambda: "z" in server.health("chat"))

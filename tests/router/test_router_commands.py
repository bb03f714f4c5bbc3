"""`rondo lookup` and `rondo explain` with zones, node states and the what-if options."""

import json

import pytest

NAMES = [f"n{i}" for i in range(9)]
KEYS = [f"key-{i}" for i in range(3000)]


def address(name):
    return f"192.0.2.{int(name[1:]) + 1}:80"


def zone(name):
    return f"z{int(name[1:]) % 3}"


def servers(rondo, zones=False, states=None):
    lines = [f"{address(name)} 1 {name}" + (f" zone={zone(name)}" if zones else "")
             + f" state={(states or {}).get(name, 'up')}\n" for name in NAMES]
    return ["--servers", rondo.file("servers.txt", "".join(lines))]


def lookup(rondo, *args, **options):
    """Each of KEYS' lists, by name."""
    rows = [line.split("\t") for line in
            rondo("lookup", *args, stdin="\n".join(KEYS), **options).splitlines()]
    assert [row[0] for row in rows] == KEYS
    name_of = {address(name): name for name in NAMES}
    return [[name_of[field] for field in row[1:]] for row in rows]


def order(rondo, key):
    return [node["identity"] for node in
            rondo.json("lookup", *servers(rondo), "--replicas", 100, key)["nodes"]]


@pytest.mark.parametrize("scheme", ["rondo", "ketama"])
def test_backups_lie_in_other_zones_and_owners_stay(rondo, scheme):
    plain = lookup(rondo, *servers(rondo), "--scheme", scheme)
    zoned = lookup(rondo, *servers(rondo, zones=True), "--scheme", scheme, "--replicas", 3)
    assert [nodes[:1] for nodes in zoned] == plain
    assert all(len({zone(name) for name in nodes}) == 3 for nodes in zoned)


def test_a_node_is_passed_over_whether_the_list_or_an_option_says_so(rondo):
    before = lookup(rondo, *servers(rondo), "--replicas", 5)
    wanted = [[name for name in nodes if name not in ("n1", "n2")][:3] for nodes in before]
    supposed = ["--down", "n1", "--down", address("n2")]
    assert lookup(rondo, *servers(rondo), "--replicas", 3, *supposed) == wanted
    listed = servers(rondo, states={"n1": "down", "n2": "draining"})
    assert lookup(rondo, *listed, "--replicas", 3) == wanted


def test_a_node_low_on_ram_keeps_its_keys_and_backs_up_no_others(rondo):
    before = lookup(rondo, *servers(rondo), "--replicas", 4)
    after = lookup(rondo, *servers(rondo), "--replicas", 3, "--min-free-ram", 512,
                   "--free-ram", "n4=511", "--free-ram", "n5=512")
    assert after == [[owner, *(name for name in rest if name != "n4")][:3]
                     for owner, *rest in before]


def test_strict_leaves_orphaned_keys_without_a_node_and_fails(rondo):
    before = lookup(rondo, *servers(rondo))
    after = lookup(rondo, *servers(rondo), "--strict", "--down", "n3", status=1)
    assert after == [[] if nodes == ["n3"] else nodes for nodes in before]


def test_lookup_gives_a_json_object_on_each_line(rondo):
    first, second = order(rondo, "alice")[:2]
    lines = rondo("lookup", *servers(rondo), "--json", "--down", first, stdin=b"alice\n\xff\n")
    alice, binary = map(json.loads, lines.splitlines())
    assert alice == {"key": "alice", "reason": "stand_in",
                     "nodes": [{"identity": second, "address": address(second)}]}
    assert binary["key_hex"] == "ff"


def test_explain_gives_a_reason_for_each_choice_and_each_skip(rondo):
    nodes = order(rondo, "alice")
    args = ["explain", *servers(rondo, states={nodes[2]: "draining"}), "alice", "--down", nodes[0],
            "--free-ram", f"{nodes[1]}=5", "--min-free-ram", 100]
    report = rondo.json(*args)
    assert [(step["identity"], step["place"], step["reason"]) for step in report["walk"]] == [
        (nodes[0], None, "down"), (nodes[1], None, "low_ram"), (nodes[2], None, "draining"),
        (nodes[3], 0, "stand_in"), (nodes[4], 1, "backup"), (nodes[5], 2, "backup")]
    assert report["nodes"] == report["walk"][3:]
    assert report["position"] == pytest.approx(int(report["hash"], 16) / 2**64)

    text = rondo(*args)
    assert f"{report['hash']} (xxh3)" in text
    assert f"slot {int(report['hash'], 16) >> 46} of 262144" in text
    rows = text.splitlines()[-6:]
    for row, step in zip(rows, report["walk"]):
        assert row.split()[1] == step["identity"] and row.endswith(step["why"])


def test_explain_agrees_with_lookup_under_zones(rondo):
    ring = servers(rondo, zones=True)
    lists = lookup(rondo, *ring, "--replicas", 3)
    reports = [rondo.json("explain", *ring, key) for key in KEYS[:10]]
    assert [[node["identity"] for node in report["nodes"]] for report in reports] == lists[:10]
    assert {step["reason"] for report in reports for step in report["walk"]} == {
        "owner", "backup", "same_zone"}


def test_explain_says_what_became_of_a_pin(rondo):
    nodes = order(rondo, "alice")
    args = ["explain", *servers(rondo), "alice", "--pin", nodes[8]]
    assert [node["identity"] for node in rondo.json(*args)["nodes"]] == [nodes[8], *nodes[:2]]
    assert "pinned" in rondo(*args).splitlines()[-1]
    assert rondo.json(*args, "--down", nodes[8])["pin"]["reason"] == "down"
    assert "does not hold: its node is down" in rondo(*args, "--down", nodes[8])


def test_with_every_node_down_both_say_so_and_explain_still_walks(rondo):
    ring = ["--servers", rondo.file("down.txt", "".join(f"h{i} state=down\n" for i in range(40)))]
    assert "every node is down" in rondo.fails("lookup", *ring, "alice")
    done = rondo.run("explain", *ring, "alice", status=1)
    assert b"every node is down" in done.stderr
    assert done.stdout.endswith(b"29 more nodes\n")
    assert len(rondo.json("explain", *ring, "alice", status=1)["walk"]) == 40


def test_a_stored_ring_brings_its_own_minimum_and_slow_start(rondo):
    before = lookup(rondo, *servers(rondo))
    rondo("ring", "create", "chat", *servers(rondo), "--min-free-ram", 512,
          "--slow-start-ms", 600_000_000)
    nodes = order(rondo, "alice")
    report = rondo.json("explain", "--ring", "chat", "--free-ram", f"{nodes[1]}=511", "alice")
    assert report["walk"][1]["reason"] == "low_ram"

    rondo("node", "add", "chat", "192.0.2.99:80")
    assert lookup(rondo, "--ring", "chat") == before
    rondo("ring", "set", "chat", "--slow-start-ms", 0)
    assert "192.0.2.99:80" in rondo("lookup", "--ring", "chat", stdin="\n".join(KEYS))


def test_a_partition_ring_gives_its_preference_list_with_repeats(rondo):
    ring = ["--servers", rondo.file("two.txt", "a\nb\n"), "--scheme", "riak", "--bucket", "foo",
            "--owners", rondo.file("owners.txt", "a\nb\n" * 32), "--replicas", 3]
    assert rondo("lookup", *ring, "bar") == "bar\tb\ta\tb\n"
    report = rondo.json("explain", *ring, "--down", "b", "bar")
    assert [(node["identity"], node["reason"]) for node in report["nodes"]] == [
        ("a", "stand_in"), ("a", "fallback"), ("a", "fallback")]
    assert "partition 19 of 64" in rondo("explain", *ring, "bar")


@pytest.mark.parametrize("command", ["lookup", "explain"])
@pytest.mark.parametrize("args, status, words", [
    (["--down", "n9"], 1, "--down: the ring has no node 'n9'"),
    (["--pin", "n9"], 1, "--pin: the ring has no node 'n9'"),
    (["--free-ram", "n9=1", "--min-free-ram", 2], 1, "--free-ram: the ring has no node 'n9'"),
    (["--free-ram", "n1", "--min-free-ram", 2], 2, "whole megabytes"),
    (["--free-ram", "n1=2G", "--min-free-ram", 2], 2, "not 'n1=2G'"),
    (["--free-ram", "n1=1"], 2, "needs --min-free-ram"),
    (["--min-free-ram", "lots"], 2, "--min-free-ram"),
    (["--replicas", 0], 2, "--replicas"),
])
def test_a_bad_option_is_named(rondo, command, args, status, words):
    assert words in rondo.fails(command, *servers(rondo), *args, "alice", status=status)

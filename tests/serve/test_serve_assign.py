"""Lookups over HTTP give what the command gives."""

import json

import pytest

from contract import checked

ASSIGN = "/v1/rings/chat/assign"
KEYS = [f"user:{i}" for i in range(300)]
LINES = {"Content-Type": "text/plain; charset=utf-8"}


def lists(batch, field="identity"):
    return [[batch["nodes"][place][field] for place in places] for places in batch["assignments"]]


@pytest.mark.parametrize("scheme", ["rondo", "ketama", "nginx", "riak"])
def test_single_and_batch_agree_with_lookup(rondo, scheme):
    nodes = "".join(f"192.0.2.{i}:11211 zone=z{i % 3}\n" for i in range(1, 13))
    rondo("ring", "create", "chat", "--servers", rondo.file("s.txt", nodes), "--scheme", scheme)
    printed = rondo("lookup", "--ring", "chat", "--replicas", 4, *KEYS).splitlines()
    wanted = [line.split("\t")[1:] for line in printed]
    with checked(rondo) as server:
        assert [server.assign("chat", key, replicas=4) for key in KEYS[:20]] == wanted[:20]
        batch = server.call("POST", ASSIGN, {"keys": KEYS}, replicas=4)
        assert lists(batch, "address") == wanted
        assert batch["fingerprint"] == rondo.json("ring", "show", "chat")["fingerprint"]
        text = "\n".join(KEYS).encode()
        assert server.call("POST", ASSIGN, text, headers=LINES, replicas=4) == batch


@pytest.mark.parametrize("key", ["", "a b+c&d=e%f#", 'quote"\\\n<b>', "é鍵", b"\xff\xfe"])
def test_the_reply_is_the_commands_json(rondo, server, key):
    assert server.get(ASSIGN, key=key) == json.loads(
        rondo("lookup", "--ring", "chat", "--replicas", 3, "--json", "--", key))


def test_a_key_can_hold_nul(server):
    keys = [f"same\0{i}" for i in range(20)]
    singly = [server.assign("chat", key) for key in keys]
    assert len({nodes[0] for nodes in singly}) > 1
    assert lists(server.call("POST", ASSIGN, {"keys": keys})) == singly


def test_reasons_are_those_of_explain(rondo, server):
    owner = server.assign("chat", "alice")[0]
    server.call("PATCH", f"/v1/rings/chat/nodes/{owner}", {"state": "down"})
    explained = server.get(ASSIGN, key="alice", reasons="true")
    assert (explained["reason"], explained["walk"][0]["reason"]) == ("stand_in", "down")
    assert {**explained, "epoch": 0} == {**rondo.json("explain", "--ring", "chat", "alice"),
                                         "epoch": 0}
    batch = server.call("POST", ASSIGN, {"keys": ["alice", "alice"]}, reasons="true")
    assert batch["reasons"] == ["stand_in"] * 2


def test_a_pin_holds_while_its_node_drains(server):
    order = server.assign("chat", "alice", replicas=5)
    server.call("PATCH", f"/v1/rings/chat/nodes/{order[4]}", {"state": "draining"})
    assert server.assign("chat", "alice", pin=order[4])[0] == order[4]
    assert server.assign("chat", "alice", pin="") == order[:3]
    for pin in "nobody", b"\xff":
        assert server.get(ASSIGN, key="alice", pin=pin, reasons=1)["pin"]["reason"] == "unknown_pin"


def test_a_minimum_of_ram_moves_backups_but_not_the_owner(server):
    order = server.assign("chat", "alice", replicas=5)
    server.call("POST", "/v1/rings/chat/reports",
                [{"node": node, "free_ram_mb": 100} for node in order[:2]])
    assert server.assign("chat", "alice", min_free_ram_mb=101) == [order[0], *order[2:4]]
    assert server.assign("chat", "alice", min_free_ram_mb=100) == order[:3]


def test_lines_read_alike_however_they_were_saved(server):
    wanted = server.call("POST", ASSIGN, {"keys": ["a", "", "b"]})
    for text in b"a\n\nb", b"a\n\nb\n", b"\xef\xbb\xbfa\r\n\r\nb\r\n":
        assert server.call("POST", ASSIGN, text, headers=LINES) == wanted
    assert server.call("POST", ASSIGN, b"", headers=LINES)["assignments"] == []
    assert server.call("POST", ASSIGN, {"keys": []}, reasons=1)["reasons"] == []


def test_a_batch_can_name_thousands_of_nodes(rondo):
    nodes = "".join(f"n{i}.invalid:1\n" for i in range(12000))
    rondo("ring", "create", "chat", "--servers", rondo.file("s.txt", nodes))
    keys = [str(i) for i in range(10000)]
    printed = rondo("lookup", "--ring", "chat", "--replicas", 3, stdin="\n".join(keys))
    with checked(rondo) as server:
        del server.request  # validating so large a reply takes seconds
        batch = server.call("POST", ASSIGN, {"keys": keys})
    assert len(batch["nodes"]) > 10000
    assert lists(batch) == [line.split("\t")[1:] for line in printed.splitlines()]


def test_a_strict_ring_fails_only_the_keys_of_a_down_owner(server):
    before = lists(server.call("POST", ASSIGN, {"keys": KEYS}, replicas=1))
    server.call("PATCH", "/v1/rings/chat",
                [{"setting": "strict", "to": True}, {"set": "a", "to": {"state": "down"}}])
    after = lists(server.call("POST", ASSIGN, {"keys": KEYS}, replicas=1))
    assert after == [[] if nodes == ["a"] else nodes for nodes in before]
    server.refuses(503, "owner_down", "GET", ASSIGN, key=KEYS[before.index(["a"])])


def test_a_ring_with_nowhere_to_go_says_so(server):
    server.call("PATCH", "/v1/rings/chat", [{"set": n, "to": {"state": "down"}} for n in "abcde"])
    server.refuses(503, "all_down", "GET", ASSIGN, key="k")
    server.refuses(503, "all_down", "POST", ASSIGN, {"keys": ["k"]})
    server.call("DELETE", "/v1/rings/chat/nodes")
    server.refuses(503, "empty", "GET", ASSIGN, key="k", reasons="true")
    assert "'other'" in server.refuses(404, "not_found", "GET", "/v1/rings/other/assign", key="k")


def test_bad_requests_name_the_cause(server):
    for query, words in [("", "which key"), ("key=a&key=b", "twice"),
                         ("key=a&replicas=0", "replicas is a whole number from 1"),
                         ("key=a&min_free_ram_mb=-1", "min_free_ram_mb"),
                         ("key=a&reasons=maybe", "true or false"), ("key=a&pin=a%00b", "%00")]:
        assert words in server.refuses(400, "invalid", "GET", f"{ASSIGN}?{query}")
    for body, words in [(b"", "JSON body"), (b'{"keys": [', "line 1"), (["a"], '{"keys"'),
                        ({"keys": ["a"], "replicas": 1}, "query"), ({"keys": ["a", 7]}, "keys[1]")]:
        assert words in server.refuses(400, "invalid", "POST", ASSIGN, body)

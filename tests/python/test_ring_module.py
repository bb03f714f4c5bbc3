import copy
import pickle
import random
import sys

import pytest
from uhashring import HashRing

from rondo import SCHEMES, Node, NoServerError, Ring

WEIGHTS = {f"192.0.2.{i}:11211": 1 + i % 3 for i in range(1, 8)}
KEYS = [f"user:{i}:café" for i in range(1000)]


def sample(scheme):
    if scheme == "riak":
        return Ring.claim(WEIGHTS, bucket="b")
    return Ring(list(WEIGHTS) if scheme == "libmemcached-consistent" else WEIGHTS, scheme)


def command_answers(rondo, *ring):
    lines = rondo("lookup", *ring, stdin="\n".join(KEYS)).splitlines()
    return [line.split("\t")[1] for line in lines]


@pytest.mark.parametrize("scheme", SCHEMES)
def test_every_scheme_answers_as_the_command_does(rondo, scheme):
    ring = sample(scheme)
    servers = rondo.file("list", "".join(f"{node.address} {node.weight}\n" for node in ring.nodes))
    options = ["--bucket", "b", "--owners", rondo.file("owners", "\n".join(ring.owners))]
    expected = command_answers(rondo, "--servers", servers, "--scheme", scheme,
                               *(options if ring.owners else []))
    assert [ring.lookup(key) for key in KEYS] == expected
    assert ring.lookup_many(KEYS) == expected
    assert ring.lookup_many(key.encode() for key in KEYS) == expected
    assert [ring.order(key, 2)[0] for key in KEYS] == expected
    assert sorted(ring.order("a")) == sorted(WEIGHTS)

    for twin in (pickle.loads(pickle.dumps(ring)), copy.deepcopy(ring)):
        assert twin == ring and twin.nodes == ring.nodes and twin.lookup_many(KEYS) == expected


def test_it_answers_as_uhashring_does():
    peer = HashRing(WEIGHTS, hash_fn="ketama")
    ring = Ring(WEIGHTS, "uhashring-ketama")
    assert ring.lookup_many(KEYS) == [peer.get_node(key) for key in KEYS]


def test_nodes_keep_every_field():
    node = Node("[::1]:1", 0.5, "first", "east", "up", b"\0\xff", 7)
    ring = pickle.loads(pickle.dumps(Ring([node], slots=1024, hash_tag="{}")))
    assert ring.lookup_node(b"") == node
    assert ring.options == {"slots": "1024", "hash_tag": "{}"}
    assert Ring(["a"], "erlang-ketama", no_expand=True).options == {"no_expand": "true"}


def test_lookups_pass_over_nodes_that_are_not_up():
    ring = Ring(WEIGHTS)
    gone = ring.lookup(KEYS[0])
    expected = ring.without_node(gone).lookup_many(KEYS)
    for state in ("down", "draining"):
        changed = ring.with_changed_node(gone, state=state)
        assert changed.lookup_many(KEYS) == [changed.lookup(key) for key in KEYS] == expected
        assert changed.shares()[gone] == 0


def test_shares_and_diffs():
    ring = Ring(WEIGHTS)
    assert ring.shares() == pytest.approx({a: w / 14 for a, w in WEIGHTS.items()}, abs=0.003)
    diff = ring.diff(ring.with_node("new:1"))
    assert diff.exact and diff.moved == pytest.approx(1 / 15, abs=0.003) and diff.needless == 0
    assert {destination for _, destination in diff.moves} == {"new:1"}
    assert not ring.diff(Ring(WEIGHTS, "ketama")).exact


def test_a_partition_ring_is_claimed_from_its_own_owners():
    ring = Ring.claim(list("abcde"), partitions=32)
    grown = ring.with_node("f")
    moved = [(i, old, new) for i, (old, new) in enumerate(zip(ring.owners, grown.owners))
             if old != new]
    assert grown.plan.transfers == moved and len(moved) == 5
    striped = Ring(list("abcd"), "riak", owners=list("abcd" * 16), bucket="foo")
    assert striped.preference_list("bar", down=["a"]) == [
        (19, "d", False), (21, "b", False), (20, "c", True)]


def test_a_stored_ring_and_its_stash_load(rondo):
    rondo("ring", "create", "cache", "--servers", rondo.file("list", "a:1\nb:1 2\n"))
    rondo("stash", "save", "cache", "before")
    rondo("node", "add", "cache", "c:1")
    assert Ring.load("cache", rondo.store).lookup_many(KEYS) == command_answers(
        rondo, "--ring", "cache")
    assert Ring.load("cache", rondo.store, stash="before") == Ring({"a:1": 1, "b:1": 2})
    with pytest.raises(KeyError, match="other"):
        Ring.load("other", rondo.store)


@pytest.mark.parametrize("attempt, error, words", [
    (lambda: Ring("a:1"), TypeError, "list of addresses"),
    (lambda: Ring([("a", 1)]), TypeError, "must be str"),
    (lambda: Ring(["a\0b"]), ValueError, "null"),
    (lambda: Ring(["a", "a"]), ValueError, "duplicate"),
    (lambda: Ring({"a": -1}), ValueError, "negative"),
    (lambda: Ring(["a"], "maglev"), ValueError, "unknown scheme"),
    (lambda: Ring(["a"], copies=3), ValueError, "no option copies"),
    (lambda: Ring(["a"], "riak", bucket=b"b"), ValueError, "Ring.claim"),
    (lambda: Ring.claim(["a"], bucket=b"b"), TypeError, "bucket must be"),
    (lambda: Ring().lookup("k"), NoServerError, "no nodes"),
    (lambda: Ring().lookup_many(["k"]), NoServerError, "no nodes"),
    (lambda: Ring([Node("a", state="down")]).lookup("k"), NoServerError, "down"),
    (lambda: Ring(["a"]).lookup(7), TypeError, "str or bytes"),
    (lambda: Ring(["a"]).lookup("\ud800"), UnicodeEncodeError, "surrogates"),
    (lambda: Ring(["a"]).lookup(bytes(2**20 + 1)), ValueError, "1 MiB"),
    (lambda: Ring(["a"]).lookup_many("key"), TypeError, "not one key"),
    (lambda: Ring(["a"]).lookup_many(["k"] * 300 + [None]), TypeError, "str or bytes"),
    (lambda: Ring(["a"]).without_node("b"), KeyError, "no node 'b'"),
    (lambda: Ring(["a"]).preference_list("k"), ValueError, "riak"),
])
def test_errors_are_ordinary_exceptions(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt()


def test_a_node_without_keys_brings_a_warning_at_the_callers_line():
    with pytest.warns(UserWarning, match="gets no keys") as caught:
        Ring({"big:1": 1000, "small:1": 1}, "ketama")
    assert caught[0].filename == __file__


def test_no_references_leak():
    ring = Ring(["only:1"])
    key = str(random.random())
    address = ring.lookup(key)
    before = sys.getrefcount(address), sys.getrefcount(key)
    for _ in range(100):
        ring.lookup(key), ring.lookup_many([key] * 300), ring.order(key), ring.shares()
    assert (sys.getrefcount(address), sys.getrefcount(key)) == before

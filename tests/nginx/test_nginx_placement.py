"""Where keys go, and what the variables say about it."""

import collections
import json

import pytest

from nginx.rig import PLAIN_SITE, Balancer, Fleet, server_lines, upstream

KEYS = [f"user:{number}" for number in range(1500)]
SCHEMES = ["rondo", "ketama", "libmemcached", "libmemcached-consistent", "twemproxy",
           "spymemcached", "nginx", "uhashring", "uhashring-ketama", "node-hashring", "dalli",
           "erlang-ketama"]


def lookup(rondo, lines, *options):
    servers = rondo.file("servers.txt", "\n".join(lines))
    rows = rondo("lookup", "--servers", servers, *options, stdin="\n".join(KEYS)).splitlines()
    return [row.split("\t")[1:] for row in rows]


def owners(rondo, lines, *options):
    return [row[0] for row in lookup(rondo, lines, *options)]


def test_scheme_nginx_replaces_the_built_in_without_moving_a_key(tmp_path, start, fleet):
    socket = start(Fleet(tmp_path, addresses=[f"unix:{tmp_path.parent}/server.sock"])).address
    servers = "".join(f"server {address} weight={1 + number % 3} {'down' * (number == 4)};"
                      for number, address in enumerate([*fleet, socket]))
    balancer = start(Balancer(tmp_path, f"""
        upstream app {{ rondo $arg_key scheme=nginx; {servers} keepalive 200; }}
        upstream builtin {{ hash $arg_key consistent; {servers} keepalive 200; }}""",
                              common=PLAIN_SITE))
    keys = [f"{number:x}-{'k' * (number % 40)}" for number in range(100_000)]
    ours = balancer.placement(keys)
    assert set(ours) == {*fleet, socket} - {fleet[4]}
    assert ours == balancer.placement(keys, "/builtin")


@pytest.mark.parametrize("scheme", SCHEMES)
def test_server_lines_agree_with_lookup(tmp_path, start, rondo, fleet, scheme):
    weights = [1] * 10 if scheme == "libmemcached-consistent" else [1, 2, 3, 1, 5] * 2
    servers = "".join(f"server {a} weight={w};" for a, w in zip(fleet, weights))
    balancer = start(Balancer(
        tmp_path, f"upstream app {{ rondo $arg_key scheme={scheme}; {servers} keepalive 32; }}"))
    lines = [f"{a} {w}" for a, w in zip(fleet, weights)]
    assert balancer.placement(KEYS) == owners(rondo, lines, "--scheme", scheme)


def test_scheme_options_count(tmp_path, start, rondo, fleet):
    balancer = start(Balancer(tmp_path, upstream("rondo $arg_key slots=4096", fleet)))
    assert balancer.placement(KEYS) == owners(rondo, fleet, "--slots", 4096) != owners(rondo, fleet)


def test_partitions_come_from_an_owners_file(tmp_path, start, rondo, fleet):
    table = rondo.file("owners.txt", "\n".join(fleet[number % 10] for number in range(32)))
    balancer = start(Balancer(
        tmp_path, upstream(f"rondo $arg_key scheme=riak bucket=b owners={table}", fleet)))
    assert balancer.placement(KEYS) == owners(rondo, fleet, "--scheme", "riak", "--bucket", "b",
                                              "--owners", table)


@pytest.mark.parametrize("scheme", ["rondo", "ketama", "riak"])
def test_a_stored_ring_agrees_with_lookup(tmp_path, start, ring, fleet, scheme):
    ring.create([f"{address} 1 n{number} zone=z{number % 3}"
                 for number, address in enumerate(fleet)], "--scheme", scheme)
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    assert balancer.placement(KEYS) == ring.owners(KEYS)
    assert balancer.get("k").fingerprint == ring.fingerprint()


def test_two_balancers_with_reversed_lists_agree(tmp_path, start, fleet):
    one, other = (start(Balancer(tmp_path, upstream("rondo $arg_key", addresses)))
                  for addresses in (fleet, fleet[::-1]))
    keys = [f"k{number}" for number in range(10_000)]
    assert one.placement(keys) == other.placement(keys)
    assert one.get("k").fingerprint == other.get("k").fingerprint


def test_it_works_beside_zone(tmp_path, start, rondo, fleet):
    balancer = start(Balancer(
        tmp_path, f"upstream app {{ zone app 256k; rondo $arg_key; {server_lines(fleet)} }}"))
    assert balancer.placement(KEYS[:100]) == owners(rondo, fleet)[:100]


@pytest.mark.parametrize("mode", ["", "strict"])
def test_empty_keys_are_spread_by_weight(tmp_path, start, fleet, mode):
    balancer = start(Balancer(tmp_path, f"""upstream app {{ rondo $arg_key {mode};
        server {fleet[0]}; server {fleet[1]} weight=3; server {fleet[2]} down; keepalive 8; }}"""))
    counts = collections.Counter(balancer.placement([""] * 4000))
    assert set(counts) == set(fleet[:2])
    assert 800 < counts[fleet[0]] < 1200
    assert balancer.get("").reason == "spread"


def test_variables_name_the_node_its_backups_and_the_reason(tmp_path, start, rondo, fleet):
    balancer = start(Balancer(tmp_path, upstream("rondo $arg_key backups=3", fleet)))
    for key, nodes in zip(KEYS[:30], lookup(rondo, fleet, "--replicas", 4)):
        reply = balancer.get(key)
        assert ([reply.node, *reply.backups], reply.reason) == (nodes, "owner")
    assert balancer.get("k", "/unrouted")[2:6] == ("", [], "", "")


@pytest.mark.parametrize("path", ["/app", "/named"])
def test_the_server_can_be_told_its_backups(tmp_path, start, puppets, path):
    balancer = start(Balancer(tmp_path, upstream("rondo $arg_key", [p.address for p in puppets(4)]),
                              "location /named { set $to app; proxy_pass http://$to; }"))
    for key in ("a", "b", "", "", ""):
        reply = balancer.get(key, path)
        told = json.loads(reply.body)
        assert [told["X-Node"]] == reply.tried
        assert told["X-Backups"].split(",") == reply.backups and len(reply.backups) == 2


def test_variables_outlast_an_error_page_and_skip_a_cache_hit(tmp_path, start, puppets):
    [puppet] = puppets(1)
    balancer = start(Balancer(
        tmp_path, f"proxy_cache_path {tmp_path}/cache keys_zone=cache:64k;"
        + upstream("rondo $arg_key", [puppet.address]), """
        location /caught { proxy_pass http://app; proxy_intercept_errors on; error_page 418 @own; }
        location @own { return 200 sorry; }
        location /cached { proxy_pass http://app; proxy_cache cache; proxy_cache_valid 1m; }"""))
    client = balancer.client()  # another worker could ask before the first has stored the reply
    assert [client.get("k", "/cached").node for _ in range(2)] == [puppet.address, ""]
    puppet.status = 418
    assert balancer.get("k", "/caught")[1:3] == ("sorry", puppet.address)


def test_a_pin_holds_from_a_cookie_or_a_header(tmp_path, start, fleet):
    balancer = start(Balancer(
        tmp_path, upstream("rondo $arg_key pin=$cookie_node$http_x_pin", fleet)))
    for node in fleet:
        for key, headers in (("k", {"Cookie": f"node={node}"}), ("", {"X-Pin": node})):
            reply = balancer.get(key, **headers)
            assert (reply.tried, reply.reason) == ([node], "pinned")


def test_a_pin_can_name_only_a_live_node_of_the_ring(tmp_path, start, fleet, puppets):
    [outsider] = puppets(1)
    balancer = start(Balancer(tmp_path, f"""upstream app {{ rondo $arg_key pin=$http_x_pin;
        {server_lines(fleet[:3])} server {fleet[3]} down; }}"""))
    unpinned = balancer.get("k")
    other = next(node for node in fleet if node != unpinned.node)
    for pin in (outsider.address, fleet[3], f"{other}%00", "%", "%zz", "x" * 700, "x" * 5000):
        assert balancer.get("k", **{"X-Pin": pin}) == unpinned
    assert not outsider.requests


def test_a_pin_cannot_guess_the_address_behind_a_name(tmp_path, start, ring, fleet):
    ring.create([f"{fleet[0]} 1 a", f"{fleet[1]} 1 b"])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} pin=$http_x_pin")))
    key = ring.key_of(fleet[0])
    assert [balancer.get(key, **{"X-Pin": pin}).node for pin in ("b", fleet[1])] == ["b", "a"]


def test_an_awkward_name_stays_text_and_comes_back_as_a_pin(tmp_path, start, ring, fleet):
    ring.create(fleet[:1]).node("add", fleet[1], "--name", 'é;"a,b"%41')
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} pin=$cookie_node")))
    label = balancer.get(ring.key_of(fleet[1])).node
    assert label == "%C3%A9%3B%22a%2Cb%22%2541"
    assert balancer.get(ring.key_of(fleet[0]), Cookie=f"a=b; node={label}").tried == [fleet[1]]

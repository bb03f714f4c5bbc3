"""Three instances on three members of real etcd."""

import contextlib
import itertools
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.etcd import Cluster
from support.programs import wait_until
from support.serve import serving

RING = "/v1/rings/chat"
KEYS = {"keys": [str(i) for i in range(100)]}


@pytest.fixture
def cluster(tmp_path):
    with Cluster(tmp_path, members=3) as running:
        yield running


def instance(rondo, cluster, number):
    return serving(rondo, "--store", cluster.url(first=number), "--live-dir", f"live{number}",
                   env=cluster.env)


def create(server):
    return server.call("POST", "/v1/rings", {
        "ring": "chat", "options": {"slots": 4096},
        "nodes": [{"address": f"192.0.2.{i}:80", "name": name} for i, name in enumerate("abc", 1)]})


@pytest.fixture
def fleet(rondo, cluster):
    with contextlib.ExitStack() as stack:
        servers = [stack.enter_context(instance(rondo, cluster, number)) for number in range(3)]
        agree(servers, create(servers[0])["fingerprint"])
        yield servers


def agree(servers, fingerprint):
    """Wait until all serve it, and give the seconds that took."""
    start = time.monotonic()
    wait_until(lambda: all(server.fingerprint("chat") == fingerprint for server in servers), 60)
    return time.monotonic() - start


def add(server, name):
    return server.request("POST", f"{RING}/nodes", {"address": f"{name}.invalid:80", "name": name})


def stored(rondo, cluster):
    return rondo.json("ring", "show", "chat", "--store", cluster.url())


def test_concurrent_edits_are_all_kept_and_all_agree_within_a_second(rondo, cluster, fleet):
    names = [f"n{i}" for i in range(45)]
    with ThreadPoolExecutor(9) as pool:
        replies = list(pool.map(add, itertools.cycle(fleet), names))
    assert [reply.status for reply in replies] == [200] * len(names)
    ring = stored(rondo, cluster)
    agree(fleet, ring["fingerprint"])
    assert {node["name"] for node in ring["nodes"]} == {*"abc", *names}

    delays = [agree(fleet, add(server, f"late{i}").json["fingerprint"])
              for i, server in enumerate(fleet * 3)]
    assert sorted(delays)[-2] < 1, delays  # one may meet a stall on a busy machine
    first, *others = [server.call("POST", f"{RING}/assign", KEYS) for server in fleet]
    assert others == [first, first]


def test_states_and_stashes_are_shared_but_health_is_not(rondo, cluster, fleet):
    saved = fleet[0].call("PUT", f"{RING}/stashes/good")["fingerprint"]
    old_tag = fleet[2].request("GET", RING).headers["ETag"]
    rondo("node", "set", "chat", "a", "--state", "draining", "--store", cluster.url())
    fleet[1].refuses(412, "conflict", "DELETE", RING, headers={"If-Match": old_tag})
    fleet[0].call("POST", f"{RING}/reports", [{"node": "b", "failed": True}] * 3)
    agree(fleet, stored(rondo, cluster)["fingerprint"])
    assert [server.health("chat")["a"]["state"] for server in fleet] == ["draining"] * 3
    assert [server.health("chat")["b"]["failures"] for server in fleet[1:]] == [0, 0]
    fleet[2].call("POST", f"{RING}/stashes/good/apply")
    agree(fleet, saved)


def test_killing_the_leader_loses_no_acknowledged_edit(rondo, cluster, fleet):
    acknowledged, done = [], threading.Event()

    def write(number):
        for i in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            reply = add(fleet[number], name := f"w{number}-{i}")
            assert reply.status in (200, 503), reply.body
            if reply.status == 200:
                acknowledged.append(name)
            assert len(fleet[number].assign("chat", name)) == 3

    with ThreadPoolExecutor(3) as pool:
        writers = [pool.submit(write, number) for number in range(3)]
        try:
            wait_until(lambda: len(acknowledged) >= 15, 60)
            cluster.kill(cluster.leader())
            before = len(acknowledged)
            wait_until(lambda: len({name[:2] for name in acknowledged[before + 3:]}) == 3, 120)
        finally:
            done.set()
        for writer in writers:
            writer.result()
    ring = stored(rondo, cluster)
    assert set(acknowledged) <= {node["name"] for node in ring["nodes"]}
    agree(fleet, ring["fingerprint"])


def test_with_etcd_gone_lookups_go_on_also_after_a_restart(rondo, cluster, fleet):
    def serves_on(server):
        wait_until(lambda: server.get("/healthz") == {"status": "degraded"}, 60)
        assert server.call("POST", f"{RING}/assign", KEYS) == wanted
        assert "cannot reach etcd" in server.refuses(503, "io", "DELETE", f"{RING}/nodes/a")
        assert "store" in server.refuses(503, "io", "GET", "/v1/rings/other/assign", key="k")
        assert b"\nrondo_store_up 0\n" in server.request("GET", "/metrics").body

    wanted = fleet[0].call("POST", f"{RING}/assign", KEYS)
    wait_until((rondo.folder / "live1" / "chat.live").exists)
    cluster.stop()
    for server in fleet:
        serves_on(server)
    fleet[0].process.terminate()
    fleet[1].process.kill()
    assert [server.process.wait(30) for server in fleet[:2]] == [0, -signal.SIGKILL]

    with instance(rondo, cluster, 0) as stopped, instance(rondo, cluster, 1) as killed, \
            serving(rondo, "--store", cluster.url()) as new, stopped.events() as events:
        serves_on(stopped)
        serves_on(killed)
        new.refuses(503, "io", "GET", "/healthz")
        assert events.until("store") == {"reachable": False}
        for member in range(3):
            cluster.start(member)
        assert events.until("store") == {"reachable": True}
        agree([stopped, killed, new, fleet[2]], add(killed, "later").json["fingerprint"])


def test_a_restart_serves_the_last_ring_while_etcd_hangs(rondo, tmp_path):
    with Cluster(tmp_path) as cluster:
        with serving(rondo, "--store", cluster.url()) as server:
            wanted = create(server)["fingerprint"]
        cluster.freeze(0)
        with serving(rondo, "--store", cluster.url()) as server:
            assert server.fingerprint("chat") == wanted
            assert server.get("/healthz") == {"status": "degraded"}


def test_it_catches_up_after_compaction(rondo, cluster, fleet):
    sleeper = fleet[2].process
    sleeper.send_signal(signal.SIGSTOP)
    try:
        # Restarting every member breaks its watch, and the edits that it misses are then forgotten.
        cluster.stop()
        for member in range(3):
            cluster.start(member)
        cluster.leader()
        fleet[0].call("POST", "/v1/rings", {"ring": "other"})
        missed = [add(fleet[0], f"n{i}").json["fingerprint"] for i in range(5)]
        cluster.compact()
    finally:
        sleeper.send_signal(signal.SIGCONT)
    agree(fleet, missed[-1])
    wait_until(lambda: fleet[2].fingerprint("other"))
    cluster.compact()
    agree(fleet, add(fleet[1], "later").json["fingerprint"])


def test_tls_and_credentials_work_and_are_not_logged(rondo, tmp_path):
    with Cluster(tmp_path, tls=True) as cluster:
        cluster.require_login("app", "very-secret", "rondo")
        with instance(rondo, cluster, 0) as server:
            create(server)
            rondo("node", "remove", "chat", "a", "--store", cluster.url(), env=cluster.env)
            wait_until(lambda: list(server.health("chat")) == ["b", "c"])
        assert "very-secret" not in server.log

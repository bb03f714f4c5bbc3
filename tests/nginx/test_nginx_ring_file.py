"""Following a stored ring, and the live file of `rondo serve`, without a reload."""

import json
import os

import pytest

from nginx.puppets import Traffic
from nginx.rig import Balancer, Fleet, upstream
from support.programs import wait_until
from support.serve import serving

KEYS = [f"k{number}" for number in range(400)]


def test_every_kind_of_edit_takes_effect_and_drops_no_request(tmp_path, start, rondo, ring, fleet):
    ring.create(fleet[:4])
    rondo("stash", "save", "app", "first")
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    workers = balancer.worker_pids()
    placements = [balancer.placement(KEYS)]
    with Traffic(balancer, KEYS[:20]):
        for edit in (["node", "add", "app", fleet[4]],
                     ["node", "set", "app", fleet[0], "--weight", 3],
                     ["node", "set", "app", fleet[1], "--state", "draining"],
                     ["node", "remove", "app", fleet[2]],
                     ["ring", "apply", "app", "--servers", rondo.file("new", "\n".join(fleet[5:]))],
                     ["stash", "apply", "app", "first"]):
            rondo(*edit)
            balancer.wait_for_ring(ring.fingerprint())
            placements.append(balancer.placement(KEYS))
            assert placements[-1] == ring.owners(KEYS) != placements[-2]
    assert placements[-1] == placements[0]
    assert balancer.worker_pids() == workers


def test_a_draining_node_keeps_its_pins_and_a_removed_one_its_requests(tmp_path, start, ring,
                                                                       puppets):
    old, new = puppets(2)
    ring.create([old.address, new.address])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} pin=$http_x_pin")))
    key, pin = ring.key_of(old.address), {"X-Pin": old.address}
    ring.node("set", old.address, "--state", "draining")
    balancer.wait_for_ring(ring.fingerprint())
    assert (balancer.get(key).node, balancer.get(key, **pin).node) == (new.address, old.address)

    client = balancer.client()
    client.send_get(key, "/app/hold", **pin)
    wait_until(old.held)
    ring.node("remove", old.address)
    balancer.wait_for_ring(ring.fingerprint())
    assert balancer.get(key, **pin).node == new.address
    old.release.set()
    reply = client.reply()
    assert (reply.status, reply.node) == (200, old.address)


def test_a_retry_crosses_a_change_of_ring(tmp_path, start, rondo, ring, puppets, fleet):
    [sick] = puppets(1)
    ring.create([fleet[0], sick.address])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} max_fails=0"),
                              "proxy_next_upstream http_503;"))
    client = balancer.client()
    client.send_get(ring.key_of(sick.address), "/app/hold")
    wait_until(sick.held)
    rondo("ring", "apply", "app", "--servers", rondo.file("new", f"{sick.address} 9\n{fleet[1]}"))
    balancer.wait_for_ring(ring.fingerprint())
    sick.status = 503
    sick.release.set()
    assert client.reply().tried == [sick.address, fleet[1]]


def test_a_named_node_sheds_its_failures_with_its_address(tmp_path, start, ring, fleet):
    dead = start(Fleet(tmp_path))
    ring.create([f"{dead.address} 1 a", f"{fleet[0]} 1 b"])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} fail_timeout=1h")))
    key = ring.key_of(dead.address)
    dead.kill()
    assert balancer.get(key).node == "b"
    ring.node("set", "a", "--address", fleet[1])
    balancer.wait_for_ring(ring.fingerprint())
    assert balancer.get(key).tried == [fleet[1]]


def test_an_empty_ring_answers_502_until_it_has_a_node(tmp_path, start, rondo, ring, fleet):
    rondo("ring", "create", "app")
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    reply = balancer.get("k")
    assert (reply.status, reply.reason) == (502, "empty")
    ring.node("add", fleet[0])
    wait_until(lambda: balancer.get("k").status == 200)


@pytest.mark.parametrize("damage", [
    lambda path: path.unlink(),
    lambda path: path.write_bytes(b""),
    lambda path: path.write_bytes(path.read_bytes()[:-40]),
    lambda path: path.write_text(json.dumps({**json.loads(path.read_text()), "nodes": 7})),
], ids=["missing", "empty", "cut", "wrong"])
def test_a_bad_file_keeps_the_last_good_ring(tmp_path, start, ring, fleet, damage):
    ring.create(fleet[:2])
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    first, first_text = ring.fingerprint(), ring.path.read_bytes()
    ring.node("add", fleet[2])
    balancer.wait_for_ring(ring.fingerprint())
    expected = ring.owners(KEYS)

    damage(ring.path)
    wait_until(lambda: balancer.log.count("keeps its last good ring") >= 2)
    assert str(ring.path) in balancer.log
    assert balancer.placement(KEYS) == expected
    ring.path.write_bytes(first_text)
    balancer.wait_for_ring(first)


def test_a_worker_that_replaces_another_starts_with_todays_ring(tmp_path, start, ring, fleet):
    ring.create(fleet[:2])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} check_interval=1s")))
    ring.node("add", fleet[2])
    balancer.crash_workers()
    assert balancer.get("k").fingerprint == ring.fingerprint()


def test_slow_start_holds_keys_back_from_a_new_node(tmp_path, start, ring, fleet):
    ring.create(fleet[:3])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} slow_start=7d")
                              + upstream(f"{ring.directive} slow_start=2s", name="brisk")))
    before = balancer.placement(KEYS)
    ring.node("add", fleet[3])
    balancer.wait_for_ring(ring.fingerprint())
    assert balancer.placement(KEYS) == before
    assert balancer.get(ring.key_of(fleet[3])).reason == "previous_owner"
    wait_until(lambda: balancer.placement(KEYS, "/brisk") == ring.owners(KEYS))


def test_a_slow_file_stalls_no_request(tmp_path, start, ring, fleet):
    ring.create(fleet[:2])
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    old, text = ring.fingerprint(), ring.path.read_bytes()
    ring.node("add", fleet[2])
    balancer.wait_for_ring(new := ring.fingerprint())
    (tmp_path / "good").write_bytes(text)
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "pipe").rename(ring.path)
    with open(ring.path, "wb"):  # opens once a worker is reading, and keeps it waiting
        assert [worker.get("k").fingerprint for worker in balancer.workers()] == [new] * 2
        (tmp_path / "good").rename(ring.path)
    balancer.wait_for_ring(old)


def serve_and_balance(start, rondo):
    serve = start(serving(rondo, "--live-dir", "live"))
    path = rondo.folder / "live" / "app.live"
    wait_until(path.exists)
    return serve, start(Balancer(rondo.folder, upstream(f"rondo $arg_key file={path}")))


def test_the_live_file_brings_edits_and_low_ram(start, rondo, ring, fleet):
    ring.create(fleet[:4], "--min-free-ram", 500, "--stale-after-ms", 600_000)
    serve, balancer = serve_and_balance(start, rondo)
    ring.node("add", fleet[4])
    balancer.wait_for_ring(ring.fingerprint())
    before = balancer.get("k")
    for node in (before.node, before.backups[0]):
        serve.call("POST", "/v1/rings/app/reports", {"node": node, "free_ram_mb": 10})
    for worker in balancer.workers():
        wait_until(lambda: before.backups[0] not in worker.get("k").backups)
        assert worker.get("k").node == before.node


def test_probes_take_a_node_out_until_the_health_goes_stale(start, rondo, ring, puppets):
    sick, well = puppets(2)
    ring.create([sick.address, well.address], "--probe", "http", "--probe-interval-ms", 50,
                "--stale-after-ms", 2000)
    serve, balancer = serve_and_balance(start, rondo)
    key = ring.key_of(sick.address)
    sick.status = 500
    for worker in balancer.workers():
        wait_until(lambda: worker.get(key).tried == [well.address])
    serve.process.kill()
    serve.process.wait()
    for worker in balancer.workers():
        wait_until(lambda: worker.get(key).tried == [sick.address])
    assert "drops the stale health" in balancer.log

"""Retries, `max_fails`, and what one worker learns from another's failures."""

import collections
import contextlib
import os
import signal

from nginx.puppets import Traffic
from nginx.rig import Balancer, Client, Fleet, upstream
from support.programs import wait_until

RETRY_503 = "proxy_next_upstream error timeout http_503 http_404;"


def balance(tmp_path, servers, directive="", parameters="", site=RETRY_503):
    addresses = [server.address for server in servers]
    return Balancer(tmp_path, upstream(f"rondo $arg_key {directive}", addresses, parameters), site)


def test_killing_one_of_five_fails_no_get_and_moves_only_its_keys(tmp_path, start):
    servers = [start(Fleet(tmp_path)) for _ in range(5)]
    balancer = start(balance(tmp_path, servers))
    before = {key: balancer.get(key) for key in range(150)}
    with Traffic(balancer, list(before)) as traffic:
        servers[0].kill()
        traffic.flow(1500)
    places = collections.defaultdict(set)
    for key, reply in traffic.replies:
        places[key].add(reply.node)
    assert servers[0].address in {reply.node for reply in before.values()}
    for key, first in before.items():
        stand_in = first.backups[:1] if first.node == servers[0].address else []
        assert places[key] | {first.node} == {first.node, *stand_in}


def test_retries_follow_the_list_and_end_with_the_last_reply(tmp_path, start, puppets):
    servers = puppets(5)
    balancer = start(balance(tmp_path, servers, "backups=4", "max_fails=0"))
    first = balancer.get("k")
    for server in servers:
        server.status = 503
    reply = balancer.get("k")
    assert (reply.status, reply.tried) == (503, [first.node, *first.backups])


def test_proxy_next_upstream_rules_the_retries(tmp_path, start, puppets):
    servers = puppets(4)
    balancer = start(balance(tmp_path, servers, "", "max_fails=0", RETRY_503 + """
        location /off { proxy_pass http://app; proxy_next_upstream off; }
        location /two { proxy_pass http://app; proxy_next_upstream_tries 2; }"""))
    for server in servers:
        server.status = 503
    assert len(balancer.get("k", "/off").tried) == 1
    assert len(balancer.get("k", "/two").tried) == 2
    assert len(balancer.get("k", method="POST").tried) == 1


def test_a_404_is_retried_but_is_no_failure(tmp_path, start, puppets):
    servers = puppets(2)
    balancer = start(balance(tmp_path, servers))
    key = balancer.key_of(servers[0].address)
    servers[0].status = 404
    for _ in range(3):
        assert balancer.get(key).tried == [server.address for server in servers]


def test_max_fails_counts_across_workers_and_outlasts_them(tmp_path, start, puppets):
    sick, well = servers = puppets(2)
    balancer = start(balance(tmp_path, servers, "", "max_fails=2 fail_timeout=1h"))
    key = balancer.key_of(sick.address)
    sick.status = 503
    workers = balancer.workers()
    assert [worker.get(key).tried for worker in workers] == [[sick.address, well.address]] * 2
    for worker in workers:
        reply = worker.get(key)
        assert (reply.tried, reply.reason) == ([well.address], "stand_in")
    assert f"node {sick.address} is marked down" in balancer.log
    for renew in (balancer.reload, balancer.crash_workers):
        renew()
        assert balancer.get(key).tried == [well.address]


def test_a_mark_waits_for_workers_that_are_slow_to_start(tmp_path, start, ring, puppets):
    sick, well = servers = puppets(2)
    block = upstream("rondo $arg_key", [server.address for server in servers], "fail_timeout=1h")
    balancer = start(Balancer(tmp_path, block, RETRY_503))
    key = balancer.key_of(sick.address)
    sick.status = 503
    balancer.get(key)

    # The master is given this ring through a pipe, at which its new workers then wait.
    os.mkfifo(pipe := tmp_path / "a pipe")
    balancer.configure(upstream(f"rondo $uri 'file={pipe}'", name="slow") + block, RETRY_503)
    old = balancer.worker_pids()
    balancer.master.send_signal(signal.SIGHUP)
    pipe.write_bytes(ring.create([well.address]).path.read_bytes())
    balancer.wait_for_workers_after(old)
    with open(pipe, "wb"):
        ring.path.rename(pipe)
    assert balancer.get(key).tried == [well.address]


def test_after_fail_timeout_only_one_request_waits_for_the_node(tmp_path, start, puppets):
    sick, well = servers = puppets(2)
    balancer = start(balance(tmp_path, servers, "", "fail_timeout=2s"))
    key = balancer.key_of(sick.address)
    sick.status = 503
    balancer.get(key)
    sick.status = 200
    well.release.set()

    def held_by_the_sick_node():
        client, before = balancer.client(), well.held()
        client.send_get(key, "/app/hold")
        wait_until(lambda: sick.held() or well.held() > before)
        return client if sick.held() else client.close()

    trial = wait_until(held_by_the_sick_node)
    workers = balancer.workers()
    assert [worker.get(key).tried for worker in workers] == [[well.address]] * 2
    sick.release.set()
    assert trial.reply().node == sick.address
    assert [worker.get(key).tried for worker in workers] == [[sick.address]] * 2


def test_a_stream_proves_a_node_well_before_it_ends(tmp_path, start, puppets):
    sick, well = servers = puppets(2)
    balancer = start(balance(tmp_path, servers, "", "fail_timeout=1s",
                             RETRY_503 + "proxy_buffering off;"))
    key = balancer.key_of(sick.address)
    sick.status = 503
    balancer.get(key)
    sick.status = 200

    def stream_from_the_sick_node():
        with contextlib.closing(Client(balancer.port)) as client:
            client.send_get(key, "/app/trickle")
            response = client.getresponse()
            return response.getheader("X-Node") == sick.address and balancer.get(key)

    assert wait_until(stream_from_the_sick_node).node == sick.address
    assert "is up again" in balancer.log


def test_failures_put_a_node_under_pressure_in_every_worker(tmp_path, start, puppets):
    servers = puppets(4)
    balancer = start(balance(tmp_path, servers, "failure_window=1h", "max_fails=0"))
    sick = servers[0]
    own_key = balancer.key_of(sick.address)
    key = next(key for key in range(999) if sick.address in balancer.get(key).backups)
    one, other = balancer.workers()
    sick.status = 503
    for worker in (one, one, other):
        assert sick.address in other.get(key).backups
        worker.get(own_key)
    for worker in (one, other):
        assert sick.address not in worker.get(key).backups
        assert worker.get(own_key).tried[0] == sick.address


def test_a_closed_idle_connection_moves_no_key(tmp_path, start, puppets):
    servers = puppets(2)
    balancer = start(balance(tmp_path, servers))
    key, client = balancer.key_of(servers[0].address), balancer.client()
    client.get(key)
    servers[0].hang_ups = 1
    assert client.get(key).tried == [servers[0].address] * 2
    assert client.get(key).tried == [servers[0].address]


def test_strict_mode_never_uses_a_stand_in(tmp_path, start, puppets):
    sick, well = servers = puppets(2)
    dead = start(Fleet(tmp_path))
    balancer = start(balance(tmp_path, [*servers, dead], "strict", "fail_timeout=1h"))
    keys = {server.address: balancer.key_of(server.address) for server in (sick, well, dead)}
    sick.status = 503
    dead.kill()
    replies = [balancer.get(keys[server.address]) for server in (sick, dead, dead, well)]
    assert [(reply.status, reply.tried, reply.reason) for reply in replies] == [
        (503, [sick.address], "owner"), (502, [dead.address], "owner"),
        (502, ["app"], "owner_down"), (200, [well.address], "owner")]


def test_with_every_node_down_the_reason_says_so(tmp_path, start):
    servers = start(Fleet(tmp_path, 3))
    balancer = start(Balancer(
        tmp_path, upstream("rondo $arg_key", servers.addresses, "fail_timeout=1h")))
    servers.kill()
    assert sorted(balancer.get("k").tried) == sorted(servers.addresses)
    reply = balancer.get("k")
    assert (reply.status, reply.node, reply.reason) == (502, "", "all_down")


def test_a_lone_server_is_never_marked_down(tmp_path, start):
    server = start(Fleet(tmp_path))
    balancer = start(balance(tmp_path, [server], "", "fail_timeout=1h"))
    server.kill()
    assert [balancer.get("k").status for _ in range(4)] == [502] * 4
    server.start()
    assert balancer.get("k").status == 200

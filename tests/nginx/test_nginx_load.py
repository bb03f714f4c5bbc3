"""Bounded load and `max_conns`, counted over both workers."""

import os
import signal

from nginx.rig import Balancer, upstream
from support.programs import wait_until


def hold(clients, servers, key, **headers):
    """Leave a request in flight on each client, one after another."""
    for client in clients:
        goal = 1 + sum(server.held() for server in servers)
        client.send_get(key, "/app/hold", **headers)
        wait_until(lambda: sum(server.held() for server in servers) == goal)


def pairs(balancer, count):
    return [client for _ in range(count) for client in balancer.workers()]


def finish(clients, servers):
    for server in servers:
        server.release.set()
    return [client.reply() for client in clients]


def test_a_hot_key_spills_at_the_bound_that_workers_share(tmp_path, start, puppets):
    servers = puppets(4)
    balancer = start(Balancer(
        tmp_path, upstream("rondo $arg_key load_factor=1.25", [s.address for s in servers])))
    key, clients = balancer.key_of(servers[0].address), pairs(balancer, 16)
    hold(clients[:4], servers, key)
    assert servers[0].held() == 4
    hold(clients[4:5], servers, key)
    assert servers[0].held() == 4
    hold(clients[5:], servers, key)
    assert servers[0].held() == max(server.held() for server in servers) == 10
    assert {reply.reason for reply in finish(clients, servers)} == {"owner", "spill"}
    assert balancer.get(key).reason == "owner"


def test_pinned_requests_count_but_never_spill(tmp_path, start, puppets):
    servers = puppets(3)
    home = servers[0].address
    balancer = start(Balancer(tmp_path, upstream(
        "rondo $arg_key load_factor=1.25 pin=$cookie_node", [s.address for s in servers])))
    key, clients = balancer.key_of(home), pairs(balancer, 4)
    hold(clients, servers, key, Cookie=f"node={home}")
    assert servers[0].held() == 8
    assert balancer.get(key).reason == "spill"
    finish(clients, servers)


def test_a_stored_ring_brings_its_bound_and_the_directive_overrides_it(tmp_path, start, ring,
                                                                       puppets):
    servers = puppets(3)
    ring.create([s.address for s in servers], "--load-factor", 1.25, "--load-floor", 50)
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} load_floor=2")))
    key, clients = ring.key_of(servers[0].address), pairs(balancer, 1)
    hold(clients, servers, key)
    assert balancer.get(key).reason == "spill"
    finish(clients, servers)


def test_max_conns_is_a_hard_limit(tmp_path, start, puppets):
    servers = puppets(2)
    balancer = start(Balancer(
        tmp_path, upstream("rondo $arg_key", [s.address for s in servers], "max_conns=2")))
    clients = pairs(balancer, 2)
    hold(clients, servers, "k")
    assert [server.held() for server in servers] == [2, 2]
    assert balancer.get("k").status == 502
    finish(clients, servers)
    assert balancer.get("k").reason == "owner"


def test_the_last_free_node_is_found_among_many_full_ones(tmp_path, start, ring, puppets):
    servers = puppets(1)
    ring.create([f"{servers[0].address} 1 n{number}" for number in range(30)])
    balancer = start(Balancer(tmp_path, upstream(f"{ring.directive} max_conns=1")))
    order = ring.rondo.json("explain", "--ring", "app", "--replicas", 30, "k")
    clients = pairs(balancer, 15)
    hold(clients, servers, "k")
    assert balancer.get("k").reason == "all_down"
    assert [reply.node for reply in finish(clients, servers)] == [
        step["identity"] for step in order["nodes"]]


def test_load_ends_with_a_client_that_leaves_or_a_worker_that_dies(tmp_path, start, puppets):
    servers = puppets(1)
    balancer = start(Balancer(
        tmp_path, upstream("rondo $arg_key", [servers[0].address], "max_conns=1")))
    balancer.expected_trouble = "exited on signal 9"
    leaver, doomed = balancer.workers()
    hold([leaver], servers, "k")
    assert balancer.get("k").status == 502
    leaver.close()
    wait_until(lambda: balancer.get("k").status == 200)

    pid = int(doomed.get("", "/direct").worker)
    hold([doomed], servers, "k")
    assert balancer.get("k").status == 502
    os.kill(pid, signal.SIGKILL)
    wait_until(lambda: pid not in balancer.worker_pids())
    wait_until(lambda: balancer.get("k").status == 200)

"""Host names. The only resolver is the test's own; the system is asked only for `localhost`."""

import socket

import pytest

from nginx.puppets import NameServer, Traffic
from nginx.rig import Balancer, Fleet, upstream
from support.programs import free_port, wait_until


@pytest.fixture
def dns(start):
    return start(NameServer())


@pytest.fixture
def port():
    return free_port()


@pytest.fixture
def hosts(tmp_path, start, port):
    """Servers at 127.0.0.1 and 127.0.0.2, on the one port."""
    return [start(Fleet(tmp_path, addresses=[f"127.0.0.{number}:{port}"])) for number in (1, 2)]


def test_the_first_request_waits_for_the_name(tmp_path, start, ring, dns, port, hosts):
    dns.names["a.test"] = ["127.0.0.2"]
    ring.create([f"a.test:{port}"])
    dns.delay = 0.1
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    reply = balancer.get("k")
    assert (reply.node, reply.tried) == (f"a.test:{port}", [hosts[1].address])


def test_a_name_follows_dns_and_survives_its_loss(tmp_path, start, ring, dns, port, hosts):
    dns.names["a.test"] = ["127.0.0.1"]
    ring.create([f"a.test:{port}"])
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    wait_until(lambda: balancer.get("k").tried == [hosts[0].address])
    dns.names["a.test"] = ["127.0.0.2"]
    for worker in balancer.workers():
        wait_until(lambda: worker.get("k").tried == [hosts[1].address])
    del dns.names["a.test"]
    wait_until(lambda: balancer.log.count("keeping its last addresses") == 2)
    assert balancer.get("k").tried == [hosts[1].address]


@pytest.mark.parametrize("renew", [Balancer.reload, Balancer.crash_workers])
def test_new_workers_inherit_addresses_while_dns_is_down(tmp_path, start, ring, dns, port, hosts,
                                                         renew):
    dns.names["a.test"] = ["127.0.0.2"]
    ring.create([f"{hosts[0].address} 1 a"])
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    ring.node("set", "a", "--address", f"a.test:{port}")
    wait_until(lambda: balancer.get("k").tried == [hosts[1].address])
    dns.silent.add("a.test")
    for _ in range(2):
        renew(balancer)
        assert [worker.get("k").tried for worker in balancer.workers()] == [[hosts[1].address]] * 2


def test_replacing_every_name_drops_no_request(tmp_path, start, rondo, ring, dns, port, hosts):
    dns.names.update({"a.test": ["127.0.0.1"], "b.test": ["127.0.0.2"]})
    ring.create([f"a.test:{port}"])
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    with Traffic(balancer, ["k"]) as traffic:
        dns.delay = 0.1
        rondo("ring", "apply", "app", "--servers", rondo.file("new", f"b.test:{port}"))
        balancer.wait_for_ring(ring.fingerprint())
    assert traffic.replies[-1][1].tried == [hosts[1].address]


def test_a_name_without_an_answer_holds_up_nothing(tmp_path, start, ring, dns, port, hosts):
    dns.silent.add("hung.test")
    ring.create([hosts[0].address])
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    with Traffic(balancer, range(20)):
        ring.node("add", f"hung.test:{port}")
        ring.node("add", f"late.test:{port}")
        balancer.wait_for_ring(ring.fingerprint())
    key = ring.key_of(f"late.test:{port}")
    assert balancer.get(key).reason == "stand_in"
    wait_until(lambda: "it is down until it does" in balancer.log)
    dns.names["late.test"] = ["127.0.0.2"]
    wait_until(lambda: balancer.get(key).tried == [hosts[1].address])


def test_a_key_keeps_one_of_a_nodes_addresses_while_it_works(tmp_path, start, ring, dns, port,
                                                             hosts, fleet):
    dns.names["a.test"] = ["127.0.0.2", "127.0.0.1"]
    ring.create([f"a.test:{port} 1000000", fleet[0]])
    balancer = start(Balancer(tmp_path, dns.directive + upstream(ring.directive)))
    keys = [f"k{number}" for number in range(100)]
    places = balancer.placement(keys)
    assert set(places) == {host.address for host in hosts}
    assert balancer.placement(keys[::-1]) == places[::-1]
    hosts[0].kill()
    assert set(balancer.placement(keys)) == {hosts[1].address}
    hosts[1].kill()
    assert set(balancer.placement(keys)) == {fleet[0]}


@pytest.mark.parametrize("source", ["server lines", "file", "edit"])
def test_without_a_resolver_the_system_is_asked(tmp_path, start, ring, port, fleet, source):
    found = {info[4][0] for info in socket.getaddrinfo("localhost", None)}
    local = start(Fleet(tmp_path, addresses=[
        f"[{host}]:{port}" if ":" in host else f"{host}:{port}" for host in found]))
    name = f"localhost:{port}"
    ring.create([fleet[0]] if source == "edit" else [fleet[0], name])
    block = (upstream("rondo $arg_key", [fleet[0], name]) if source == "server lines"
             else upstream(ring.directive))
    balancer = start(Balancer(tmp_path, block))
    if source == "edit":
        ring.node("add", name)
        balancer.wait_for_ring(ring.fingerprint())
    reply = balancer.get(ring.key_of(name))
    assert reply.node == name and reply.tried[0] in local.addresses


def test_a_ring_file_can_name_a_unix_socket(tmp_path, start, ring):
    address = f"unix:{tmp_path.parent}/named.sock"
    start(Fleet(tmp_path, addresses=[address]))
    balancer = start(Balancer(tmp_path, upstream(ring.create([address]).directive)))
    assert balancer.get("k").body == f"{address}@\n"

import contextlib
import gc
import sys
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from rondo import Node, NoServerError, Ring, Router

SERVERS = [f"chat-{i}:80" for i in range(6)]
KEYS = [f"conversation-{i}" for i in range(600)]


class Clock:
    now = 1000.0

    def __call__(self):
        return self.now


def test_healthy_servers_come_in_the_keys_order():
    router = Router(SERVERS, "ketama")
    expected = [router.ring.order(key, 3) for key in KEYS]
    assert [router.assign_servers(key) for key in KEYS] == router.assign_many(KEYS) == expected
    assert router.assign_servers(key=b"k", k=10**6) == router.ring.order("k")


def test_ram_has_hysteresis_and_a_call_may_bring_its_own_minimum():
    router = Router(SERVERS)
    router.set_ram_thresholds(min_free_ram_mb=500, hysteresis_mb=100)
    first, second, third, fourth = router.ring.order("k", 4)
    for free in (499, 550, 480.5, 600):
        router.update_server_ram(second, free)
        assert router.assign_servers("k") == [first, third, fourth]
    assert router.counters().state_changes == 1
    assert router.assign_servers("k", min_free_ram_mb=600) == [first, second, third]
    router.update_server_ram(second, 601)
    assert router.assign_servers("k") == [first, second, third]
    assert router.health(second) == (False, False, False, 601, 0, 0)


def test_pressure_comes_with_the_third_failure_and_lifts_by_itself():
    clock = Clock()
    router = Router(SERVERS, clock=clock, cache_entries=8)
    calm = router.assign_servers("k")
    for _ in range(3):
        assert router.assign_servers("k") == calm
        router.record_server_failure(calm[1])
    assert (calm[1], False, "pressure") in router.explain("k")
    assert calm[1] not in router.assign_servers("k")
    clock.now += 10.001
    assert router.assign_servers("k") == calm
    router.assign_servers("other")
    assert router.cached_keys() == [b"other", b"k"] and router.counters().cache_hits > 0


def test_down_draining_pins_and_strict_mode():
    router = Router(SERVERS)
    first, second, _ = router.assign_servers("k")
    router.change_server(first, state="draining")
    assert router.assign_servers("k")[0] == second
    assert router.assign_servers("k", pin=first)[0] == first
    router.mark_server_down(first)
    assert router.assign_servers("k", pin=first)[0] == second
    router.change_server(first, state="up")
    assert router.configure(strict=True)["strict"]
    with pytest.raises(NoServerError, match="down"):
        router.assign_servers("k")
    router.mark_server_up(first)
    assert router.assign_servers("k")[0] == first


def test_a_hot_key_spills_and_comes_home():
    router = Router(SERVERS, load_factor=1.25)
    home = router.assign_servers("hot")[0]
    with contextlib.ExitStack() as requests:
        for _ in range(60):
            requests.enter_context(router.in_flight(router.assign_servers("hot")[0]))
        assert max(router.health(server).load for server in SERVERS) <= 13
    assert router.counters().load == 0 and router.assign_servers("hot")[0] == home
    router.update_server_load(home, 100)
    assert router.assign_servers("hot")[0] != home


def test_an_added_server_starts_slowly_and_the_others_keep_their_health():
    clock = Clock()
    router = Router(SERVERS, clock=clock, slow_start_ms=10_000)
    router.update_server_ram(SERVERS[3], 77)
    router.remove_server(SERVERS[0])
    router.add_server("new:80", 2)
    taken = []
    for _ in range(3):
        taken.append(router.assign_many(KEYS, 1).count(["new:80"]))
        clock.now += 5
    assert 0 == taken[0] < taken[1] < taken[2] == router.ring.lookup_many(KEYS).count("new:80")
    assert router.health(SERVERS[3]).free_ram_mb == 77


def test_a_stored_ring_brings_its_thresholds(rondo):
    rondo("ring", "create", "chat", "--servers", rondo.file("list", "\n".join(SERVERS)),
          "--min-free-ram", 256)
    assert Router.load("chat", rondo.store).configure()["min_free_ram_mb"] == 256


def test_threads_assign_while_others_edit():
    router = Router(Ring([Node(server) for server in SERVERS], slots=2048))
    router.mark_server_down(SERVERS[0])

    def edit(worker):
        for i in range(40):
            router.add_server(f"extra-{worker}:{i + 1}")
            if i > 0:
                router.remove_server(f"extra-{worker}:{i}")

    def assign():
        for _ in range(20):
            for servers in router.assign_many(KEYS) + [router.assign_servers(k) for k in KEYS]:
                assert len(set(servers)) == 3 and SERVERS[0] not in servers

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(5) as pool:
            jobs = [pool.submit(edit, i) for i in range(3)] + [pool.submit(assign) for _ in "ab"]
            for job in jobs:
                job.result()
    finally:
        sys.setswitchinterval(interval)
    assert {node.address for node in router.ring.nodes} == {
        *SERVERS, *(f"extra-{i}:40" for i in range(3))}


def test_a_clock_that_refers_to_its_router_is_collected():
    clock = Clock()
    clock.router = Router(SERVERS, clock=clock)
    watched = weakref.ref(clock)
    del clock
    gc.collect()
    assert watched() is None


@pytest.mark.parametrize("attempt, error, words", [
    (lambda: Router().assign_servers("k"), NoServerError, "no nodes"),
    (lambda: Router(SERVERS).assign_servers("k", 0), ValueError, "at least 1"),
    (lambda: Router(SERVERS).update_server_ram("stranger", 1), KeyError, "stranger"),
    (lambda: Router(SERVERS).update_server_ram(SERVERS[0], -1), ValueError, "-1"),
    (lambda: Router(SERVERS).add_server(SERVERS[0]), ValueError, "duplicate"),
    (lambda: Router(SERVERS, load_factor=0.5), ValueError, "factor"),
    (lambda: Router(SERVERS, colour=1), TypeError, "colour"),
    (lambda: Router(Ring(SERVERS), "ketama"), ValueError, "scheme rondo"),
    (lambda: Router(SERVERS, clock=lambda: 1 / 0).assign_servers("k"), ZeroDivisionError, "zero"),
])
def test_errors_are_ordinary_exceptions(attempt, error, words):
    with pytest.raises(error, match=words):
        attempt()

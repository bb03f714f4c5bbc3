"""The Python module beside uhashring, each called from a plain `for` loop."""

import sys
import time
from typing import Any, Callable

from uhashring import HashRing

from harness import figure, target
from support.programs import BUILD

sys.path.insert(0, str(BUILD / "python"))
from rondo import Ring, Router  # noqa: E402

KEYS = [f"session:{i * 2654435761 % 2**32:x}".ljust(20 + i * 7 % 13, "-") for i in range(2**18)]


def each(function: Callable[..., Any], keys: list[str] = KEYS) -> Callable[[], int]:
    def loop() -> int:
        for key in keys:
            function(key)
        return len(keys)
    return loop


def race(cases: dict[str, Callable[[], int]]) -> dict[str, float]:
    best = dict.fromkeys(cases, float("inf"))
    for _ in range(7):
        for name, run in cases.items():
            start = time.perf_counter_ns()
            count = run()
            best[name] = min(best[name], (time.perf_counter_ns() - start) / count)
    return best


def servers(count: int) -> list[str]:
    return [f"10.0.{i // 250}.{i % 250 + 1}:11211" for i in range(count)]


def headline() -> None:
    peer = HashRing(servers(96), hash_fn="ketama")
    same, ring = Ring(servers(96), "uhashring-ketama"), Ring(servers(96))
    assert same.lookup_many(KEYS) == [peer.get_node(key) for key in KEYS]

    def peer_ranges() -> int:
        for key in KEYS[:2**15]:
            list(peer.range(key, 3))
        return 2**15

    router = Router(ring)
    ns = race({
        "uhashring, get_node": each(peer.get_node),
        "lookup, the same answers": each(same.lookup),
        "lookup, scheme rondo": each(ring.lookup),
        "lookup_many, the same answers": lambda: len(same.lookup_many(KEYS)),
        "lookup_many, scheme rondo": lambda: len(ring.lookup_many(KEYS)),
        "uhashring, range(key, 3)": peer_ranges,
        "assign_servers": each(router.assign_servers),
        "assign_many": lambda: len(router.assign_many(KEYS[:4096])),
    })
    for name, value in ns.items():
        figure(value, "ns", f"{name}")
    for name, bound in [("lookup, the same answers", 10), ("lookup, scheme rondo", 25),
                        ("lookup_many, the same answers", 50), ("lookup_many, scheme rondo", 50)]:
        target(ns["uhashring, get_node"] / ns[name], ">=", bound, "x",
               f"{name}, over uhashring")
    target(ns["uhashring, range(key, 3)"] / ns["assign_servers"], ">=", 10, "x",
           "assign_servers, over uhashring")


def other_sizes() -> None:
    for count in (3, 1000, 10_000):
        ring = Ring(servers(count), slots=2**20) if count > 1000 else Ring(servers(count))
        for name, value in race({"lookup": each(ring.lookup),
                                 "assign_servers": each(Router(ring).assign_servers)}).items():
            figure(value, "ns", f"{count:,} nodes: {name}")


if __name__ == "__main__":
    headline()
    other_sizes()

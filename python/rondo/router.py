"""The router: a ring plus health and load. One router serves any number of threads."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from . import _native
from .ring import Node, Nodes, Ring, Store


class Step(NamedTuple):
    address: str
    taken: bool
    reason: str


class Health(NamedTuple):
    down: bool
    pressure: bool
    low_ram: bool
    free_ram_mb: int | None
    failures: int
    load: int


class Counters(NamedTuple):
    epoch: int
    state_changes: int
    load: int
    cache_hits: int
    cache_misses: int
    cache_evictions: int


class Router(_native.Router):
    """Gives each key a primary and backups. A server is named by its name or its address."""

    _editing: threading.RLock

    def __new__(cls, servers: Ring | Nodes = (), scheme: str | None = None, *,
                clock: Callable[[], float] | None = None, **options: float | bool) -> Router:
        if not isinstance(servers, Ring):
            servers = Ring(servers, scheme or "rondo")
        elif scheme not in (None, servers.scheme):
            raise ValueError(f"the ring has scheme {servers.scheme}, not {scheme}")
        self = super().__new__(cls, servers, clock, **options)
        self._editing = threading.RLock()
        return self

    @classmethod
    def load(cls, name: str, store: Store = None, *, stash: str | None = None) -> Router:
        """A router on a stored ring, with the thresholds stored beside it."""
        ring, options = Ring._load(name, store, stash)
        return cls(ring, **options)

    def assign_many(self, keys: Iterable[str | bytes], k: int = 3,
                    min_free_ram_mb: int | None = None) -> list[list[str]]:
        """`assign_servers` for each key, hashed in batches."""
        return self._assign_many(keys, k, min_free_ram_mb)

    def explain(self, key: str | bytes, k: int = 3, min_free_ram_mb: int | None = None, *,
                pin: str | None = None) -> list[Step]:
        """The servers taken, primary first, then those skipped, each with its reason."""
        return [Step(*step) for step in self._explain(key, k, min_free_ram_mb, pin=pin)]

    @property
    def ring(self) -> Ring:
        """Setting it swaps the ring; servers that stay keep their health and load."""
        ring: Ring = self._ring()
        return ring

    @ring.setter
    def ring(self, ring: Ring) -> None:
        with self._editing:
            self._swap(ring)

    def add_server(self, address: str, weight: float = 1, *, name: str | None = None,
                   zone: str | None = None) -> None:
        with self._editing:
            node = Node(address, weight, name, zone, joined_ms=self._now_ms())
            self._swap(self.ring.with_node(node))

    def remove_server(self, server: str) -> None:
        with self._editing:
            self._swap(self.ring.without_node(server))

    def change_server(self, server: str, **fields: Any) -> None:
        """Change fields of its Node: `state="draining"`, say, or `weight=2`."""
        with self._editing:
            self._swap(self.ring.with_changed_node(server, **fields))

    def configure(self, **options: float | bool) -> dict[str, Any]:
        """Change any of the constructor's options, and give all of them."""
        return self._configure(options)

    def set_ram_thresholds(self, min_free_ram_mb: int, hysteresis_mb: int) -> None:
        """A server turns low below the minimum, and recovers above the two together."""
        self.configure(min_free_ram_mb=min_free_ram_mb, hysteresis_mb=hysteresis_mb)

    def update_server_ram(self, server: str, free_ram_mb: float) -> None:
        self._report_ram(server, int(free_ram_mb))

    def update_server_load(self, server: str, in_flight: int) -> None:
        """Say how many requests it has in flight besides those inside `in_flight()`."""
        self._report_load(server, in_flight)

    def record_server_failure(self, server: str) -> None:
        self._record_failure(server)

    def mark_server_down(self, server: str) -> None:
        self._mark_down(server)

    def mark_server_up(self, server: str) -> None:
        self._mark_up(server)

    @contextlib.contextmanager
    def in_flight(self, server: str) -> Iterator[None]:
        """Count a request towards the server's load for the length of a `with`."""
        lease = self._acquire(server)
        try:
            yield
        finally:
            self._release(lease)

    def health(self, server: str) -> Health:
        return Health(*self._health(server))

    def counters(self) -> Counters:
        return Counters(*self._counters())

    def cached_keys(self) -> list[bytes]:
        """The keys in the cache, the most recently used first."""
        return self._cached_keys()

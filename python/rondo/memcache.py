"""A hasher for pymemcache's HashClient."""

from __future__ import annotations

import threading
from collections.abc import Mapping

from .ring import Option, Ring


def _address(server: str) -> str:
    """pymemcache writes an IPv6 server without brackets."""
    host, _, port = server.rpartition(":")
    return f"[{host}]:{port}" if ":" in host and host[0] not in "[/" else server


class Hasher:
    """Pass it as `hasher=`, through functools.partial for another scheme, weights or options."""

    def __init__(self, scheme: str = "rondo", weights: Mapping[str, float] | None = None,
                 **options: Option) -> None:
        self._empty = Ring((), scheme, owners=(), **options)
        self._weights = {_address(server): weight for server, weight in (weights or {}).items()}
        # A server that comes back keeps its place, since the list's order settles ties.
        self._present: dict[str, bool] = {}
        self._placement: tuple[Ring, dict[str, str]] | None = None
        self._lock = threading.Lock()

    def add_node(self, node: str) -> None:
        self._set_present(node, True)

    def remove_node(self, node: str) -> None:
        if not self._present.get(node):
            raise ValueError(f"no server {node!r} to remove")
        self._set_present(node, False)

    def get_node(self, key: str | bytes) -> str | None:
        ring, servers = self._placement or self._place()
        return servers[ring.lookup(key)] if servers else None

    def _set_present(self, node: str, present: bool) -> None:
        with self._lock:
            self._present[node] = present
            self._placement = None

    def _place(self) -> tuple[Ring, dict[str, str]]:
        """Built on first use, since the client adds its servers one at a time."""
        with self._lock:
            if self._placement is None:
                strangers = self._weights.keys() - map(_address, self._present)
                if strangers:
                    raise ValueError(f"weights name servers that the client lacks: {strangers}")
                servers = {_address(node): node for node, here in self._present.items() if here}
                weights = {address: self._weights.get(address, 1) for address in servers}
                self._placement = self._empty.with_nodes(weights), servers
            return self._placement

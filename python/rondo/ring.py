"""Rings: immutable, and safe to share between threads."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import Any, NamedTuple, Union

from . import _native

_WHOLE_ORDER = 2**32 - 1


class Node(NamedTuple):
    """A server. Its identity is its name, else its address."""

    address: str
    weight: float = 1
    name: str | None = None
    zone: str | None = None
    state: str = "up"
    data: bytes | None = None
    joined_ms: int = 0


class Transfer(NamedTuple):
    partition: int
    source: str
    destination: str


class Plan(NamedTuple):
    """What a claim does to a partition ring."""

    transfers: list[Transfer]
    least_transfers: int
    zone_transfers: int
    warnings: list[str]


class Preference(NamedTuple):
    partition: int
    address: str
    fallback: bool


class Diff(NamedTuple):
    """What moves between two rings, in shares of all keys."""

    moves: dict[tuple[str | None, str | None], float]
    moved: float
    least: float
    needless: float
    exact: bool
    lists_changed: float
    cold: float


Nodes = Union[Iterable[Union[str, Node]], Mapping[str, float]]
Option = Union[str, int, bool]
Store = Union[str, "os.PathLike[str]", None]


def _node_tuple(nodes: Nodes) -> tuple[Node, ...]:
    if isinstance(nodes, (str, bytes, Node)):
        raise TypeError("nodes must be a list of addresses or Nodes, or a dict of weights")
    if isinstance(nodes, Mapping):
        return tuple(Node(address, weight) for address, weight in nodes.items())
    return tuple(node if isinstance(node, Node) else Node(node) for node in nodes)


def _option_pair(name: str, value: Option) -> tuple[str, str]:
    if not isinstance(value, (str, int)):
        raise TypeError(f"{name} must be a str, an int or a bool, not {value!r}")
    return name.replace("_", "-"), str(value)


class Ring(_native.Ring):
    """A scheme, its options and its nodes. An edit gives a new ring."""

    __slots__ = ("_scheme", "_options", "_nodes", "_owners", "_fingerprint", "_plan")
    _scheme: str
    _options: dict[str, str]
    _nodes: tuple[Node, ...]
    _owners: tuple[str, ...]
    _fingerprint: int
    _plan: Plan | None

    def __new__(cls, nodes: Nodes = (), scheme: str = "rondo", *,
                owners: Iterable[str] = (), **options: Option) -> Ring:
        return cls._build(nodes, scheme, owners, options)

    @classmethod
    def claim(cls, nodes: Nodes, *, owners: Iterable[str] = (), max_transfers: int | None = None,
              **options: Option) -> Ring:
        """A partition ring with owners chosen for `nodes`, starting from `owners` if given."""
        if max_transfers is not None and max_transfers < 0:
            raise ValueError("max_transfers must not be negative")
        return cls._build(nodes, "riak", owners, options, True, max_transfers)

    @classmethod
    def load(cls, name: str, store: Store = None, *, stash: str | None = None) -> Ring:
        """A named ring, or a stash of it, from the directory store."""
        return cls._load(name, store, stash)[0]

    @classmethod
    def _load(cls, name: str, store: Store, stash: str | None) -> tuple[Ring, dict[str, Any]]:
        built, settings = _native.load(None if store is None else os.fspath(store), name, stash)
        return cls._wrap(built, None), settings

    @classmethod
    def _build(cls, nodes: Nodes, scheme: str, owners: Iterable[str], options: Mapping[str, Option],
               claim: bool = False, max_transfers: int | None = None) -> Ring:
        nodes, owners = _node_tuple(nodes), tuple(owners)
        if scheme == "riak" and nodes and not owners and not claim:
            raise ValueError("a riak ring needs its recorded owners: pass owners=, or choose them "
                             "with Ring.claim(nodes) and keep ring.owners")
        pairs = tuple(_option_pair(name, value) for name, value in options.items())
        built, plan = _native.build(scheme, pairs, nodes, owners, claim,
                                    -1 if max_transfers is None else max_transfers)
        return cls._wrap(built, plan and Plan([Transfer(*each) for each in plan[0]], *plan[1:]))

    @classmethod
    def _wrap(cls, built: object, plan: Plan | None) -> Ring:
        self = super().__new__(cls, built)
        self._scheme, options, nodes, owners, self._fingerprint, notes = self._describe()
        self._options = {name.replace("-", "_"): value for name, value in options}
        self._nodes = tuple(map(Node._make, nodes))
        self._owners = tuple(owners)
        self._plan = plan
        for note in notes + (plan.warnings if plan else []):
            warnings.warn(note, stacklevel=4)
        return self

    @property
    def scheme(self) -> str:
        return self._scheme

    @property
    def options(self) -> Mapping[str, str]:
        """The scheme's options that were set."""
        return MappingProxyType(self._options)

    @property
    def nodes(self) -> tuple[Node, ...]:
        return self._nodes

    @property
    def owners(self) -> tuple[str, ...]:
        """The identity of each partition's owner; empty under other schemes than riak."""
        return self._owners

    @property
    def plan(self) -> Plan | None:
        """The plan of the claim that made this ring, if one did."""
        return self._plan

    @property
    def fingerprint(self) -> str:
        """Rings with equal fingerprints place every key alike."""
        return f"{self._fingerprint:016x}"

    def lookup_node(self, key: str | bytes) -> Node:
        """The whole of the node whose address `lookup` gives, its data included."""
        return self._nodes[self._owner_index(key)]

    def order(self, key: str | bytes, depth: int | None = None) -> list[str]:
        """The key's nodes, best first, whatever their zones and states."""
        return self._order(key, _WHOLE_ORDER if depth is None else depth)

    def preference_list(self, key: str | bytes, n: int = 3,
                        down: Iterable[str] = ()) -> list[Preference]:
        """A partition ring's primaries for the key, then fallbacks for those that are not up."""
        up = bytearray(node.state == "up" for node in self._nodes)
        for identity in down:
            up[self._find(identity)] = False
        return [Preference(*entry) for entry in self._preferences((key, n), bytes(up))]

    def shares(self) -> dict[str, float]:
        """The exact share of keys that `lookup` gives each address."""
        shares = {node.address: 0.0 for node in self._nodes}
        for node, share in zip(self._nodes, self._shares()):
            shares[node.address] += share
        return shares

    def diff(self, after: Ring, replicas: int = 1) -> Diff:
        """What moves in going from this ring to `after`."""
        moves, *figures = self._diff(after, replicas)
        return Diff(dict(moves), *figures)

    def with_nodes(self, nodes: Nodes) -> Ring:
        """The same scheme and options over other nodes. A partition ring is claimed anew."""
        return self._build(nodes, self._scheme, self._owners, self._options, self._scheme == "riak")

    def with_node(self, node: str | Node) -> Ring:
        return self.with_nodes((*self._nodes, node))

    def with_changed_node(self, identity: str, **fields: Any) -> Ring:
        """A ring in which one node has other values for some fields, such as weight or state."""
        nodes = list(self._nodes)
        index = self._find(identity)
        nodes[index] = nodes[index]._replace(**fields)
        return self.with_nodes(nodes)

    def without_node(self, identity: str) -> Ring:
        index = self._find(identity)
        return self.with_nodes(self._nodes[:index] + self._nodes[index + 1:])

    def __len__(self) -> int:
        return len(self._nodes)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Ring):
            return NotImplemented
        return self._fingerprint == other._fingerprint

    def __hash__(self) -> int:
        return hash(self._fingerprint)

    def __getnewargs_ex__(self) -> tuple[tuple[Any, ...], dict[str, Any]]:
        return (self._nodes, self._scheme), {"owners": self._owners, **self._options}

    def __getstate__(self) -> None:
        """The arguments above say it all."""

    def __repr__(self) -> str:
        return f"<Ring {self._scheme}, {len(self)} nodes, {self.fingerprint}>"

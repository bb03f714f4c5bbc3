"""Consistent hashing: which servers own a key."""

from ._native import SCHEMES, VERSION, NoServerError
from .memcache import Hasher
from .ring import Diff, Node, Plan, Preference, Ring, Transfer
from .router import Counters, Health, Router, Step

__version__ = VERSION
__all__ = [
    "SCHEMES", "Counters", "Diff", "Hasher", "Health", "NoServerError", "Node", "Plan",
    "Preference", "Ring", "Router", "Step", "Transfer",
]

"""The hasher inside the real pymemcache, against real memcached servers."""

import contextlib
import getpass
from functools import partial

import pylibmc
import pytest
from pymemcache import HashClient

from rondo import Hasher, Ring
from support.programs import free_port, running

VALUES = {f"user:{i}": b"value %d" % i for i in range(3000)}


@pytest.fixture
def weights():
    with contextlib.ExitStack() as stack:
        servers = {}
        for weight in (1, 3, 2, 5):
            port = free_port()
            command = ["memcached", "-l", "127.0.0.1", "-p", port, "-u", getpass.getuser()]
            stack.enter_context(running(command, port))
            servers[f"127.0.0.1:{port}"] = weight
        yield servers


def test_pymemcache_finds_all_that_pylibmc_wrote(weights):
    writer = pylibmc.Client([f"{server}:{weight}" for server, weight in weights.items()],
                            behaviors={"ketama_weighted": True})
    assert writer.set_multi(VALUES) == []

    reader = HashClient(list(weights), hasher=partial(Hasher, "libmemcached", weights))
    assert reader.get_many(VALUES) == VALUES
    assert reader.get("user:7") == b"value 7"
    assert len(HashClient(list(weights)).get_many(VALUES)) < len(VALUES) / 2


def test_servers_come_and_go():
    hasher = Hasher()
    assert hasher.get_node("k") is None
    for server in ("::1:11211", "/run/memcached.sock", "cache:11211"):
        hasher.add_node(server)
    ring = Ring(["[::1]:11211", "/run/memcached.sock", "cache:11211"])
    expected = [address.replace("[::1]", "::1") for address in ring.lookup_many(VALUES)]
    hasher.remove_node("::1:11211")
    assert "::1:11211" not in map(hasher.get_node, VALUES)
    hasher.add_node("::1:11211")
    assert list(map(hasher.get_node, VALUES)) == expected


def test_a_weight_for_a_misspelt_server_is_refused():
    hasher = Hasher(weights={"cahce:11211": 2})
    hasher.add_node("cache:11211")
    with pytest.raises(ValueError, match="cahce"):
        hasher.get_node("k")

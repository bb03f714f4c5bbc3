import contextlib

import pytest

pytest.register_assert_rewrite("nginx")

from nginx.puppets import Puppet  # noqa: E402
from nginx.rig import Fleet  # noqa: E402


@pytest.fixture
def start():
    """Enter a server's `with` for the rest of the test."""
    with contextlib.ExitStack() as stack:
        yield stack.enter_context


@pytest.fixture(scope="session")
def fleet(tmp_path_factory):
    """The addresses of ten servers that never fail."""
    with Fleet(tmp_path_factory.mktemp("fleet"), 10) as servers:
        yield servers.addresses


@pytest.fixture
def puppets(start):
    return lambda count: [start(Puppet()) for _ in range(count)]


class StoredRing:
    """The ring `app` in the test's store."""

    def __init__(self, rondo):
        self.rondo = rondo
        self.path = rondo.store / "rings" / "app.json"
        self.directive = f"rondo $arg_key file={self.path}"

    def create(self, lines, *options):
        servers = self.rondo.file("servers.txt", "\n".join(lines))
        self.rondo("ring", "create", "app", "--servers", servers, *options)
        return self

    def node(self, verb, *args):
        self.rondo("node", verb, "app", *args)

    def owners(self, keys):
        lines = self.rondo("lookup", "--ring", "app", stdin="".join(f"{key}\n" for key in keys))
        return [line.split("\t")[1] for line in lines.splitlines()]

    def key_of(self, address):
        return self.owners(range(2000)).index(address)

    def fingerprint(self):
        return self.rondo.json("ring", "show", "app")["fingerprint"]


@pytest.fixture
def ring(rondo):
    return StoredRing(rondo)

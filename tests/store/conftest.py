import itertools

import pytest

from support.etcd import Cluster

prefixes = itertools.count()


@pytest.fixture(scope="module")
def etcd(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("etcd")) as cluster:
        yield cluster


class DirectoryRecords:
    """The texts behind a store, for tests that go round the command."""

    def __init__(self, folder):
        self.folder = folder

    def get(self, name):
        return (self.folder / f"{name}.json").read_bytes()

    def put(self, name, text):
        (self.folder / f"{name}.json").write_bytes(text)


class EtcdRecords:
    def __init__(self, cluster, prefix):
        self.cluster = cluster
        self.prefix = prefix

    def get(self, name):
        return self.cluster.get(f"/{self.prefix}/{name}")

    def put(self, name, text):
        self.cluster.put(f"/{self.prefix}/{name}", text)


@pytest.fixture(params=["directory", "etcd"])
def records(request, rondo):
    """Point `rondo` at each kind of store in turn."""
    if request.param == "directory":
        return DirectoryRecords(rondo.store)
    cluster = request.getfixturevalue("etcd")
    prefix = f"test/{next(prefixes)}"
    rondo.env["RONDO_STORE"] = cluster.url(prefix)
    return EtcdRecords(cluster, prefix)

"""The schemes against the real uhashring, pylibmc and Dalli."""

import json
import random
import subprocess

import pylibmc
import pytest
import uhashring

from support.placement import orders, owners, random_keys

DALLI = """
require 'dalli'
require 'json'
JSON.parse($stdin.read).each do |servers, keys|
  nodes = servers.map { |server| Dalli::Protocol::Binary.new(server) }
  nodes.each { |node| def node.alive? = true }
  ring = Dalli::Ring.new(nodes, {})
  puts JSON.generate(keys.map { |key| nodes.index(ring.server_for_key(key)) })
end
"""


def random_servers(rng, heaviest):
    """Addresses of every form, and their weights, of which some are 0."""
    forms = ["10.0.0.{}:11211", "cache-{}.example:1121", "Cache{}", "[2001:db8::{}]:11211",
             "[::{}]", "/run/cache-{}.sock"]
    return {rng.choice(forms).format(i): rng.randint(0 if i else 1, heaviest)
            for i in range(rng.randint(1, 40))}


def plain_list(rondo, weights):
    return rondo.file("servers.txt", "".join(f"{a} {w}\n" for a, w in weights.items()))


@pytest.mark.parametrize("scheme, hash_fn, heaviest", [
    ("uhashring", None, 3), ("uhashring-ketama", "ketama", 3),
    ("uhashring-ketama", "ketama", 10**9)])
def test_uhashring_gives_the_same_orders(rondo, scheme, hash_fn, heaviest):
    for seed in range(12):
        rng = random.Random(seed)
        weights = random_servers(rng, heaviest)
        peer = uhashring.HashRing({a: {"weight": w} for a, w in weights.items()}, hash_fn=hash_fn)
        keys = random_keys(rng, 300) + [f"{address}-0" for address in weights]  # on a point
        depth = min(3, len(peer.distribution))
        theirs = [[node["nodename"] for node in peer.range(key, depth)] for key in keys]
        options = ["--scheme", scheme, "--replicas", depth]
        assert orders(rondo, plain_list(rondo, weights), keys, *options) == theirs


@pytest.mark.parametrize("sockets", [False, True])  # it will not mix the two
def test_pylibmc_reads_addresses_as_we_do(rondo, sockets):
    rng = random.Random(5)
    weights = {address: 1 for address in random_servers(rng, 1) if (address[0] == "/") == sockets}
    assert len(weights) > 1
    peer = pylibmc.Client(list(weights), behaviors={"ketama_weighted": True})
    keys = random_keys(rng, 1000)
    theirs = [list(weights)[peer.hash(key)] for key in keys]
    assert owners(rondo, plain_list(rondo, weights), keys, "--scheme", "libmemcached") == theirs


def test_dalli_gives_the_same_owners(rondo):
    def as_dalli_takes_it(address, weight):
        has_port = address.startswith("/") or ":" in address.rpartition("]")[2]
        return address if weight == 1 else f"{address}{'' if has_port else ':11211'}:{weight}"

    rng = random.Random(2)
    cases = [(random_servers(rng, most), random_keys(rng, 300)) for most in [1, 5, 10**6] * 4]
    question = [([as_dalli_takes_it(*item) for item in w.items()], keys) for w, keys in cases]
    answers = subprocess.run(["ruby", "-Ku", "-e", DALLI], input=json.dumps(question), text=True,
                             stdout=subprocess.PIPE, check=True).stdout.splitlines()
    assert len(answers) == len(cases)
    for (weights, keys), answer in zip(cases, answers):
        theirs = [list(weights)[index] for index in json.loads(answer)]
        assert owners(rondo, plain_list(rondo, weights), keys, "--scheme", "dalli") == theirs

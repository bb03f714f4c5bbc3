"""The schemes against the real uhashring, pylibmc, Dalli, twemproxy and nginx."""

import contextlib
import http.client
import json
import random
import shutil
import socket
import socketserver
import subprocess
import threading

import pylibmc
import pytest
import uhashring

from support.programs import free_port, listening, running, wait_until

TWEMPROXY_HASHES = ["one_at_a_time", "md5", "crc16", "crc32", "crc32a", "fnv1_64", "fnv1a_64",
                    "fnv1_32", "fnv1a_32", "hsieh", "murmur", "jenkins"]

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


def random_keys(rng, count, letters="abcXYZ0189:_-{}é漢"):
    return ["".join(rng.choices(letters, k=1 + i % 60)) for i in range(count)]


def random_servers(rng, heaviest):
    """Addresses of every form, and their weights, of which some are 0."""
    forms = ["10.0.0.{}:11211", "cache-{}.example:1121", "Cache{}", "[2001:db8::{}]:11211",
             "[::{}]", "/run/cache-{}.sock"]
    return {rng.choice(forms).format(i): rng.randint(0 if i else 1, heaviest)
            for i in range(rng.randint(1, 40))}


def orders(rondo, servers, keys, *options):
    lines = rondo("lookup", "--servers", servers, *options, stdin="\n".join(keys) + "\n")
    return [line.split("\t")[1:] for line in lines.splitlines()]


def owners(*args):
    return [order[0] for order in orders(*args)]


def plain_list(rondo, weights):
    return rondo.file("servers.txt", "".join(f"{a} {w}\n" for a, w in weights.items()))


def system_program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert path, f"{name} is not installed"
    return path


@pytest.mark.parametrize("scheme, hash_fn, heaviest", [
    ("uhashring", None, 3), ("uhashring-ketama", "ketama", 3), ("uhashring-ketama", "ketama", 10**9)])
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


def test_pylibmc_reads_addresses_as_we_do(rondo):
    rng = random.Random(1)
    weights = dict.fromkeys(random_servers(rng, 1), 1)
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


class SaysItsAddress(socketserver.StreamRequestHandler):
    """A memcached whose every value is its own address."""

    def handle(self):
        value = self.server.address.encode()
        for line in self.rfile:
            self.wfile.write(b"VALUE %s 0 %d\r\n%s\r\nEND\r\n" % (line.split()[1], len(value), value))


@contextlib.contextmanager
def memcached_at(where):
    """Give the address of a new server at a socket's path, or at a host and a port."""
    is_path = isinstance(where, str)
    kind = socketserver.ThreadingUnixStreamServer if is_path else socketserver.ThreadingTCPServer
    reusing = type("Server", (kind,), {"allow_reuse_address": True, "daemon_threads": True})
    with reusing(where, SaysItsAddress) as server:
        server.address = where if is_path else "{}:{}".format(*server.server_address)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server.address
        finally:
            server.shutdown()


def ask_twemproxy(port, keys):
    with socket.create_connection(("127.0.0.1", port)) as link, link.makefile("rb") as replies:
        for key in keys:
            link.sendall(f"get {key}\r\n".encode())
            assert replies.readline().startswith(b"VALUE")
            yield replies.readline().decode().strip()
            replies.readline()


def test_twemproxy_pools_place_keys_as_nutcracker_does(rondo):
    rng = random.Random(3)
    unshared_host = "127.{}.{}.1".format(*divmod(free_port(), 256))
    places = [(unshared_host, 11211), str(rondo.folder / "m"), *[("127.0.0.1", 0)] * 5]
    with contextlib.ExitStack() as stack:
        addresses = [stack.enter_context(memcached_at(place)) for place in places]
        ports = {name: free_port() for name in TWEMPROXY_HASHES}
        text = ""
        for number, (name, port) in enumerate(ports.items()):
            text += f"{name}:\n  listen: 127.0.0.1:{port}\n"
            text += f"  hash: {name}\n" if name != "fnv1a_64" else ""  # the default
            text += '  hash_tag: "{}"\n' if number % 3 == 1 else ""
            text += "  servers:\n" + "".join(
                f"   - {address}:{rng.randint(1, 9)}{f' shard{i}' if i > 4 else ''}\n"
                for i, address in enumerate(addresses))
        config = rondo.file("nutcracker.yml", text)
        stack.enter_context(running([
            system_program("nutcracker"), "-c", config, "-o", rondo.folder / "log",
            "-p", rondo.folder / "pid", "-a", "127.0.0.1", "-s", free_port()], port=port))
        for name, port in ports.items():
            keys = random_keys(rng, 600)
            assert owners(rondo, config, keys, "--pool", name) == list(ask_twemproxy(port, keys))


def nginx_config(folder, front, backends, upstream):
    temp_paths = "".join(f"{kind}_temp_path {folder};"
                         for kind in ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"])
    answers = "".join(f"server {{ listen {b}; return 200 '{b}'; }}\n" for b in backends)
    return f"""daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{ access_log off; {temp_paths}
            upstream pool {{ {upstream} }}
            server {{ listen 127.0.0.1:{front}; location / {{ proxy_pass http://pool; }} }}
            {answers} }}"""


def test_an_upstream_places_keys_as_nginx_does(rondo):
    front = free_port()
    backends = [f"unix:{rondo.folder}/s", *(f"127.0.0.1:{free_port()}" for _ in range(5))]
    config = rondo.file("nginx.conf", nginx_config(rondo.folder, front, backends, """
        server {5} backup;
        hash $http_x_key consistent;
        server {0} weight=2;
        server "{1}" weight=3 max_fails=0;
        server {2} down weight=2;
        server {3};
        server {4} weight=4;""".format(*backends)))
    keys = random_keys(random.Random(4), 600)
    theirs = []
    with running([system_program("nginx"), "-e", "stderr", "-p", rondo.folder, "-c", config]):
        wait_until(lambda: listening(front))
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", front)) as link:
            for key in keys:
                link.request("GET", "/", headers={"X-Key": key.encode()})
                theirs.append(link.getresponse().read().decode())
    assert set(theirs) == {backends[i] for i in [0, 1, 3, 4]}
    assert owners(rondo, config, keys) == theirs


def test_backup_after_hash_is_refused_as_nginx_refuses_it(rondo):
    config = rondo.file("nginx.conf", nginx_config(
        rondo.folder, free_port(), [], "hash $uri consistent; server unix:/a; server unix:/b backup;"))
    check = subprocess.run([system_program("nginx"), "-t", "-e", "stderr", "-c", config],
                           capture_output=True, text=True)
    assert check.returncode != 0 and "backup" in check.stderr
    assert "'backup'" in rondo.fails("lookup", "--servers", config, "key")

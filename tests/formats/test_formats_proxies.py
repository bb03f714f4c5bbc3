"""A pool and an upstream place keys as the real twemproxy and nginx do from the same file."""

import contextlib
import http.client
import random
import shutil
import socket
import socketserver
import subprocess
import threading

from support.placement import owners, random_keys
from support.programs import free_port, listening, running, wait_until

TWEMPROXY_HASHES = ["one_at_a_time", "md5", "crc16", "crc32", "crc32a", "fnv1_64", "fnv1a_64",
                    "fnv1_32", "fnv1a_32", "hsieh", "murmur", "jenkins"]


def system_program(name):
    path = shutil.which(name) or shutil.which(name, path="/usr/sbin")
    assert path, f"{name} is not installed"
    return path


class SaysItsAddress(socketserver.StreamRequestHandler):
    """A memcached whose every value is its own address."""

    def handle(self):
        value = self.server.address.encode()
        for line in self.rfile:
            key = line.split()[1]
            self.wfile.write(b"VALUE %s 0 %d\r\n%s\r\nEND\r\n" % (key, len(value), value))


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


def ask_twemproxy(path, keys):
    with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as replies:
        wait_until(lambda: link.connect_ex(str(path)) == 0)
        for key in keys:
            link.sendall(f"get {key}\r\n".encode())
            assert replies.readline().startswith(b"VALUE")
            yield replies.readline().decode().strip()
            replies.readline()


def twemproxy_pool(rng, key_hash, listen, addresses):
    # The last two each have a point below 32,768, which is as far as crc32 reaches.
    names = ["", "", "", "", "cache:11211", "low17628", "low3200"]
    lines = [f"listen: {listen}", "auto_eject_hosts: false", "servers:"]
    lines += [f"- {a}:{rng.randint(1, 9)} {name}".rstrip() for a, name in zip(addresses, names)]
    lines += [f"hash: {key_hash}"] if key_hash else []
    lines += rng.choice([[], ['hash_tag: "{}"'], ['hash_tag: "::"', "distribution: ketama"]])
    return "".join(f"  {line}\n" for line in lines)


def test_every_key_hash_places_keys_as_nutcracker_does(rondo):
    rng = random.Random(3)
    unshared_host = "127.{}.{}.1".format(*divmod(free_port(), 256))
    places = [(unshared_host, 11211), str(rondo.folder / "m"), *[("127.0.0.1", 0)] * 5]
    pools = {f"by-{name}": name for name in [*TWEMPROXY_HASHES, None]}
    with contextlib.ExitStack() as stack:
        addresses = [stack.enter_context(memcached_at(place)) for place in places]
        config = rondo.file("nutcracker.yml", "".join(
            f"{pool}:\n" + twemproxy_pool(rng, name, rondo.folder / pool, addresses)
            for pool, name in pools.items()))
        stats_port = free_port()
        stack.enter_context(running([
            system_program("nutcracker"), "-c", config, "-o", rondo.folder / "log",
            "-p", rondo.folder / "pid", "-a", "127.0.0.1", "-s", stats_port], port=stats_port))
        for pool in pools:
            keys = random_keys(rng, 600)
            theirs = list(ask_twemproxy(rondo.folder / pool, keys))
            assert len(set(theirs)) > 1, pool
            assert owners(rondo, config, keys, "--pool", pool) == theirs, pool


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
    backends = [f"unix:{rondo.folder}/s", *(f"127.0.0.{i}:{front}" for i in range(2, 7))]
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
    upstream = "hash $uri consistent; server unix:/a; server unix:/b backup;"
    config = rondo.file("nginx.conf", nginx_config(rondo.folder, free_port(), [], upstream))
    check = subprocess.run([system_program("nginx"), "-t", "-e", "stderr", "-c", config],
                           capture_output=True, text=True)
    assert check.returncode != 0 and "backup" in check.stderr
    assert "'backup'" in rondo.fails("lookup", "--servers", config, "key")


def test_servers_without_a_port_place_keys_as_nginx_did(rondo):
    """Recorded from nginx 1.22.1, since to ask it again takes the right to listen on port 80."""
    recorded = ("00010121221444200001411412412422111011411404211241412124111020212021210120102422"
                "44101402120001044010010121242100104012011411110441112412114414241411401241111140")
    servers = ["127.83.1.1", "127.83.1.2", "127.83.1.3:80", "127.83.1.4", "[::1]"]
    config = rondo.file("nginx.conf", """upstream pool {{ hash $http_x_key consistent;
        server {}; server {} weight=2; server {}; server {} down; server {}; }}""".format(*servers))
    keys = [f"key:{i}" for i in range(len(recorded))]
    assert owners(rondo, config, keys) == [servers[int(digit)] for digit in recorded]

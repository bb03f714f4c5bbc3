"""Probes of real servers, and of small ones that misbehave on cue. All are on loopback."""

import contextlib
import http.server
import json
import queue
import re
import socket
import subprocess
import threading
import time
from pathlib import Path

import pytest

from contract import checked
from support.programs import free_port, running, wait_until
from support.serve import serving

RING = "/v1/rings/chat"
FAST = {"probe-interval-ms": 50, "probe-timeout-ms": 5000}


def create(server, nodes, settings):
    server.call("POST", "/v1/rings", {
        "ring": "chat", "options": {"slots": 1024}, "settings": {**FAST, **settings},
        "nodes": [{"name": name, "address": address} for name, address in nodes.items()]})


def becomes(server, name, **wanted):
    def health():
        node = server.health("chat")[name]
        return node if wanted.items() <= node.items() else None
    return wait_until(health)


@contextlib.contextmanager
def backend(answer):
    """Reply to each request with the status and body that `answer(path)` gives."""
    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            status, body = answer(self.path)
            with contextlib.suppress(ConnectionError):
                self.send_response(status)
                self.send_header("Location", "/elsewhere")
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


@contextlib.contextmanager
def hung_server():
    """The kernel takes its connections, and nothing ever answers them."""
    with socket.create_server(("127.0.0.1", 0), backlog=1024) as listener:
        yield listener, f"127.0.0.1:{listener.getsockname()[1]}"


def memcached(port, *flags):
    return running(["memcached", "-l", "127.0.0.1", "-p", port, "-U", 0, "-u", "nobody", *flags],
                   port)


@pytest.fixture
def server(rondo):
    with checked(rondo) as running_server:
        yield running_server


def test_nothing_is_probed_unless_asked(server):
    with hung_server() as (listener, address), backend(lambda _: (200, b"")) as other:
        create(server, {"a": address}, {})
        server.call("POST", "/v1/rings", {"ring": "other", "nodes": [{"address": other}],
                                          "settings": {"probe": "tcp", **FAST}})
        wait_until(lambda: re.search(rb'passed_total{ring="other"} [5-9]',
                                     server.request("GET", "/metrics").body))
        assert server.health("chat")["a"]["probe"] == "off"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_tcp_follows_real_memcached_and_moves_only_its_keys(rondo):
    def owners():
        batch = server.call("POST", f"{RING}/assign", {"keys": keys}, replicas=1)
        return [batch["nodes"][places[0]]["identity"] for places in batch["assignments"]]

    def live_health():
        head = (rondo.folder / "chat.live").read_text().partition("\n")[0]
        return json.loads(head)["health"]

    keys = [str(i) for i in range(200)]
    with contextlib.ExitStack() as stack:
        ports, processes = {}, {}
        for name in "abc":
            ports[name] = free_port()
            processes[name] = stack.enter_context(memcached(ports[name]))
            stack.callback(processes[name].kill)  # it takes a second to stop by itself
        server = stack.enter_context(checked(rondo, "--live-dir", rondo.folder))
        create(server, {name: f"127.0.0.1:{port}" for name, port in ports.items()},
               {"probe": "tcp"})
        for name in "abc":
            becomes(server, name, probe="up")
        before, fingerprint = owners(), server.fingerprint("chat")

        processes["b"].kill()
        assert "connect" in becomes(server, "b", state="down", probe="down")["problem"]
        assert all(new != "b" and old in (new, "b") for old, new in zip(before, owners()))
        assert server.fingerprint("chat") == fingerprint
        wait_until(lambda: live_health() == [{"node": "b", "down": True}])

        stack.callback(stack.enter_context(memcached(ports["b"])).kill)
        becomes(server, "b", state="up", problem=None)
        assert owners() == before
        wait_until(lambda: live_health() == [])


def test_free_ram_comes_from_the_real_node_exporter(server):
    port = free_port()
    total_kb = int(Path("/proc/meminfo").read_text().split()[1])
    with running(["prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{port}",
                  "--collector.disable-defaults", "--collector.meminfo"], port,
                 stderr=subprocess.DEVNULL):
        create(server, {"a": "127.0.0.1:1"},
               {"probe": "http", "probe-port": port, "probe-path": "/metrics",
                "ram-metric": "node_memory_MemAvailable_bytes", "stale-after-ms": 1000,
                "min-free-ram": total_kb // 1024 + 1})
        assert 0 < becomes(server, "a", probe="up", low_ram=True)["free_ram_mb"] < total_kb // 1024
        server.call("PATCH", RING, [{"setting": "ram-metric", "to": "node_memory_MemTotal_bytes"}])
        becomes(server, "a", free_ram_mb=total_kb // 1024)
    becomes(server, "a", state="down", stale=True, free_ram_mb=total_kb // 1024)


def test_it_takes_fall_failures_and_rise_passes_in_a_row(server):
    asked, answers = queue.Queue(), queue.Queue()

    def answer(path):
        asked.put(path)
        return answers.get(), b""

    with backend(answer) as address:
        create(server, {"a": address}, {"probe": "http", "probe-path": "/up?deep=1",
                                        "probe-fall": 3, "probe-rise": 2,
                                        "probe-timeout-ms": 60000})
        assert asked.get(timeout=20) == "/up?deep=1"
        assert server.health("chat")["a"]["probe"] == "pending"
        for status, state in [(200, "up"), (500, "up"), (404, "up"), (302, "up"), (500, "up"),
                              (500, "up"), (503, "down"), (200, "down"), (500, "down"),
                              (200, "down"), (204, "up")]:
            answers.put(status)
            assert asked.get(timeout=20) == "/up?deep=1"  # so the last one has been judged
            assert server.health("chat")["a"]["state"] == state
        answers.put(200)
    assert server.log.count("node a is down") == server.log.count("node a is up") == 1


def test_a_json_field_gives_ram_and_a_reply_without_it_is_explained(server):
    reply = [b'{"memory": {"free": 2.5}}']
    with backend(lambda _: (200, reply[0])) as address:
        create(server, {"a": f"http://{address}/ignored"},
               {"probe": "http", "ram-field": "memory.free", "ram-unit": "gb",
                "stale-after-ms": 300})
        becomes(server, "a", free_ram_mb=2560, stale=False)
        for reply[0], words in [(b"{}", "no field 'memory.free'"), (b"<p>", "not JSON"),
                                (b"", "empty"), (b" " * (5 << 20), "over 4 MiB")]:
            wait_until(lambda: words in (server.health("chat")["a"]["problem"] or ""))
        becomes(server, "a", state="up", stale=True, free_ram_mb=2560)


def test_hung_servers_delay_no_other_probe_and_no_lookup(server):
    status = [200]
    with hung_server() as (_, hung), backend(lambda _: (status[0], b"")) as address:
        nodes = {"a": address, **{f"hung{i}": f"http://{hung}/{i}" for i in range(200)}}
        create(server, nodes, {"probe": "http", "probe-timeout-ms": 60000})
        del server.request  # validating 200 nodes at every poll is slow
        for status[0], state in (200, "up"), (500, "down"), (200, "up"):
            becomes(server, "a", probe=state)
            assert len(server.assign("chat", "alice")) == 3
        assert {node["probe"] for node in server.health("chat").values()} == {"up", "pending"}


def test_more_probes_than_it_can_keep_up_with_take_no_node_down(rondo):
    def probes_made():
        time.sleep(0.2)
        metrics = server.request("GET", "/metrics").body
        return sum(map(int, re.findall(rb'_probes_\w+{ring="default"} (\d+)', metrics)))

    port, nodes = free_port(), 4000
    servers = rondo.file("s.txt", "".join(f"http://127.0.0.1:{port}/{i}\n" for i in range(nodes)))
    with memcached(port, "-b", 4096) as process:
        with serving(rondo, "--servers", servers, "--probe", "tcp", "--probe-interval-ms", 50,
                     "--probe-timeout-ms", 200) as server:
            wait_until(lambda: probes_made() >= 4 * nodes, seconds=200)
        process.kill()
    assert server.log.count("is down") == 0


def test_a_hung_server_goes_down_though_the_ring_is_edited_meanwhile(server):
    with hung_server() as (_, hung):
        create(server, {"a": hung}, {"probe": "http", "probe-timeout-ms": 500, "probe-fall": 1})
        weights = iter(range(2, 10**6))
        wait_until(lambda: server.call("PATCH", f"{RING}/nodes/a", {"weight": next(weights)})
                   and server.health("chat")["a"]["state"] == "down")
        assert "imeout" in server.health("chat")["a"]["problem"]
        server.call("PATCH", RING, [{"setting": "probe", "to": "off"}])
        assert server.assign("chat", "alice") == ["a"]


def test_a_probe_goes_straight_to_its_node(rondo):
    with hung_server() as (_, proxy), backend(lambda _: (200, b"")) as address, \
            socket.socket(socket.AF_UNIX) as local, \
            checked(rondo, env={"http_proxy": f"http://{proxy}", "no_proxy": ""}) as server:
        local.bind(str(rondo.folder / "s"))
        local.listen(1024)
        create(server, {"a": address, "local": f"unix:{local.getsockname()}",
                        "odd": f"user@{address}"}, {"probe": "tcp"})
        becomes(server, "local", probe="up")
        becomes(server, "odd", state="up", problem="the address is not a host and a port")
        server.call("PATCH", RING, [{"setting": "probe", "to": "http"},
                                    {"setting": "ram-field", "to": "free"}])
        becomes(server, "a", problem="the reply is empty")


def test_running_out_of_descriptors_marks_no_node_down(rondo):
    with hung_server() as (_, hung):
        servers = rondo.file("s.txt", "".join(f"http://{hung}/{i}\n" for i in range(80)))
        with checked(rondo, "--servers", servers, "--probe", "http", "--probe-fall", 1,
                     "--probe-interval-ms", 50, "--probe-timeout-ms", 60000,
                     prefix=["prlimit", "--nofile=50"]) as server:
            wait_until(lambda: server.log.count("cannot probe: Too many open files") > 20)
        assert "is down" not in server.log

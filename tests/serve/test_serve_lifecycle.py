"""Starting, reloading and stopping."""

import configparser
import fcntl
import os
import signal
from concurrent.futures import ThreadPoolExecutor

from contract import checked
from support.programs import ROOT, listening, wait_until
from support.serve import serving

RING = "/v1/rings/chat"


def test_a_server_list_is_the_read_only_ring_default(rondo):
    servers = rondo.file("servers.txt", "192.0.2.1:11211\n192.0.2.2:11211 2\n")
    source = ["--servers", servers, "--scheme", "ketama"]
    with checked(rondo, *source, "--min-free-ram", 9) as server:
        assert server.get("/v1/rings")["read_only"]
        assert server.get("/v1/rings/default")["settings"]["min-free-ram"] == 9
        assert server.get("/v1/rings/default/stashes") == {"stashes": []}
        for key in "abcdef":
            assert server.assign("default", key)[0] == rondo("lookup", *source, key).split()[1]
        server.refuses(403, "read_only", "DELETE", "/v1/rings/default/nodes")
        server.refuses(403, "read_only", "POST", "/v1/rings", {"ring": "other"})
        server.call("POST", "/v1/rings/default/reports",
                    {"node": "192.0.2.1:11211", "failed": True})

        servers.write_text("192.0.2.1:11211 heavy\n")
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: "keeping the last good version" in server.log)
        assert "servers.txt" in server.log and len(server.health("default")) == 2
        servers.write_text("192.0.2.1:11211\n")
        server.process.send_signal(signal.SIGHUP)
        wait_until(lambda: len(server.health("default")) == 1)
        assert server.health("default")["192.0.2.1:11211"]["failures"] == 1
    assert not rondo.store.exists()


def test_what_keeps_it_from_starting_is_named(rondo):
    def fails(*flags, **options):
        return rondo.fails("serve", "--listen", "0", "--live-dir", "live", *flags, **options)

    servers = rondo.file("servers.txt", "192.0.2.1:80\n")
    assert "missing.txt" in fails("--servers", "missing.txt")
    assert "not both" in fails("--servers", servers, "--store", "x", status=2)
    assert "--probe goes with --servers" in fails("--probe", "tcp", status=2)
    assert "both set" in fails("--servers", servers, "--ram-field", "a", "--ram-metric", "b")
    assert "HOST:PORT" in rondo.fails("serve", "--listen", "localhost")
    assert "servers.txt" in rondo.fails("serve", "--listen", "0", "--live-dir", servers / "live")
    with serving(rondo, "--live-dir", "live") as first:
        assert "another port" in rondo.fails("serve", "--listen", first.port)
        assert "another rondo serve" in fails()


def test_two_servers_can_share_a_store_without_being_told_more(rondo, chat):
    with serving(rondo) as first, serving(rondo) as second:
        assert "writing no live files" in second.log
        wanted = second.call("DELETE", f"{RING}/nodes/a")["fingerprint"]
        wait_until(lambda: first.fingerprint("chat") == wanted)
    assert [path.name for path in (rondo.folder / "state").rglob("*.live")] == ["chat.live"]


def test_a_restart_recalls_health_but_not_rings_that_have_gone(rondo, chat):
    rondo("ring", "create", "old")
    with serving(rondo, "--live-dir", "live") as server:
        server.call("PATCH", RING, [{"setting": "stale-after-ms", "to": 600000}])
        server.call("POST", f"{RING}/reports", {"node": "a", "free_ram_mb": 77})
        server.call("POST", f"{RING}/reports", [{"node": "a", "failed": True}] * 3)
    rondo("ring", "remove", "old")
    rondo("node", "remove", "chat", "b")
    rondo.file("live/torn.live", '{"rondo_live":1,"writ')
    with serving(rondo, "--live-dir", "live") as server:
        assert [ring["ring"] for ring in server.get("/v1/rings")["rings"]] == ["chat"]
        assert list(server.health("chat")) == list("acde")
        assert server.health("chat")["a"]["free_ram_mb"] == 77
        assert "ignoring a live file: live/torn.live" in server.log
    assert not (rondo.folder / "live" / "old.live").exists()


def test_sigterm_finishes_an_edit_and_ends_the_rest(rondo, chat):
    with serving(rondo, "--timeout", 600) as server, ThreadPoolExecutor(2) as pool, \
            server.events() as events, server.socket() as idle:
        lock = os.open(rondo.store / ".lock", os.O_RDONLY)
        fcntl.flock(lock, fcntl.LOCK_EX)
        edit = pool.submit(server.request, "DELETE", f"{RING}/nodes/a")
        endless = pool.submit(server.request, "GET", f"{RING}/balance", keys=10**15)
        descriptors = f"/proc/{server.process.pid}/fd"
        wait_until(lambda: any(os.path.realpath(entry).endswith("/.lock")
                               for entry in os.scandir(descriptors)))
        wait_until(lambda: b"connections 5\n" in server.request("GET", "/metrics").body)
        server.get("/healthz")

        server.process.terminate()
        assert "stopping" in endless.result().json["message"]
        assert idle.recv(1) == b""
        assert {kind for kind, _ in iter(events.next, None)} == {"store", "ring"}
        wait_until(lambda: not listening(server.port))
        os.close(lock)
        assert edit.result().status == 200
        assert server.process.wait(30) == 0
    assert server.log.endswith("info stopped\n")
    assert rondo.json("ring", "show", "chat")["node_count"] == 4


def test_the_example_unit_runs_and_writes_only_in_its_state_directory(rondo):
    unit = configparser.ConfigParser(interpolation=None)
    unit.read_string((ROOT / "examples" / "rondo.service").read_text()
                     .replace("/var/lib", str(rondo.folder)))
    service = unit["Service"]
    variable, _, value = service["Environment"].partition("=")
    with serving(rondo, *service["ExecStart"].split()[2:], env={variable: value}) as server:
        server.call("POST", "/v1/rings", {"ring": "chat"})
    written = {path.relative_to(rondo.folder).parts[0] for path in rondo.folder.rglob("chat.*")}
    assert written == {service["StateDirectory"]}

"""What is particular to the store in etcd, against real members on loopback."""

import contextlib
import http.server
import json
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.etcd import Cluster, make_certificate
from support.programs import BUILD, free_port, running, wait_until

PROGRAMS = BUILD / "tests" / "store"
PASSWORD = "correct horse"


def point_at(rondo, cluster, prefix="rondo", first=0):
    rondo.env |= {**cluster.env, "RONDO_STORE": cluster.url(prefix, first)}


def addresses(rondo):
    return sorted(node["address"] for node in rondo.json("node", "list", "web")["nodes"])


@contextlib.contextmanager
def watching(rondo):
    """Gives the process, and a function that waits for its next line with the given text."""
    log = rondo.folder / "changes.log"
    with open(log, "w") as out, open(log) as lines, \
            running([PROGRAMS / "print_changes"], env=rondo.env, stdout=out) as process:
        yield process, lambda text: wait_until(lambda: lines.readline() == f"{text}\n", seconds=60)


def test_the_contract_of_a_store(etcd):
    subprocess.run([PROGRAMS / "test_store", etcd.url("contract")], check=True)


def test_killing_the_leader_loses_no_edit_and_doubles_none(rondo, tmp_path):
    with Cluster(tmp_path, members=3) as cluster, ThreadPoolExecutor(4) as pool:
        leader = cluster.leader()
        point_at(rondo, cluster, first=leader)
        rondo("ring", "create", "web", "--slots", 1024)
        wanted = [f"n{number}:1" for number in range(60)]
        with watching(rondo) as (_, await_line):
            await_line("web")
            edits = [pool.submit(rondo, "node", "add", "web", address, "--store",
                                 cluster.url(first=number % 3))
                     for number, address in enumerate(wanted)]
            edits[15].result()
            cluster.kill(leader)
            for edit in edits:
                edit.result()
            assert addresses(rondo) == sorted(wanted)
            rondo("ring", "create", "later")
            await_line("later")

        cluster.kill(cluster.leader())
        assert "cannot reach etcd" in rondo.fails("node", "add", "web", "minority:1")


def test_a_member_that_hangs_is_passed_over(rondo, tmp_path):
    with Cluster(tmp_path, members=3) as cluster:
        leader = cluster.leader()
        follower = (leader + 1) % 3
        point_at(rondo, cluster, first=follower)
        with watching(rondo) as (_, await_line):
            await_line("")
            cluster.freeze(follower)
            rondo("ring", "create", "web")
            await_line("web")


def test_a_watch_catches_up_after_an_outage_and_compaction(rondo, tmp_path):
    with Cluster(tmp_path) as cluster:
        point_at(rondo, cluster)
        for ring in ["edited", "removed", "same"]:
            rondo("ring", "create", ring)
        with watching(rondo) as (watcher, await_line):
            await_line("edited removed same")
            cluster.stop()
            await_line("failed")
            message = rondo.fails("node", "add", "edited", "a:1")
            assert f"{cluster.url()}: cannot reach etcd" in message and "may not" not in message

            watcher.send_signal(signal.SIGSTOP)
            try:
                cluster.start(0)
                cluster.leader()
                rondo("node", "add", "edited", "a:1")
                rondo("ring", "remove", "removed")
                cluster.compact()
            finally:
                watcher.send_signal(signal.SIGCONT)
            await_line("edited removed")


@contextlib.contextmanager
def losing_an_answer(cluster, deliver, meanwhile):
    """A proxy that hangs up on the first transaction, having delivered it or not."""
    lost = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            path = self.path.removeprefix("/v3/")
            if path == "kv/txn" and not lost:
                lost.append(cluster.call(path, request) if deliver else None)
                meanwhile()
                return
            self.send_response(200)
            self.end_headers()
            if path == "watch":
                self.wfile.write(cluster.first_messages(request))
            else:
                self.wfile.write(json.dumps(cluster.call(path, request)).encode())

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as proxy:
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield f"etcd://127.0.0.1:{proxy.server_port}"
        finally:
            proxy.shutdown()
    assert lost


@pytest.mark.parametrize("deliver", [True, False])
def test_an_edit_whose_answer_is_lost_is_made_once(rondo, etcd, deliver):
    point_at(rondo, etcd, f"lost-{deliver}")
    rondo("ring", "create", "web")
    with losing_an_answer(etcd, deliver, lambda: rondo("node", "add", "web", "rival:1")) as url:
        rondo("node", "add", "web", "a:1", "--store", f"{url}/lost-{deliver}")
    assert addresses(rondo) == ["a:1", "rival:1"]


def test_an_outcome_that_cannot_be_learnt_is_said_to_be_unknown(rondo, etcd):
    def bury():
        rondo("node", "add", "web", "rival:1")
        etcd.compact()

    point_at(rondo, etcd, "buried")
    rondo("ring", "create", "web")
    with losing_an_answer(etcd, True, bury) as url:
        message = rondo.fails("node", "add", "web", "a:1", "--store", f"{url}/buried")
    assert "may or may not" in message


def test_a_ring_too_large_for_etcd_is_refused(rondo, etcd):
    point_at(rondo, etcd, "large")
    rondo("ring", "create", "web", "--slots", 1024)
    for count in (28, 40):
        changes = [{"add": {"address": f"n{n}:1", "data": "x" * 60000}} for n in range(count)]
        assert "larger than etcd takes" in rondo.fails("ring", "apply", "web", "--changes", "-",
                                                       stdin=json.dumps(changes))
    assert addresses(rondo) == []


def test_tls_checks_both_ends(rondo, tmp_path):
    with Cluster(tmp_path, tls=True) as cluster:
        point_at(rondo, cluster)
        rondo("ring", "create", "web")
        stranger = make_certificate(tmp_path, "stranger", "/CN=stranger")
        for wrong in [{"RONDO_ETCD_CA": str(stranger)}, {"RONDO_ETCD_CA": ""},
                      {"RONDO_ETCD_CERT": "", "RONDO_ETCD_KEY": ""},
                      {"RONDO_STORE": cluster.url().replace("127.0.0.1", "localhost")}]:
            assert "certificate" in rondo.fails("ring", "list", env=wrong)
        assert "use etcds://" in rondo.fails("ring", "list", "--store",
                                             cluster.url().replace("etcds", "etcd"))


def test_credentials_are_used_renewed_and_never_shown(rondo, tmp_path):
    with Cluster(tmp_path, tls=True) as cluster:
        point_at(rondo, cluster)
        by_file = {"RONDO_ETCD_USER": "ops", "RONDO_ETCD_PASSWORD": "",
                   "RONDO_ETCD_PASSWORD_FILE": str(rondo.file("password", f"{PASSWORD}\r\n"))}
        rondo("ring", "create", "before-login", env=by_file)
        cluster.require_login("ops", PASSWORD, "rondo")
        assert "set RONDO_ETCD_USER" in rondo.fails("ring", "list")
        rondo("ring", "create", "web", env=by_file)

        point_at(rondo, cluster)
        assert "permission denied" in rondo.fails("ring", "list", "--store", cluster.url("other"))
        message = rondo.fails("ring", "list", env={"RONDO_ETCD_PASSWORD": "wrong horse"})
        assert "authentication failed" in message and "horse" not in message

        with watching(rondo) as (_, await_line):
            await_line("before-login web")
            cluster.call("auth/disable")
            cluster.token = None
            cluster.call("auth/enable")  # which ends every session
            rondo("ring", "remove", "web")
            await_line("web")
        assert "failed" not in (tmp_path / "changes.log").read_text()


@pytest.mark.parametrize("url, env, words", [
    ("etcd://ops:horse@127.0.0.1:{port}/rondo", {}, "cannot hold credentials"),
    ("etcd://127.0.0.1:{port}:horse/rondo", {}, "must be etcd://HOST:PORT"),
    ("etcd://127.0.0.1:{port}/rondo?password=horse", {}, "the prefix"),
    ("https://ops:horse@127.0.0.1:{port}", {}, "etcd://HOST:PORT"),
    ("etcd://", {}, "must be etcd://HOST:PORT"),
    ("etcd://127.0.0.1:{port},/rondo", {}, "must be etcd://HOST:PORT"),
    ("etcd://127.0.0.1:{port}", {"RONDO_ETCD_PASSWORD": "horse"}, "RONDO_ETCD_USER goes with"),
    ("etcd://127.0.0.1:{port}", {"RONDO_ETCD_USER": "ops", "RONDO_ETCD_PASSWORD_FILE": "horse"},
     "No such file"),
])
def test_a_wrong_location_is_refused_without_being_repeated(rondo, url, env, words):
    message = rondo.fails("ring", "list", "--store", url.format(port=free_port()), env=env)
    assert words in message and "horse" not in message


def test_a_proxy_in_the_environment_is_not_used(rondo, etcd):
    point_at(rondo, etcd, "direct")
    rondo("ring", "list", env={"http_proxy": f"http://127.0.0.1:{free_port()}", "no_proxy": "",
                               "NO_PROXY": ""})

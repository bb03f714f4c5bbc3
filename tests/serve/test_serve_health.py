"""Reports go in; health comes out as JSON, events, metrics and live files."""

import json
import re
import time

from prometheus_client.parser import text_string_to_metric_families

from contract import check_event, checked
from support.programs import wait_until

RING = "/v1/rings/chat"
REPORTS = f"{RING}/reports"


def configure(server, **settings):
    server.call("PATCH", RING, [{"setting": name.replace("_", "-"), "to": value}
                                for name, value in settings.items()])


def samples(server):
    families = text_string_to_metric_families(server.request("GET", "/metrics").body.decode())
    return {(sample.name, *sample.labels.values()): sample.value
            for family in families for sample in family.samples}


def read_live(path):
    head, _, document = path.read_text().partition("\n")
    return json.loads(head), document


def test_low_ram_has_hysteresis_and_outlasts_an_edit(server):
    configure(server, min_free_ram=500, ram_hysteresis=100)
    order = server.assign("chat", "alice", replicas=5)
    for free, low in (499.9, True), (550, True), (601, False), (550, False), (0, True):
        server.call("POST", REPORTS, {"node": order[1], "free_ram_mb": free})
        assert server.health("chat")[order[1]]["low_ram"] is low
        assert (order[1] in server.assign("chat", "alice")) is not low
    server.call("DELETE", f"{RING}/nodes/{order[4]}")
    assert server.assign("chat", "alice") == [order[0], order[2], order[3]]
    server.call("PATCH", f"{RING}/nodes/{order[1]}", {"address": "192.0.2.99:80"})
    assert server.health("chat")[order[1]]["free_ram_mb"] is None


def test_pressure_comes_with_the_third_failure_and_lifts_by_itself(server):
    configure(server, failure_window_ms=60000)
    backup = server.assign("chat", "alice")[1]
    with server.events() as events:
        for failures in 1, 2, 3:
            server.call("POST", REPORTS, {"node": backup, "failed": True})
            assert (backup in server.assign("chat", "alice")) is (failures < 3)
        assert events.until("node")["node"]["pressure"] is True
        configure(server, failure_window_ms=300)
        assert events.until("node")["node"]["pressure"] is False
    assert backup in server.assign("chat", "alice")


def test_reported_load_spills_until_it_is_stale(server):
    configure(server, load_factor=1.25)
    owner, second, _ = server.assign("chat", "alice")
    server.call("POST", REPORTS, {"node": owner, "in_flight": 100})
    assert server.assign("chat", "alice")[0] == second
    configure(server, stale_after_ms=200)
    wait_until(lambda: server.assign("chat", "alice")[0] == owner)
    assert server.health("chat")[owner]["stale"]


def test_a_node_whose_reports_stop_is_stale_and_keeps_its_state(server):
    configure(server, min_free_ram=500, stale_after_ms=200)
    server.call("POST", REPORTS, {"node": "a", "free_ram_mb": 1})
    wait_until(lambda: "node a has stopped reporting" in server.log)
    health = server.health("chat")
    assert health["a"]["stale"] and health["a"]["low_ram"] and not health["b"]["stale"]
    configure(server, stale_after_ms=60000)
    server.call("POST", REPORTS, {"node": "a", "free_ram_mb": 1})
    assert not server.health("chat")["a"]["stale"]


def test_one_bad_report_refuses_them_all(server):
    good = {"node": "a", "failed": True}
    for bad in ({"free_ram_mb": 1}, {"node": "a", "ram": 1}, {"node": "a", "free_ram_mb": -1},
                {"node": "a", "in_flight": 1.5}, {"node": "a", "failed": 1}, 7):
        assert "report 2" in server.refuses(400, "invalid", "POST", REPORTS, [good, bad])
    server.refuses(404, "not_found", "POST", REPORTS, [good, {"node": "z"}])
    assert server.health("chat")["a"]["failures"] == 0


def test_the_stream_opens_with_the_present_and_then_tells_each_change(rondo, server):
    def expect(wanted):
        kind, data = events.next()
        check_event(kind, data)
        assert kind == wanted
        return data

    with server.events() as events:
        assert expect("store") == {"reachable": True}
        assert expect("ring")["fingerprint"] == server.fingerprint("chat")
        rondo("node", "remove", "chat", "e")
        assert expect("ring")["node_count"] == 4
        server.call("POST", REPORTS, [{"node": "a", "failed": True}] * 3)
        assert expect("node")["node"]["identity"] == "a"
        server.call("DELETE", RING)
        assert expect("ring_removed") == {"ring": "chat"}
    wait_until(lambda: samples(server)["rondo_http_connections", ] == 1)


def test_metrics_count_what_happened(server):
    owner = server.assign("chat", "alice")[0]
    server.call("POST", f"{RING}/assign", {"keys": ["alice"] * 9})
    server.call("POST", REPORTS, {"node": "b", "free_ram_mb": 3, "in_flight": 7})
    server.call("PATCH", f"{RING}/nodes/c", {"state": "down"})
    server.request("GET", "/nowhere")
    seen = samples(server)
    assert seen["rondo_node_assignments_total", "chat", owner] == 10
    assert seen["rondo_node_free_ram_bytes", "chat", "b"] == 3 << 20
    assert ("rondo_node_free_ram_bytes", "chat", "a") not in seen
    assert seen["rondo_node_in_flight", "chat", "b"] == 7
    assert [seen["rondo_node_up", "chat", node] for node in "bc"] == [1, 0]
    assert seen["rondo_ring_info", "chat", "rondo", server.fingerprint("chat")] == 1
    assert seen["rondo_ring_versions_total", "chat"] == 2
    assert seen["rondo_http_requests_total", "404"] == 1


def test_names_stay_text_in_json_metrics_and_the_log(server):
    name = 'x"}\\n<b>%s%n{é}\\'
    server.call("POST", f"{RING}/nodes", {"address": "192.0.2.9:80", "name": name})
    server.call("POST", REPORTS, [{"node": name, "failed": True}] * 3)
    assert server.assign("chat", "alice", pin=name)[0] == name
    assert samples(server)["rondo_node_pressure", "chat", name] == 1
    server.request("DELETE", f"{RING}/nodes/a%0A%1B[31mforged%FF")
    assert f"node {name} is under pressure" in server.log and "forged" in server.log
    for line in server.log.splitlines():
        assert re.fullmatch(r"\d{4}-\d\d-\d\dT[\d:.]{12}Z (info|warning) [^\x00-\x1f]+", line)


def test_the_live_file_follows_the_ring_and_its_health(rondo, chat):
    path = rondo.folder / "live" / "chat.live"
    with checked(rondo, "--live-dir", path.parent) as server:
        configure(server, min_free_ram=500, stale_after_ms=400)
        server.call("POST", REPORTS, {"node": "b", "free_ram_mb": 7})
        head, document = wait_until(lambda: path.exists() and read_live(path)[0]["health"]
                                    and read_live(path))
        assert document == (rondo.store / "rings" / "chat.json").read_text()
        assert head["stale_ms"] - head["written_ms"] == 400
        assert abs(head["written_ms"] / 1000 - time.time()) < 60
        assert [(node["node"], node["low_ram"], node["free_ram_mb"])
                for node in head["health"]] == [("b", True, 7)]
        # It is written again and again though nothing changes, and is whole at every moment.
        wait_until(lambda: read_live(path)[0]["written_ms"] > head["stale_ms"] + 400)
        server.call("DELETE", RING)
        wait_until(lambda: not path.exists())


def test_a_live_file_that_could_not_be_written_is_written_later(rondo, chat):
    path = rondo.folder / "live" / "chat.live"
    path.mkdir(parents=True)
    with checked(rondo, "--live-dir", path.parent) as server:
        configure(server, stale_after_ms=400)
        wait_until(lambda: "cannot write a live file" in server.log)
        assert len(server.assign("chat", "alice")) == 3
        path.rmdir()
        wait_until(path.is_file)

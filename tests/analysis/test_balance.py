"""`rondo balance`."""

import os
import pty
import select
from collections import Counter

from support.programs import RONDO, running

WORKED = "127.0.0.1:8080 10\n127.0.0.1:8081 40\n"
ERLANG = ["--scheme", "erlang-ketama", "--copies", 80]


def test_the_worked_example(rondo):
    ring = ["--servers", rondo.file("s.txt", WORKED), *ERLANG]
    report = rondo.json("balance", *ring, "--keys", 1000)
    assert [(node["points"], node["intended"], node["hits"]) for node in report["nodes"]] == [
        (64, 0.2, 219), (256, 0.8, 781)]
    report = rondo.json("balance", *ring, "--keys", 100000)
    assert [node["hits"] for node in report["nodes"]] == [23215, 76785]

    header, first, second = rondo("balance", *ring, "--keys", 1000).splitlines()[:3]
    assert header.split()[:6] == ["NODE", "WEIGHT", "POINTS", "INTENDED", "SHARE", "HITS"]
    assert first.split()[:4] + first.split()[5:6] == ["127.0.0.1:8080", "10", "64", "20.00%", "219"]
    assert (first.count("█"), second.count("█")) == (7, 24)


def test_hits_are_what_lookup_prints(rondo):
    servers = rondo.file("s.txt", "a:1 zone=x\nb:1 zone=x state=down\nc:1 2 zone=y\n"
                                  "d:1 zone=y state=draining\ne:1 zone=z\n")
    keys = "".join(f"user {number}\r\n" for number in range(5000)) + "\n"
    printed = rondo("lookup", "--servers", servers, stdin=keys).splitlines()
    report = rondo.json("balance", "--servers", servers, "--keys-from", "-", stdin=keys)
    assert report["keys"] == 5001
    assert +Counter({node["address"]: node["hits"] for node in report["nodes"]}) == Counter(
        line.split("\t")[1] for line in printed)
    assert "draining" in rondo("balance", "--servers", servers)


def test_a_tiny_share_is_not_shown_as_none(rondo):
    rows = rondo("balance", "--servers", rondo.file("s.txt", "a 1\nb 50000\nc 0\n")).splitlines()
    assert rows[1].split()[3] == "0.0020%"
    assert rows[3].split() == ["c", "0", "0", "0%", "0%"]


def test_stored_rings_and_empty_ones(rondo):
    rondo("ring", "create", "cache")
    assert rondo.json("balance", "--ring", "cache")["nodes"] == []
    assert "no nodes" in rondo.fails("balance", "--ring", "cache", "--keys", 5)
    rondo("node", "add", "cache", "a:1")
    assert rondo.json("balance", "--ring", "cache")["nodes"][0]["share"] == 1


def test_a_slow_start_is_mentioned(rondo):
    rondo("ring", "create", "cache", "--servers", rondo.file("s.txt", WORKED))
    slow = '[{"setting": "slow-start-ms", "to": "600000"}]'
    rondo("ring", "apply", "cache", "--changes", rondo.file("slow.json", slow))
    assert rondo.run("balance", "--ring", "cache").stderr == b""
    rondo("node", "add", "cache", "a:1")
    assert b"'a:1' is in slow start" in rondo.run("balance", "--ring", "cache").stderr


def test_wrong_usage_and_missing_keys(rondo):
    ring = ["balance", "--servers", rondo.file("s.txt", WORKED)]
    assert "--keys" in rondo.fails(*ring, "--keys", 0, status=2)
    assert "not both" in rondo.fails(*ring, "--keys", 1, "--keys-from", "-", status=2)
    assert "has no keys" in rondo.fails(*ring, "--keys-from", rondo.file("none.txt", ""))
    assert "absent.txt" in rondo.fails(*ring, "--keys-from", "absent.txt")


def test_a_long_run_shows_progress_on_a_terminal(rondo):
    ours, theirs = pty.openpty()
    command = [RONDO, "balance", "--servers", rondo.file("s.txt", WORKED), "--keys", 10**15]
    with running(command, stderr=theirs, env={**rondo.env, "TERM": "xterm", "NO_COLOR": ""}):
        shown = b""
        while b"testing keys: 0%" not in shown:
            assert select.select([ours], [], [], 60)[0]
            shown += os.read(ours, 100)
    os.close(ours)
    os.close(theirs)

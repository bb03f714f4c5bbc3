"""`rondo simulate`."""

import pytest

SMALL = ["simulate", "--requests", 40000, "--users", 1000]


def policies(report):
    return {row["policy"]: row for row in report["policies"]}


def test_the_usual_story(rondo):
    report = rondo.json(*SMALL)
    assert [(event["at"], event["event"]) for event in report["events"]] == [
        (10000, "join"), (20000, "fail"), (30000, "return")]
    rows = policies(report)
    assert list(rows) == ["round-robin", "random", "modulo", "ring", "bounded"]
    assert all(row["served"] + row["lost"] == 40000 and row["lost"] > 0 for row in rows.values())
    assert rows["ring"]["users_lost_data"] < 250 < 950 < rows["modulo"]["users_lost_data"]
    assert rows["random"]["reached_data"] < 5000 < 39000 < rows["ring"]["reached_data"]

    [ring] = [line.split() for line in rondo(*SMALL).splitlines() if line.startswith("ring")]
    assert [int(ring[column]) for column in (1, 2, 4, 5)] == [
        rows["ring"][name] for name in ("served", "reached_data", "users_lost_data", "lost")]


def test_the_seed_decides_the_run(rondo):
    assert rondo(*SMALL, "--seed", 5) == rondo(*SMALL, "--seed", 5) != rondo(*SMALL, "--seed", 6)


def test_events_on_a_ring_of_ones_own(rondo):
    servers = rondo.file("s.txt", "a:1 2\nb:1 2 bee\n")
    report = rondo.json(*SMALL, "--servers", servers, "--scheme", "ketama", "--notice-after", 0,
                        "--fail", "c:1@50%", "--join", "c:1@100", "--fail", "bee@30000")
    assert [event["at"] for event in report["events"]] == [100, 20000, 30000]
    assert all(row["lost"] == 0 for row in report["policies"])
    assert policies(report)["round-robin"]["peak_load"] == pytest.approx(1, abs=0.001)


def test_with_every_server_down_requests_are_lost(rondo):
    report = rondo.json(*SMALL, "--nodes", 1, "--fail", "server-1:11211@25%")
    assert [row["lost"] for row in report["policies"]] == [30000] * 5


def test_a_file_of_keys_with_a_hot_one(rondo):
    keys = "hot\n" * 300 + "".join(f"user {number}\n" for number in range(700))
    report = rondo.json("simulate", "--requests", 40000, "--steady", "--keys-from", "-", stdin=keys)
    assert report["users"] == 701
    assert policies(report)["ring"]["peak_load"] > 3
    assert policies(report)["bounded"]["peak_load"] < 1.27


@pytest.mark.parametrize("scheme", ["riak", "libmemcached-consistent", "erlang-ketama"])
def test_other_schemes(rondo, scheme):
    report = rondo.json(*SMALL, "--scheme", scheme)
    assert report["scheme"] == scheme
    assert policies(report)["ring"]["reached_data"] > 38000


@pytest.mark.parametrize("words, status, message", [
    (["--fail", "server-1:11211"], 2, "NODE@TIME"),
    (["--fail", "server-1:11211@40001"], 2, "40000"),
    (["--fail", "nobody@5"], 1, "no node 'nobody'"),
    (["--steady", "--join", "a:1@5"], 2, "--steady"),
    (["--keys-from", "-"], 2, "not both"),
    (["--nodes", 3, "--ring", "cache"], 2, "not both"),
    (["--skew", "-1"], 2, "--skew"),
])
def test_mistakes(rondo, words, status, message):
    assert message in rondo.fails(*SMALL, *words, status=status)

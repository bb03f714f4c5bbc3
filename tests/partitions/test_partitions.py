"""`rondo partitions`, and the scheme `riak` through the other commands."""

import collections
import csv
import itertools
import json
import subprocess

import pytest

from support.programs import DATA, RONDO

STRIPED = "a\nb\nc\nd\n" * 16


def vectors(name):
    with open(DATA / "vectors" / "riak" / f"{name}.tsv", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def lines(words):
    return "".join(f"{word}\n" for word in words)


def violations(labels, spacing):
    twice = labels * 2
    return sum(label in twice[at + 1:at + spacing] for at, label in enumerate(labels))


def claim(rondo, owners, servers, *options):
    done = rondo.run("partitions", "claim", "--owners", rondo.file("owners.txt", owners),
                     "--servers", rondo.file("nodes.txt", servers), *options)
    return done.stdout.decode(), done.stderr.decode()


def zoned(names, zones):
    return lines(f"{name} zone=z{(ord(name) - ord('a')) % zones}" for name in names)


# ---- locate ----

@pytest.mark.parametrize("kernel", ["", "baseline"])
def test_locate_gives_the_recorded_successors(rondo, kernel):
    groups = collections.defaultdict(list)
    for row in vectors("keys"):
        groups[row["type"], row["bucket"], row["partitions"]].append(row)
    for (kind, bucket, partitions), rows in groups.items():
        keys = [row["key"] if row["key"] != "-" else "" for row in rows]
        answer = rondo("partitions", "locate", "--partitions", partitions,
                       "--bucket", bucket if bucket != "-" else "",
                       *(["--type", kind] if kind != "-" else []),
                       stdin=lines(keys), env={"RONDO_KERNEL": kernel} if kernel else {})
        assert answer == lines("\t".join([key, *row["successors3"].split(",")])
                               for key, row in zip(keys, rows))


def test_locate_has_riaks_defaults(rondo):
    answer = rondo("partitions", "locate", "--bucket", "foo", "bar")
    assert answer.split() == ["bar", *(str(position << 154) for position in (19, 20, 21))]
    assert rondo("partitions", "locate", "--type", "default", "--bucket", "foo", "bar") == answer


@pytest.mark.parametrize("partitions, replicas, count", [
    (1, 3, 1), (2, 3, 2), (3, 3, 4), (5, 4, 4), (5, 5, 6), (8, 11, 8), (100, 1, 1), (2**24, 3, 3)])
def test_locate_takes_any_size_and_keeps_the_extra_entry(rondo, partitions, replicas, count):
    increment = 2 ** 160 // partitions
    entries = -(-2 ** 160 // increment)
    start = 0x49d41bea680d96cf005256b77de1ac9a872e0670 // increment + 1
    answer = rondo("partitions", "locate", "--partitions", partitions, "--replicas", replicas,
                   "--bucket", "foo", "bar")
    assert answer.split()[1:] == [str((start + i) % entries * increment) for i in range(count)]


def test_locate_with_owners_gives_the_recorded_preference_lists(rondo):
    keys = lines(range(600))
    for ring in vectors("owners"):
        size = int(ring["partitions"])
        owners = rondo.file("owners.txt", lines(ring["owners"].split(",")))
        plain = rondo("partitions", "locate", "--partitions", size, "--bucket", "b", stdin=keys)
        key_before = {(int(index) * size >> 160) - 1: key
                      for key, index, *_ in map(str.split, plain.splitlines())}
        key_before[size - 1] = key_before[-1]
        for row in vectors("preflists"):
            if row["ring"] != ring["ring"]:
                continue
            key = key_before[int(row["hash"], 16) * size >> 160]
            down = ["--down", row["down"]] if row["down"] != "-" else []
            answer = rondo("partitions", "locate", "--owners", owners, "--bucket", "b",
                           "--replicas", row["n"], *down, key)
            entries = [entry.split(":", 1) for entry in row["preflist"].split(",") if entry != "-"]
            assert answer.split() == [key, *(f"{(int(position) << 160) // size}:{rest}"
                                             for position, rest in entries)]


def test_locate_as_json_with_states_from_the_list(rondo):
    rondo.file("owners.txt", STRIPED)
    rondo.file("nodes.txt", "a state=down\nb\nc\nd\n")
    answer = rondo.json("partitions", "locate", "--owners", "owners.txt", "--servers", "nodes.txt",
                        "--bucket", "foo", "--down", "d", "bar")
    assert answer == {"key": "bar", "partitions": [
        {"position": position, "index": str(position << 154), "node": node, "fallback": fallback}
        for position, node, fallback in [(21, "b", False), (19, "c", True), (20, "b", True)]]}


def test_lookup_follows_a_live_clusters_owners(rondo):
    rondo.file("owners.txt", lines(f"riak@192.0.2.{n}" for n in [1, 2, 3, 4] * 16))
    answer = rondo("lookup", "--owners", "owners.txt", "--bucket", "foo", "--replicas", 3, "bar")
    assert answer == "bar\triak@192.0.2.4\triak@192.0.2.1\triak@192.0.2.2\n"


# ---- claim ----

def test_claim_prints_owners_and_puts_the_plan_on_stderr(rondo):
    owners, plan = claim(rondo, STRIPED, "a\nb\nc\nd\ne\n")
    assert sorted(collections.Counter(owners.split()).values()) == [12, 13, 13, 13, 13]
    assert violations(owners.split(), 4) == 0
    moves = [[str(position), old, new] for position, (old, new)
             in enumerate(zip(STRIPED.split(), owners.split())) if old != new]
    assert [line.split() for line in plan.splitlines()[1:13]] == moves
    assert "12 transfers (balance alone needs 12)" in plan
    assert claim(rondo, owners, "e\nd\nc\nb\na\n")[0] == owners


def test_claim_names_owners_by_identity_and_follows_weights(rondo):
    servers = lines(f"192.0.2.{n}:8087 {1 + n % 2} {name}" for n, name in enumerate("abcdef"))
    counts = collections.Counter(claim(rondo, STRIPED, servers)[0].split())
    assert all(counts[name] in (7, 8) for name in "ace")
    assert all(counts[name] in (14, 15) for name in "bdf")


def test_claim_takes_both_spacings(rondo):
    owners, _ = claim(rondo, STRIPED, zoned("abcdefgh", 4), "--spacing", 8, "--zone-spacing", 4)
    assert violations(owners.split(), 8) == 0
    assert violations([ord(name) % 4 for name in owners.split()], 4) == 0


def test_claim_prices_the_zones_and_keeps_to_a_limit(rondo):
    servers = zoned("abcdef", 4)
    whole = json.loads(claim(rondo, STRIPED, servers, "--json")[0])
    assert whole["zone_violations"] == 0 and whole["zone_transfers"] > 1
    assert len(whole["transfers"]) == whole["transfer_count"]
    limit = whole["transfer_count"] - 1
    owners, plan = claim(rondo, STRIPED, servers, "--max-transfers", limit)
    assert sum(old != new for old, new in zip(STRIPED.split(), owners.split())) <= limit
    assert f"more than the {limit} transfers allowed" in plan


def test_claim_warns_of_a_missed_goal_and_succeeds(rondo):
    owners, plan = claim(rondo, STRIPED, "a\nb\nc\n")
    assert set(owners.split()) == set("abc")
    assert "it takes 4 nodes, and the ring has 3" in plan


def test_an_owner_recorded_by_address_keeps_its_partitions_under_a_name(rondo):
    order = [2, 0, 3, 1]
    owners, plan = claim(rondo, lines(f"192.0.2.{n}:1" for n in order),
                         lines(f"192.0.2.{n}:1 1 db{n}" for n in range(4)))
    assert owners == lines(f"db{n}" for n in order)
    assert "0 transfers" in plan and "192.0.2" not in plan


def test_claim_reads_its_own_output_whatever_the_names(rondo):
    names = ["a,b", "c;", "#d", "it's"]
    rondo.file("nodes.json", json.dumps([{"address": f"192.0.2.1:{port}", "name": name}
                                         for port, name in enumerate(names, 1)]))
    words = "partitions", "claim", "--owners", "-", "--servers", "nodes.json"
    again = rondo.json(*words, stdin=rondo(*words, stdin=STRIPED))
    assert again["transfer_count"] == 0 and set(again["owners"]) == set(names)


def test_claim_warns_when_no_owner_is_a_node(rondo):
    assert "so every partition moves" in claim(rondo, STRIPED, "A\nB\nC\nD\n")[1]


# ---- show, and stored rings ----

def test_show_reports_a_clash_at_the_wrap(rondo):
    rondo.file("owners.txt", lines(itertools.islice(itertools.cycle("abcde"), 16)))
    report = rondo("partitions", "show", "--owners", "owners.txt")
    assert report.splitlines()[2].split() == ["1", str(1 << 156), "b"]
    assert "spacing 4 is missed at 1" in report
    assert rondo.json("partitions", "show", "--owners", "owners.txt")["node_violations"] == 1


def test_a_stored_ring_claims_as_its_nodes_change(rondo):
    rondo.file("nodes.txt", "a\nb\nc\nd\n")
    rondo("ring", "create", "kv", "--scheme", "riak", "--partitions", 256, "--key-hash", "xxh3",
          "--servers", "nodes.txt")
    before = rondo("partitions", "show", "--ring", "kv", "--list").split()
    rondo("node", "add", "kv", "e")
    after = rondo("partitions", "show", "--ring", "kv", "--list").split()
    assert [new for old, new in zip(before, after) if old != new] == ["e"] * 51
    first = rondo.json("partitions", "locate", "--ring", "kv", "alice")["partitions"][0]
    assert rondo("lookup", "--ring", "kv", "alice") == f"alice\t{after[first['position']]}\n"


# ---- Refusals and limits ----

@pytest.mark.parametrize("words, status, cause", [
    ("locate key", 2, "--bucket"),
    ("locate --bucket b --partitions 0 key", 2, "--partitions"),
    ("locate --bucket b --partitions 16777217 key", 2, "16777216"),
    ("locate --bucket b --down a key", 2, "--down needs a ring"),
    ("locate --owners owners.txt --down a,z key", 1, "no node 'z'"),
    ("locate --owners owners.txt --partitions 8 key", 1, "recorded for 64"),
    ("claim --servers three.txt", 2, "--owners"),
    ("claim --owners three.txt", 1, "three.txt: there are 3 owners"),
    ("claim --owners missing.txt", 1, "missing.txt"),
    ("claim --owners owners.txt --spacing 65", 2, "64"),
    ("show", 2, "--owners"),
    ("show --servers three.txt", 1, "has no partitions"),
    ("show --owners owners.txt --servers three.txt", 1, "'d' owns partitions"),
])
def test_a_refusal_names_its_cause(rondo, words, status, cause):
    rondo.file("owners.txt", STRIPED)
    rondo.file("three.txt", "a\nb\nc\n")
    assert cause in rondo.fails("partitions", *words.split(), status=status)


def test_an_endless_owners_file_is_refused():
    done = subprocess.run([RONDO, "partitions", "show", "--owners", "/dev/zero"],
                          capture_output=True, text=True, timeout=120)
    assert done.returncode == 1 and "limit of 256 MiB" in done.stderr

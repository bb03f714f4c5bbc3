"""`rondo diff`."""

import pytest

from support.programs import DATA

KEYS = "".join(f"key:{number}\n" for number in range(3000))


def servers(rondo, count, zones=0):
    return rondo.file(f"{count}-{zones}.txt", "".join(
        f"10.0.0.{n}:11211" + (f" zone=z{n % zones}\n" if zones else "\n")
        for n in range(1, count + 1)))


def lookups(rondo, *ring):
    return [line.split("\t") for line in rondo("lookup", *ring, stdin=KEYS).splitlines()]


def test_a_join_in_words(rondo):
    lines = rondo("diff", servers(rondo, 3), servers(rondo, 4)).splitlines()
    assert lines[0].endswith("% of keys move (exact). That is the least possible.")
    assert float(lines[0].split("%")[0]) == pytest.approx(25, abs=0.5)
    assert lines[3].split()[:2] == ["10.0.0.4:11211", "-"]
    assert [line.split()[1] for line in lines[-3:]] == ["10.0.0.4:11211"] * 3
    assert rondo("diff", servers(rondo, 3), servers(rondo, 3)) == "No keys move (exact).\n"


def test_two_ketamas_disagree_on_most_keys(rondo):
    five = servers(rondo, 5)
    report = rondo.json("diff", five, five, "--scheme", "ketama", "--to-scheme", "libmemcached")
    assert report["method"] == "exact"
    assert report["moved"] == pytest.approx(0.8, abs=0.04)
    assert report["moved"] == pytest.approx(sum(move["share"] for move in report["moves"]))
    assert report["moved"] == pytest.approx(report["least"] + report["needless"])


def test_a_sample_is_labelled(rondo):
    change = ["diff", servers(rondo, 30), servers(rondo, 30), "--scheme", "ketama",
              "--to-scheme", "rondo", "--samples", 200000]
    text = rondo(*change)
    assert text.startswith("From scheme ketama to scheme rondo.\nAbout 96.")
    assert "(sampled: 200000 keys" in text
    assert text.endswith("and 850 more\n")
    assert "more" not in rondo(*change, "--all")
    report = rondo.json(*change)
    assert (report["method"], report["exact"], report["keys"]) == ("sampled", False, 200000)


def test_json_says_when_it_leaves_moves_out(rondo):
    many = rondo.file("many.txt", "".join(f"h{n}:1\n" for n in range(300)))
    report = rondo.json("diff", many, many, "--scheme", "ketama", "--to-scheme", "rondo")
    assert len(report["moves"]) == 65535
    assert 20000 < report["moves_left_out"] <= 300 * 299 - 65535


@pytest.mark.parametrize("scheme", ["rondo", "libmemcached"])
def test_the_keys_that_move_are_those_whose_lookup_changes(rondo, scheme):
    old = servers(rondo, 6, zones=3)
    new = rondo.file("new.txt", old.read_text().replace("z2\n", "z2 state=draining\n", 1) + "n:1\n")
    pairs = zip(*(lookups(rondo, "--servers", side, "--scheme", scheme) for side in (old, new)))
    expected = [[key, before, after] for (key, before), (_, after) in pairs if before != after]

    change = ["diff", old, new, "--scheme", scheme, "--keys-from", "-"]
    done = rondo.run(*change, stdin=KEYS)
    assert [line.split("\t") for line in done.stdout.decode().splitlines()] == expected
    assert done.stderr.decode().startswith(f"{len(expected)} of 3000 keys move")
    changes = rondo.json(*change, stdin=KEYS)["changes"]
    assert [[row["key"], row["from"], row["to"]] for row in changes] == expected


def test_replicas_compare_whole_lists_and_mark_cold_primaries(rondo):
    old, new = servers(rondo, 12, zones=3), servers(rondo, 11, zones=3)
    pairs = zip(*(lookups(rondo, "--servers", side, "--replicas", 3) for side in (old, new)))
    expected = [[key, ",".join(before), ",".join(after), "warm" if after[0] in before else "cold"]
                for (key, *before), (_, *after) in pairs if before != after]
    printed = rondo("diff", old, new, "--replicas", 3, "--keys-from", "-", stdin=KEYS)
    assert [line.split("\t") for line in printed.splitlines()] == expected

    report = rondo.json("diff", old, new, "--replicas", 3)
    assert report["replicas"]["cold"] / report["moved"] == pytest.approx(3 / 11, abs=0.02)
    assert "get a primary that held no copy" in rondo("diff", old, new, "--replicas", 3)


def test_keys_are_any_bytes(rondo):
    sides = [rondo.file("a.txt", "a:1\n"), rondo.file("b.txt", "b:1\n")]
    change = ["diff", *sides, "--keys-from", "-"]
    assert rondo.run(*change, stdin=b"\xff\0\n").stdout == b"\xff\0\ta:1\tb:1\n"
    assert rondo.json(*change, stdin=b"\xff\0\n")["changes"][0]["key_hex"] == "ff00"
    assert "UTF-16" in rondo.fails(*change, stdin="key\n".encode("utf-16"))


def test_sides_from_the_store(rondo):
    rondo("ring", "create", "cache", "--servers", servers(rondo, 4), "--scheme", "ketama")
    rondo("stash", "save", "cache", "before")
    planned = rondo.json("diff", "cache", servers(rondo, 5))
    rondo("node", "add", "cache", "10.0.0.5:11211")
    assert rondo.json("diff", "cache@before", "cache") == planned
    assert planned["after"]["scheme"] == "ketama"
    assert "--to-scheme ketama" in rondo.fails(
        "diff", servers(rondo, 4), "cache", "--scheme", "nginx", status=2)
    assert "absent" in rondo.fails("diff", "cache", "absent")


@pytest.mark.parametrize("scheme", ["rondo", "riak"])
def test_a_list_after_a_stored_ring_foretells_ring_apply(rondo, scheme):
    rondo("ring", "create", "cache", "--servers", servers(rondo, 6), "--scheme", scheme)
    rondo("node", "set", "cache", "10.0.0.2:11211", "--state", "draining")
    assert rondo.json("diff", "cache", servers(rondo, 6))["moved"] == 0
    planned = rondo.json("diff", "cache", servers(rondo, 7))
    assert rondo.json("ring", "apply", "cache", "--servers", servers(rondo, 7))["moves"] == planned


def test_partitions_are_claimed_from_the_old_owners(rondo):
    rondo("ring", "create", "db", "--servers", servers(rondo, 7), "--scheme", "riak")
    rondo("stash", "save", "db", "before")
    planned = rondo.json("diff", "db", servers(rondo, 8))
    assert [transfer["to"] for transfer in planned["transfers"]] == ["10.0.0.8:11211"] * 8
    assert (planned["moved"], planned["needless"]) == (8 / 64, 0)
    assert "8 of 64 partitions change owner" in rondo("diff", "db", servers(rondo, 8))
    rondo("node", "add", "db", "10.0.0.8:11211")
    assert rondo.json("diff", "db@before", "db")["transfers"] == planned["transfers"]


def test_owners_from_a_file(rondo):
    owners = rondo.file("owners.txt", "".join(f"10.0.0.{n % 4 + 1}:11211\n" for n in range(32)))
    change = ["diff", servers(rondo, 4), servers(rondo, 5)]
    assert len(rondo.json(*change, "--owners", owners)["transfers"]) == 6
    assert "--owners" in rondo.fails(*change, "--scheme", "riak")


def test_options_reach_the_sides_that_have_them(rondo):
    four = servers(rondo, 4)
    same = ["diff", four, four, "--scheme", "libmemcached"]
    assert rondo.json(*same, "--to-scheme", "twemproxy", "--key-hash", "md5")["moved"] == 0
    assert rondo.json(*same, "--to-option", "key-hash=murmur")["moved"] > 0.7
    assert "--slots" in rondo.fails(*same, "--slots", 1024, status=2)
    assert "slots" in rondo.fails(*same, "--to-option", "slots=1024", status=2)
    assert "hash tags differ" in rondo(*same, "--to-option", "hash-tag={}")


def test_every_form_of_a_list_is_the_same_ring(rondo):
    same = DATA / "server-lists" / "same"
    for path in sorted(same.iterdir()):
        assert rondo.json("diff", same / "clean.txt", path, "--scheme", "ketama")["moved"] == 0

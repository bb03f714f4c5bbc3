"""`rondo ring`, `rondo node` and `rondo stash`, on a directory and on etcd."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from support.programs import DATA

pytestmark = pytest.mark.usefixtures("records")

KEYS = "".join(f"{number}\n" for number in range(1, 1001))


def create(rondo, *options, servers="a:1\nb:1\nc:1 2\n"):
    small = [] if "--scheme" in options else ["--slots", 4096]
    return rondo.json("ring", "create", "web", "--servers", rondo.file("list.txt", servers),
                      *small, *options)


def column(rondo, field):
    return [node[field] for node in rondo.json("node", "list", "web")["nodes"]]


def stashes(rondo, *ring):
    return [stash["stash"] for stash in rondo.json("stash", "list", *ring)["stashes"]]


def test_a_ring_is_created_listed_shown_and_removed(rondo):
    assert rondo("ring", "list") == ""
    made = create(rondo, "--probe", "tcp")
    shown = rondo.json("ring", "show", "web")
    assert (shown["fingerprint"], shown["revision"]) == (made["fingerprint"], made["revision"])
    assert shown["options"] == {"slots": "4096"}
    assert (shown["settings"]["probe"], shown["settings"]["probe-rise"]) == ("tcp", 2)
    assert rondo("ring", "list").split()[4:] == ["web", "rondo", "3", made["fingerprint"]]
    rows = [line.split() for line in rondo("ring", "show", "web").splitlines()]
    assert ["probe", "tcp"] in rows and rows[-1][:3] == ["c:1", "2", "up"]
    assert "already" in rondo.fails("ring", "create", "web")

    assert "rondo stash apply web auto-1" in rondo("ring", "remove", "web")
    assert rondo.json("ring", "list") == {"rings": []}
    assert "no ring 'web'" in rondo.fails("node", "add", "web", "d:1")
    assert rondo.json("stash", "apply", "web", "auto-1")["revision"] == made["revision"]


def test_every_field_of_a_node_can_be_set(rondo):
    create(rondo)
    rondo("node", "add", "web", "d:1", "--name", "dé", "--weight", "0.5", "--zone", "east",
          "--data", "<b>\x1b[2J")
    node = rondo.json("node", "show", "web", "dé")
    joined = datetime.fromisoformat(node.pop("joined"))
    assert abs((datetime.now(timezone.utc) - joined).total_seconds()) < 300
    assert node.pop("points") > 0
    assert node == {"identity": "dé", "address": "d:1", "name": "dé", "zone": "east",
                    "weight": 0.5, "state": "up", "data": "<b>\x1b[2J"}
    assert "\x1b" not in rondo("node", "show", "web", "dé")

    rondo("node", "set", "web", "dé", "--address", "e:1", "--zone", "", "--data", b"\xff")
    node = rondo.json("node", "show", "web", "e:1")
    assert (node["name"], node["zone"], node["data"], node["data_hex"]) == ("dé", None, None, "ff")
    rondo("node", "set", "web", "a:1", "b:1", "--state", "draining")
    assert column(rondo, "state") == ["draining", "draining", "up", "up"]
    assert "'x:1'" in rondo.fails("node", "remove", "web", "a:1", "x:1")
    assert "no node 'x:1'" in rondo.fails("node", "show", "web", "x:1")
    rondo("node", "remove", "web", "a:1", "dé")
    assert column(rondo, "address") == ["b:1", "c:1"]


def test_an_edit_says_what_it_moves(rondo):
    create(rondo, "--scheme", "rondo")
    moves = rondo.json("node", "add", "web", "canary:1", "--share", "5%")["moves"]
    assert moves["moved"] == pytest.approx(0.05, abs=0.002) and moves["needless"] == 0
    assert {move["to"] for move in moves["moves"]} == {"canary:1"}
    assert "of keys move" in rondo("node", "set", "web", "canary:1", "--share", "20%")
    assert "No keys move" in rondo("node", "set", "web", "a:1", "--data", "x")
    assert "lookups fail" in rondo("node", "clear", "web", "--dry-run")
    assert "is unchanged" in rondo("node", "set", "web", "a:1", "--data", "x")


def test_a_dry_run_stores_nothing(rondo, records):
    create(rondo)
    rondo("stash", "save", "web", "kept")
    rondo("node", "add", "web", "d:1")
    before = records.get("rings/web")
    for edit in ["ring create other", "ring apply web --servers list.txt", "ring remove web",
                 "ring set web --strict", "node add web e:1", "node set web a:1 --weight 3",
                 "node remove web a:1", "node clear web", "stash save web new",
                 "stash apply web kept", "stash remove web kept", "stash clear web"]:
        assert "would be" in rondo(*edit.split(), "--dry-run")
        assert rondo.json(*edit.split(), "--dry-run")["dry_run"]
    assert records.get("rings/web") == before
    assert stashes(rondo) == ["kept"] and len(rondo.json("ring", "list")["rings"]) == 1


def test_the_worked_example_of_erlang_ketama(rondo):
    def points_and_hits():
        owners = rondo("lookup", "--ring", "web", stdin=KEYS).split()[1::2]
        return column(rondo, "points"), [owners.count(node) for node in column(rondo, "address")]

    rondo("ring", "create", "web", "--scheme", "erlang-ketama", "--copies", 80)
    rondo("node", "add", "web", "127.0.0.1:8080", "--weight", 10)
    assert points_and_hits() == ([320], [1000])
    rondo("node", "add", "web", "127.0.0.1:8081", "--weight", 40)
    assert points_and_hits() == ([64, 256], [219, 781])
    rondo("stash", "save", "web", "a")
    rondo("node", "add", "web", "127.0.0.1:8082", "--weight", 25)
    assert points_and_hits() == ([40, 168, 104], [161, 500, 339])
    rondo("node", "remove", "web", "127.0.0.1:8081")
    assert points_and_hits() == ([88, 228], [300, 700])
    rondo("node", "set", "web", "127.0.0.1:8080", "--weight", 100)
    assert points_and_hits() == ([256, 64], [812, 188])
    rondo("stash", "apply", "web", "a")
    assert points_and_hits() == ([64, 256], [219, 781])


def test_copies_are_for_rings_that_take_them(rondo):
    create(rondo, "--scheme", "erlang-ketama")
    assert "give --weight" in rondo.fails("node", "set", "web", "a:1", "--copies", 5)
    rondo("ring", "set", "web", "--explicit-copies")
    rondo("node", "set", "web", "a:1", "--copies", 5)
    assert column(rondo, "points") == [20, 4, 8]


def test_a_stash_restores_a_riak_ring_with_its_owners(rondo):
    create(rondo, "--scheme", "riak", servers="a:1\nb:1\nc:1\nd:1\ne:1\n")
    grown = rondo.json("node", "add", "web", "f:1")
    assert len(grown["moves"]["transfers"]) == len(grown["claim"]["transfers"]) > 0
    document = rondo("ring", "export", "web")
    rondo("stash", "save", "web", "six")
    rondo("node", "remove", "web", "b:1")
    rondo("ring", "remove", "web")
    assert rondo.json("stash", "show", "web", "six")["fingerprint"] == grown["fingerprint"]
    assert rondo.json("stash", "apply", "web", "six")["fingerprint"] == grown["fingerprint"]
    assert rondo("ring", "export", "web") == document


def test_an_edit_that_its_opposite_would_not_undo_is_stashed(rondo):
    create(rondo, "--scheme", "riak", servers="a:1\nb:1\nc:1\nd:1\ne:1\n")
    assert rondo.json("node", "set", "web", "a:1", "--data", "kept")["automatic_stash"] is None
    document = rondo("ring", "export", "web")
    for edit in ["node add web f:1", "node set web b:1 --weight 0", "node remove web a:1",
                 "node set web a:1 --data other"]:
        stash = rondo.json(*edit.split())["automatic_stash"]
        rondo("stash", "apply", f"web@{stash}")
        assert rondo("ring", "export", "web") == document
    rondo("ring", "set", "web", "--scheme", "ketama")
    assert rondo.json("node", "add", "web", "f:1")["automatic_stash"] is None
    assert "To undo this" in rondo("node", "remove", "web", "f:1")


def test_stashes_are_listed_oldest_first_and_removed(rondo):
    create(rondo)
    rondo("ring", "create", "other")
    for ring, stash in [("web", "z"), ("web", "a"), ("other", "m")]:
        rondo("stash", "save", ring, stash)
    rondo("node", "clear", "web")
    assert stashes(rondo) == ["m", "z", "a", "auto-1"]
    assert rondo.json("stash", "remove", "web", "z")["removed"] == ["web@z"]
    assert "no stash 'z'" in rondo.fails("stash", "apply", "web", "z")
    assert rondo.json("stash", "clear", "web")["removed"] == ["web@a", "web@auto-1"]
    assert rondo.json("stash", "clear", "--all")["removed"] == ["other@m"]
    assert stashes(rondo) == []


def test_apply_takes_a_list_under_the_rings_own_scheme(rondo):
    create(rondo, "--scheme", "twemproxy", "--key-hash", "md5")
    rondo("node", "set", "web", "b:1", "--state", "down")
    apply = ["ring", "apply", "web", "--servers", "-"]
    assert "stdin:2:" in rondo.fails(*apply, stdin="a:1\nb:1 0.5\n")
    done = rondo.run(*apply, stdin="d:1\nb:1 4\n")
    assert b"'b:1' stays down" in done.stderr
    shown = rondo.json("ring", "show", "web")
    assert (shown["scheme"], shown["options"]) == ("twemproxy", {"key-hash": "md5"})
    assert (column(rondo, "weight"), column(rondo, "state")) == ([1, 4], ["up", "down"])
    assert rondo.json("stash", "show", "web", "auto-1")["node_count"] == 3


def test_apply_does_not_let_a_pool_change_the_scheme_unasked(rondo):
    create(rondo)
    pool = rondo.file("site.conf", "upstream app { hash $uri consistent; server a:1; server b:1; }")
    message = rondo.fails("ring", "apply", "web", "--servers", pool, status=2)
    assert "choose with --scheme" in message
    rondo("ring", "apply", "web", "--servers", pool, "--scheme", "nginx")
    assert rondo.json("ring", "show", "web")["scheme"] == "nginx"


def test_apply_makes_all_changes_or_none(rondo):
    create(rondo)
    changes = [{"remove": "a:1"}, {"add": {"address": "d:1", "share": 0.25}},
               {"set": "b:1", "to": {"zone": "east"}}, {"setting": "probe-rise", "to": 9}]
    for wrong, words in [({"remove": "a:1"}, "'a:1'"), ({"drop": "b:1"}, "change 5: expected"),
                         ({"set": "b:1"}, "needs 'to'"), ({"clear": False}, "must be true"),
                         ({"add": {"address": "e:1", "share": 5}}, "between 0 and 1"),
                         ({"remove": "b:1", "clear": True}, "unknown field")]:
        assert words in rondo.fails("ring", "apply", "web", "--changes", "-",
                                    stdin=json.dumps([*changes, wrong]))
    assert column(rondo, "address") == ["a:1", "b:1", "c:1"]
    rondo("ring", "apply", "web", "--changes", "-", stdin=json.dumps(changes))
    assert (column(rondo, "weight"), column(rondo, "zone")) == ([1, 2, 1], ["east", None, None])
    assert rondo.json("ring", "show", "web")["settings"]["probe-rise"] == 9


def test_a_document_goes_in_and_out_whole(rondo):
    sample = DATA / "documents" / "format-1" / "rings"
    rondo("ring", "create", "web", "--servers", sample / "everything.json")
    assert rondo("ring", "export", "web") == (sample / "everything.json").read_text()
    rondo("ring", "apply", "web", "--servers", sample / "riak.json")
    assert rondo("ring", "export", "web") == (sample / "riak.json").read_text()
    assert "zürich" in rondo("ring", "export", "web", "auto-1")


def test_settings_and_the_scheme_can_be_changed(rondo):
    made = create(rondo, "--scheme", "ketama")
    tuned = rondo.json("ring", "set", "web", "--strict", "--load-factor", 1.25)
    assert tuned["fingerprint"] == made["fingerprint"] and tuned["revision"] != made["revision"]
    assert "has changed" in rondo.fails("ring", "remove", "web", "--if-revision", made["revision"])
    rondo("ring", "set", "web", "--unset", "strict", "--scheme", "rondo", "--slots", 1024,
          "--if-revision", tuned["revision"])
    document = json.loads(rondo("ring", "export", "web"))
    assert (document["scheme"], document["settings"]) == ("rondo", {"load-factor": 1.25})
    assert rondo.json("stash", "show", "web", "auto-1")["scheme"] == "ketama"


@pytest.mark.parametrize("text, words", [(b'{"rondo_format": 1, "sche', "damaged at line 1"),
                                         (b"", "damaged"),
                                         (b'{"rondo_format": 2}', "format 2 is newer")])
def test_what_cannot_be_read_is_named_and_left_alone(rondo, records, text, words):
    create(rondo)
    rondo("stash", "save", "web", "good")
    records.put("stashes/web@auto-1", text)
    for edit in ["stash apply web auto-1", "stash remove web auto-1", "stash clear web"]:
        message = rondo.fails(*edit.split())
        assert "stashes/web@auto-1" in message and words in message
    for number in range(11):
        rondo("ring", "apply", "web", "--servers", "-", stdin=f"n{number}:1")

    records.put("rings/web", text)
    for edit in ["ring create web", "ring show web", "ring remove web", "node add web d:1",
                 "stash apply web good", "stash save web new", "lookup --ring web key"]:
        message = rondo.fails(*edit.split())
        assert "rings/web" in message and words in message
    assert records.get("rings/web") == records.get("stashes/web@auto-1") == text

    rondo("ring", "create", "whole")
    listing = rondo.run("ring", "list", status=1)
    assert b"whole" in listing.stdout and words in listing.stderr.decode()
    assert rondo.json("stash", "show", "web", "good")["node_count"] == 3


def test_eight_processes_lose_no_edit(rondo):
    rondo("ring", "create", "web", "--slots", 1024)
    addresses = [f"n{number}:1" for number in range(48)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda address: rondo("node", "add", "web", address), addresses))
    assert sorted(column(rondo, "address")) == sorted(addresses)

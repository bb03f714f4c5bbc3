"""The ways to name a RING, and wrong usage of the commands that edit one."""

import socket
import subprocess

import pytest

from support.programs import DATA, RONDO, ROOT

SERVERS = ROOT / "examples" / "servers.txt"
KEYS = [f"key:{number}" for number in range(50)]


def test_a_stored_ring_a_stash_and_a_document_answer_as_their_list(rondo):
    scheme = ["--scheme", "libmemcached", "--key-hash", "murmur"]
    answers = rondo("lookup", "--servers", SERVERS, *scheme, *KEYS)
    rondo("ring", "create", "web", "--servers", SERVERS, *scheme)
    assert rondo("lookup", "--ring", "web", *KEYS) == answers
    document = rondo.file("web.json", rondo("ring", "export", "web"))
    assert rondo("lookup", "--servers", document, *KEYS) == answers
    rondo("node", "clear", "web")
    assert rondo("lookup", "--ring", "web@auto-1", *KEYS) == answers


def test_format_and_pool_choose_what_is_read(rondo):
    pools = rondo.file("pools", "one:\n  servers:\n   - a:1:1\ntwo:\n  servers:\n   - b:1:1\n")
    rondo("ring", "create", "web", "--servers", pools, "--format", "twemproxy", "--pool", "two",
          "--key-hash", "md5")
    shown = rondo.json("ring", "show", "web")
    assert (shown["scheme"], shown["options"]["key-hash"]) == ("twemproxy", "md5")
    assert [node["address"] for node in shown["nodes"]] == ["b:1"]


def test_owners_are_stored_as_given(rondo):
    owners = ["a", "a", "a", "a", "a", "b", "c", "d"]
    rondo("ring", "create", "web", "--owners", rondo.file("owners.txt", "\n".join(owners)))
    assert [node["points"] for node in rondo.json("node", "list", "web")["nodes"]] == [5, 1, 1, 1]
    assert (rondo("lookup", "--ring", "web", "--bucket", "users", *KEYS)
            == rondo("lookup", "--owners", "owners.txt", "--bucket", "users", *KEYS)
            != rondo("lookup", "--ring", "web", *KEYS))


def test_a_list_is_compared_under_the_scheme_of_the_ring(rondo):
    rondo("ring", "create", "web", "--servers", SERVERS, "--scheme", "erlang-ketama",
          "--copies", 99)
    (rondo.folder / "web").mkdir()
    assert rondo.json("diff", "web", SERVERS)["moved"] == 0
    assert "no file 'lst.txt', and there is no ring" in rondo.fails("diff", "web", "lst.txt")


def test_the_samples_of_format_1_open_in_place(rondo):
    store = DATA / "documents" / "format-1"
    rings = rondo.json("ring", "list", "--store", store)["rings"]
    assert {ring["ring"]: ring["node_count"] for ring in rings} == {"everything": 6, "riak": 3}
    stash, = rondo.json("stash", "list", "--store", store)["stashes"]
    assert (stash["stash"], stash["saved"]) == ("trial", "2026-01-01T00:00:00.000Z")


@pytest.mark.parametrize("path", sorted((DATA / "server-lists" / "refused").iterdir()),
                         ids=lambda path: path.name)
def test_a_refused_list_is_named_and_stores_nothing(rondo, path):
    assert path.name in rondo.fails("ring", "create", "web", "--servers", path)
    assert rondo.json("ring", "list") == {"rings": []}


def test_more_partitions_than_a_document_holds_are_refused_before_the_claim(rondo):
    assert "use fewer partitions" in rondo.fails("ring", "create", "web", "--servers", SERVERS,
                                                 "--scheme", "riak", "--partitions", 2**24)


def test_a_stash_is_named_by_two_words_or_by_one(rondo):
    rondo("ring", "create", "web", "--servers", SERVERS)
    rondo("stash", "save", "web@kept")
    shown = rondo("stash", "show", "web", "kept")
    assert shown == rondo("stash", "show", "web@kept") == rondo("ring", "show", "web@kept")
    assert rondo("ring", "export", "web@kept", "--json") == rondo("ring", "export", "web", "kept")
    assert rondo.json("stash", "remove", "web@kept")["removed"] == ["web@kept"]
    assert b"no stashes of web in" in rondo.run("stash", "list", "web").stderr


def test_slips_that_need_a_ring_leave_it_as_it_is(rondo):
    made = rondo.json("ring", "create", "web", "--servers", rondo.file("list.txt", "a:1\n"))
    for command, words in [("node add web list.txt", "is a file"),
                           ("ring set web --scheme maglev", "unknown scheme"),
                           ("ring set web --slots 5", "from 1024"),
                           ("ring set web --copies 5", "no option copies")]:
        assert words in rondo.fails(*command.split(), status=2)
    assert rondo.json("ring", "show", "web")["revision"] == made["revision"]


@pytest.mark.parametrize("command", ["diff - -", "diff - list.txt --keys-from -",
                                     "lookup --servers -", "identify --servers - -",
                                     "balance --servers - --keys-from -"])
def test_stdin_serves_only_one_input(rondo, command):
    rondo.file("list.txt", "b:1\n")
    assert "both stdin" in rondo.fails(*command.split(), stdin="a:1\n", status=2)


def test_stdin_can_be_a_socket_as_it_is_under_some_parents(rondo):
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"a:1\n")
        ours.shutdown(socket.SHUT_WR)
        printed = subprocess.check_output([RONDO, "lookup", "--servers", "-", "key"], stdin=theirs)
    assert printed == b"key\ta:1\n"


@pytest.mark.parametrize("command, words", [
    ("lookup key", "--servers FILE, or a ring"),
    ("lookup --ring web --servers list.txt key", "--servers does not go with --ring"),
    ("lookup --ring web --slots 1024 key", "--slots does not go with --ring"),
    ("ring create web --scheme maglev", "maglev"),
    ("ring create web --copies 5", "no option copies"),
    ("ring create web --probe icmp", "--probe cannot be 'icmp'"),
    ("ring set web", "name a setting"),
    ("ring apply web", "--servers FILE"),
    ("ring apply web --changes a --scheme rondo", "--scheme does not go with --changes"),
    ("ring remove web --if-revision 12", "16 hex digits"),
    ("node add web a:1 2", "--weight 2"),
    ("node add web a:1 shard-a", "--name"),
    ("node add web a zone=east", "--zone"),
    ("node add web a 5%", "--share"),
    ("ring set web --unset colour", "not 'colour'"),
    ("stash apply web", "name the stash"),
    ("node add web a:1 --share 0.05", "such as 5%"),
    ("node add web a:1 --share 100%", "such as 5%"),
    ("node add web a:1 b:1 --share 5%", "one node"),
    ("node add web a:1 --share 5% --weight 2", "only one of"),
    ("node add web a:1 --weight heavy", "heavy"),
    ("node set web a:1 --state ill", "ill"),
    ("node set web a:1", "say what to set"),
    ("stash clear", "--all"),
    ("stash clear web --all", "--all"),
])
def test_wrong_usage_touches_nothing(rondo, command, words):
    assert words in rondo.fails(*command.split(), status=2)
    assert not rondo.store.exists()

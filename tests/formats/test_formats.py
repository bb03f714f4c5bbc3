"""Server lists as people keep them give the ring that the plain list does, or a clear refusal."""

import json
import subprocess

import pytest

from support.placement import orders, owners
from support.programs import DATA, RONDO, caps

LISTS = DATA / "server-lists"
VECTORS = DATA / "vectors" / "continuum"
KEYS = [f"key:{i}" for i in range(300)]
MIB = 1 << 20

TWO = "a:11211 1\n[::2]:11212 2"
NAMED = "a:11211 1 x\n[::2]:11212 2 y"
POOL = "p:\n  servers:\n  - a:11211:1\n  - '::2:11212:2'\n"
UPSTREAM = """upstream u {
    hash $uri consistent;
    server a:11211;
    server [::2]:11212 weight=2;
}
"""
SMALL = ("--slots", 1024)  # quick to build


def placement(rondo, servers, *options):
    """Keys show the order of the list and the states; the fingerprint shows the rest."""
    fingerprint = rondo.json("explain", "--servers", servers, *options, "k")["fingerprint"]
    return fingerprint, orders(rondo, servers, KEYS, "--replicas", 3, *options)


def listed(folder):
    return pytest.mark.parametrize("path", sorted((LISTS / folder).iterdir()), ids=lambda p: p.name)


@listed("same")
def test_every_sample_gives_the_clean_ring(rondo, path):
    assert placement(rondo, path) == placement(rondo, LISTS / "same" / "clean.txt")


@pytest.mark.parametrize("name, case", [
    ("nutcracker.yml", "twemproxy/named-one_at_a_time"), ("nginx.conf", "nginx/weighted")])
def test_a_sample_pool_brings_its_scheme(rondo, name, case):
    keys = (VECTORS / "keys.txt").read_text().split("\n")[:-1]
    servers = [line.split()[0] for line in (VECTORS / f"{case}.servers").read_text().splitlines()]
    recorded = [servers[int(line)] for line in (VECTORS / f"{case}.expected").read_text().split()]
    assert owners(rondo, LISTS / "pools" / name, keys) == recorded


SAVINGS = {
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "empty lines": lambda text: "\n\n" + text.replace("\n", "\n\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "no last newline": str.rstrip,
    "fenced": lambda text: f"```text\n{text.rstrip()}\n```\n",
}


@pytest.mark.parametrize("name", ["same/clean.txt", "same/plain.csv", "same/export.tsv",
                                  "same/objects.json", "pools/nginx.conf", "pools/nutcracker.yml"])
def test_how_a_file_was_saved_does_not_matter(rondo, name):
    path = LISTS / name
    clean = placement(rondo, path)
    for saving, save in SAVINGS.items():
        saved = rondo.file(path.name.upper(), save(path.read_text()))
        assert placement(rondo, saved) == clean, saving


@pytest.mark.parametrize("extension, text, plain", [
    ("csv", "WEIGHT,Port,Host Name\n1,11211,a\n2,11212,::2\n", TWO),
    ("csv", '"address", "weight"\n"a:11211", "1"\n " [::2]:11212 " , 2.0\n', TWO),
    ("csv", "Servers\nas of Monday,,\n\nip,port,lb_weight\na,11211,\n,,\n::2,11212,2\n", TWO),
    ("csv", "sep=;\nhost;port;weight\na;11.211;1,0\n::2;11212,0;2\nTotal;;3\n", TWO),
    ("csv", "| server | weight |\n| --- | --: |\n| a:11211 | 1 |\n| [::2]:11212 | 2 |\n", TWO),
    ("csv", ",address,weight\n0,a:11211,1\n1,[::2]:11212,2\n", TWO),
    ("csv", "# address,weight\na:11211,1\n# gone:1,1\n[::2]:11212,2\n", TWO),
    ("csv", 'address,weight,notes\na:11211,1,"x\ny"\naddress,weight\n[::2]:11212,2,3"\n', TWO),
    ("csv", "address,weight,\na:11211,1,new\n[::2]:11212,2,\n", TWO),
    ("csv", "a:11211\n[::2]:11212,2\n", TWO),
    ("csv", "a,11211,1\n::2,11212,2\n", TWO),
    ("csv", "a:11211:1\n[::2]:11212:2\n", TWO),
    ("csv", "x,a:11211,1\ny,[::2]:11212,2\n", NAMED),
    ("csv", "a:11211,1,x\n[::2]:11212,2,y\n", NAMED),
    ("tsv", "\u00a0a:11211\u00a0\t1\n[::2]:11212\u200b\t2\n", TWO),
    ("tsv", "Server name\tAddress\tWeight (relative)\nx\ta:11211\t1\ny\t[::2]:11212\t2\n", NAMED),
    ("csv", "host,AZ,status\na,z,Online\nb,z,draining\nc,y,DOWN\nd,y,\n",
     "a zone=z\nb zone=z state=draining\nc zone=y state=down\nd zone=y"),
    ("csv", "host,enabled,backup\na,yes,no\nb,FALSE,\n", "a\nb state=down"),
    ("json", '[{"Host": "a", "Port": 11211}, {"ip": "::2", "port": "11212", "weight": 2.0}]', TWO),
    ("json", '[["a", 11211], ["::2", 11212, 2]]', TWO),
    ("json", '[["a:11211", 1], ["[::2]:11212", 2]]', TWO),
    ("json", '{"a:11211": null, "[::2]:11212": {"weight": "2"}}', TWO),
    ("json", '{"cache": {"port": 80, "nodes": "a:11211, [::2]:11212:2"}}', TWO),
    ("json", '{"x": "a:11211", "y": {"address": "[::2]:11212", "weight": 2}}', NAMED),
    ("json", '{"host": "a", "port": 1}', "a:1"),
    ("json", '[{"host": "a", "weight": 2.125}, {"host": "b"}, {"host": "c", "down": true}]',
     "a 2.125\nb\nc state=down"),
])
def test_a_table_or_json_reads_as_the_plain_list(rondo, extension, text, plain):
    ours = rondo.file(f"list.{extension}", text)
    assert placement(rondo, ours, *SMALL) == placement(rondo, rondo.file("plain", plain), *SMALL)


@pytest.mark.parametrize("extension, text, given, meant", [
    ("yml", POOL, "", "--scheme twemproxy"),
    ("yml", POOL + "  hash: md5\n  hash_tag: ':9'\n", "",
     "--scheme twemproxy --key-hash md5 --hash-tag :9"),
    ("yml", POOL + "  hash: md5\n", "--key-hash murmur", "--scheme twemproxy --key-hash murmur"),
    ("yml", POOL + "  hash: md5\n  hash_tag: ':9'\n", "--scheme rondo", "--hash-tag :9"),
    ("yml", POOL + "  distribution: modula\n", "--scheme ketama", "--scheme ketama"),
    ("yaml", "---\no: {distribution: random, servers: [b:1:1]}\n" + POOL, "--pool p",
     "--scheme twemproxy"),
    ("cfg", POOL, "--format twemproxy", "--scheme twemproxy"),
    ("conf", UPSTREAM, "", "--scheme nginx"),
    ("conf", UPSTREAM.replace(" ", "\u00a0"), "", "--scheme nginx"),
    ("conf", UPSTREAM.replace("upstream u {", "").replace("}", ""), "", "--scheme nginx"),
    ("conf", UPSTREAM.replace("hash $uri consistent", "least_conn"), "--scheme rondo", ""),
    ("conf", UPSTREAM.replace("$uri", "${host}\"';\nzone z 1m; #").replace(";", " consistent;", 1),
     "", "--scheme nginx"),
    ("conf", "stream { upstream o { server b; } } # upstream u { server c; }\n"
     "http { log_format f '\\'} {'; init_by_lua_block { t = {1} }\n" + UPSTREAM + "}",
     "--pool u", "--scheme nginx"),
    ("conf", UPSTREAM.replace("hash $uri consistent", "rondo $uri slots=1024 pin=$cookie_n strict"),
     "", "--slots 1024"),
    ("conf", UPSTREAM.replace("hash $uri consistent;", "").replace(
        "}", "rondo $uri no_expand scheme=erlang-ketama; }"), "",
     "--scheme erlang-ketama --no-expand"),
    ("conf", UPSTREAM.replace("hash $uri consistent", "rondo $uri slots=1024"), "--scheme ketama",
     "--scheme ketama"),
    ("json", json.dumps({"scheme": "libmemcached", "key_hash": "murmur", "servers": TWO}), "",
     "--scheme libmemcached --key-hash murmur"),
    ("json", json.dumps({"servers": ["b"], "peers": TWO.split("\n")}), "--pool peers", ""),
    ("json", json.dumps({"old": ["b"], "new": {"servers": TWO}}), "--pool new", ""),
])
def test_settings_are_honoured_and_options_win(rondo, extension, text, given, meant):
    ours = placement(rondo, rondo.file(f"list.{extension}", text), *given.split())
    assert ours == placement(rondo, rondo.file("plain", TWO), *meant.split())


def upstream_with(line):
    return UPSTREAM.replace("}", line + "\n}")


@pytest.mark.parametrize("extension, text, line, words", [
    ("csv", "address,weight\n", None, "no servers"),
    ("csv", "address,weight\na,1\n\n,2\n", 4, "no address"),
    ("csv", "address,weight\na,1\na,2\n", 3, "'a'"),
    ("csv", "host,ip\na,10.0.0.1\n", 1, "both 'host' and 'ip'"),
    ("csv", 'address,weight\na,"1,000"\n', 2, "thousands or a fraction"),
    ("csv", "address,weight\na,1,5\n", 2, "without a title"),
    ("csv", "Servers,\na:1,1\nb:1,2\n", 2, "without a title"),
    ("csv", "address,weight\n#REF!,1\nb,#N/A\n", 2, "#REF!"),
    ("csv", 'address,notes\na,"open\nb,\n', 2, "quote"),
    ("csv", "a:1,1\naddress,weight\nb:1,1\n", 1, "above the header"),
    ("csv", "address,port\na:1,2\n", 2, "second port"),
    ("csv", "a,443\n", 1, "a port or a weight"),
    ("csv", "1,a:1\n", 1, "row number"),
    ("csv", "Rechner\na:1\n", None, "a title or a server"),
    ("csv", "host,vnodes\na,100\n", 2, "'vnodes'"),
    ("csv", "host,backup\na,yes\n", 2, "'backup'"),
    ("csv", "host,state\na,asleep\n", 2, "'asleep'"),
    ("csv", "host\na\n".encode("utf-16"), None, "UTF-8"),
    ("json", '{"a:1": 1,\n"a:1": 2}', 2, "duplicate"),
    ("json", '["a:1", 2]', None, "server 2"),
    ("json", '[{"host": "a", "weight": [1]}]', None, "'weight'"),
    ("json", '{"servers": ["a:1"], "algorithm": "crc32"}', None, "'algorithm'"),
    ("json", '{"port": 11211, "hosts": ["a", "b"]}', None, "'port' may be meant for 'a'"),
    ("json", '{"servers": ["a"], "peers": ["b"]}', None, "--pool one of servers, peers"),
    ("yml", POOL + "  distribution: modula\n", 5, "'distribution: modula'"),
    ("yml", POOL + "  hash: xxh3\n", 5, "no key-hash 'xxh3'"),
    ("yml", POOL + "  hash_tag: {}\n", 5, "in quotes"),
    ("yml", POOL + "  hash: md5\n  hash: crc16\n", 6, "twice"),
    ("yml", POOL + "  ketama_points: 9\n", 5, "'ketama_points'"),
    ("yml", POOL + "  - b:11211\n", 5, "host:port:weight"),
    ("yml", POOL + "  - b:11211:0\n", 5, "weight 0"),
    ("yml", "o: &o {}\np: *o\n", 2, "aliases"),
    ("yml", POOL + POOL.replace("p:", "q:"), None, "--pool one of p, q"),
    ("yml", "- a:1\n", None, "no twemproxy pool"),
    ("conf", UPSTREAM.replace(" consistent", ""), 2, "without 'consistent'"),
    ("conf", "upstream u { server a; }", 1, "round robin"),
    ("conf", "upstream u {\nrondo $uri file=app.json; }", 2, "kept in 'app.json'"),
    ("conf", "upstream u {\nrondo $uri vnodes=9; server a; }", 2, "'vnodes'"),
    ("conf", "upstream u {\nrondo $uri scheme=nope; server a; }", 2, "'nope'"),
    ("conf", upstream_with("ip_hash;"), 5, "'ip_hash'"),
    ("conf", upstream_with("include more;"), 5, "'include'"),
    ("conf", upstream_with("server b service=http;"), 5, "'service'"),
    ("conf", upstream_with("server b\nserver c;"), 5, "missing ';'"),
    ("conf", upstream_with("server b weight=1.5;"), 5, "fractional"),
    ("conf", upstream_with("server 'b;"), 5, "quote"),
    ("conf", UPSTREAM[:-2], 5, "ends inside a block"),
    ("conf", UPSTREAM * 2, None, "--pool"),
    ("conf", TWO, 1, "--format"),
    ("site", UPSTREAM, 1, "--format"),
])
def test_a_refusal_names_the_file_the_line_and_the_cause(rondo, extension, text, line, words):
    name = rondo.file(f"list.{extension}", text).name
    message = rondo.fails("lookup", "--servers", name, "k")
    assert message.startswith(f"rondo: {name}:{line}: " if line else f"rondo: {name}: ")
    assert words in message


def test_a_missing_pool_is_refused_with_those_there_are(rondo):
    message = rondo.fails("lookup", "--servers", rondo.file("a.yml", POOL), "--pool", "q", "k")
    assert "no pool 'q'" in message and "one of p" in message


def lookup_under_caps(path):
    return subprocess.run([RONDO, "lookup", "--servers", path, "k"], preexec_fn=caps(512),
                          text=True, capture_output=True)


@pytest.mark.parametrize("extension, start, each, end", [
    ("csv", "address\n", "h{}:1\n", ""),
    ("json", "[", '"h{}:1",', '"last:1"]'),
    ("yml", "p:\n servers:\n", " - h{}:1:1\n", ""),
    ("conf", "hash $uri consistent;", "server h{};", ""),
])
def test_the_limits_hold_in_every_format(rondo, extension, start, each, end):
    for text, limit in [(start + "".join(map(each.format, range(65536))) + end, "65535"),
                        (start + each.format("h" * 100_000) + end, "255"),
                        (start + each.format(0) + end + " " * 64 * MIB, "64 MiB")]:
        path = rondo.file(f"list.{extension}", text)
        done = lookup_under_caps(path)
        path.unlink()
        assert done.returncode == 1 and limit in done.stderr

"""`nginx -t` refuses what would misroute, and says why."""

import subprocess

import pytest

from nginx.rig import MODULE, Balancer

SERVERS = "server 127.0.0.1:1; server 127.0.0.1:2;"  # never connected to


@pytest.mark.parametrize("block, cause", [
    (f"rondo; {SERVERS}", "invalid number of arguments"),
    ("rondo $uri;", "no servers are inside upstream"),
    (f"rondo uri; {SERVERS}", 'the key "uri": without a variable'),
    (f"rondo $nothing; {SERVERS}", 'unknown "nothing" variable'),
    (f"rondo pin=$cookie_node; {SERVERS}", "the key comes before the parameters"),
    (f"rondo $uri; rondo $uri; {SERVERS}", "is duplicate"),
    (f"keepalive 8; rondo $uri; {SERVERS}", 'must come before "keepalive"'),
    (f"least_conn; rondo $uri; {SERVERS}", "the only balancing method"),
    (f"rondo $uri; hash $uri; {SERVERS}", "another balancing method follows"),
    (f"rondo $uri; keepalive 8; ip_hash; {SERVERS}", "another balancing method follows"),
    (f"rondo $uri consistent; {SERVERS}", '"consistent": no such parameter'),
    (f"rondo $uri scheme=ketamine; {SERVERS}", '"scheme=ketamine": '),
    (f"rondo $uri scheme=nginx scheme=nginx; {SERVERS}", "given twice"),
    (f"rondo $uri scheme; {SERVERS}", "a value is missing"),
    (f"rondo $uri slots=1000; {SERVERS}", '"slots=1000": '),
    (f"rondo $uri slots=1024 scheme=ketama; {SERVERS}", '"slots=1024": '),
    (f"rondo $uri scheme=riak; {SERVERS}", "add owners=PATH"),
    (f"rondo $uri scheme=riak owners=lost; {SERVERS}", "lost: "),
    (f"rondo $uri scheme=riak owners=/dev/zero; {SERVERS}", "over the limit of 64 MiB"),
    (f"rondo $uri load_factor=0.5; {SERVERS}", '"load_factor=0.5": '),
    (f"rondo $uri strict=maybe; {SERVERS}", '"strict=maybe": '),
    (f"rondo $uri failure_window=soon; {SERVERS}", "expected a time"),
    (f"rondo $uri backups=8; {SERVERS}", "from 0 to 7"),
    (f"rondo $uri pin=node; {SERVERS}", '"pin=node": without a variable'),
    (f"rondo $uri slow_start=5s; {SERVERS}", "needs a ring file"),
    (f"rondo $uri max_fails=2; {SERVERS}", "goes on each line"),
    (f"rondo $uri; {SERVERS} server 127.0.0.1:3 backup;", 'server 127.0.0.1:3: drop "backup"'),
    (f"rondo $uri; {SERVERS} server 127.0.0.1:2;", "server 127.0.0.1:2: "),
    ("rondo $uri file=lost.json;", "lost.json"),
    ("rondo $uri file=nginx.conf;", "nginx.conf"),
    ("rondo $uri file=RING scheme=nginx;", "a ring file says this itself"),
    ("rondo $uri slots=1024 file=RING;", "a ring file says this itself"),
    ("rondo $uri file=RING check_interval=5s;", "from 1ms to 1s"),
    (f"rondo $uri file=RING; {SERVERS}", "both `server` lines and a ring file"),
    (f"{SERVERS} rondo $uri file=RING;", "both `server` lines and a ring file"),
])
def test_bad_configuration_is_refused_with_its_cause(tmp_path, ring, block, cause):
    if "RING" in block:
        block = block.replace("RING", str(ring.create(["127.0.0.1:1"]).path))
    done = Balancer(tmp_path, f"upstream app {{ {block} }}").check()
    assert done.returncode == 1
    assert cause in done.stderr
    assert "nginx.conf:" in done.stderr or "variable" in cause


@pytest.mark.parametrize("block", [
    f"{SERVERS} rondo $uri; keepalive 8;",
    f"zone app 64k; rondo $host$uri scheme=twemproxy key_hash=md5 'hash_tag={{}}'; {SERVERS}",
    f"rondo $uri no_expand scheme=erlang-ketama strict=off load_floor=8; {SERVERS}",
    "zone app 64k; rondo $uri file=RING strict slow_start=1m max_fails=0 fail_timeout=500ms;",
])
def test_good_configuration_passes(tmp_path, ring, block):
    block = block.replace("RING", str(ring.create(["127.0.0.1:1"]).path))
    done = Balancer(tmp_path, f"upstream app {{ {block} }}").check()
    assert done.returncode == 0, done.stderr
    assert "warn" not in done.stderr


def test_a_build_warning_is_shown(tmp_path):
    block = "rondo $uri slots=1024; server 127.0.0.1:1 weight=100000; server 127.0.0.1:2;"
    done = Balancer(tmp_path, f"upstream app {{ {block} }}").check()
    assert done.returncode == 0
    assert "[warn]" in done.stderr and "slots" in done.stderr


def test_the_module_exports_only_what_nginx_looks_for():
    symbols = subprocess.run(["nm", "-D", "--defined-only", "-j", MODULE], check=True,
                             capture_output=True, text=True).stdout.split()
    assert {name for name in symbols if not name.startswith("_")} == {
        "ngx_modules", "ngx_module_names"}

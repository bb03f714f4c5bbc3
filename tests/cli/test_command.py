"""What all commands share: help, usage errors and exit statuses."""

import re
import subprocess

import pytest

from support.programs import BUILD, RONDO, ROOT

SERVERS = ROOT / "examples" / "servers.txt"


def commands(rondo, *path):
    yield path
    listing = rondo(*path, "--help").partition("Commands:\n")[2].partition("\n\n")[0]
    for name in re.findall(r"^  (\S+)", listing, re.M):
        yield from commands(rondo, *path, name)


def test_every_command_has_help_that_names_each_option_once(rondo):
    paths = list(commands(rondo))
    assert ("lookup",) in paths
    for path in paths:
        text = rondo("help", *path)
        assert text.startswith(" ".join(("rondo", *path)) + ": ")
        options = re.findall(r"^  (--\S+)", text.partition("\nOptions:")[2], re.M)
        assert len(options) == len(set(options)), path


@pytest.mark.parametrize("args, words", [
    ([], "which command"),
    (["look"], "unknown command 'look'"),
    (["lookup", "a"], "--servers"),
    (["lookup", "--servers"], "--servers needs a value"),
    (["lookup", "--colour"], "unknown option '--colour'"),
    (["lookup", "--servers", SERVERS, "-5"], "put -- before"),
    (["lookup", "--servers", SERVERS, "--servers", SERVERS], "given twice"),
    (["lookup", "--servers", SERVERS, "--replicas", "0"], "--replicas must be"),
    (["lookup", "--servers", SERVERS, "--scheme", "maglev"], "unknown scheme 'maglev'"),
    (["lookup", "--servers", SERVERS, "--copies", "4"], "scheme rondo has no option copies"),
    (["lookup", "--servers", SERVERS, "--slots", "33554432"], "16777216"),
    (["\x1b[2J"], "'\\x1b[2J'"),
])
def test_wrong_usage_exits_2(rondo, args, words):
    assert words in rondo.fails(*args, status=2)


def test_a_kernel_can_be_forced(rondo):
    assert "(baseline kernel)" in rondo("--version", env={"RONDO_KERNEL": "baseline"})
    assert "unknown kernel" in rondo.fails("--version", env={"RONDO_KERNEL": "mmx"})


@pytest.mark.parametrize("args, count", [
    (["--help"], 0),
    (["lookup", "--servers", SERVERS, "alice"], 0),
    (["lookup", "--servers", SERVERS], 100_000),
])
def test_a_full_disk_is_an_error(args, count):
    with open("/dev/full", "wb") as full:
        done = subprocess.run([RONDO, *args], input=b"key\n" * count, stdout=full,
                              stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr == b"rondo: cannot write to stdout: No space left on device\n"


@pytest.mark.parametrize("library, flag", [
    ("librondo.so", "-D"), ("librondo.a", "-g"),
    ("librondo-store.so", "-D"), ("librondo-store.a", "-g"),
])
def test_libraries_define_only_rondo_symbols(library, flag):
    listing = subprocess.check_output(["nm", flag, "--defined-only", BUILD / library], text=True)
    names = re.findall(r"^\w+ \w (?:__odr_asan\.)?(\S+)$", listing, re.M)
    assert names and [name for name in names if not name.startswith("rondo_")] == []

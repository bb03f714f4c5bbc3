"""rondo lookup as a filter: what a key is, when it answers, and what it refuses."""

import os
import pty
import random
import re
import select
import subprocess
from pathlib import Path

import pytest

from support.programs import DATA, RONDO, ROOT

LOOKUP = ("lookup", "--servers", ROOT / "examples" / "servers.txt")
LISTS = DATA / "server-lists"
BOM = b"\xef\xbb\xbf"
MIB = 1 << 20


def keys_of(output):
    return [line.rpartition(b"\t")[0] for line in output.split(b"\n")[:-1]]


def test_arguments_and_lines_agree(rondo):
    answers = rondo(*LOOKUP, "alice", "bob", "--replicas", 2)
    assert answers == ("alice\t192.0.2.1:11211\t192.0.2.4:11211\n"
                       "bob\t192.0.2.2:11211\t192.0.2.5:11211\n")
    assert rondo(*LOOKUP, "--replicas", 2, stdin="alice\nbob") == answers
    assert rondo(*LOOKUP, "--replicas", 99, "alice").count("\t") == 5


@pytest.mark.parametrize("text, keys", [
    (b"", []),
    (BOM, []),
    (b"\n", [b""]),
    (BOM + b"a\r\n\r\n" + BOM + b"b\n", [b"a", b"", BOM + b"b"]),
    (b" a\tb \n#c\n\x00\xff\n", [b" a\tb ", b"#c", b"\x00\xff"]),
    (b"a\rb\r\r\nc\r", [b"a\rb\r", b"c\r"]),
])
def test_a_key_is_any_bytes_up_to_the_line_end(rondo, text, keys):
    assert keys_of(rondo.run(*LOOKUP, stdin=text).stdout) == keys


def test_keys_survive_the_edges_of_every_buffer(rondo):
    chance = random.Random(1)
    keys = [b"%d" % i + b"x" * chance.choice([0, 3, 60, 61, 62, 500]) for i in range(30_000)]
    keys[5000:5000] = [b""] * 5000 + [b"y" * MIB, b"z" * (MIB - 1)]
    output = rondo.run(*LOOKUP, stdin=b"\r\n".join(keys)).stdout
    assert keys_of(output) == keys
    assert rondo.run(*LOOKUP, *keys[-900:]).stdout == b"".join(output.splitlines(True)[-900:])


@pytest.mark.parametrize("excess, ending", [(1, b""), (1, b"\n"), (8 * MIB, b"")])
def test_a_key_past_the_limit_is_refused_after_those_before_it(rondo, excess, ending):
    done = rondo.run(*LOOKUP, stdin=b"a\n" + b"x" * (MIB + excess) + ending, status=1)
    assert keys_of(done.stdout) == [b"a"]
    assert b"stdin:2: the key is longer than the limit of 1 MiB" in done.stderr


@pytest.mark.parametrize("terminal", [False, True])
def test_it_answers_before_more_input_comes(terminal):
    theirs, ours = pty.openpty()[::-1] if terminal else os.pipe()
    with subprocess.Popen([RONDO, *LOOKUP], stdin=theirs, stdout=subprocess.PIPE) as process:
        try:
            for key in (b"alice", b"bob"):
                os.write(ours, key + b"\n")
                assert select.select([process.stdout], [], [], 20)[0]
                assert process.stdout.readline().startswith(key + b"\t")
        finally:
            process.kill()
            os.close(ours)
            os.close(theirs)


def test_memory_does_not_grow_with_the_stream():
    chunk = b"".join(b"key:%d\n" % i for i in range(200_000))
    peaks = []
    with subprocess.Popen([RONDO, *LOOKUP], stdin=subprocess.PIPE,
                          stdout=subprocess.DEVNULL) as process:
        for chunks in (2, 25):
            process.stdin.write(chunk * chunks)
            status = Path(f"/proc/{process.pid}/status").read_text()
            peaks.append(int(re.search(r"VmHWM:\s+(\d+)", status)[1]))
    assert process.returncode == 0 and peaks[1] - peaks[0] < 1024


@pytest.mark.parametrize("name, words", {
    "all-zero.txt": ": every weight is 0",
    "bad-port.txt": ":1: address '192.0.2.1:112110' has the bad port",
    "duplicate.txt": ":3: duplicate node '192.0.2.1:11211'",
    "empty.txt": ": no servers",
    "nan-weight.txt": ":1: weight 'nan'",
    "negative-weight.txt": ":2: weight -1 is negative",
    "utf-16.txt": "UTF-16",
    "word-weight.txt": ":1: weight 'heavy'",
    "missing.txt": "No such file",
}.items())
def test_bad_lists_are_refused_by_file_line_and_cause(rondo, name, words):
    message = rondo.fails("lookup", "--servers", LISTS / "refused" / name, "alice")
    assert name in message and words in message


def test_an_endless_list_is_refused(rondo):
    assert "64 MiB" in rondo.fails("lookup", "--servers", "/dev/zero", "alice")


def test_a_node_left_without_keys_brings_a_warning(rondo):
    servers = rondo.file("servers.txt", "big:1 1e12\nsmall:1 1\n")
    done = rondo.run("lookup", "--servers", servers, "alice")
    assert done.stdout == b"alice\tbig:1\n"
    assert re.search(rb"warning: .*'small:1' gets no keys", done.stderr)

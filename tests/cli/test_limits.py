"""Each limit of a ring holds at its figure and is refused just past it, under caps on resources."""

import subprocess

import pytest

from support.programs import RONDO, caps

MIB = 2**20


def capped(rondo, megabytes, *args, stdin=b""):
    return subprocess.run([RONDO, "lookup", *map(str, args)], input=stdin, capture_output=True,
                          cwd=rondo.folder, preexec_fn=caps(megabytes))


def fleet(count):
    return "".join(f"n{i}:1\n" for i in range(count))


def padded(size):
    return "a:1\n".ljust(size, "#")


# name: (the list, options and key for a figure), the figure, megabytes at it, words past it
LIMITS = {
    "nodes": (lambda n: (fleet(n), [], b"k"), 65535, 256, "65535"),
    "slots": (lambda n: (fleet(3), ["--slots", n], b"k"), 2**24, 640, "16777216"),
    "points": (lambda n: ("a:1", ["--scheme=erlang-ketama", "--no-expand", "--copies", n], b"k"),
               2**24, 1024, "16777216"),
    "identity": (lambda n: ("a" * n, [], b"k"), 255, 256, "255 bytes"),
    "list": (lambda n: (padded(n), [], b"k"), 64 * MIB, 384, "64 MiB"),
    "key": (lambda n: (fleet(3), [], b"k" * n), MIB, 256, "1 MiB"),
}


@pytest.mark.parametrize("name", LIMITS)
def test_a_limit(rondo, name):
    case, figure, megabytes, words = LIMITS[name]

    def attempt(number, megabytes):
        servers, options, key = case(number)
        return capped(rondo, megabytes, "--servers", rondo.file("list.txt", servers), *options,
                      stdin=key + b"\n")

    within, past = attempt(figure, megabytes), attempt(figure + 1, min(megabytes, 384))
    assert within.returncode == 0 and b"k\t" in within.stdout, within.stderr
    assert past.returncode in (1, 2) and past.stdout == b""
    assert words in past.stderr.decode()

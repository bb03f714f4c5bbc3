"""The library, cross-compiled and run under qemu-user, gives the recorded answers."""

import csv
import hashlib
import subprocess

import pytest

from outside import run
from support.programs import BUILD, DATA, ROOT

FLAGS = {"--no-expand", "--explicit-copies"}
NUMBERED_KEYS = "".join(f"key:{i}\n" for i in range(100_000))
CASES = [(manifest.parent, case) for manifest in sorted(DATA.glob("vectors/*/manifest.tsv"))
         for case in csv.DictReader(manifest.read_text().splitlines(), delimiter="\t")]


@pytest.fixture(scope="module")
def emulated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aarch64")
    # The one header, apart from the rest of the host's.
    (folder / "xxhash").mkdir()
    (folder / "xxhash" / "xxhash.h").symlink_to("/usr/include/xxhash.h")
    compiler = "aarch64-linux-gnu-gcc"
    run("cmake", "-S", ROOT, "-B", folder, "-G", "Ninja", "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_C_COMPILER={compiler}",
        f"-DXXHASH_INCLUDE_DIR={folder / 'xxhash'}", "-DRONDO_TOOLS=OFF", "-DRONDO_TESTS=OFF",
        "-DRONDO_WERROR=ON")
    run("cmake", "--build", folder)
    run(compiler, "-static", "-O2", "-I", ROOT / "include", ROOT / "tests/install/vector_filter.c",
        folder / "librondo.a", "-o", folder / "vector_filter")
    return ["qemu-aarch64", folder / "vector_filter"]


def option_pairs(text):
    words = iter([] if text == "-" else text.split())
    return [part for word in words for part in (word[2:], "true" if word in FLAGS else next(words))]


@pytest.mark.parametrize("folder, case", CASES,
                         ids=[f"{case['scheme']}-{case['case']}" for _, case in CASES])
def test_a_recorded_case(emulated, folder, case):
    files = folder / case["scheme"] / case["case"]
    servers = files.with_suffix(".servers").read_text()
    addresses = [line.split()[0] for line in servers.splitlines()]
    expected = [addresses[int(line.split()[0])]
                for line in files.with_suffix(".expected").read_text().splitlines()]
    answers = run(*emulated, servers, case["scheme"], *option_pairs(case["options"]),
                  input=(folder / "keys.txt").read_text() + NUMBERED_KEYS).split("\n")
    assert [line.split("\t")[1] for line in answers[:len(expected)]] == expected
    assert hashlib.sha256("\n".join(answers[len(expected):]).encode()).hexdigest() == case["sha256"]


def test_claim_and_partitions_agree_with_the_native_build(emulated):
    servers = "".join(f"n{i} {1 + i % 2} zone=z{i % 4}\n" for i in range(11))
    arguments = [servers, "riak", "partitions", "256", "bucket", "café", "type", "maps"]
    keys = (DATA / "vectors" / "continuum" / "keys.txt").read_bytes()
    native, crossed = (
        subprocess.run([*program, *arguments], input=keys, capture_output=True, check=True)
        for program in ([BUILD / "tests" / "install" / "vector_filter"], emulated))
    assert native.stdout and (crossed.stdout, crossed.stderr) == (native.stdout, native.stderr)

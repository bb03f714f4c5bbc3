"""Scheme rondo is frozen: the library and the program in its manual give the recorded answers."""

import csv
import hashlib
import re

import pytest

from support.programs import DATA, ROOT

VECTORS = DATA / "vectors" / "rondo"
KEYS = (VECTORS / "keys.txt").read_bytes()
CASES = list(csv.DictReader((VECTORS / "manifest.tsv").read_text().splitlines(), delimiter="\t"))
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case["case"])


def lines(case, extension):
    text = (VECTORS / "rondo" / f"{case['case']}.{extension}").read_bytes()
    return [line.split() for line in text.splitlines()]


def ring_options(case):
    options = [] if case["options"] == "-" else case["options"].split()
    return ["--servers", VECTORS / "rondo" / f"{case['case']}.servers", *options]


@each_case
def test_the_command(rondo, case):
    addresses = [server[0] for server in lines(case, "servers")]
    answers = rondo.run("lookup", *ring_options(case), "--replicas", 5, stdin=KEYS).stdout
    assert [line.split(b"\t")[1:] for line in answers.splitlines()] == [
        [addresses[int(number)] for number in order] for order in lines(case, "expected")]

    keys = "".join(f"key:{i}\n" for i in range(100_000))
    answers = rondo.run("lookup", *ring_options(case), stdin=keys).stdout
    assert hashlib.sha256(answers).hexdigest() == case["sha256"]
    assert rondo.json("balance", *ring_options(case))["fingerprint"] == case["fingerprint"]


@each_case
def test_the_definition_in_the_manual(case):
    definition = {}
    manual = (ROOT / "docs" / "scheme-rondo.md").read_text()
    exec(re.search(r"```python\n(.*?)```", manual, re.S)[1], definition)

    weights = {(name or [address])[0]: float(weight)
               for address, weight, *name in lines(case, "servers")}
    identities = list(weights)
    slots = re.search(r"--slots (\d+)", case["options"])
    bits = int(slots[1]).bit_length() - 1 if slots else 18
    for key, order in zip(KEYS.splitlines(), lines(case, "expected"), strict=True):
        assert definition["order"](weights, key, bits)[:5] == [identities[int(i)] for i in order]

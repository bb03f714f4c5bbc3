"""`rondo identify`, and the samples that it reads."""

import csv
import shlex

import pytest

from support.programs import DATA

VECTORS = DATA / "vectors" / "continuum"
SERVERS = "10.0.0.1:11211\n10.0.0.2:11211\n10.0.0.3:11211\n10.0.0.4:11211\n"


def recorded_cases():
    with open(VECTORS / "manifest.tsv") as manifest:
        return [row for row in csv.DictReader(manifest, delimiter="\t")
                if row["case"].startswith(("ports", "named", "weighted-", "hash-tag"))]


@pytest.mark.parametrize("case", recorded_cases(), ids=lambda row: f"{row['scheme']}/{row['case']}")
def test_real_clients_are_recognised(rondo, case):
    stem = VECTORS / case["scheme"] / case["case"]
    addresses = [line.split()[0] for line in stem.with_suffix(".servers").read_bytes().splitlines()]
    answers = zip((VECTORS / "keys.txt").read_bytes().split(b"\n"),
                  stem.with_suffix(".expected").read_text().split())
    samples = b"".join(key + b"\t" + addresses[int(line)] + b"\n" for key, line in answers)
    servers = ["--servers", stem.with_suffix(".servers")]
    report = rondo.json("identify", *servers, "-", stdin=samples)
    assert case["scheme"] in [fit["scheme"] for fit in report["fits"]]
    keys = b"".join(line.split(b"\t")[0] + b"\n" for line in samples.splitlines())
    for fit in report["fits"]:
        flags = shlex.split(fit["flags"])
        assert rondo.run("lookup", *servers, *flags, stdin=keys).stdout == samples


@pytest.fixture
def identify(rondo):
    return ["identify", "--servers", rondo.file("servers.txt", SERVERS)]


def answers(rondo, scheme, keys, *more):
    printed = rondo("lookup", "--servers", "servers.txt", "--scheme", scheme, *more,
                    stdin="".join(f"{key}\n" for key in keys))
    return [line.split("\t") for line in printed.split("\n")[:-1]]


def table(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def test_one_fit_in_words(rondo, identify):
    samples = table(answers(rondo, "dalli", range(50)))
    text = rondo(*identify, "-", stdin=samples)
    assert text == "All 50 samples agree with:\n\n    --scheme dalli\n"


def test_several_fits_come_with_a_key_that_tells_them_apart(rondo, identify):
    samples = answers(rondo, "uhashring-ketama", range(50))
    report = rondo.json(*identify, "-", stdin=table(samples))
    [telling] = report["telling_keys"]
    assert telling["key"] in rondo(*identify, "-", stdin=table(samples))
    assert len(set(telling["answers"])) == 2
    samples += answers(rondo, "uhashring-ketama", [telling["key"]])
    report = rondo.json(*identify, "-", stdin=table(samples))
    assert [fit["flags"] for fit in report["fits"]] == ["--scheme uhashring-ketama"]


def test_few_samples_are_called_few(rondo, identify):
    assert "by luck" in rondo(*identify, "-", stdin=table(answers(rondo, "dalli", range(4))))


@pytest.mark.parametrize("line", [1, 20, 51])
@pytest.mark.parametrize("stranger", ["10.0.0.9:11211", "spare"])
def test_a_sample_that_disagrees_is_never_dropped(rondo, identify, line, stranger):
    samples = answers(rondo, "dalli", range(50))
    samples.insert(line - 1, ["odd\x1bkey", stranger])
    text = rondo(*identify, "-", stdin=table(samples), status=1)
    assert text.startswith("No scheme agrees with all 51 samples.\n")
    assert f"such as {stranger} on line {line}" in text
    assert "--scheme dalli\n        agrees with 50 of 51 samples\n" in text
    assert f"line {line}: sends 'odd\\x1" in text


def test_nothing_near(rondo, identify):
    samples = table([str(n), f"10.0.0.{n % 4 + 1}:11211"] for n in range(200))
    assert "None comes near" in rondo(*identify, "-", stdin=samples, status=1)
    report = rondo.json(*identify, "-", stdin=samples, status=1)
    assert report["fits"] == report["near_misses"] == []
    assert [row["scheme"] for row in report["not_tried"]] == ["riak"]


def quoted(rows):
    return [['"' + cell.replace('"', '""') + '"' for cell in row] for row in rows]


FORMS = {
    "windows": lambda rows: "\ufeff" + table(rows, end="\r\n"),
    "old mac": lambda rows: table(rows, end="\r"),
    "header": lambda rows: table([["Key", "Server"], *rows]),
    "commented": lambda rows: "# from\tthe log\n\n" + table(rows, end="\n \t\n") + "# end\n",
    "titled": lambda rows: "Cache export\t2027\n\n" + table([["key", "address"], *rows]),
    "padded nodes": lambda rows: table([key, f" {node}\u00a0"] for key, node in rows),
    "columns": lambda rows: table([["node", "time", "key"], *([n, "9", k] for k, n in rows)]),
    "swapped": lambda rows: table([node, key] for key, node in rows),
    "commas": lambda rows: table(quoted([["key", "address"], *rows]), ","),
    "semicolons": lambda rows: "sep=;\n" + table(quoted(rows), ";") + ";;\n",
    "quoted tabs": lambda rows: table(quoted(rows)),
    "backups": lambda rows: table([key, node, "10.0.0.1:11211"] for key, node in rows),
}


@pytest.mark.parametrize("form", FORMS)
def test_samples_as_people_save_them(rondo, identify, form):
    odd = ["a,b", "a;b", 'say "x"', " padded ", "#tag", "", "key", "café", "007"]
    rows = answers(rondo, "dalli", [*odd, *range(40)])
    assert rondo.json(*identify, "-", stdin=FORMS[form](rows)) == rondo.json(
        *identify, "-", stdin=table(rows))


def test_spaces_for_tabs_and_tabs_in_keys(rondo, identify):
    for rows, separator in [(answers(rondo, "dalli", range(40)), "   "),
                            (answers(rondo, "dalli", (f"a\t{n}" for n in range(40))), "\t")]:
        report = rondo.json(*identify, "-", stdin=table(rows, separator))
        assert (report["samples"], report["fits"][0]["scheme"]) == (40, "dalli")


def test_samples_may_name_nodes(rondo):
    ring = ["--servers", rondo.file("servers.txt", "a:1 1 one\nb:1 1 two\nc:1 1 three\n")]
    names = {"a:1": "one", "b:1": "two", "c:1": "three"}
    samples = table([key, names[node]] for key, node in answers(rondo, "uhashring", range(40)))
    assert rondo.json("identify", *ring, "-", stdin=samples)["fits"][0]["scheme"] == "uhashring"


@pytest.mark.parametrize("content, words", [
    ("", "samples.tsv: no samples"),
    ("key\taddress\n", "samples.tsv: no samples"),
    ("a\t10.0.0.1:11211\nb\n", "samples.tsv:2: 'b' is not a sample"),
    ("node\tkey\n10.0.0.1:11211\n", "samples.tsv:2: '10.0.0.1:11211' is not a sample"),
    ("a\t10.0.0.1\n", "samples.tsv:1: '10.0.0.1' is not in the server list"),
    ("a\t10.0.0.1:11211\n".encode("utf-16"), "UTF-16"),
    ("x" * (1 << 20) + "\t10.0.0.1:11211\n", "limit"),
], ids=range(7))
def test_bad_samples_are_refused_by_name(rondo, identify, content, words):
    assert words in rondo.fails(*identify, rondo.file("samples.tsv", content))

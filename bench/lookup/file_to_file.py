"""rondo lookup on five million keys, file to file, beside a C loop on libmemcached."""

import filecmp
import subprocess
import tempfile
import time
from pathlib import Path

from harness import figure, target
from support.programs import BUILD, RONDO

KEYS = 5_000_000


def seconds(command: list[str], keys: Path, answers: Path) -> float:
    answers.unlink(missing_ok=True)
    with open(keys, "rb") as source, open(answers, "wb") as sink:
        start = time.perf_counter()
        subprocess.run(command, stdin=source, stdout=sink, check=True)
        return time.perf_counter() - start


def main(folder: Path) -> None:
    servers, keys = folder / "servers.txt", folder / "keys.txt"
    servers.write_text("".join(f"10.0.0.{i}:11211\n" for i in range(1, 97)))
    with open(keys, "w") as out:
        out.writelines(f"session:{i * 2654435761 % 2**32:x}".ljust(20 + i * 7 % 13, "-") + "\n"
                       for i in range(KEYS))
    lookup = [str(RONDO), "lookup", "--servers", str(servers)]
    commands = {
        "loop": [str(BUILD / "bench" / "lookup" / "libmemcached_filter")],
        "libmemcached": [*lookup, "--scheme", "libmemcached"],
        "rondo": lookup,
        "rondo, 3 replicas": [*lookup, "--replicas", "3"],
    }
    rounds = [{name: seconds(command, keys, folder / name) for name, command in commands.items()}
              for _ in range(9)]
    assert filecmp.cmp(folder / "loop", folder / "libmemcached", shallow=False)
    best = {name: min(times[name] for times in rounds) for name in commands}
    figure(best["loop"], "s", "getline, libmemcached and printf, 5 million keys")
    for name in list(commands)[1:]:
        figure(best[name], "s", f"rondo lookup, scheme {name}")
    for name in ("libmemcached", "rondo"):
        target(best["loop"] / best[name], ">=", 8, "x", f"rondo lookup, {name}, over the C loop")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))

"""Run the benchmarks of the given parts, or of all, and show their rows as they come."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Iterator

from results import Row, parse

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ["RONDO_BUILD"])


def programs(part: str) -> Iterator[list[str]]:
    for program in sorted((BUILD / "bench" / part).glob("bench_*")):
        yield [str(program)]
    for script in sorted((BENCH / part).glob("*.py")):
        if "__main__" in script.read_text():
            yield [sys.executable, "-B", str(script)]


def describe(row: Row) -> str:
    verdict = f"  [{row.goal}: {'met' if row.is_met else 'MISSED'}]" if row.relation else ""
    return f"  {row.measure:<76} {row.shown}{verdict}"


def main(parts: list[str]) -> int:
    known = sorted(path.name for path in BENCH.iterdir() if path.is_dir() and path.name[0] != "_")
    if not set(parts) <= set(known):
        print("usage: scripts/bench [PART...], where the parts are", *known, file=sys.stderr)
        return 2
    failures = 0
    with open(BUILD / "results.tsv", "w") as results:
        for part in parts or known:
            print(part, flush=True)
            for command in programs(part):
                with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
                    assert process.stdout is not None
                    for line in process.stdout:
                        row = parse(part, line)
                        print(describe(row) if row else line.rstrip("\n"), flush=True)
                        results.write(f"{part}\t{line}" if row else "")
                failures += process.returncode != 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

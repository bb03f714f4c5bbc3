"""Run the benchmarks of the given parts, or of all, and show their rows as they come."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Iterator

BENCH = Path(__file__).resolve().parent
BUILD = Path(os.environ["RONDO_BUILD"])


def programs(part: str) -> Iterator[list[str]]:
    for program in sorted((BUILD / "bench" / part).glob("bench_*")):
        yield [str(program)]
    for script in sorted((BENCH / part).glob("*.py")):
        if "__main__" in script.read_text():
            yield [sys.executable, "-B", str(script)]


def is_met(value: str, relation: str, bound: str) -> bool:
    return float(value) >= float(bound) if relation == ">=" else float(value) <= float(bound)


def shown(value: str) -> str:
    number = float(value)
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def describe(row: list[str]) -> str:
    kind, measure, value, *goal, unit = row
    text = f"  {measure:<76} {shown(value):>10} {unit}"
    if kind == "target":
        verdict = "met" if is_met(value, *goal) else "MISSED"
        text += f"  [target {goal[0]} {goal[1]}: {verdict}]"
    return text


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
                        is_row = line.startswith(("figure\t", "target\t"))
                        text = line.rstrip("\n")
                        print(describe(text.split("\t")) if is_row else text, flush=True)
                        results.write(f"{part}\t{line}" if is_row else "")
                failures += process.returncode != 0
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

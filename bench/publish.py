#!/usr/bin/python3 -B
"""Write the last whole run of scripts/bench into docs/performance.md and its chart."""

import itertools
import re
import sys
from html import escape
from pathlib import Path

from results import Row, parse

ROOT = Path(__file__).resolve().parents[1]
PAGE = ROOT / "docs" / "performance.md"
CHART = ROOT / "docs" / "images" / "speed.svg"
BLOCK = re.compile(r"(<!-- (targets|figures) (\w+) -->\n).*?(<!-- end -->)", re.S)

# label, part, measure, whether it is ours
BARS = [
    ("libmemcached", "continuum", "libmemcached itself", False),
    ("the same answers, one key", "continuum", "scheme libmemcached, one key", True),
    ("the same answers, batch", "continuum", "scheme libmemcached, batch, avx512", True),
    ("Maglev", "slots", "Maglev", False),
    ("scheme rondo, one key", "slots", "rondo, one key", True),
    ("scheme rondo, batch", "slots", "rondo, batch", True),
    ("XXH3 alone", "slots", "XXH3 alone", False),
]


def table(header: list[str], lines: list[list[str]]) -> str:
    rule = ["---"] + ["--:"] * (len(header) - 1)
    return "".join(f"| {' | '.join(cells)} |\n" for cells in [header, rule, *lines])


def targets(rows: list[Row]) -> str:
    return table(["target", "goal", "measured"], [
        [row.measure, row.goal, row.shown if row.is_met else f"**{row.shown}, missed**"]
        for row in rows if row.relation])


def figures(rows: list[Row]) -> str:
    """Measures named `SETTING: WHAT` make grids; the others are listed first."""
    settings: dict[str, dict[str, str]] = {}
    for row in rows:
        if not row.relation:
            setting, _, what = row.measure.rpartition(": ")
            settings.setdefault(setting, {})[what] = row.shown
    listed = [[what, shown] for what, shown in settings.pop("", {}).items()]
    grids: list[list[str]] = []
    for setting, cells in settings.items():
        alike = [grid for grid in grids if cells.keys() <= settings[grid[0]].keys()]
        if alike:
            min(alike, key=lambda grid: len(settings[grid[0]])).append(setting)
        else:
            grids.append([setting])
    tables = []
    for grid in grids:
        columns = list(settings[grid[0]])
        if len(grid) == 1 or len(columns) == 1:
            listed += [[f"{name}: {what}", shown]
                       for name in grid for what, shown in settings[name].items()]
        else:
            tables.append(table(["", *columns], [
                [name, *(settings[name].get(what, "") for what in columns)] for name in grid]))
    return "\n".join(([table(["measure", "figure"], listed)] if listed else []) + tables)


def chart(rows: list[Row]) -> str:
    by_name = {(row.part, row.measure): row for row in rows if not row.relation}
    bars = [(label, by_name[part, measure], ours) for label, part, measure, ours in BARS]
    scale = 460 / max(row.value for _, row, _ in bars)
    shapes = []
    for y, (label, row, ours) in zip(itertools.count(48, 30), bars):
        width = row.value * scale
        shapes.append(
            f'<text x="205" y="{y + 15}" text-anchor="end">{escape(label)}</text>'
            f'<rect x="215" y="{y}" width="{width:.1f}" height="20" rx="2" '
            f'fill="{"#1f6fb2" if ours else "#a8a69e"}"/>'
            f'<text x="{223 + width:.1f}" y="{y + 15}">{row.shown}</text>\n')
    return (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 {60 + 30 * len(bars)}" '
            'width="760" font-family="system-ui, sans-serif" font-size="14" fill="#22252b">\n'
            '<rect width="100%" height="100%" rx="8" fill="#fffefb"/>\n'
            '<text x="20" y="28" font-weight="600">Time to place a key among 96 nodes</text>\n'
            f'{"".join(shapes)}</svg>\n')


def main(results: Path) -> None:
    lines = (line.split("\t", 1) for line in results.read_text().splitlines())
    rows = [row for part, line in lines if (row := parse(part, line))]

    def fill(block: re.Match[str]) -> str:
        of_part = [row for row in rows if row.part == block[3]]
        if not of_part:
            sys.exit(f"{results} has nothing of part {block[3]}; run all of scripts/bench")
        return block[1] + (targets if block[2] == "targets" else figures)(of_part) + block[4]

    page = BLOCK.sub(fill, PAGE.read_text())
    CHART.write_text(chart(rows))
    PAGE.write_text(page)


if __name__ == "__main__":
    main(ROOT / "build" / "bench" / "results.tsv")

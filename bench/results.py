"""The rows that benchmarks print (see harness.h), which run.py keeps and publish.py reads."""

from typing import NamedTuple, Optional


class Row(NamedTuple):
    part: str
    measure: str
    value: float
    unit: str
    relation: str = ""
    bound: float = 0

    @property
    def shown(self) -> str:
        digits = 4 if self.relation and 1 < self.value < 1.3 else 3  # where goals are that close
        number = f"{self.value:,.0f}" if abs(self.value) >= 100 else f"{self.value:.{digits}g}"
        return number + ("" if self.unit in ("x", "%", "") else " ") + self.unit

    @property
    def goal(self) -> str:
        return f"{'at least' if self.relation == '>=' else 'at most'} {self.bound:,.4g}"

    @property
    def is_met(self) -> bool:
        return self.value >= self.bound if self.relation == ">=" else self.value <= self.bound


def parse(part: str, line: str) -> Optional[Row]:
    """None for a line that is neither a figure nor a target."""
    match line.rstrip("\n").split("\t"):
        case ["figure", measure, value, unit]:
            return Row(part, measure, float(value), unit)
        case ["target", measure, value, relation, bound, unit]:
            return Row(part, measure, float(value), unit, relation, float(bound))
    return None

"""The rows of harness.h, for benchmarks of whole programs."""


def figure(value: float, unit: str, measure: str) -> None:
    print(f"figure\t{measure}\t{value:.6g}\t{unit}", flush=True)


def target(value: float, relation: str, bound: float, unit: str, measure: str) -> None:
    print(f"target\t{measure}\t{value:.6g}\t{relation}\t{bound:.6g}\t{unit}", flush=True)

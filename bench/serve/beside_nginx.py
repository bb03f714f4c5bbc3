"""`rondo serve` under wrk, beside one nginx worker that returns a fixed string."""

import contextlib
import json
import random
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterator, NamedTuple

import wrk
from harness import figure, target
from nginx.rig import write_conf
from support.programs import Rondo, free_port, running
from support.serve import Server, serving

ROUNDS = 7
BATCH = 1000


class Load(NamedTuple):
    requests: list[str]
    keys_in_each: int


def make_keys(shortest: int = 27, longest: int = 27) -> list[str]:
    draw = random.Random(1)
    return [draw.randbytes(longest).hex()[:draw.randint(shortest, longest)] for _ in range(20_000)]


def singly(ring: str, keys: list[str], options: str = "") -> Load:
    return Load([wrk.get(f"/v1/rings/{ring}/assign?{options}key={key}") for key in keys], 1)


def in_batches(ring: str, keys: list[str], options: str = "", as_lines: bool = False) -> Load:
    groups = [keys[at:at + BATCH] for at in range(0, len(keys), BATCH)]
    bodies = ["\n".join(group) if as_lines else json.dumps({"keys": group}) for group in groups]
    return Load([f"POST /v1/rings/{ring}/assign?{options} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
                 f"Content-Type: {'text/plain' if as_lines else 'application/json'}\r\n"
                 f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies], BATCH)


def keys_per_second(rondo: Rondo, url: str, load: Load) -> float:
    return wrk.replay(rondo.folder, url, load.requests).rate * load.keys_in_each


@contextlib.contextmanager
def fixed_string_nginx(folder: Path) -> Iterator[str]:
    port = free_port()
    site = f'server {{ listen 127.0.0.1:{port}; return 200 "cache-1.invalid:11211"; }}'
    with running(write_conf(folder, "worker_processes 1;", site), port, stderr=subprocess.DEVNULL):
        yield f"http://127.0.0.1:{port}"


def create(server: Server, ring: str, count: int, scheme: str = "rondo",
           fields: Callable[[int], dict[str, object]] = lambda _: {}) -> str:
    nodes = [{"address": f"cache-{i}.invalid:11211", **fields(i)} for i in range(count)]
    server.call("POST", "/v1/rings", {"ring": ring, "scheme": scheme, "nodes": nodes})
    return ring


def headline(rondo: Rondo, server: Server, nginx: str) -> None:
    """The cases take turns, so that each ratio is of runs made side by side."""
    keys = make_keys()
    cases = {
        "one nginx worker returning a fixed string": (nginx, singly("usual", keys)),
        "one key a request": (server.url, singly("usual", keys)),
        "batches of 1,000 as JSON": (server.url, in_batches("usual", keys)),
        "batches of 1,000 as lines": (server.url, in_batches("usual", keys, as_lines=True)),
    }
    rounds = [[keys_per_second(rondo, *case) for case in cases.values()] for _ in range(ROUNDS)]
    for label, rates in zip(cases, zip(*rounds)):
        figure(statistics.median(rates), "keys/s", f"HTTP with 100 nodes and 3 replicas, {label}")

    def ratio(ours: int, theirs: int) -> float:
        return statistics.median(rates[ours] / rates[theirs] for rates in rounds)

    target(ratio(1, 0), ">=", 0.5, "x nginx", "HTTP, single assigns beside one nginx worker")
    target(ratio(2, 1), ">=", 20, "x single", "HTTP, keys per second in JSON batches of 1,000")
    target(ratio(3, 1), ">=", 20, "x single", "HTTP, keys per second in text batches of 1,000")


def untuned(rondo: Rondo, server: Server) -> None:
    keys = make_keys()
    cases = [
        ("1 node", create(server, "one", 1), keys, ""),
        ("10,000 nodes", "large", keys, ""),
        ("keys of 1 to 1,000 bytes", "usual", make_keys(1, 1000), ""),
        ("16 replicas", "usual", keys, "replicas=16&"),
        ("with reasons", "usual", keys, "reasons=true&"),
        ("50 zones",
         create(server, "zones", 100, fields=lambda i: {"zone": f"z{i % 50}"}), keys, ""),
        ("90 of 100 nodes down",
         create(server, "down", 100, fields=lambda i: {"state": "down" if i % 10 else "up"}),
         keys, ""),
        ("weights a million to one",
         create(server, "skewed", 100, fields=lambda i: {"weight": 1 if i else 10**6}), keys, ""),
        ("ketama", create(server, "ketama", 100, "ketama"), keys, ""),
    ]
    for label, ring, sent, options in cases:
        for form, load in [("one key", singly(ring, sent, options)),
                           ("JSON batch", in_batches(ring, sent, options)),
                           ("text batch", in_batches(ring, sent, options, as_lines=True))]:
            figure(keys_per_second(rondo, server.url, load), "keys/s", f"HTTP, {label}: {form}")


def slowest_lookup_ms(server: Server, work: Callable[[], object]) -> float:
    with ThreadPoolExecutor(1) as pool, contextlib.closing(server.connect()) as client:
        working = pool.submit(work)
        times = [time.monotonic()]
        while not working.done():
            client.request("GET", "/v1/rings/usual/assign?key=k")
            client.getresponse().read()
            times.append(time.monotonic())
        working.result()
    return 1000 * max(after - before for before, after in zip(times, times[1:]))


def stalls(server: Server) -> None:
    weights = iter(range(2, 100))
    ring = "/v1/rings/large"
    works: dict[str, Callable[[], object]] = {
        "an edit": lambda: server.call("PATCH", f"{ring}/nodes/cache-0.invalid:11211",
                                       {"weight": next(weights)}),
        "a balance test": lambda: server.request("GET", f"{ring}/balance", keys=10**7),
        "a scrape of /metrics": lambda: server.request("GET", "/metrics"),
    }
    for label, work in works.items():
        figure(statistics.median(slowest_lookup_ms(server, work) for _ in range(5)), "ms",
               f"HTTP with 10,000 nodes, slowest lookup during {label}")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        rondo = Rondo(Path(folder))
        with serving(rondo) as server, fixed_string_nginx(rondo.folder) as nginx:
            create(server, "usual", 100)
            headline(rondo, server, nginx)
            create(server, "large", 10_000)
            untuned(rondo, server)
            stalls(server)


if __name__ == "__main__":
    main()

"""The module beside nginx's own `hash ... consistent`, with two workers."""

import asyncio
import collections
import contextlib
import json
import random
import statistics
import tempfile
import time
from pathlib import Path

import wrk
from harness import figure, target
from nginx.rig import PLAIN_SITE, Balancer, Fleet, upstream
from support.programs import Rondo

BUILTIN = "hash $arg_key consistent"
LARGE = "10,000 nodes in 3 zones, bounded load"
ROUNDS = 17


def load(balancer, path, hot_share=0, **options):
    """`hot_share` of the requests carry one key."""
    draw = random.Random(1)
    keys = ["hot" if draw.random() < hot_share else f"user:{i}" for i in range(20_000)]
    return wrk.replay(balancer.folder, f"http://127.0.0.1:{balancer.port}",
                      [wrk.get(f"{path}?key={key}") for key in keys], **options)


def cpu_microseconds(balancer):
    return sum(int(thread.read_text().split()[0]) for pid in balancer.worker_pids()
               for thread in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1000


def stored_ring(folder, addresses):
    rondo = Rondo(Path(tempfile.mkdtemp(dir=folder)))
    rondo("ring", "create", "app", "--servers", rondo.file("servers", "\n".join(addresses)))
    return rondo.store / "rings" / "app.json"


def timed_round(balancer):
    """Requests a second, and the workers' CPU time for each."""
    before = cpu_microseconds(balancer)
    outcome = load(balancer, "/app")
    return outcome.rate, (cpu_microseconds(balancer) - before) / outcome.requests


def throughput(folder, addresses):
    """Each case has an nginx of its own, so that the built-in pays for nothing of the module's."""
    path = stored_ring(folder, addresses)
    large = stored_ring(folder, [f"{addresses[number % 10]} 1 n{number} zone=z{number % 3}"
                                 for number in range(10_000)])
    cases = {
        "built-in hash": upstream(BUILTIN, addresses),
        "server lines": upstream("rondo $arg_key", addresses),
        "ring file, pins and bounded load":
            upstream(f"rondo $arg_key file={path} pin=$cookie_node load_factor=1.25"),
        LARGE: upstream(f"rondo $arg_key file={large} load_factor=1.25"),
    }
    rounds = collections.defaultdict(list)
    with contextlib.ExitStack() as stack:
        balancers = [(label, stack.enter_context(Balancer(folder, block, common=PLAIN_SITE)))
                     for label, block in cases.items()]
        for number in range(ROUNDS):
            for label, balancer in balancers[::-1 if number % 2 else 1]:
                rounds[label].append(timed_round(balancer))
    for label, results in rounds.items():
        rates, costs = zip(*results)
        figure(statistics.median(rates), "requests/s", f"{label}: throughput")
        figure(statistics.median(costs), "us", f"{label}: workers' CPU per request")
    for label, results in rounds.items():
        if label not in ("built-in hash", LARGE):
            ratios = [ours[0] / theirs[0] for ours, theirs in zip(results, rounds["built-in hash"])]
            target(statistics.median(ratios), ">=", 0.97, "x built-in",
                   f"nginx, requests per second, {label}")


def busiest(counts, servers):
    return max(counts.values()) * servers / sum(counts.values())


def balance(folder, addresses):
    upstreams = upstream("rondo $arg_key", addresses) + upstream(BUILTIN, addresses, name="builtin")
    keys = range(1_000_000)
    with Balancer(folder, upstreams, common=PLAIN_SITE) as balancer:
        ours = collections.Counter(balancer.placement(keys))
        # Its imbalance is many times the noise in a tenth of the keys.
        theirs = collections.Counter(balancer.placement(keys[:100_000], "/builtin"))
    figure(busiest(theirs, 10), "x mean", "built-in hash, busiest of 10 over 100,000 keys")
    target(busiest(ours, 10), "<=", 1.02, "x mean", "nginx, busiest of 10 over a million keys")


class SlowServer(asyncio.Protocol):
    """Answers each request after 20 ms."""

    def __init__(self, counts):
        self.counts = counts

    def connection_made(self, transport):
        self.transport = transport
        self.address = transport.get_extra_info("sockname")

    def data_received(self, data):
        for _ in range(data.count(b"\r\n\r\n")):
            self.counts[self.address] += 1
            asyncio.get_running_loop().call_later(
                0.02, self.transport.write, b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n")


async def hot_key(folder):
    counts = collections.Counter()
    loop = asyncio.get_running_loop()
    servers = [await loop.create_server(lambda: SlowServer(counts), "127.0.0.1", 0, backlog=512)
               for _ in range(10)]
    addresses = [f"127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers]
    upstreams = (upstream("rondo $arg_key load_factor=1.25", addresses)
                 + upstream(BUILTIN, addresses, name="builtin"))
    peaks = {}
    with Balancer(folder, upstreams, common=PLAIN_SITE) as balancer:
        for path in ("/app", "/builtin"):
            counts.clear()
            await asyncio.to_thread(load, balancer, path, 0.3, connections=200, seconds=3)
            await asyncio.sleep(0.1)
            peaks[path] = busiest(counts, 10)
    measure = "busiest of 10 with one key as 30% of traffic"
    figure(peaks["/builtin"], "x mean", f"built-in hash, {measure}")
    target(peaks["/app"], "<=", 1.3, "x mean", f"nginx, load_factor=1.25, {measure}")


def ring_change(folder, address, nodes):
    """Replace every node, and time the requests of one worker until the new ring answers."""
    path = stored_ring(folder, [address])
    document = json.loads(path.read_text())
    delays, stalls = [], []
    with Balancer(folder, upstream(f"rondo $arg_key file={path}")) as balancer:
        client = balancer.client()
        for first in range(6):
            document["nodes"] = [{"address": address, "name": f"n{first}-{number}"}
                                 for number in range(nodes)]
            path.with_suffix(".new").write_text(json.dumps(document))
            old = client.get("k").fingerprint
            path.with_suffix(".new").rename(path)
            times = [time.monotonic()]
            fingerprint = old
            while fingerprint == old:
                fingerprint = client.get("k").fingerprint
                times.append(time.monotonic())
            delays.append(1000 * (times[-1] - times[0]))
            stalls.append(1000 * max(b - a for a, b in zip(times, times[1:])))
    target(max(delays), "<=", 1000, "ms", f"nginx, a change to {nodes:,} nodes takes effect")
    figure(statistics.median(stalls), "ms", f"slowest request as {nodes:,} nodes change")


def main():
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        addresses = stack.enter_context(Fleet(folder, 10)).addresses
        throughput(folder, addresses)
        balance(folder, addresses)
        asyncio.run(hot_key(folder))
        for nodes in (10, 10_000):
            ring_change(folder, addresses[0], nodes)


if __name__ == "__main__":
    main()

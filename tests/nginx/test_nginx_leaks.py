"""A thousand ring changes, watched from outside and by LeakSanitizer."""

import json
import os
import re
from pathlib import Path

from nginx.puppets import NameServer
from nginx.rig import Balancer, upstream


def footprint(pid):
    status = Path(f"/proc/{pid}/status").read_text()
    kilobytes = {name: int(size) for name, size in re.findall(r"Rss(\w+):\s+(\d+)", status)}
    return kilobytes["Anon"], kilobytes["Shmem"], len(os.listdir(f"/proc/{pid}/fd"))


def test_a_thousand_ring_changes_leak_nothing(tmp_path, start, ring, fleet):
    dns = start(NameServer())
    dns.names["a.test"] = ["127.0.0.1"]
    named = fleet[0].replace("127.0.0.1", "a.test")
    ring.create(fleet, "--slots", 16384)
    document = json.loads(ring.path.read_text())
    # A sanitizer's allocator keeps freed memory for each thread, which would pass for a leak.
    balancer = Balancer(
        tmp_path, dns.directive + upstream(f"{ring.directive} check_interval=1ms load_factor=1.25"),
        find_leaks=True, main="thread_pool default threads=1;")

    def change(number):
        """Replace every node, and route a request by the new ring in each worker."""
        document["nodes"] = [{"address": address, "name": f"{number}/{address}"}
                             for address in [named, *fleet]]
        (tmp_path / "next").write_text(json.dumps(document))
        (tmp_path / "next").rename(ring.path)
        for worker in workers:
            while not (reply := worker.get(number)).node.startswith(f"{number}/"):
                assert reply.status == 200

    with balancer:
        workers = balancer.workers()
        for number in range(200):
            change(number)
        before = [footprint(pid) for pid in balancer.worker_pids()]
        for number in range(200, 1200):
            change(number)
        after = [footprint(pid) for pid in balancer.worker_pids()]

    for (heap, shared, files), (heap_after, shared_after, files_after) in zip(before, after):
        assert heap_after - heap < 8_000  # the rings alone would be 50 MB
        assert shared_after - shared < 100  # the records alone would be 2.8 MB
        assert files_after <= files + 1

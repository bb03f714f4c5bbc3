"""A million requests, with ring changes among them, give no error and no growth in memory."""

import os
import re
import subprocess
import time
from pathlib import Path

from support.serve import serving

RING = "/v1/rings/chat"

# Sanitizers are far slower, hold on to freed memory, and report any leak themselves at exit.
SANITIZED = bool(os.environ.get("RONDO_SANITIZE"))
REQUESTS = 50_000 if SANITIZED else 1_000_000

# Twenty requests go in each write, which spares the machine most of the switching.
MIX = """
local count = 0
local function one()
    count = count + 1
    local key = "user:" .. count
    if count % 100 == 2 then
        return wrk.format("POST", "/v1/rings/chat/assign", nil, '{"keys":["a","' .. key .. '"]}')
    elseif count % 100 == 1 then
        local report = '{"node":"a","free_ram_mb":' .. count % 1000 .. '}'
        return wrk.format("POST", "/v1/rings/chat/reports", nil, report)
    elseif count % 1000 == 0 then
        return wrk.format("GET", "/v1/rings/chat/health", {Connection = "close"})
    elseif count % 100 == 3 then
        return wrk.format("GET", "/v1/rings/chat/assign?reasons=true&pin=b&key=" .. key)
    end
    return wrk.format("GET", "/v1/rings/chat/assign?key=" .. key)
end
function request()
    local requests = {}
    for i = 1, 20 do
        requests[i] = one()
    end
    return table.concat(requests)
end
"""


def resident_kb(server):
    return int(re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{server.process.pid}/status")
                         .read_text())[1])


def load(server, script, at_least):
    """Edit the ring over and over while wrk sends that many requests. Gives the edits made."""
    sent = edits = 0
    while sent < at_least:
        command = ["wrk", "-t1", "-c16", "-d1s", "--timeout=60s", "-s", script, server.url]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
            while wrk.poll() is None:
                server.call("POST", f"{RING}/nodes", {"address": f"n{edits}.invalid:80"})
                server.call("DELETE", f"{RING}/nodes/n{edits}.invalid:80")
                edits += 2
                time.sleep(0.05)
            report = wrk.stdout.read()
        assert wrk.returncode == 0 and "Non-2xx" not in report and "errors" not in report, report
        sent += int(re.search(r"(\d+) requests in", report)[1])
    return edits


def test_a_million_requests_among_ring_changes(rondo, chat):
    script = rondo.file("mix.lua", MIX)
    with serving(rondo) as server:
        load(server, script, REQUESTS // 5)
        warm = resident_kb(server)
        edits = load(server, script, REQUESTS)
        grown = resident_kb(server) - warm
        codes = re.findall(rb'requests_total{code="(\d+)"}', server.request("GET", "/metrics").body)
    print(f"{edits} edits; {warm} KB when warm, then {grown:+} KB")
    assert edits >= 20 or SANITIZED
    assert set(codes) == {b"200", b"204"}
    assert grown < 1000 or SANITIZED  # a byte for each request

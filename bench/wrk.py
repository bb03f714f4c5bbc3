"""Load from wrk, for the benchmarks of servers on loopback."""

import re
import subprocess
from pathlib import Path
from typing import NamedTuple

# Sends, over and over, the requests in a file where NUL ends each.
REPLAY = """
local requests, at = {}, 0
function init(args)
    for text in io.open(args[1]):read("*a"):gmatch("%Z+") do
        requests[#requests + 1] = text
    end
end
function request()
    at = at % #requests + 1
    return requests[at]
end
"""


class Outcome(NamedTuple):
    requests: int
    rate: float


def get(target: str) -> str:
    return f"GET {target} HTTP/1.1\r\nHost: 127.0.0.1\r\n\r\n"


def replay(folder: Path, url: str, requests: list[str], connections: int = 32,
           seconds: int = 1) -> Outcome:
    script, texts = folder / "replay.lua", folder / "requests"
    script.write_text(REPLAY)
    texts.write_bytes("\0".join(requests).encode())
    report = subprocess.check_output(
        ["wrk", "-t1", f"-c{connections}", f"-d{seconds}s", "-s", script, url, "--", texts],
        text=True)
    assert "Non-2xx" not in report and "Socket errors" not in report, report
    return Outcome(int(re.findall(r"(\d+) requests in", report)[0]),
                   float(re.findall(r"Requests/sec:\s+(\S+)", report)[0]))

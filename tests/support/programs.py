"""Running the command, and servers on loopback, from tests and benchmarks."""

import contextlib
import json
import os
import resource
import socket
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
DATA = ROOT / "tests" / "data"
BUILD = Path(os.environ.get("RONDO_BUILD", ROOT / "build"))
RONDO = BUILD / "rondo"


class Rondo:
    """The command, working in one folder with a store of its own."""

    def __init__(self, folder):
        self.folder = folder
        self.store = folder / "store"
        self.env = {**os.environ, "RONDO_STORE": str(self.store)}

    def run(self, *args, stdin=b"", status=0, env=None):
        done = subprocess.run(
            [RONDO, *(arg if isinstance(arg, bytes) else str(arg) for arg in args)],
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True, cwd=self.folder, env={**self.env, **(env or {})}, timeout=300)
        assert done.returncode == status, done.stderr.decode(errors="replace")
        return done

    def __call__(self, *args, **options):
        """Succeed, and give stdout as text."""
        return self.run(*args, **options).stdout.decode()

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options))

    def fails(self, *args, status=1, **options):
        """Fail with nothing on stdout, and give the message."""
        done = self.run(*args, status=status, **options)
        assert done.stdout == b""
        return done.stderr.decode()

    def file(self, name, content):
        path = self.folder / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path


def caps(megabytes):
    """A `preexec_fn` that allows a program this much memory and a minute of CPU."""
    def cap():
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        if not os.environ["RONDO_SANITIZE"]:  # a sanitizer reserves terabytes of addresses
            resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))

    return cap


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def wait_until(condition, seconds=20):
    """Give the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still waiting after {seconds} s"
        time.sleep(0.01)
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port=None, **options):
    """Run a server for the length of a `with`, once it listens on `port`."""
    process = subprocess.Popen([str(word) for word in command], **options)
    try:
        if port is not None:
            wait_until(lambda: process.poll() is not None or listening(port))
            assert process.poll() is None, f"{command[0]} exited with {process.returncode}"
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()

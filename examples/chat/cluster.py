"""nginx, `rondo serve` and the chat servers, on loopback and in a temporary folder."""

import contextlib
import json
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from http.client import HTTPConnection, HTTPMessage
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent

# Both of nginx's workers look at the live file ten times a second.
SETTLE_SECONDS = 0.5


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def wait_for(what: str, condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 30
    while True:
        with contextlib.suppress(ConnectionError):
            if condition():
                return
        if time.monotonic() > deadline:
            sys.exit(f"Gave up waiting for {what}.")
        time.sleep(0.02)


def call(port: int, method: str, path: str, body: str = "",
         cookie: str = "") -> tuple[Any, HTTPMessage]:
    with contextlib.closing(HTTPConnection("127.0.0.1", port, timeout=30)) as connection:
        connection.request(method, path, body, {"Cookie": cookie})
        response = connection.getresponse()
        if response.status != 200:
            raise ConnectionError(f"{method} {path}: {response.status} {response.reason}")
        return json.load(response), response.headers


def spawn(stack: contextlib.ExitStack, *command: object) -> "subprocess.Popen[bytes]":
    process = subprocess.Popen([str(word) for word in command], umask=0o022)
    stack.callback(process.wait)
    stack.callback(process.terminate)
    return process


class Cluster(contextlib.ExitStack):
    """Leaving its `with` stops every process and removes the folder."""

    def __init__(self, build: Path) -> None:
        super().__init__()
        self.build = build
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(prefix="rondo-chat-")))
        self.folder.chmod(0o755)  # under root, nginx's workers run as nobody
        self.port = free_port()
        self.stopped_last = self.enter_context(contextlib.ExitStack())
        self.ports: dict[str, int] = {}
        self.servers: dict[str, subprocess.Popen[bytes]] = {}

    def rondo(self, *words: str) -> str:
        return subprocess.run([self.build / "rondo", *words, "--store", self.folder / "store"],
                              check=True, stdout=subprocess.PIPE, text=True).stdout

    def start(self, names: list[str]) -> None:
        self.rondo("ring", "create", "chat", "--probe", "http", "--probe-path", "/health",
                   "--probe-interval-ms", "100", "--ram-field", "free_mb", "--min-free-ram", "512")
        for name in names:
            self.add_server(name)
        spawn(self, self.build / "rondo", "serve", "--store", self.folder / "store",
              "--listen", f"127.0.0.1:{free_port()}", "--live-dir", self.folder / "live")
        wait_for("rondo serve", (self.folder / "live" / "chat.live").exists)

        module = self.build / "nginx" / "ngx_http_rondo_module.so"
        conf = (HERE / "nginx.conf").read_text()
        conf = conf.replace("@MODULE@", str(module)).replace("@PORT@", str(self.port))
        (self.folder / "nginx.conf").write_text(conf)
        nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
        spawn(self, nginx, "-p", self.folder, "-c", self.folder / "nginx.conf")
        self.wait_for_ring()

    def add_server(self, name: str) -> None:
        port = self.ports[name] = free_port()
        self.servers[name] = spawn(self.stopped_last, sys.executable, HERE / "server.py", name,
                                   port, self.port)
        wait_for(name, lambda: call(port, "GET", "/health"))
        self.rondo("node", "add", "chat", f"127.0.0.1:{port}", "--name", name)

    def wait_for_nginx(self, what: str, condition: Callable[[], object]) -> None:
        wait_for(what, condition)
        time.sleep(SETTLE_SECONDS)

    def wait_for_ring(self) -> None:
        fingerprint = json.loads(self.rondo("ring", "show", "chat", "--json"))["fingerprint"]
        self.wait_for_nginx("nginx to take the ring", lambda: fingerprint == call(
            self.port, "GET", "/chat/nobody")[1]["X-Fingerprint"])

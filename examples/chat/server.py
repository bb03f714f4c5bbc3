"""A tiny chat server. Usage: server.py NAME PORT BALANCER_PORT

It keeps conversations in memory, and copies each to the backups that nginx names.
"""

import contextlib
import json
import sys
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

NAME, PORT, BALANCER_PORT = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])

conversations: dict[str, list[str]] = {}
health = {"free_mb": 4096}


def copy_to(backup: str, path: str, messages: list[str]) -> None:
    """A pin reaches the backup by its name, so no server needs to know another's address."""
    with contextlib.closing(HTTPConnection("127.0.0.1", BALANCER_PORT, timeout=10)) as balancer:
        balancer.request("PUT", path, json.dumps(messages), {"Cookie": f"node={backup}"})
        balancer.getresponse().read()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        """Give the health that `rondo serve` probes for, or a conversation."""
        self.answer(health if self.path == "/health" else self.conversation())

    def do_POST(self) -> None:
        """Add a message."""
        messages = conversations.setdefault(self.path, [])
        messages.append(self.body())
        for backup in self.backups():
            copy_to(backup, self.path, messages)
        self.answer(self.conversation())

    def do_PUT(self) -> None:
        """Take a copy of a conversation, or a pretended amount of free RAM."""
        if self.path == "/health":
            health.update(json.loads(self.body()))
        else:
            conversations[self.path] = json.loads(self.body())
        self.answer({})

    def body(self) -> str:
        return self.rfile.read(int(self.headers.get("Content-Length", 0))).decode(errors="replace")

    def backups(self) -> list[str]:
        return [name for name in self.headers.get("X-Backups", "").split(",") if name]

    def conversation(self) -> object:
        return {"server": NAME, "backups": self.backups(),
                "messages": conversations.get(self.path, [])}

    def answer(self, value: object) -> None:
        body = f"{json.dumps(value)}\n".encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


ThreadingTCPServer(("127.0.0.1", PORT), Handler).serve_forever()

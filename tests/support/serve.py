"""`rondo serve` on loopback, and a client for it."""

import contextlib
import http.client
import itertools
import json
import re
import socket
from urllib.parse import urlencode

from support.programs import RONDO, running, wait_until

_numbers = itertools.count()


class Reply:
    def __init__(self, response):
        self.status = response.status
        self.headers = response.headers
        self.body = response.read()

    @property
    def json(self):
        return json.loads(self.body)


class Events:
    """An open event stream."""

    def __init__(self, connection):
        self.connection = connection
        self.response = connection.getresponse()
        assert self.response.status == 200

    def next(self):
        """The next event's kind and data, or None at the end of the stream."""
        fields = {}
        for line in self.response:
            if line == b"\n" and "event" in fields:
                return fields["event"], json.loads(fields["data"])
            name, _, value = line.decode().rstrip("\n").partition(": ")
            fields[name] = value
        return None

    def until(self, wanted):
        """The data of the next event of that kind."""
        return next(data for kind, data in iter(self.next, None) if kind == wanted)


class Server:
    def __init__(self, process, port, log_path, token):
        self.process = process
        self.port = port
        self.url = f"http://127.0.0.1:{port}"
        self.log_path = log_path
        self.headers = {"Authorization": f"Bearer {token}"} if token else {}

    @property
    def log(self):
        return self.log_path.read_text()

    def connect(self):
        return http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)

    def socket(self):
        return socket.create_connection(("127.0.0.1", self.port), timeout=60)

    def request(self, method, path, body=None, headers=None, **query):
        """Send `body` as it is if it is bytes, and otherwise as JSON."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        with contextlib.closing(self.connect()) as connection:
            connection.request(method, path + (f"?{urlencode(query)}" if query else ""), body,
                               {**self.headers, **(headers or {})})
            return Reply(connection.getresponse())

    def call(self, method, path, body=None, **options):
        """Succeed, and give the reply's JSON."""
        reply = self.request(method, path, body, **options)
        assert reply.status in (200, 204), reply.body
        return reply.json if reply.headers.get_content_type() == "application/json" else None

    def get(self, path, **options):
        return self.call("GET", path, **options)

    def refuses(self, status, error, method, path, body=None, **options):
        """Fail in just that way, and give the message."""
        reply = self.request(method, path, body, **options)
        assert (reply.status, reply.json["error"]) == (status, error), reply.body
        return reply.json["message"]

    def assign(self, ring, key, **query):
        """The identities of a key's primary and backups."""
        nodes = self.get(f"/v1/rings/{ring}/assign", key=key, **query)["nodes"]
        return [node["identity"] for node in nodes]

    def health(self, ring):
        return {node["identity"]: node for node in self.get(f"/v1/rings/{ring}/health")["nodes"]}

    def fingerprint(self, ring):
        return self.request("GET", f"/v1/rings/{ring}").json.get("fingerprint")

    @contextlib.contextmanager
    def events(self):
        with contextlib.closing(self.connect()) as connection:
            connection.request("GET", "/v1/events", headers=self.headers)
            events = Events(connection)
            with events.response:
                yield events


@contextlib.contextmanager
def serving(rondo, *flags, token=None, env=None, prefix=()):
    """Serve the store of `rondo` on a free port. The server must stop cleanly at the end."""
    log_path = rondo.folder / f"serve-{next(_numbers)}.log"
    env = {**rondo.env, "XDG_STATE_HOME": str(rondo.folder / "state"),
           **({"RONDO_TOKEN": token} if token else {}), **(env or {})}
    listen = () if "--listen" in flags else ("--listen", "127.0.0.1:0")
    with log_path.open("w") as log, running([*prefix, RONDO, "serve", *listen, *flags],
                                            stderr=log, env=env, cwd=rondo.folder) as process:
        def port():
            assert process.poll() is None, log_path.read_text()
            return re.search(r"listening on http://\S+:(\d+)\b.*\n", log_path.read_text())

        yield Server(process, int(wait_until(port)[1]), log_path, token)
        killed = process.returncode == -9  # by the test, which has waited for it
    assert killed or process.returncode == 0, log_path.read_text()

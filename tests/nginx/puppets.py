"""Loopback servers that do as a test tells them."""

import contextlib
import http.server
import json
import socketserver
import struct
import threading
import time
from ipaddress import IPv4Address

from support.programs import wait_until


class Background:
    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class PuppetHandler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        puppet = self.server
        puppet.requests.append(self.path)
        if puppet.hang_ups > 0:
            puppet.hang_ups -= 1
            self.close_connection = True
            return
        if "hold" in self.path:
            puppet.release.wait()
        body = json.dumps(dict(self.headers)).encode()
        with contextlib.suppress(OSError):
            self.send_response(puppet.status)
            self.send_header("Content-Length", len(body))
            self.end_headers()
            if "trickle" in self.path:
                self.wfile.write(body[:1])
                puppet.release.wait()
                body = body[1:]
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class Puppet(Background, http.server.ThreadingHTTPServer):
    """Answers with the request's headers. `hold` in a path delays the reply, `trickle` its body."""

    request_queue_size = 256

    def __init__(self):
        super().__init__(("127.0.0.1", 0), PuppetHandler)
        self.address = f"127.0.0.1:{self.server_port}"
        self.status = 200
        self.hang_ups = 0
        self.requests = []
        self.release = threading.Event()

    def server_bind(self):
        socketserver.TCPServer.server_bind(self)  # HTTPServer's own would look its name up
        self.server_port = self.server_address[1]

    def held(self):
        return sum("hold" in path for path in self.requests)

    def __exit__(self, *_):
        self.release.set()
        super().__exit__()


class NameHandler(socketserver.BaseRequestHandler):
    def handle(self):
        query, connection = self.request
        labels, end = [], 12
        while length := query[end]:
            labels.append(query[end + 1:end + 1 + length].decode())
            end += 1 + length
        name = ".".join(labels)
        if name in self.server.silent:
            return
        time.sleep(self.server.delay)
        addresses = self.server.names.get(name, [])
        header = query[:2] + struct.pack(">5H", 0x8180 if addresses else 0x8183,
                                         1, len(addresses), 0, 0)
        records = b"".join(struct.pack(">HHHIH", 0xC00C, 1, 1, 1, 4) + IPv4Address(address).packed
                           for address in addresses)
        connection.sendto(header + query[12:end + 5] + records, self.client_address)


class NameServer(Background, socketserver.ThreadingUDPServer):
    """DNS: A records that last a second."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), NameHandler)
        self.names = {}
        self.silent = set()
        self.delay = 0
        self.directive = f"resolver 127.0.0.1:{self.server_address[1]} ipv6=off;"


class Traffic(contextlib.AbstractContextManager):
    """Clients that go round the keys for the length of a `with`, and keep every reply."""

    def __init__(self, balancer, keys):
        self.replies = []
        self.errors = []
        self.stopping = False
        self.threads = [threading.Thread(target=self.run, args=(client, keys))
                        for _ in range(3) for client in balancer.workers()]

    def run(self, client, keys):
        try:
            while not self.stopping:
                for key in keys:
                    self.replies.append((key, client.get(key)))
        except Exception as error:
            self.errors.append(error)

    def flow(self, count=300):
        goal = len(self.replies) + count
        wait_until(lambda: self.errors or len(self.replies) >= goal)

    def __enter__(self):
        for thread in self.threads:
            thread.start()
        self.flow()
        return self

    def __exit__(self, *_):
        self.flow()
        self.stopping = True
        for thread in self.threads:
            thread.join()
        assert not self.errors
        assert not [reply for _, reply in self.replies if reply.status != 200]

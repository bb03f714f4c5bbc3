"""The real nginx, as a balancer with the module and as plain servers behind it."""

import contextlib
import functools
import http.client
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from support.programs import BUILD, free_port, running, wait_until

NGINX = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin") or "nginx"
MODULE = BUILD / "nginx" / "ngx_http_rondo_module.so"
TROUBLE = re.compile(r".*(\[(alert|crit|emerg)\]|Sanitizer|runtime error).*")

# /NAME/... goes to the upstream NAME; /direct is answered by the balancer itself.
PLAIN_SITE = """
    proxy_http_version 1.1;
    proxy_set_header Connection "";
    location = /direct { add_header X-Worker $pid; return 204; }
"""
SITE = PLAIN_SITE + """
    proxy_set_header X-Node $rondo_node;
    proxy_set_header X-Backups $rondo_backups;
    add_header X-Node $rondo_node always;
    add_header X-Backups $rondo_backups always;
    add_header X-Reason $rondo_reason always;
    add_header X-Fingerprint $rondo_fingerprint always;
    add_header X-Tried $upstream_addr always;
"""


@functools.cache
def sanitizer_runtime():
    """nginx itself is built without sanitizers, so a sanitized module needs theirs preloaded."""
    libraries = subprocess.run(["ldd", MODULE], capture_output=True, text=True).stdout
    return "".join(re.findall(r"=> (\S+/lib[at]san\S+)", libraries))


def module_environment(find_leaks=False):
    assert MODULE.exists(), f"{MODULE} is missing: install nginx-dev, then configure and build"
    preload = sanitizer_runtime() or ("liblsan.so.0" if find_leaks else "")
    options = f"detect_leaks={int(find_leaks)}:exitcode=0"
    return {**os.environ, "LD_PRELOAD": preload, "LSAN_OPTIONS": options,
            "ASAN_OPTIONS": f"{options}:quarantine_size_mb=4:abort_on_error=1"}


def write_conf(folder, main, http_block):
    temp_paths = "".join(f"{kind}_temp_path {folder}/temp;"
                         for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    conf = folder / "nginx.conf"
    conf.write_text(f"""{main}
        {"user root;" if os.geteuid() == 0 else ""}
        daemon off; pid {folder}/pid; error_log stderr notice;
        events {{ worker_connections 1000; }}
        http {{
            {temp_paths}
            access_log off; keepalive_requests 100000000;
            {http_block}
        }}""")
    return [NGINX, "-p", folder, "-c", conf]


class Reply(NamedTuple):
    status: int
    body: str
    node: str
    backups: list
    reason: str
    fingerprint: str
    tried: list
    worker: str


def read_reply(response):
    header = functools.partial(response.getheader, default="")
    return Reply(response.status, response.read().decode(), header("X-Node"),
                 re.findall("[^,]+", header("X-Backups")), header("X-Reason"),
                 header("X-Fingerprint"), re.findall("[^, ]+", header("X-Tried")),
                 header("X-Worker"))


class Client(http.client.HTTPConnection):
    """One connection, and so one worker."""

    def __init__(self, port):
        super().__init__("127.0.0.1", port, timeout=60)

    def send_get(self, key, path="/app", method="GET", **headers):
        self.request(method, f"{path}?key={key}", headers=headers)

    def reply(self):
        return read_reply(self.getresponse())

    def get(self, *args, **options):
        self.send_get(*args, **options)
        return self.reply()


class Balancer:
    """nginx with the module and two workers. Leaving its `with` checks that it stayed sound."""

    def __init__(self, folder, upstreams, site="", find_leaks=False, common=SITE, main=""):
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.port = free_port()
        self.environment = module_environment(find_leaks)
        self.expected_trouble = None
        self.common = common
        self.main = f"load_module {MODULE}; worker_processes 2; {main}"
        self.configure(upstreams, site)

    def configure(self, upstreams, site=""):
        locations = "".join(f"location /{name} {{ proxy_pass http://{name}; }}"
                            for name in re.findall(r"upstream (\w+)", upstreams))
        self.command = write_conf(
            self.folder, self.main, f"""{upstreams}
            server {{ listen 127.0.0.1:{self.port} reuseport;
                {self.common} {locations} {site} }}""")

    def check(self):
        """`nginx -t`."""
        return subprocess.run([*self.command, "-t"], env=self.environment, text=True,
                              capture_output=True, timeout=60)

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            log = stack.enter_context(open(self.folder / "log", "a"))
            try:
                self.master = stack.enter_context(
                    running(self.command, self.port, env=self.environment, stderr=log))
            except AssertionError as error:
                raise AssertionError(self.log) from error
            wait_until(lambda: len(self.worker_pids()) >= 2)
            self.stack = stack.pop_all()
        return self

    def __exit__(self, failure, *_):
        with self.stack:
            if failure is None:
                self.master.send_signal(signal.SIGQUIT)
                self.master.wait(30)
        trouble = [found[0] for found in TROUBLE.finditer(self.log)
                   if not (self.expected_trouble and re.search(self.expected_trouble, found[0]))]
        if failure or trouble:
            print(self.log[-6000:])
        assert not trouble

    @property
    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def worker_pids(self):
        pid = self.master.pid
        return list(map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()))

    def wait_for_workers_after(self, old):
        wait_until(lambda: len(pids := set(self.worker_pids())) == 2 and pids.isdisjoint(old))

    def reload(self):
        old = self.worker_pids()
        self.master.send_signal(signal.SIGHUP)
        self.wait_for_workers_after(old)

    def crash_workers(self):
        """Both are dead before either is replaced."""
        self.expected_trouble = "exited on signal 9"
        old = self.worker_pids()
        self.master.send_signal(signal.SIGSTOP)
        for pid in old:
            os.kill(pid, signal.SIGKILL)
        wait_until(lambda: all(") Z " in Path(f"/proc/{pid}/stat").read_text() for pid in old))
        self.master.send_signal(signal.SIGCONT)
        self.wait_for_workers_after(old)

    def client(self):
        return self.stack.enter_context(contextlib.closing(Client(self.port)))

    def get(self, *args, **options):
        with contextlib.closing(Client(self.port)) as client:
            return client.get(*args, **options)

    def workers(self):
        """A client for each of the two workers."""
        found = {}

        def meet_another():
            client = self.client()
            if found.setdefault(client.get("", "/direct").worker, client) is not client:
                client.close()
            return len(found) == 2

        wait_until(lambda: any(meet_another() for _ in range(10)))
        return list(found.values())

    def wait_for_ring(self, fingerprint):
        for worker in self.workers():
            wait_until(lambda: worker.get("k").fingerprint == fingerprint)
            worker.close()

    def key_of(self, node, path="/app"):
        return next(key for key in range(2000) if self.get(key, path).node == node)

    def placement(self, keys, path="/app"):
        """The Fleet address that answers for each key, asked in bulk over both workers."""
        answers = []
        with contextlib.ExitStack() as stack:
            sockets = [stack.enter_context(contextlib.closing(client)).sock
                       for _ in range(1 if len(keys) < 5000 else 16) for client in self.workers()]
            for start in range(0, len(keys), 100 * len(sockets)):
                batches = [keys[start + 100 * number:start + 100 * (number + 1)]
                           for number in range(len(sockets))]
                for connection, batch in zip(sockets, batches):
                    connection.sendall("".join(f"GET {path}?key={key} HTTP/1.1\r\nHost: t\r\n\r\n"
                                               for key in batch).encode())
                for connection, batch in zip(sockets, batches):
                    answers += read_addresses(connection, len(batch))
        return answers


def read_addresses(connection, count):
    text = b""
    while text.count(b"@\n") < count:
        text += (chunk := connection.recv(1 << 20))
        assert chunk and b"<html>" not in text, text[-400:]
    return re.findall(r"\r\n\r\n(\S+)@\n", text.decode())


def free_ports(count):
    with contextlib.ExitStack() as stack:
        probes = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [probe.getsockname()[1] for probe in probes]


class Fleet(contextlib.ExitStack):
    """One process that listens on several addresses and answers each request with `ADDRESS@`."""

    def __init__(self, folder, count=1, addresses=None, listen="", site=""):
        super().__init__()
        self.addresses = addresses or [f"127.0.0.1:{port}" for port in free_ports(count)]
        self.address = self.addresses[0]
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.command = write_conf(self.folder, "master_process off;", "".join(
            f'server {{ listen {address} {listen}; {site} '
            f'location / {{ return 200 "{address}@\\n"; }} }}' for address in self.addresses))

    def __enter__(self):
        (self.folder / "pid").unlink(missing_ok=True)
        self.process = self.enter_context(running(self.command, stderr=subprocess.DEVNULL))
        wait_until((self.folder / "pid").exists)
        return self

    start = __enter__

    def kill(self):
        self.process.kill()
        self.process.wait()


def server_lines(addresses, parameters=""):
    return "".join(f"server {address} {parameters};" for address in addresses)


def upstream(method, addresses=(), parameters="", name="app"):
    return (f"upstream {name} {{ {method}; {server_lines(addresses, parameters)} "
            "keepalive 200; keepalive_requests 100000000; }")

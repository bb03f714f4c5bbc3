"""Real etcd clusters on loopback."""

import base64
import json
import os
import shutil
import signal
import ssl
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from support.programs import free_port, wait_until


def encode(text):
    return base64.b64encode(text.encode() if isinstance(text, str) else text).decode()


def make_certificate(folder, name, subject, signed_by=None):
    """Write NAME.pem and NAME.key, for 127.0.0.1 if signed and for an authority if not."""
    signing = [] if signed_by is None else [
        "-CA", f"{signed_by}.pem", "-CAkey", f"{signed_by}.key",
        "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(
        ["openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", subject, "-newkey", "ec",
         "-pkeyopt", "ec_paramgen_curve:P-256", "-keyout", f"{name}.key", "-out", f"{name}.pem",
         *signing], cwd=folder, check=True, capture_output=True)
    return folder / f"{name}.pem"


class Cluster:
    """`with Cluster(folder, members=3) as cluster:` runs them, with a leader, until the end.

    With `tls`, members demand a client certificate. `env` is what rondo needs to get in.
    """

    def __init__(self, folder, members=1, tls=False, flags=()):
        self.folder = Path(tempfile.mkdtemp(prefix="etcd-", dir=folder))
        ports = set()
        while len(ports) < 2 * members:
            ports.add(free_port())
        self.ports = [ports.pop() for _ in range(members)]
        self.peers = [f"http://127.0.0.1:{port}" for port in ports]
        self.processes = [None] * members
        self.flags = list(flags)
        self.env = {}
        self.token = None
        self.context = self._secure() if tls else None

    def _secure(self):
        ca = make_certificate(self.folder, "ca", "/CN=rondo tests")
        # With users turned on, the gateway refuses a certificate that has a common name.
        pem = make_certificate(self.folder, "member", "/O=rondo tests", "ca")
        key = pem.with_suffix(".key")
        self.flags += [f"--cert-file={pem}", f"--key-file={key}", f"--trusted-ca-file={ca}",
                       "--client-cert-auth"]
        self.env = {"RONDO_ETCD_CA": str(ca), "RONDO_ETCD_CERT": str(pem),
                    "RONDO_ETCD_KEY": str(key)}
        context = ssl.create_default_context(cafile=ca)
        context.load_cert_chain(pem, key)
        return context

    def __enter__(self):
        try:
            for member in range(len(self.ports)):
                self.start(member)
            self.leader()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *_):
        self.stop()
        for member in range(len(self.ports)):
            shutil.rmtree(self.folder / f"m{member}", ignore_errors=True)

    def url(self, prefix="rondo", first=0):
        """For --store, naming every member from `first` on."""
        ports = self.ports[first:] + self.ports[:first]
        endpoints = ",".join(f"127.0.0.1:{port}" for port in ports)
        return f"{'etcds' if self.context else 'etcd'}://{endpoints}/{prefix}"

    def _address(self, member):
        return f"{'https' if self.context else 'http'}://127.0.0.1:{self.ports[member]}"

    def start(self, member):
        """Start or restart one, on the data it had. leader() waits until the cluster works."""
        everyone = ",".join(f"m{number}={peer}" for number, peer in enumerate(self.peers))
        with open(self.folder / f"m{member}.log", "ab") as log:
            self.processes[member] = subprocess.Popen(
                ["etcd", f"--name=m{member}", f"--data-dir={self.folder}/m{member}",
                 f"--listen-client-urls={self._address(member)}",
                 f"--advertise-client-urls={self._address(member)}",
                 f"--listen-peer-urls={self.peers[member]}",
                 f"--initial-advertise-peer-urls={self.peers[member]}",
                 f"--initial-cluster={everyone}", "--heartbeat-interval=50",
                 "--election-timeout=750", *self.flags],
                stdout=log, stderr=log, env={"PATH": os.environ["PATH"]})

    def kill(self, member):
        if process := self.processes[member]:
            process.kill()
            process.wait()
        self.processes[member] = None

    def freeze(self, member):
        """Make one hang with its connections open, until it is killed."""
        self.processes[member].send_signal(signal.SIGSTOP)

    def stop(self):
        for member in range(len(self.ports)):
            self.kill(member)

    def running(self):
        return [member for member, process in enumerate(self.processes) if process]

    def _post(self, path, request, member=None):
        member = self.running()[0] if member is None else member
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}),
                                             urllib.request.HTTPSHandler(context=self.context))
        post = urllib.request.Request(f"{self._address(member)}/v3/{path}",
                                      json.dumps(request or {}).encode(),
                                      {"Authorization": self.token} if self.token else {})
        return opener.open(post, timeout=10)

    def call(self, path, request=None, member=None):
        with self._post(path, request, member) as reply:
            return json.load(reply)

    def first_messages(self, watch):
        """The line that begins a watch, and the next."""
        with self._post("watch", watch) as stream:
            return stream.readline() + stream.readline()

    def leader(self):
        """Wait until the running members agree on one of them, and give its number."""
        def agreed():
            for member in self.running():
                assert self.processes[member].poll() is None, \
                    (self.folder / f"m{member}.log").read_text()[-2000:]
            try:
                views = {m: self.call("maintenance/status", member=m) for m in self.running()}
            except OSError:
                return None
            leaders = {view.get("leader") for view in views.values()}
            return [m for m, view in views.items() if leaders == {view["header"]["member_id"]}]
        return wait_until(agreed, seconds=60)[0]

    def get(self, key):
        found = self.call("kv/range", {"key": encode(key)}).get("kvs")
        return base64.b64decode(found[0].get("value", "")) if found else None

    def put(self, key, value):
        self.call("kv/put", {"key": encode(key), "value": encode(value)})

    def compact(self):
        """Forget all history."""
        revision = self.call("kv/put", {"key": encode("compacted")})["header"]["revision"]
        self.call("kv/compaction", {"revision": revision, "physical": True})

    def require_login(self, user, password, prefix):
        """Turn users on, with one who may use only the keys under /PREFIX/."""
        for name in ("root", user):
            self.call("auth/user/add", {"name": name, "password": password})
            self.call("auth/role/add", {"name": name})
            self.call("auth/user/grant", {"user": name, "role": name})
        self.call("auth/role/grant", {"name": user, "perm": {
            "permType": "READWRITE", "key": encode(f"/{prefix}/"),
            "range_end": encode(f"/{prefix}0")}})
        self.call("auth/enable")
        self.token = self.call("auth/authenticate", {"name": "root", "password": password})["token"]
        self.env |= {"RONDO_ETCD_USER": user, "RONDO_ETCD_PASSWORD": password}

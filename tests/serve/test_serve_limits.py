"""Limits give a quick, clear refusal, and leave other clients alone."""

import contextlib
import http.client
import os
import re
import select
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from contract import check_reply, checked
from support.programs import wait_until
from support.serve import Reply, serving

RING = "/v1/rings/chat"
ASSIGN = f"{RING}/assign"
POST = f"POST {ASSIGN} HTTP/1.1\r\nHost: localhost\r\n".encode()


def refusal(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    reply = Reply(response)
    check_reply("POST", ASSIGN, reply)
    return reply.status, reply.json["message"]


def open_connections(server):
    metrics = server.request("GET", "/metrics").body
    return int(re.search(rb"\nrondo_http_connections (\d+)", metrics)[1])


def test_a_large_body_is_refused_whether_or_not_it_has_been_sent(rondo, chat):
    with checked(rondo, "--max-body", 1000) as server:
        server.call("POST", ASSIGN, b'{"keys": []}'.ljust(1000))
        for size in 1001, 4 << 20:
            assert "1000 bytes" in server.refuses(413, "limit", "POST", ASSIGN, b" " * size)
        for rest in (b"Content-Length: 99999999999\r\n\r\n",
                     b"Content-Length: 1001\r\nExpect: 100-continue\r\n\r\n",
                     b"Transfer-Encoding: chunked\r\n\r\n3e9\r\n",
                     b"Transfer-Encoding: chunked\r\n\r\n" + b"0" * 200000):
            with server.socket() as client:
                client.sendall(POST + rest)
                status, message = refusal(client)
                assert status == 413 and "--max-body" in message


def test_unfinished_bodies_cannot_fill_the_memory(rondo, chat):
    body = b" " * (60 << 20)
    head = POST + b"Content-Length: %d\r\n\r\n" % (len(body) + 1)
    with serving(rondo, "--max-body", 64 << 20, "--timeout", 120, token="t" * 16) as server, \
            contextlib.ExitStack() as stack:
        clients = [stack.enter_context(server.socket()) for _ in range(5)]
        for client in clients[:4]:
            client.sendall(head + body)
        clients[4].sendall(head + body[:17 << 20])
        refused = select.select(clients, [], [], 60)[0][0]
        assert refusal(refused) == (503, "other requests hold 256 MiB; retry")
        assert len(server.assign("chat", "alice")) == 3
        stack.close()
        wait_until(lambda: open_connections(server) == 1)
        server.call("POST", ASSIGN, b'{"keys": []}'.ljust(17 << 20))


def test_a_large_batch_or_key_is_refused(rondo, chat):
    with checked(rondo, "--max-batch", 5) as server:
        server.call("POST", ASSIGN, {"keys": ["k"] * 5})
        assert "5 keys" in server.refuses(413, "limit", "POST", ASSIGN, {"keys": ["k"] * 6})
        server.refuses(413, "limit", "POST", ASSIGN, b"k\n" * 6,
                       headers={"Content-Type": "text/plain"})
        server.refuses(413, "limit", "POST", ASSIGN, {"keys": ["k" * ((1 << 20) + 1)]})
        server.refuses(400, "invalid", "POST", ASSIGN, {"keys": ["k"]}, replicas=65)
        assert "64 KiB" in server.refuses(400, "invalid", "GET", ASSIGN, key="k" * 70000)


def test_json_that_would_swell_is_refused_before_it_is_parsed(rondo, chat):
    unfinished = b"[" + b"{}," * 2_000_000
    with checked(rondo, "--max-batch", 5) as server:
        for path, words in [(ASSIGN, "5 keys"), (f"{RING}/reports", "5 reports"),
                            (f"{RING}/nodes", "1048576 items")]:
            assert words in server.refuses(413, "limit", "POST", path, unfinished)
        server.call("POST", ASSIGN, {"keys": ['\\",[{,,,,,,\\'] * 5})
        server.call("POST", f"{RING}/reports",
                    [{"node": "a", "free_ram_mb": 1, "failed": False, "in_flight": 1}] * 5)


def test_what_is_not_http_is_refused_and_leaves_no_closed_socket_in_epoll(server):
    def watched():
        texts = "".join(path.read_text() for path in epolls)
        return set(re.findall(r"tfd: +(\d+)", texts))

    process = Path(f"/proc/{server.process.pid}")
    epolls = [process / "fdinfo" / link.name for link in (process / "fd").iterdir()
              if "eventpoll" in os.path.realpath(link)]
    with server.socket() as client:
        client.sendall(b"get alice\r\n")
        assert refusal(client)[0] == 400
        assert client.recv(1) == b""
        # A closed one would make the loop spin for the two seconds that the socket lingers.
        wait_until(lambda: watched() <= set(os.listdir(process / "fd")), seconds=1.5)


def test_one_connection_too_many_is_told_so(rondo, chat):
    with checked(rondo, "--max-connections", 4) as server, contextlib.ExitStack() as stack:
        held = [stack.enter_context(server.socket()) for _ in range(4)]
        for _ in range(50):
            assert "4 connections" in server.refuses(503, "busy", "GET", ASSIGN, key="k")
        held[0].close()
        wait_until(lambda: server.request("GET", ASSIGN, key="k").status == 200)


def test_a_trickled_request_runs_out_of_time_but_an_idle_connection_does_not(rondo, chat):
    with serving(rondo, "--timeout", 0.5) as server, server.events() as events, \
            contextlib.closing(server.connect()) as idle:
        def ask():
            idle.request("GET", "/healthz")
            return Reply(idle.getresponse()).status

        assert ask() == 200
        for start in POST + b"X-Slow: ", POST + b"Content-Length: 100000\r\n\r\n":
            with server.socket() as client:
                client.sendall(start)
                wait_until(lambda: client.send(b"x") and select.select([client], [], [], 0)[0])
                status, message = refusal(client)
                assert status == 408 and "0.5 s" in message
        with server.socket() as silent:
            assert silent.recv(1) == b""
        assert ask() == 200
        rondo("ring", "remove", "chat")
        assert events.until("ring_removed") == {"ring": "chat"}


def test_a_client_that_never_reads_its_reply_is_dropped(rondo, chat):
    body = b"\n" * 1000000
    with serving(rondo, "--timeout", 1, "--max-batch", len(body)) as server, \
            server.socket() as client:
        client.sendall(POST.replace(b"assign", b"assign?replicas=5&reasons=1")
                       + b"Content-Type: text/plain\r\nContent-Length: 1000000\r\n\r\n" + body)
        assert client.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: open_connections(server) == 1)


def test_a_long_balance_test_delays_nothing_and_is_stopped(rondo, chat):
    with checked(rondo, "--timeout", 3) as server, ThreadPoolExecutor(4) as pool:
        tests = [pool.submit(server.refuses, 503, "timeout", "GET", f"{RING}/balance", keys=10**15)
                 for _ in range(4)]
        wait_until(lambda: open_connections(server) == 5)
        server.assign("chat", "alice")
        server.health("chat")
        server.call("DELETE", f"{RING}/nodes/a")
        assert not any(test.done() for test in tests)
        assert all("--timeout" in test.result() for test in tests)


def test_a_long_claim_delays_no_lookup(rondo, chat):
    def lookups_during_a_claim(partitions):
        ring = {"ring": "big", "scheme": "riak", "options": {"partitions": partitions},
                "nodes": [{"address": f"n{i}:1"} for i in range(50)]}
        claim = pool.submit(server.call, "POST", "/v1/rings", ring, dry_run=1)
        answered = 0
        while not claim.done():
            answered += len(server.assign("chat", "alice")) == 3
        assert claim.result()["changed"]
        return answered

    # How large a claim must be to take long depends on the build.
    with serving(rondo) as server, ThreadPoolExecutor(1) as pool:
        assert any(lookups_during_a_claim(1 << bits) > 50 for bits in range(10, 21))


def test_pipelined_requests_and_head_keep_their_places(server):
    requests = [f"GET {RING}", f"HEAD {RING}", "HEAD /v1/events", f"GET {ASSIGN}?key=k", "GET /x"]
    with server.socket() as client, client.makefile("rb") as replies:
        client.sendall("".join(f"{line} HTTP/1.1\r\n\r\n" for line in requests * 20).encode())
        for line in requests * 20:
            assert replies.readline().split()[1] == (b"404" if line == "GET /x" else b"200")
            headers = http.client.parse_headers(replies)
            if line.startswith("GET"):
                assert replies.read(int(headers["Content-Length"])).endswith(b"}\n")


def test_clients_that_leave_early_leave_nothing_behind(server):
    for line in f"GET {RING}", "GET /v1/events", f"GET {RING}/balance", f"DELETE {RING}/nodes/z":
        for _ in range(20):
            with server.socket() as client:
                client.sendall(f"{line} HTTP/1.1\r\n\r\n".encode())
    wait_until(lambda: open_connections(server) == 1, seconds=10)  # before any heartbeat


def test_running_out_of_descriptors_passes(rondo, chat):
    with serving(rondo, prefix=["prlimit", "--nofile=40"]) as server:
        with contextlib.ExitStack() as stack:
            for _ in range(60):
                stack.enter_context(server.socket())
            wait_until(lambda: "cannot accept a connection" in server.log)
        assert len(server.assign("chat", "alice")) == 3

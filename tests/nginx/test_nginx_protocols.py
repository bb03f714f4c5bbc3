"""What nginx does for any upstream, it still does for this one."""

import asyncio
import subprocess

import aiohttp
import pytest
from aiohttp import web

from nginx.rig import Balancer, Fleet, free_ports, server_lines, upstream


def test_connections_are_kept_alive_across_ring_changes(tmp_path, start, ring, fleet):
    server = start(Fleet(tmp_path, site="location /app { return 200 $connection; }"))
    ring.create([server.address])
    balancer = start(Balancer(tmp_path, upstream(ring.directive)))
    client = balancer.client()
    connections = {client.get(key).body for key in range(20)}
    ring.node("add", fleet[0], "--state", "down")
    while (reply := client.get("k")).fingerprint != ring.fingerprint():
        connections.add(reply.body)
    assert connections == {reply.body}


@pytest.mark.parametrize("protocol", ["TLSv1.2", "TLSv1.3"])
def test_tls_upstreams_are_verified_and_their_sessions_resumed(tmp_path, start, protocol):
    pem = tmp_path / "server.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt",
                    "ec_paramgen_curve:P-256", "-nodes", "-subj", "/CN=app", "-keyout",
                    f"{pem}.key", "-out", pem], check=True, capture_output=True)
    servers = start(Fleet(tmp_path, 3, listen="ssl", site=f"""
        ssl_certificate {pem}; ssl_certificate_key {pem}.key; ssl_protocols {protocol};
        location /secure {{ return 200 "$ssl_protocol $ssl_session_reused"; }}"""))
    balancer = start(Balancer(
        tmp_path, f"upstream app {{ rondo $arg_key; {server_lines(servers.addresses)} }}",
        f"""location /secure {{ proxy_pass https://app; proxy_ssl_protocols {protocol};
            proxy_ssl_verify on; proxy_ssl_trusted_certificate {pem}; }}"""))
    client, seen = balancer.client(), set()
    for key in range(60):
        reply = client.get(key, "/secure")
        assert reply.body == f"{protocol} {'r' if reply.node in seen else '.'}"
        seen.add(reply.node)
    assert seen == set(servers.addresses)


def test_a_streamed_reply_arrives_as_it_is_written(tmp_path, start, puppets):
    [puppet] = puppets(1)
    balancer = start(Balancer(tmp_path, upstream("rondo $arg_key", [puppet.address]),
                              "proxy_buffering off;"))
    client = balancer.client()
    client.send_get("k", "/app/trickle")
    response = client.getresponse()
    assert response.read(1) == b"{"
    puppet.release.set()
    assert response.read().endswith(b"}")


def test_a_websocket_outlives_its_nodes_removal(tmp_path, start, ring):
    ports = free_ports(2)
    first, second = (f"127.0.0.1:{port}" for port in ports)
    ring.create([first, second])
    key = ring.key_of(first)
    balancer = start(Balancer(tmp_path, upstream(ring.directive), """
        location /ws { proxy_pass http://app;
            proxy_set_header Upgrade $http_upgrade; proxy_set_header Connection upgrade; }"""))

    async def echo(request):
        if request.path != "/ws":
            return web.Response()
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        async for message in socket:
            await socket.send_json([request.transport.get_extra_info("sockname")[1], message.data])
        return socket

    async def say(socket, text):
        await socket.send_str(text)
        return await socket.receive_json(timeout=30)

    async def story():
        runner = web.ServerRunner(web.Server(echo))
        await runner.setup()
        for port in ports:
            await web.TCPSite(runner, "127.0.0.1", port).start()
        url = f"http://127.0.0.1:{balancer.port}/ws?key={key}"
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as old:
            assert await say(old, "before") == [ports[0], "before"]
            ring.node("remove", first)
            await asyncio.to_thread(balancer.wait_for_ring, ring.fingerprint())
            assert await say(old, "after") == [ports[0], "after"]
            async with session.ws_connect(url) as new:
                assert await say(new, "hello") == [ports[1], "hello"]
        await runner.cleanup()

    asyncio.run(story())


def test_http2_clients_are_routed_alike(tmp_path, start, fleet):
    [port] = free_ports(1)
    balancer = start(Balancer(tmp_path, upstream("rondo $arg_key", fleet) + f"""
        server {{ listen 127.0.0.1:{port} http2; location / {{ proxy_pass http://app; }} }}"""))
    for key in range(5):
        done = subprocess.run(["curl", "-sS", "--noproxy", "*", "--http2-prior-knowledge",
                               f"http://127.0.0.1:{port}/?key={key}"], capture_output=True)
        assert done.stdout.decode() == balancer.get(key).body

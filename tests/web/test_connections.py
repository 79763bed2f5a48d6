import json
import socket
from contextlib import ExitStack, closing, suppress

import psutil
import pytest

from tests.support import wait_until
from tests.support.server import PATIENCE
from tests.web.server import AS_JSON, shouting

POST = b"POST /v1/process HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
STALLS = {
    "silent": b"",
    "half a request line": b"GET /hea",
    "half the headers": POST,
    "idle after a request": b"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n",
    "half a body": POST + b'Content-Length: 99\r\n\r\n{"text"',
    "half a refused body": POST + b"Content-Length: 99999999\r\n\r\n{",
}


def send(server, data):
    client = socket.create_connection(("127.0.0.1", server.port), PATIENCE)
    client.sendall(data)
    return client


def read_until_closed(client):
    received = b""
    with client, suppress(ConnectionError):
        while more := client.recv(65_536):
            received += more
    return received


def warnings(server):
    return [line for line in server.log.splitlines() if json.loads(line)["level"] != "info"]


@pytest.fixture(scope="module")
def hasty():
    with shouting(web__timeout=1, web__max_connections=8) as running:
        yield running


def test_a_client_that_stalls_is_closed_but_one_that_waits_for_its_answer_is_not(hasty, tmp_path):
    gate = tmp_path / "gate"
    with closing(hasty.connect()) as patient:
        patient.request("POST", "/v1/process", json.dumps({"text": f"!wait {gate}"}), AS_JSON)
        clients = {name: send(hasty, data) for name, data in STALLS.items()}
        statuses = [read_until_closed(client)[9:12] for client in clients.values()]
        gate.touch()
        assert patient.getresponse().status == 200
    assert statuses == [b"", b"", b"", b"200", b"408", b"413"]
    assert not warnings(hasty)


def test_a_trickle_of_bytes_earns_no_more_time(hasty):
    def is_closed():
        try:
            client.sendall(b"a")
        except ConnectionError:
            return True

    with send(hasty, POST + b"X-Slow: ") as client:
        assert wait_until(is_closed)


def test_malformed_and_abandoned_requests_leave_the_log_clean(hasty):
    for garbage in (POST + b"no colon\r\n\r\n", POST + b"Transfer-Encoding: chunked\r\n\r\nzz\r\n"):
        assert read_until_closed(send(hasty, garbage))[9:12] == b"400"
    for data in STALLS.values():
        send(hasty, data).close()
    assert hasty.process(text="hi").status == 200
    assert not warnings(hasty)


def test_idle_connections_make_way_and_busy_ones_leave_room_for_probes(tmp_path):
    gate = tmp_path / "gate"
    with shouting(web__timeout=3600, web__max_connections=8) as server, ExitStack() as stack:
        process = psutil.Process(server.child.pid)
        for data in [*STALLS.values()] * 20:
            stack.enter_context(send(server, data))
        assert server.process(text="hi").status == 200
        wait_until(lambda: len(process.net_connections("tcp")) <= 8 + 1)

        def is_full():
            client = stack.enter_context(closing(server.connect()))
            client.request("POST", "/v1/process", json.dumps({"text": f"!wait {gate}"}), AS_JSON)
            return server.get("/openapi.json").status == 429

        wait_until(is_full)
        assert server.get("/healthz").status == 200
        gate.touch()
        wait_until(lambda: server.metric("messages_total") >= 8)
        assert not warnings(server)

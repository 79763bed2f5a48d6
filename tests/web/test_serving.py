import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import pytest

from tests.support import run_cli, wait_until
from tests.web.server import AS_JSON, TOKEN, shouting


@pytest.fixture
def later():
    with ThreadPoolExecutor(4) as pool:
        yield pool.submit


@contextmanager
def worker_held(server, gate):
    """Keep the one worker busy. The request is written first, so it is ahead of all later ones."""
    with closing(server.connect()) as holder:
        holder.request("POST", "/v1/process", json.dumps({"text": f"!wait {gate}"}), AS_JSON)
        server.get("/healthz")
        try:
            yield
        finally:
            gate.touch()
        assert holder.getresponse().status == 200


def queued(server, lane, count):
    wait_until(lambda: server.metric("queue_depth", lane=lane) == count)


def test_health_and_readiness(server):
    assert server.get("/healthz").json == {"alive": True}
    assert server.get("/readyz").json == {"ready": True, "problems": {}}
    assert server.metric("connector_ready", connector="web") == 1


def test_requests_are_counted_by_route(server):
    def counts():
        return [
            server.metric("http_requests_total", route="/v1/process", status="200"),
            server.metric("http_request_seconds_count", route="/v1/process"),
            server.metric("http_requests_total", route="unknown", status="404"),
            server.metric("messages_total", source="web"),
        ]

    before = counts()
    server.process(texts=["a", "b", "c"])
    server.get("/no-such-page")
    assert [now - then for now, then in zip(counts(), before, strict=True)] == [1, 1, 1, 3]


def test_logs_are_json_and_neither_they_nor_metrics_hold_text_or_token(locked):
    secret = "whisper"
    bearer = {"Authorization": f"Bearer {TOKEN}"}
    locked.process(bearer, text=f"!raise {secret}", id=secret)
    locked.process(bearer, **{secret: secret})
    locked.get(f"/v2/check?language=auto&text={secret}&apiKey={TOKEN}")
    locked.get(f"/{secret}")
    assert locked.get(f"/v2/check?apiKey={TOKEN}&text={secret * 2_000}").status == 400
    assert "KeyError" in locked.log
    assert all(json.loads(line)["level"] for line in locked.log.splitlines())
    exposed = locked.log + locked.get("/metrics").text
    assert secret not in exposed
    assert TOKEN not in exposed


def test_a_large_batch_waits_behind_people(server, later, tmp_path):
    second_gate = tmp_path / "second"
    with worker_held(server, tmp_path / "first"):
        batch = later(server.process, texts=[f"!wait {second_gate}"] * 100)
        queued(server, "bulk", 100)
        person = later(server.process, text="hi")
        queued(server, "people", 1)
    try:
        assert person.result(60).json["text"] == "HI"
        assert not batch.done()
    finally:
        second_gate.touch()
    assert len(batch.result().json["results"]) == 100


def test_a_client_that_leaves_costs_no_more_work(server, tmp_path):
    before = server.metric("messages_total")
    with worker_held(server, tmp_path / "gate"):
        with closing(server.connect()) as leaver:
            leaver.request("POST", "/v1/process", json.dumps({"texts": ["a"] * 50}), AS_JSON)
            queued(server, "bulk", 50)
        server.get("/healthz")
    queued(server, "bulk", 0)
    server.process(text="hi")
    assert server.metric("messages_total") == before + 2


def test_a_full_queue_answers_429_and_recovers(later, tmp_path):
    with shouting(engine__queue_size=2) as server:
        with worker_held(server, tmp_path / "gate"):
            waiting = [later(server.process, texts=["a"] * size) for size in (2, 100)]
            queued(server, "people", 2)
            queued(server, "bulk", 100)
            reply = server.process(text="hi")
            assert reply.error == (429, "overloaded")
            assert reply.headers["Retry-After"] == "1"
            assert server.check(text="hi").status == 429
            assert server.process(texts=["a"] * 100).error == (429, "overloaded")
            assert server.metric("rejected_total", source="web") == 102
        assert [request.result().status for request in waiting] == [200, 200]
        assert server.process(text="hi").status == 200


def test_a_text_that_kills_or_stalls_its_worker_fails_alone():
    with shouting(engine__deadline=2) as server:
        assert server.process(text="!die").error == (500, "internal")
        assert server.process(text="!sleep 600").error == (504, "deadline")
        assert server.process(text="hi").json["text"] == "HI"


def test_sigterm_finishes_the_work_in_hand_and_turns_the_rest_away(tmp_path):
    body = b'{"text": "hi"}'
    with shouting() as server, closing(server.connect()) as uploader:
        uploader.request("POST", "/v1/process", body[:5], AS_JSON | {"Content-Length": len(body)})
        with worker_held(server, tmp_path / "gate"):
            server.child.terminate()
            wait_until(lambda: server.get("/readyz").json["problems"] == {"engine": "stopping"})
            assert server.process(text="hi").error == (503, "stopping")
            uploader.send(body[5:])
            assert uploader.getresponse().status == 503
        assert server.child.wait(60) == 0


def test_a_port_in_use_is_one_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        done = run_cli(
            "serve", check=False, web__port=port, pipeline__stages="shout", engine__workers=1
        )
    assert done.returncode
    assert f"port {port} of 127.0.0.1: another program has it" in done.stderr
    assert "Traceback" not in done.stderr

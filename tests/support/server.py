"""`nivaradi serve` in a process of its own, for the tests and the benchmarks."""

import asyncio
import json
import os
import subprocess
import tempfile
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from prometheus_client.parser import text_string_to_metric_families

from tests.support import NIVARADI, environment, forget_settings, free_port, wait_until

PATIENCE = 120


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)

    @property
    def error(self):
        return self.status, self.json["error"]["kind"]


class Server:
    """Settings are given as `kafka__group="a"`. Leaving `with` kills it."""

    def __init__(self, **settings):
        for platform in ("telegram", "discord"):
            assert f"{platform}__token" not in settings or f"{platform}__api_url" in settings
        forget_settings()
        self.port = settings.setdefault("web__port", free_port())
        self.url = f"http://127.0.0.1:{self.port}"
        self._output = tempfile.NamedTemporaryFile()  # noqa: SIM115
        command = [*NIVARADI, "serve", "--config", os.devnull]
        self.child = subprocess.Popen(command, env=environment(**settings), stderr=self._output)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()

    @property
    def log(self):
        return Path(self._output.name).read_text()

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE)

    def request(self, method, path, body=None, headers=None):
        """It sends exactly what it is given."""
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, dict(response.headers), response.read().decode())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def metric(self, name, **labels):
        """The sum of the samples that have this name, less its prefix, and these labels."""
        return sum(
            sample.value
            for family in text_string_to_metric_families(self.get("/metrics").text)
            for sample in family.samples
            if sample.name == f"nivaradi_{name}" and labels.items() <= sample.labels.items()
        )

    def is_ready(self):
        assert self.child.poll() is None, self.log
        with suppress(ConnectionError):
            return self.get("/readyz").status == 200

    async def ready(self):
        await asyncio.to_thread(wait_until, self.is_ready, PATIENCE)
        return self

    async def terminate(self):
        self.child.terminate()
        return await asyncio.to_thread(self.child.wait, PATIENCE)

    def kill(self):
        self.child.kill()
        self.child.wait()

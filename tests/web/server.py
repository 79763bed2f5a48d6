"""`nivaradi serve` in a process of its own, and a client that sends exactly what it is given."""

import json
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from prometheus_client.parser import text_string_to_metric_families

from tests.support import NIVARADI, environment, free_port, wait_until

TOKEN = "s3cret-t0ken"
AS_JSON = {"Content-Type": "application/json"}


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
    def __init__(self, port, child, log_file):
        self.port, self.child, self._log_file = port, child, log_file
        self.url = f"http://127.0.0.1:{port}"

    @property
    def log(self):
        return self._log_file.read_text()

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def request(self, method, path, body=None, headers=None):
        with closing(self.connect()) as connection:
            connection.request(method, path, body, headers or {})
            response = connection.getresponse()
            return Reply(response.status, dict(response.headers), response.read().decode())

    def get(self, path, headers=None):
        return self.request("GET", path, headers=headers)

    def post(self, body, headers=None):
        return self.request("POST", "/v1/process", body, AS_JSON | (headers or {}))

    def process(self, headers=None, **fields):
        return self.post(json.dumps(fields), headers)

    def check(self, headers=None, **form):
        return self.request("POST", "/v2/check", urlencode({"language": "auto"} | form), headers)

    def metric(self, name, **labels):
        families = text_string_to_metric_families(self.get("/metrics").text)
        samples = (sample for family in families for sample in family.samples)
        return sum(
            sample.value
            for sample in samples
            if sample.name == f"nivaradi_{name}" and labels.items() <= sample.labels.items()
        )

    def is_ready(self):
        assert self.child.poll() is None, self.log
        with suppress(ConnectionError):
            return self.get("/readyz").status == 200


@contextmanager
def serving(**settings):
    port = free_port()
    variables = environment(**{"web__port": port, "engine__workers": 1} | settings)
    with (
        tempfile.NamedTemporaryFile() as log,
        subprocess.Popen([*NIVARADI, "serve"], env=variables, stderr=log) as child,
    ):
        try:
            server = Server(port, child, Path(log.name))
            wait_until(server.is_ready, seconds=120)
            yield server
        finally:
            child.terminate()


def shouting(**settings):
    """A server with the test plugin's stages, which start at once and do as they are told."""
    return serving(pipeline__stages="trouble,shout", **settings)

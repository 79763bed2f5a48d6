"""A server with the requests of its two APIs."""

import json
from contextlib import contextmanager
from urllib.parse import urlencode

from tests.support import wait_until
from tests.support.server import PATIENCE, Server

TOKEN = "s3cret-t0ken"
EDITOR_KEY = "key-for-the-add-on-0123"
AS_JSON = {"Content-Type": "application/json"}


class Api(Server):
    def post(self, body, headers=None):
        return self.request("POST", "/v1/process", body, AS_JSON | (headers or {}))

    def process(self, headers=None, **fields):
        return self.post(json.dumps(fields), headers)

    def check(self, headers=None, **form):
        return self.request("POST", "/v2/check", urlencode({"language": "auto"} | form), headers)


@contextmanager
def serving(**settings):
    with Api(**{"engine__workers": 1} | settings) as server:
        wait_until(server.is_ready, PATIENCE)
        yield server


def shouting(**settings):
    """A server with the test plugin's stages, which start at once and do as they are told."""
    return serving(pipeline__stages="trouble,shout", **settings)

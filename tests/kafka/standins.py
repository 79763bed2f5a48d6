"""Stand-ins on loopback for a schema registry and for an OAuth 2.0 token endpoint."""

import json
import threading
import time
from base64 import b64decode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, unquote_plus, urlsplit
from uuid import UUID

from joserfc import jwt
from joserfc.jwk import ECKey

from tests.kafka import PASSWORD

AUDIENCE = "kafka"
CLIENT_SECRET = "pol sambol+1:1"
_KEY = ECKey.generate_key("P-256", {"kid": "test", "use": "sig", "alg": "ES256"})
PUBLIC_KEYS = json.dumps({"keys": [_KEY.as_dict(private=False)]})


def sign_token(lifetime, audience=AUDIENCE):
    now = int(time.time())
    claims = {"sub": "amal", "aud": audience, "iat": now, "exp": now + 1 + lifetime}
    return jwt.encode({"alg": "ES256", "kid": "test"}, claims, _KEY)


class _Handler(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        login = b64decode(self.headers.get("Authorization", "").removeprefix("Basic ")).decode()
        path = [unquote(part) for part in urlsplit(self.path).path.strip("/").split("/")]
        self.server.requests += 1
        if self.server.outage == "hang up":
            return
        status, answer = self.server.outage or self.server.answer(path, login.split(":"), body)
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(answer).encode())

    do_GET = do_POST = respond  # noqa: N815

    def log_message(self, *_):
        pass


class _StandIn(ThreadingHTTPServer):
    """`outage` is a status and a body to give to every request, or "hang up"."""

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        self.requests, self.outage = 0, None
        threading.Thread(target=self.serve_forever, args=[0.02]).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class TokenEndpoint(_StandIn):
    """The scope that a client asks for becomes its token's audience."""

    lifetime = 600

    def answer(self, path, login, body):
        form = dict(parse_qsl(body))
        if [unquote_plus(part) for part in login] != ["nivaradi", CLIENT_SECRET]:
            return 401, {"error": "invalid_client"}
        if form["grant_type"] != "client_credentials":
            return 400, {"error": "unsupported_grant_type"}
        token = sign_token(self.lifetime, form.get("scope", AUDIENCE))
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": self.lifetime}


class Registry(_StandIn):
    """Answers confluent-kafka's client and ours alike. The user `reader` may not register."""

    def __init__(self):
        super().__init__()
        self.schemas, self.subjects = [], {}

    def answer(self, path, login, body):
        if login not in (["amal", PASSWORD], ["reader", PASSWORD]):
            return 401, {"error_code": 401, "message": "Unauthorized"}
        match path:
            case ["schemas", "ids", number]:
                return self._describe(int(number))
            case ["schemas", "guids", guid]:
                return self._describe(UUID(guid).int)
            case ["subjects", subject, "versions", version]:
                return self._describe(self.subjects[subject][int(version) - 1], subject)
            case ["subjects", subject, "versions"]:
                if login[0] == "reader":
                    return 403, {"error_code": 40301, "message": "Forbidden"}
                return self._register(subject, _parse(body))
            case ["subjects", subject] if subject in self.subjects:
                schema = _parse(body)
                known = [n for n in self.subjects[subject] if self.schemas[n - 1] == schema]
                return self._describe(known[0] if known else 0, subject)
        return 404, {"error_code": 40401, "message": "Subject not found"}

    def _register(self, subject, schema):
        versions = self.subjects.setdefault(subject, [])
        if any(self.schemas[n - 1].get("schemaType") != schema.get("schemaType") for n in versions):
            return 409, {"error_code": 409, "message": "Incompatible schema"}
        if schema not in self.schemas:
            self.schemas.append(schema)
        versions.append(self.schemas.index(schema) + 1)
        return self._describe(versions[-1], subject)

    def _describe(self, number, subject=None):
        if not 1 <= number <= len(self.schemas):
            return 404, {"error_code": 40403, "message": "Schema not found"}
        names = {"id": number, "guid": str(UUID(int=number))}
        if subject:
            names |= {"subject": subject, "version": self.subjects[subject].index(number) + 1}
        return 200, self.schemas[number - 1] | names


def _parse(body):
    """The registry leaves out the type of an Avro schema."""
    return {name: value for name, value in json.loads(body).items() if value and value != "AVRO"}

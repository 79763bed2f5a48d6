"""JSON requests to the HTTP services beside a cluster: its schema registry and token endpoint."""

import asyncio
import json
import ssl
from base64 import b64encode
from typing import Any, NamedTuple

import aiohttp

from nivaradi.plugins.kafka.errors import UnavailableError
from nivaradi.plugins.kafka.settings import KafkaSettings


class JsonResponse(NamedTuple):
    status: int
    body: dict[str, Any]
    """Empty if the answer was not a JSON object, as a proxy's error page is not."""


async def request_json(
    settings: KafkaSettings, service: str, method: str, url: str, **options: Any
) -> JsonResponse:
    """Raises `UnavailableError`, naming the service, if there is no answer."""
    # Well inside the connector's own deadline, so that the right service gets the blame.
    timeout = aiohttp.ClientTimeout(total=settings.timeout / 3)
    try:
        tls = await asyncio.to_thread(_tls_context, settings) if url.startswith("https") else True
        async with (
            aiohttp.ClientSession(timeout=timeout) as session,
            # A redirect must not carry the credentials elsewhere.
            session.request(method, url, ssl=tls, allow_redirects=False, **options) as response,
        ):
            content = await response.read()
    except TimeoutError:
        raise UnavailableError(f"{service} does not answer.") from None
    except aiohttp.ClientConnectorCertificateError:
        reason = f"{service} has a certificate that is not trusted (kafka.ca_file)."
        raise UnavailableError(reason) from None
    except aiohttp.ClientError as error:
        raise UnavailableError(f"{service} cannot be reached: {type(error).__name__}.") from None
    try:
        body = json.loads(content)
    except ValueError:
        body = None
    return JsonResponse(response.status, body if isinstance(body, dict) else {})


def basic_auth(username: str, password: str) -> dict[str, str]:
    return {"Authorization": f"Basic {b64encode(f'{username}:{password}'.encode()).decode()}"}


def _tls_context(settings: KafkaSettings) -> ssl.SSLContext:
    """Brokers with a private authority often sit beside a service with a public one."""
    context = ssl.create_default_context()
    if settings.ca_file:
        context.load_verify_locations(settings.ca_file)
    return context

"""A client for Confluent's Schema Registry API, and the framing that names a value's schema."""

import asyncio
import json
from typing import Any, NamedTuple
from urllib.parse import quote
from uuid import UUID

from aiokafka import ConsumerRecord

from nivaradi.plugins.kafka.errors import DeserializationError, UnavailableError
from nivaradi.plugins.kafka.rest import JsonResponse, basic_auth, request_json
from nivaradi.plugins.kafka.settings import KafkaSettings

SCHEMA_HEADER = "__value_schema_id"
"""Where Confluent's serializers can put the frame, in place of the value's start."""

SchemaId = int | UUID

# A frame is a version byte and then the schema's id: a 32-bit number, or a UUID.
_FRAME_LENGTHS = {b"\0": 5, b"\1": 17}
_SCHEMA_NOT_FOUND = 40403
# A replica of the registry hears of a new schema a moment after its leader.
_REPLICATION_SECONDS = 1
_SERVICE = "The schema registry (kafka.registry_url)"


class RegisteredSchema(NamedTuple):
    type: str
    texts: list[str]
    """The schemas that it refers to, each before its users, and then its own."""


def split_frame(record: ConsumerRecord) -> tuple[SchemaId, bytes]:
    """The id of the value's schema, and the value without its frame."""
    in_header = dict(record.headers).get(SCHEMA_HEADER)
    framed = in_header or record.value
    length = _FRAME_LENGTHS.get(framed[:1], 0)
    if not 0 < length <= len(framed):
        reason = "the value does not start with a schema's id (kafka.format)"
        raise DeserializationError("not_framed", reason)
    schema_id = UUID(bytes=framed[1:length]) if framed[0] else int.from_bytes(framed[1:length])
    return schema_id, record.value if in_header else record.value[length:]


def make_frame(schema_id: int) -> bytes:
    return b"\0" + schema_id.to_bytes(4)


class SchemaRegistry:
    """Only the registry's own word that a schema is unknown can fail a record.

    Any other trouble raises `UnavailableError`, which pauses the stream.
    """

    def __init__(self, settings: KafkaSettings) -> None:
        self._settings = settings
        username, password = settings.registry_username, settings.registry_password
        self._auth = (
            basic_auth(username, password.get_secret_value()) if username and password else {}
        )

    async def fetch(self, schema_id: SchemaId) -> RegisteredSchema | None:
        path = f"schemas/{'guids' if isinstance(schema_id, UUID) else 'ids'}/{schema_id}"
        for delay in (0, _REPLICATION_SECONDS):
            await asyncio.sleep(delay)
            response = await self._request("GET", path)
            if response.body.get("error_code") != _SCHEMA_NOT_FOUND:
                texts = await self._with_references(response, set())
                return RegisteredSchema(response.body.get("schemaType", "AVRO"), texts)
        return None

    async def register(self, topic: str, schema_type: str, schema: dict[str, Any]) -> int:
        """The schema's id under the topic's subject. One that is there needs no right to write."""
        subject = f"{topic}-value"
        body = {"schemaType": schema_type, "schema": json.dumps(schema)}
        response = await self._request("POST", f"subjects/{subject}", json=body)
        if response.status == 404:
            response = await self._request("POST", f"subjects/{subject}/versions", json=body)
        if response.status in (409, 422):
            raise UnavailableError(
                f"{_SERVICE} does not take the schema of results under {subject}, which may hold "
                "another. Choose a new topic, or change the subject's compatibility."
            )
        return int(_field(response, "id"))

    async def _with_references(self, response: JsonResponse, seen: set[str]) -> list[str]:
        texts = []
        for reference in response.body.get("references") or []:
            path = (
                f"subjects/{quote(reference['subject'], safe='')}/versions/{reference['version']}"
            )
            if path not in seen:
                seen.add(path)
                # A record outlives the soft deletion of the schemas that it was written with.
                referred = await self._request("GET", path, params={"deleted": "true"})
                texts += await self._with_references(referred, seen)
        return [*texts, _field(response, "schema")]

    async def _request(self, method: str, path: str, **options: Any) -> JsonResponse:
        url = f"{self._settings.registry_url}/{path}"
        return await request_json(
            self._settings, _SERVICE, method, url, headers=self._auth, **options
        )


def _field(response: JsonResponse, name: str) -> Any:
    if response.status in (401, 403):
        raise UnavailableError(
            f"{_SERVICE} refused this user (kafka.registry_username, kafka.registry_password)."
        )
    if response.status != 200 or name not in response.body:
        raise UnavailableError(f"{_SERVICE} gave no {name}, with status {response.status}.")
    return response.body[name]

"""The Avro schema and the JSON Schema of an output record, both derived from `Result`."""

from typing import Any

import msgspec
from msgspec import inspect

from nivaradi.processors import Result

_AVRO_TYPES: dict[type, str] = {
    inspect.NoneType: "null",
    inspect.IntType: "long",
    inspect.FloatType: "double",
    inspect.StrType: "string",
    # A new symbol in an Avro enum would break older readers.
    inspect.EnumType: "string",
}


def avro_schema() -> dict[str, Any]:
    """`input` is JSON text, so that a change to the input's schema never changes this one."""
    schema: dict[str, Any] = _avro_type(inspect.type_info(Result), set())
    schema["fields"].append({"name": "input", "type": ["null", "string"], "default": None})
    return schema | {"namespace": "nivaradi"}


def json_schema() -> dict[str, Any]:
    _, definitions = msgspec.json.schema_components([Result], ref_template="#/definitions/{name}")
    for definition in definitions.values():
        # Each change to a docstring would otherwise register a new version.
        definition.pop("description", None)
        # The registry lets a later version add a field only to a closed object.
        if "properties" in definition:
            definition["additionalProperties"] = False
    schema: dict[str, Any] = definitions.pop("Result")
    schema["properties"]["input"] = {"type": "object"}
    draft = "http://json-schema.org/draft-07/schema#"
    return {"$schema": draft, **schema, "definitions": definitions}


def _avro_type(info: inspect.Type, defined: set[str]) -> Any:
    match info:
        case inspect.StructType(cls=cls) if cls.__name__ in defined:
            return cls.__name__
        case inspect.StructType(cls=cls, fields=fields):
            defined.add(cls.__name__)
            avro_fields = [_avro_field(field, defined) for field in fields]
            return {"type": "record", "name": cls.__name__, "fields": avro_fields}
        case inspect.VarTupleType(item_type=item_type):
            return {"type": "array", "items": _avro_type(item_type, defined)}
        case inspect.UnionType(types=types):
            # A union's default must be of its first type.
            members = [_avro_type(member, defined) for member in types]
            return sorted(members, key=lambda member: member != "null")
    return _AVRO_TYPES[type(info)]


def _avro_field(field: inspect.Field, defined: set[str]) -> dict[str, Any]:
    described = {"name": field.name, "type": _avro_type(field.type, defined)}
    if not field.required:
        described["default"] = msgspec.json.decode(msgspec.json.encode(field.default))
    return described

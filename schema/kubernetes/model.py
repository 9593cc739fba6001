"""Schemas as lib/openapi/schema.h has them, and how OpenAPI documents become them."""

import dataclasses
import json
from collections.abc import Callable
from typing import Any

Json = dict[str, Any]

SCALAR_TYPES = {"string": "STRING", "integer": "INTEGER", "number": "NUMBER", "boolean": "BOOLEAN"}
FORMATS = {"byte": "base64", "date-time": "date-time"}
BOUNDS = {
    "minimum": "MINIMUM", "maximum": "MAXIMUM",
    "minLength": "MIN_SIZE", "minItems": "MIN_SIZE", "minProperties": "MIN_SIZE",
    "maxLength": "MAX_SIZE", "maxItems": "MAX_SIZE", "maxProperties": "MAX_SIZE",
}
UNSUPPORTED = {"anyOf", "not", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}


@dataclasses.dataclass(frozen=True)
class Constraint:
    kind: str
    text: str = ""
    members: tuple[str, ...] = ()
    number: float = 0
    symbol: str = ""  # the operand, as a C name
    message: str = ""  # or as text
    schema: "Schema | None" = None  # or as a schema


@dataclasses.dataclass(eq=False)
class Schema:
    type: str = "ANY"
    flags: frozenset[str] = frozenset()
    default: str | None = None
    element: "Schema | None" = None
    properties: dict[str, "Schema"] = dataclasses.field(default_factory=dict)
    constraints: list[Constraint] = dataclasses.field(default_factory=list)

    def copy(self) -> "Schema":
        return dataclasses.replace(self, properties=dict(self.properties), constraints=list(self.constraints))

    def drop(self, kind: str, text: str = "") -> None:
        self.constraints = [c for c in self.constraints if (c.kind, c.text) != (kind, text)]


def symbol(prefix: str, name: str) -> str:
    return f"{prefix}_{name.upper().replace('-', '_')}"


def type_of(source: Json) -> str:
    if source.get("format") == "int-or-string" or source.get("x-kubernetes-int-or-string"):
        return "INT_OR_STRING"
    if source.get("oneOf") == [{"type": "string"}, {"type": "number"}]:
        return "QUANTITY"
    if source.get("format") == "int32":
        return "INT32"
    return {**SCALAR_TYPES, "object": "OBJECT", "array": "ARRAY"}.get(source.get("type", ""), "ANY")


def constraints_of(source: Json) -> list[Constraint]:
    found = [Constraint("REQUIRED", name) for name in source.get("required", [])]
    found += [Constraint(kind, number=source[key]) for key, kind in BOUNDS.items() if key in source]
    if "enum" in source:
        found.append(Constraint("ENUM", members=tuple(sorted(source["enum"]))))
    if "pattern" in source:
        found.append(Constraint("PATTERN", source["pattern"]))
    if source.get("format") in FORMATS:
        found.append(Constraint("FORMAT", symbol=symbol("FORMAT", FORMATS[source["format"]])))
    if source.get("x-kubernetes-list-type") in ("map", "set"):
        found.append(Constraint("UNIQUE", members=tuple(source.get("x-kubernetes-list-map-keys", []))))
    for rule in source.get("x-kubernetes-validations", []):
        kind = "TRANSITION" if "oldSelf" in rule["rule"] else "EXPRESSION"
        found.append(Constraint(kind, rule["rule"], message=rule.get("message", "")))
    return found


def reference_of(source: Json) -> str | None:
    target: str | None = source.get("allOf", [source])[0].get("$ref")
    return target and target.rpartition("/")[2]


def fill(schema: Schema, source: Json, resolve: Callable[[str], Schema]) -> Schema:
    """Reads `source` into an empty schema, which a definition that contains itself already holds."""
    schema.type = type_of(source)
    if UNSUPPORTED & source.keys() and schema.type != "INT_OR_STRING":
        raise ValueError(f"no compiled-in schema has needed {UNSUPPORTED & source.keys()} yet")
    schema.constraints = constraints_of(source)
    schema.properties = {name: convert(part, resolve) for name, part in source.get("properties", {}).items()}
    if element := source.get("items") or source.get("additionalProperties"):
        schema.element = convert(element, resolve)
    if source.get("x-kubernetes-preserve-unknown-fields") or (
            schema.type in ("ANY", "OBJECT") and not schema.properties and not schema.element):
        schema.flags |= {"OPEN"}
    if source.get("nullable"):
        schema.flags |= {"NULLABLE"}
    default = source.get("default")
    if isinstance(default, (dict, list)):
        schema.flags |= {"ASSIGNED"}
    elif default is not None:
        schema.default = default if isinstance(default, str) else json.dumps(default)
    return schema


def convert(source: Json, resolve: Callable[[str], Schema]) -> Schema:
    name = reference_of(source)
    return resolve(name) if name else fill(Schema(), source, resolve)

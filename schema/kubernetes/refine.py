"""Adds the rules of refinements.yaml, which explains their notation, to schemas."""

import re
from typing import Any

from model import Constraint, Schema, symbol

Rules = dict[str, Any]

FLAGS = ("frozen", "assigned", "extensible")
GROUPS = {"at-least-one": ["AT_LEAST_ONE"], "at-most-one": ["AT_MOST_ONE"],
          "exactly-one": ["AT_LEAST_ONE", "AT_MOST_ONE"]}


def add_bounds(schema: Schema, text: str, kinds: tuple[str, str]) -> None:
    for kind, bound in zip(kinds, text.split("..")):
        if bound:
            schema.constraints.append(Constraint(kind, number=int(bound)))


def add_word(schema: Schema, word: str) -> None:
    name, _, value = word.partition("=")
    members = tuple(value.split("|")) if value else ()
    if re.fullmatch(r"-?\d*\.\.\d*", word):
        add_bounds(schema, word, ("MINIMUM", "MAXIMUM"))
    elif name == "size":
        add_bounds(schema, value, ("MIN_SIZE", "MAX_SIZE"))
    elif name in FLAGS:
        schema.flags |= {name.upper()}
    elif name == "ignored":
        schema.type, schema.constraints = "ANY", []
    elif name == "unassigned":
        schema.flags -= {"ASSIGNED"}
    elif name == "default":
        schema.default = value
    elif name in ("is", "also"):
        if name == "also":
            members += next(known.members for known in schema.constraints if known.kind == "ENUM")
        schema.drop("ENUM")
        schema.constraints.append(Constraint("ENUM", members=tuple(sorted(members))))
    elif name in GROUPS:
        if value == "*":
            members = tuple(key for key, part in schema.properties.items() if part.type == "OBJECT")
        schema.constraints += [Constraint(kind, members=tuple(sorted(members))) for kind in GROUPS[name]]
    elif name == "unique":
        schema.constraints.append(Constraint("UNIQUE", members=members))
    elif name == "pattern":
        schema.constraints.append(Constraint("PATTERN", value))
    elif name == "keys":
        schema.constraints.append(Constraint("KEY_FORMAT", symbol=symbol("FORMAT", value)))
    elif name == "check":
        schema.constraints.append(Constraint("INVARIANT", symbol=symbol("INVARIANT", value)))
    else:
        schema.constraints.append(Constraint("FORMAT", symbol=symbol("FORMAT", word)))


def own_child(schema: Schema, step: str) -> Schema:
    """The schema below `step`, as a copy that only `schema` holds. Conditions grow as they need."""
    child = schema.element if step == "[]" else schema.properties.get(step)
    if child is None and schema.type != "ANY":
        raise KeyError(step)
    child = child.copy() if child else Schema()
    if step == "[]":
        schema.element = child
    else:
        schema.properties[step] = child
    return child


def add_words(schema: Schema, path: str, words: str) -> None:
    parent, step = schema, ""
    for step in re.findall(r"\[\]|[^.\[]+", path):
        parent, schema = schema, own_child(schema, step)
    for word in words.split():
        if word in ("required", "optional", "forbidden"):
            parent.drop("REQUIRED", step)
            if word != "optional":
                parent.constraints.append(Constraint(word.upper(), step))
        else:
            add_word(schema, word)


def refine(schema: Schema, rules: Rules) -> Schema:
    for key, value in rules.items():
        if condition := re.fullmatch(r"(when|unless) (\w+)(?:=(.*))?", key):
            kind, field, values = condition.groups()
            if schema.type != "ANY" and field not in schema.properties:
                raise KeyError(field)
            members = tuple(sorted(values.split("|"))) if values else ()
            schema.constraints.append(Constraint(kind.upper(), field, members, schema=refine(Schema(), value)))
        else:
            add_words(schema, key, value)
    return schema

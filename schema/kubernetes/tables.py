"""Writes schemas as the constant C tables of lib/openapi/schema.h. Equal schemas share a row."""

import textwrap
from collections.abc import Iterable, Sequence

from model import Constraint, Schema

WIDTH = 160


def c_string(text: str) -> str:
    plain = "".join(chr(byte) if 32 <= byte < 127 and chr(byte) not in '"\\?' else f"\\{byte:03o}"
                    for byte in text.encode())
    return f'"{plain}\\0"'


def c_array(declaration: str, rows: Iterable[str]) -> str:
    body = textwrap.fill(" ".join(f"{row}," for row in rows), WIDTH, break_long_words=False,
                         break_on_hyphens=False)
    return f"static const {declaration}[] = {{\n{body.replace(', ', ',')}\n}};\n"


class Runs:
    """A table that is filled with runs of rows. Equal runs are stored once."""

    def __init__(self) -> None:
        self.rows: list[str] = []
        self.starts: dict[tuple[str, ...], int] = {(): 0}

    def span(self, rows: Sequence[str]) -> str:
        if tuple(rows) not in self.starts:
            self.starts[tuple(rows)] = len(self.rows)
            self.rows += rows
        return f"{{{self.starts[tuple(rows)]},{len(rows)}}}"


class Tables:
    def __init__(self) -> None:
        self.offsets = {"": 0}
        self.pool_size = 1
        self.members, self.constraints = Runs(), Runs()
        self.schemas = ["{0}"]  # index 0 means none
        self.by_row: dict[str, int] = {}
        self.by_schema: dict[Schema, int] = {}  # 0 while it is being written

    def text(self, text: str) -> int:
        if text not in self.offsets:
            self.offsets[text] = self.pool_size
            self.pool_size += len(text.encode()) + 1
        return self.offsets[text]

    def constraint(self, constraint: Constraint) -> str:
        members = self.members.span([f"{{{self.text(name)},0}}" for name in constraint.members])
        operand = constraint.symbol or self.schema(constraint.schema) or self.text(constraint.message)
        return f"{{CONSTRAINT_{constraint.kind},{self.text(constraint.text)},{operand},{members},{constraint.number}}}"

    def row(self, schema: Schema) -> str:
        flags = schema.flags | ({"DEFAULTED"} if schema.default is not None else set())
        properties = [f"{{{self.text(name)},{self.schema(part)}}}" for name, part in sorted(schema.properties.items())]
        constraints = [self.constraint(constraint) for constraint in schema.constraints]
        columns = (f"TYPE_{schema.type}", "|".join(f"SCHEMA_{flag}" for flag in sorted(flags)) or 0,
                   self.text(schema.default or ""), self.schema(schema.element),
                   self.members.span(properties), self.constraints.span(constraints))
        return "{" + ",".join(map(str, columns)) + "}"

    def reserve(self) -> int:
        self.schemas.append("")
        return len(self.schemas) - 1

    def schema(self, schema: Schema | None) -> int:
        if schema is None:
            return 0
        if schema not in self.by_schema:
            self.by_schema[schema] = 0
            row = self.row(schema)
            index = self.by_schema[schema] or self.by_row.get(row) or self.reserve()
            self.schemas[index] = row
            self.by_schema[schema] = self.by_row[row] = index
        elif not self.by_schema[schema]:  # it contains itself, so it needs its index early
            self.by_schema[schema] = self.reserve()
        return self.by_schema[schema]

    def write(self) -> str:
        lines = [""]
        for literal in map(c_string, self.offsets):
            if len(lines[-1]) + len(literal) > WIDTH:
                lines.append("")
            lines[-1] += literal
        return ("static const char builtin_pool[] =\n" + "\n".join(lines) + ";\n"
                + c_array("Member builtin_members", self.members.rows)
                + c_array("Constraint builtin_constraints", self.constraints.rows)
                + c_array("Schema builtin_schemas", self.schemas))

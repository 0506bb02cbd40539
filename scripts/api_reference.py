"""Prints docs/api-reference.md from the protos' comments: `buf build proto -o -#format=json | api_reference.py`."""

import json
import sys
from collections.abc import Iterator
from typing import Any

Descriptor = dict[str, Any]
Path = tuple[int, ...]

PACKAGE = ".fovea.v1."
# A comment is filed under the field numbers of descriptor.proto that lead to its subject.
FILE_MESSAGE, FILE_ENUM, FILE_SERVICE = 4, 5, 6
MEMBER, NESTED_MESSAGE, NESTED_ENUM, ONEOF = 2, 3, 4, 8

HEAD = """\
# API reference

The package `fovea.v1`, from the comments in [`proto/fovea/v1/`](../proto/fovea/v1). `scripts/lint` fails if this page
is behind them, and says how to make it again. [The API](api.md) explains what all streams have in common.
"""


def type_link(full_name: str) -> str:
    if not full_name.startswith(PACKAGE):
        return full_name.lstrip(".")
    name = full_name.removeprefix(PACKAGE)
    return f"[{name}](#{name.replace('.', '').lower()})"


def type_of(field: Descriptor) -> str:
    scalar: str = field["type"].removeprefix("TYPE_").lower()
    return type_link(field["typeName"]) if "typeName" in field else scalar


def is_map_entry(message: Descriptor) -> bool:
    return bool(message.get("options", {}).get("mapEntry"))


def declared_type(field: Descriptor, message: Descriptor) -> str:
    for entry in filter(is_map_entry, message.get("nestedType", [])):
        if field.get("typeName", "").endswith(f".{entry['name']}"):
            return "map of " + " to ".join(map(type_of, entry["field"]))
    prefix = "repeated " if field["label"] == "LABEL_REPEATED" else "optional " if field.get("proto3Optional") else ""
    return prefix + type_of(field)


def table(header: list[str], rows: list[list[str]]) -> Iterator[str]:
    if rows:
        lines = ["| " + " | ".join(cell.replace("|", "\\|") for cell in row) + " |" for row in [header, *rows]]
        yield "\n".join([lines[0], "|---" * len(header) + "|", *lines[1:]])


class ProtoFile:
    """Yields the paragraphs of one file's parts."""

    def __init__(self, descriptor: Descriptor) -> None:
        self.descriptor = descriptor
        self.comments = {
            tuple(place["path"]): place.get("leadingComments", "") + place.get("trailingComments", "")
            for place in descriptor["sourceCodeInfo"]["location"]
            if "path" in place
        }

    def comment(self, *path: int) -> str:
        return " ".join(self.comments.get(path, "").split()).replace("<", "&lt;").replace("*", "\\*")

    def services(self) -> Iterator[str]:
        for i, service in enumerate(self.descriptor.get("service", [])):
            yield from (f"### {service['name']}", self.comment(FILE_SERVICE, i))
            rows = [
                [
                    f"`{rpc['name']}`",
                    "stream of " * rpc.get("clientStreaming", False) + type_link(rpc["inputType"]),
                    "stream of " * rpc.get("serverStreaming", False) + type_link(rpc["outputType"]),
                    self.comment(FILE_SERVICE, i, MEMBER, j),
                ]
                for j, rpc in enumerate(service["method"])
            ]
            yield from table(["RPC", "takes", "gives", "notes"], rows)

    def types(self) -> Iterator[str]:
        yield f"## {self.descriptor['name'].rpartition('/')[2]}"
        for i, message in enumerate(self.descriptor.get("messageType", [])):
            yield from self.message(message, "", (FILE_MESSAGE, i))
        for i, enum in enumerate(self.descriptor.get("enumType", [])):
            yield from self.enum(enum, "", (FILE_ENUM, i))

    def message(self, message: Descriptor, scope: str, path: Path) -> Iterator[str]:
        name = scope + message["name"]
        yield from (f"### {name}", self.comment(*path))
        fields = message.get("field", [])
        rows: list[list[str]] = []
        for i, field in enumerate(fields):
            kind, comment = declared_type(field, message), self.comment(*path, MEMBER, i)
            if rows and rows[-1][1] == kind and not comment:  # One comment covers a run of like fields, as x and y.
                rows[-1][0] += f", `{field['name']}`"
            else:
                rows.append([f"`{field['name']}`", kind, comment])
        yield from table(["field", "type", "notes"], rows)
        for i in range(len(message.get("oneofDecl", []))):
            choices = [f"`{field['name']}`" for field in fields if field.get("oneofIndex") == i]
            if len(choices) > 1:
                yield f"At most one of {', '.join(choices)} is set. {self.comment(*path, ONEOF, i)}".strip()
        for i, nested in enumerate(message.get("nestedType", [])):
            if not is_map_entry(nested):
                yield from self.message(nested, f"{name}.", (*path, NESTED_MESSAGE, i))
        for i, enum in enumerate(message.get("enumType", [])):
            yield from self.enum(enum, f"{name}.", (*path, NESTED_ENUM, i))

    def enum(self, enum: Descriptor, scope: str, path: Path) -> Iterator[str]:
        yield from (f"### {scope}{enum['name']}", self.comment(*path))
        rows = [[f"`{value['name']}`", self.comment(*path, MEMBER, i)] for i, value in enumerate(enum["value"])]
        yield from table(["value", "notes"], rows)


def main() -> None:
    descriptors = sorted(json.load(sys.stdin)["file"], key=lambda descriptor: descriptor["name"])
    files = [ProtoFile(descriptor) for descriptor in descriptors if descriptor["name"].startswith("fovea/v1/")]
    paragraphs = ["## Services"]
    paragraphs += [paragraph for file in files for paragraph in file.services()]
    paragraphs += [paragraph for file in files for paragraph in file.types()]
    print(HEAD, "\n\n".join(filter(None, paragraphs)), sep="\n")


if __name__ == "__main__":
    main()

"""Makes the package's two generated files from the protos. Usage: generate.py PROTO_FOLDER

api.binpb holds the descriptors, from which the package makes its Protobuf classes when it is imported. Unlike protoc's
_pb2 modules they work with any version of the Protobuf runtime, whichever compiler wrote them.

messages.py has a dataclass for each message that users see, and a Literal for each enum.
"""

import re
import subprocess
import sys
import textwrap
from collections.abc import Iterator
from pathlib import Path

from google.protobuf.descriptor_pb2 import (
    DescriptorProto,
    EnumDescriptorProto,
    FieldDescriptorProto,
    FileDescriptorProto,
    FileDescriptorSet,
)

PACKAGE = Path(__file__).parent / "src/fovea"
Field = FieldDescriptorProto

# Requests and responses are envelopes that users never see, but for these.
RENAMED = {"GetModelResponse": "ModelDetails", "MemorizeResponse": "Memorized", "UploadResponse": "Upload"}
# The Python types that replace these messages. _from_proto.py converts these.
SUBSTITUTES = {
    "DensityMap": "NDArray[np.float32]",
    "DistanceImage": "NDArray[np.uint8]",
    "Error": "Exception",
    "SaliencyModel": "str | Fusion",
    "google.protobuf.Timestamp": "datetime",
}
# The package takes these in forms of its own, or they only travel inside exported files.
HIDDEN = {"Frame", "RawPixels", "VideoPacket", "PixelFormat", "VideoCodec", "Overload", "HumanGaze", "ScoreItem"}
HIDDEN |= {"ScoreOptions", "OutsideModel", "BallSamples", "MapQuery", "MapAnswers", "StoreMap", "WriteGuard"}
HIDDEN |= {"PredictOptions", "MotorMap", "RankOrderModel", "TrajectoryModel", "Sound"}
SCALARS = {Field.TYPE_BOOL: "bool", Field.TYPE_STRING: "str", Field.TYPE_BYTES: "bytes"}
SCALARS |= {Field.TYPE_FLOAT: "float", Field.TYPE_DOUBLE: "float"}
ZEROS = {"bool": "False", "str": '""', "bytes": 'b""', "float": "0.0", "int": "0"}

HEAD = '''"""The API's messages as plain objects. Generated from proto/ when the package is built; do not edit."""

from __future__ import annotations

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray
'''


def type_of(field: Field) -> str:
    if not field.type_name:
        return SCALARS.get(field.type, "int")
    name = field.type_name.removeprefix(".").removeprefix("fovea.v1.")
    outer, dot, inner = name.partition(".")
    return SUBSTITUTES.get(name, RENAMED.get(outer, outer) + dot + inner)


def declaration(message: DescriptorProto, field: Field) -> str:
    kind = type_of(field)
    for entry in message.nested_type:
        if entry.options.map_entry and kind.endswith(f".{entry.name}"):
            return f"dict[{type_of(entry.field[0])}, {type_of(entry.field[1])}] = field(default_factory=dict)"
    if field.label == Field.LABEL_REPEATED:
        return f"list[{kind}] = field(default_factory=list)"
    if kind == "FrameStatus":  # It heads every answer.
        return "FrameStatus = field(default_factory=lambda: FrameStatus())"
    if (message.name, field.name) == ("FiringMap", "values"):
        return "NDArray[np.uint8] = field(default_factory=lambda: np.zeros((0, 0), np.uint8))"
    if field.type_name or field.HasField("oneof_index"):
        return f"{kind} | None = None"
    return f"{kind} = {ZEROS[kind]}"


class FileWriter:
    def __init__(self, file: FileDescriptorProto) -> None:
        self.comments = {tuple(place.path): place.leading_comments for place in file.source_code_info.location}

    def docstring(self, path: tuple[int, ...]) -> Iterator[str]:
        if words := " ".join(self.comments.get(path, "").split()):
            escaped = re.sub(r'\\|"$', r"\\\g<0>", words)
            yield from textwrap.wrap(f'"""{escaped}"""', 108, break_long_words=False, break_on_hyphens=False)

    def enum(self, enum: EnumDescriptorProto, path: tuple[int, ...]) -> Iterator[str]:
        prefix = enum.value[0].name.removesuffix("UNSPECIFIED")
        words = [repr(value.name.removeprefix(prefix).lower()) for value in enum.value[1:]]
        # An annotation would make one inside a dataclass a field.
        yield f"{enum.name} = Literal[{', '.join(words)}]"
        yield from self.docstring(path)

    def message(self, message: DescriptorProto, path: tuple[int, ...]) -> Iterator[str]:
        body = list(self.docstring(path))
        for place, enum in enumerate(message.enum_type):
            body += self.enum(enum, (*path, DescriptorProto.ENUM_TYPE_FIELD_NUMBER, place))
        for place, nested in enumerate(message.nested_type):
            if not nested.options.map_entry:
                body += self.message(nested, (*path, DescriptorProto.NESTED_TYPE_FIELD_NUMBER, place))
        for place, field in enumerate(message.field):
            body.append(f"{field.name}: {declaration(message, field)}")
            body += self.docstring((*path, DescriptorProto.FIELD_FIELD_NUMBER, place))
        yield from ("", "@dataclass(slots=True)", f"class {RENAMED.get(message.name, message.name)}:")
        yield from (f"    {line}".rstrip() for line in body or ["pass"])


def is_shown(name: str) -> bool:
    return name in RENAMED or not (name in HIDDEN or name in SUBSTITUTES or name.endswith(("Request", "Response")))


def analysis_options(files: FileDescriptorSet) -> Iterator[str]:
    """The keywords of predict() that are named after an analysis, so that a new analysis needs no Python."""
    (options,) = (message for file in files.file for message in file.message_type if message.name == "PredictOptions")
    analyses = {value.name for file in files.file for enum in file.enum_type for value in enum.value}
    yield from ("", "class AnalysisOptions(TypedDict, total=False):")
    for field in options.field:
        if f"ANALYSIS_{field.name.upper()}" in analyses:
            yield f"    {field.name}: {type_of(field)}"


def messages_module(files: FileDescriptorSet) -> str:
    lines, names = [HEAD], []
    for file in (file for file in files.file if file.package == "fovea.v1"):
        writer = FileWriter(file)
        for place, enum in enumerate(file.enum_type):
            if is_shown(enum.name):
                names.append(enum.name)
                lines += ["", *writer.enum(enum, (file.ENUM_TYPE_FIELD_NUMBER, place))]
        for place, message in enumerate(file.message_type):
            if is_shown(message.name):
                names.append(RENAMED.get(message.name, message.name))
                lines += writer.message(message, (file.MESSAGE_TYPE_FIELD_NUMBER, place))
    lines += analysis_options(files)
    return "\n".join([*lines, "", f"RENAMED = {RENAMED!r}", f"__all__ = {sorted(names)!r}", ""])


def generate(protos: Path) -> None:
    descriptors = PACKAGE / "api.binpb"
    sources = sorted(path.relative_to(protos).as_posix() for path in protos.glob("fovea/v1/*.proto"))
    flags = ["-I.", "--include_imports", "--include_source_info", f"--descriptor_set_out={descriptors.absolute()}"]
    subprocess.run([sys.executable, "-m", "grpc_tools.protoc", *flags, *sources], cwd=protos, check=True)
    files = FileDescriptorSet.FromString(descriptors.read_bytes())
    (PACKAGE / "messages.py").write_text(messages_module(files), encoding="utf-8")
    for file in files.file:
        file.ClearField("source_code_info")
    descriptors.write_bytes(files.SerializeToString())


if __name__ == "__main__":
    generate(Path(sys.argv[1]))

"""Edit plans as files. Whether a plan can be rendered is for the renderer to say."""

import json
import os
from pathlib import Path
from typing import Any

from google.protobuf import json_format

from ._api import Message, message_class
from ._from_proto import from_proto, is_repeated
from ._to_proto import with_fields
from .errors import FailedPreconditionError, InvalidArgumentError
from .messages import EditPlan

_VERSION = 1


def save_plan(plan: EditPlan, path: str | os.PathLike[str]) -> None:
    """Writes the file that `fovea reframe --plan` renders."""
    message = with_fields(message_class("PlanEditResponse.Part")(), plan=plan).plan
    message.version = message.version or _VERSION
    try:
        text = _printed(message, "\n") + "\n"
    except ValueError:
        raise InvalidArgumentError("the plan has a number that is NaN or infinite, which JSON cannot hold") from None
    Path(path).write_bytes(text.encode())


def load_plan(path: str | os.PathLike[str]) -> EditPlan:
    """Reads a file that save_plan() or `fovea reframe` wrote, and that a person may have edited."""
    try:
        fields = json.loads(Path(path).read_bytes())
        version = fields.get("version") if isinstance(fields, dict) else None
        if not isinstance(version, int | float) or version < 1:
            raise ValueError("it has no version, so it is not an edit plan")
        if version <= _VERSION:
            plan: EditPlan = from_proto(json_format.ParseDict(fields, message_class("EditPlan")()))
            return plan
    except (ValueError, json_format.ParseError) as error:
        raise InvalidArgumentError(f"{path}: {error}") from None
    raise FailedPreconditionError(
        f"{path}: the plan has format {version}, and this fovea reads up to {_VERSION}; upgrade fovea"
    )


def _printed(message: Message, indent: str) -> str:
    """Laid out as the command line does it: a message that holds no list takes one line."""
    fields = message.DESCRIPTOR.fields
    inner = indent + "  "
    parts = [
        f'"{field.name}": {_value(field, getattr(message, field.name), inner)}'
        for field in fields
        if not field.has_presence or message.HasField(field.name)
    ]
    return "{" + (_lines(parts, indent) if any(map(is_repeated, fields)) else ", ".join(parts)) + "}"


def _value(field: Any, value: Any, indent: str) -> str:
    if is_repeated(field):
        return f"[{_lines([_printed(item, indent + '  ') for item in value], indent)}]"
    if field.message_type:
        return _printed(value, indent)
    plain = field.enum_type.values_by_number[value].name if field.enum_type else value
    return json.dumps(plain, ensure_ascii=False, allow_nan=False)


def _lines(parts: list[str], indent: str) -> str:
    return ",".join(f"{indent}  {part}" for part in parts) + indent

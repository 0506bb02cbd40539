"""The Protobuf classes of the API, made from the descriptors that the build put beside this file."""

import functools
import pkgutil
from typing import Any, NamedTuple, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

Message: TypeAlias = Any
"""A Protobuf message. None leaves the package."""

# A pool of its own, so that a program may also load stubs that it generated from another version of the protos.
_POOL: Any = descriptor_pool.DescriptorPool()
for _file in descriptor_pb2.FileDescriptorSet.FromString(pkgutil.get_data("fovea", "api.binpb") or b"").file:
    _POOL.Add(_file)


class Rpc(NamedTuple):
    path: str
    request: Any
    response: Any


@functools.cache
def message_class(name: str) -> Any:
    return message_factory.GetMessageClass(_POOL.FindMessageTypeByName(f"fovea.v1.{name}"))


@functools.cache
def find_rpc(name: str) -> Rpc:
    """Takes a name such as "GazeService/Predict"."""
    service, method = name.split("/")
    found = _POOL.FindServiceByName(f"fovea.v1.{service}").methods_by_name[method]
    return Rpc(f"/fovea.v1.{name}", *map(message_factory.GetMessageClass, (found.input_type, found.output_type)))


def join(outer: Message, path: str, *parts: bytes | memoryview) -> bytes:
    """Serialises `outer` with `parts`, end to end, as the value of the field at a path such as "frame.pixels.data".

    Protobuf merges a message that occurs twice, so the value can simply follow the rest. Setting the field would copy
    the pixels three times instead of once.
    """
    return b"".join((outer.SerializeToString(), heads(outer.DESCRIPTOR, path, sum(map(len, parts))), *parts))


def heads(descriptor: Any, path: str, size: int) -> bytes:
    """What goes before a value of so many bytes: the number and the length of each field on its path."""
    before = b""
    for key in _keys(descriptor, path):
        before = key + _varint(size + len(before)) + before
    return before


@functools.cache
def _keys(descriptor: Any, path: str) -> list[bytes]:
    """From the innermost field outwards."""
    keys = []
    for name in path.split("."):
        field = descriptor.fields_by_name[name]
        keys.append(_varint(field.number << 3 | 2))
        descriptor = field.message_type
    return keys[::-1]


def _varint(value: int) -> bytes:
    digits = bytearray()
    while value > 127:
        digits.append(value & 127 | 128)
        value >>= 7
    digits.append(value)
    return bytes(digits)

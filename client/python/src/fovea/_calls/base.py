import uuid
from typing import Any, TypeAlias

from .._api import find_rpc
from .._to_proto import with_fields
from .._transport.connection import Connection
from ..messages import Fusion, Memorized, ModelVersion, PointSearch, RememberedPoints

Reference: TypeAlias = str | ModelVersion
"""Such as "name", "name@version" or "name@alias", or a version as a training gave it."""
SaliencyModel: TypeAlias = Reference | Fusion | dict[str, float]
"""A model, a fusion, or the weights of a plain sum of models."""
Points: TypeAlias = Reference | Memorized | RememberedPoints | PointSearch


def write_id(given: str | None) -> str:
    """A write under a request id can be repeated after an outage, and is stored once."""
    return given or str(uuid.uuid4())


def guard(etag: str | None, request_id: str | None) -> dict[str, object]:
    return {"etag": etag, "request_id": write_id(request_id)}


class Calls:
    _connection: Connection

    def _ask(self, rpc_name: str, /, **fields: object) -> Any:
        rpc = find_rpc(rpc_name)
        return self._connection.ask(rpc, with_fields(rpc.request(), **fields).SerializeToString())

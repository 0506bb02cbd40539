from typing import Any, TypeAlias

from .._api import find_rpc
from .._connection import Connection
from .._plain import filled
from ..messages import Fusion, Memorized, ModelVersion, PointSearch, RememberedPoints

Reference: TypeAlias = str | ModelVersion
"""Such as "name", "name@version" or "name@alias", or a version as a training gave it."""
SaliencyModel: TypeAlias = Reference | Fusion | dict[str, float]
"""A model, a fusion, or the weights of a plain sum of models."""
Points: TypeAlias = Reference | Memorized | RememberedPoints | PointSearch


class Calls:
    _connection: Connection

    def _ask(self, rpc_name: str, /, **fields: object) -> Any:
        rpc = find_rpc(rpc_name)
        return self._connection.ask(rpc, filled(rpc.request(), **fields).SerializeToString())

import threading
from collections.abc import Sequence
from typing import Any, Self, TypeAlias

from .._api import find_rpc
from .._from_proto import from_proto
from .._pictures.encode import as_frame, encode
from .._pictures.frame import Picture
from .._to_proto import with_fields
from .._transport.call import open_call
from .._transport.connection import Connection
from ..errors import CancelledError, InvalidArgumentError
from ..messages import (
    CalibrationLead,
    Device,
    HeadState,
    LogPolarSensor,
    MapMethod,
    ModelVersion,
    Motion,
    SaccadeDecision,
)
from .base import Calls, Reference, guard

Pixel: TypeAlias = tuple[float, float]


class MapSession:
    """A stream with a private copy of a motor map. A request that fails changes nothing, and the stream goes on.

    It does not outlive its server, and what it has learned is lost unless it was stored.
    """

    def __init__(self, connection: Connection, rpc_name: str, opening: object) -> None:
        rpc = find_rpc(rpc_name)
        request = with_fields(rpc.request(), open=opening)
        self._request = rpc.request
        self._call, self._opened = connection.retrying(lambda: open_call(connection, rpc, request))
        self._turn = threading.Lock()

    def query(self, targets: Sequence[Pixel], position: Motion) -> list[Motion]:
        """The move that the map would now give for each target, from one position. The map does not learn from it."""
        cases = [{"target": target, "position": position} for target in targets]
        return list(map(from_proto, self._step(query={"cases": cases}).answers.moves))

    def store(
        self,
        name: str | None = None,
        *,
        keep_default: bool = False,
        etag: str | None = None,
        request_id: str | None = None,
    ) -> ModelVersion:
        """Stores the current map as a new version, by default of the name that the stream was opened with."""
        step = {"name": name, "keep_default": keep_default, "guard": guard(etag, request_id)}
        version: ModelVersion = from_proto(self._step(store=step).stored)
        return version

    def close(self) -> None:
        if self._turn.acquire(blocking=False):  # Otherwise a request is under way, and is cancelled.
            self._call.end()
            self._turn.release()
        self._call.cancel()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _step(self, **step: object) -> Any:
        return self._exchange(with_fields(self._request(), **step).SerializeToString())

    def _exchange(self, request: bytes) -> Any:
        with self._turn:
            if not self._call.cancel.alive:
                raise CancelledError("the stream is closed")
            try:
                self._call.send(request)
                response = self._call.expect()
            except BaseException:  # After KeyboardInterrupt, the next request might get this one's answer.
                self._call.cancel()
                raise
        if response.HasField("error"):
            raise from_proto(response.error)
        return response


class Commands(MapSession):
    @property
    def map(self) -> str:
        """As "name@version"."""
        return str(self._opened.map)

    @property
    def device(self) -> Device:
        """With the limits that hold on this stream."""
        device: Device = from_proto(self._opened.device)
        return device

    def decide(
        self, target: Pixel | None, head: HeadState, time_seconds: float, *, is_landing: bool = False
    ) -> SaccadeDecision:
        """The move that centres a target, or why to hold.

        target: its pixel in the view, or None if it is lost.
        time_seconds: when the frame was captured, on the clock of `head.stopped_seconds`.
        is_landing: the target is the still point that the last move aimed at, so the map may learn from the miss.
        """
        seen = {"time_seconds": time_seconds, "target": target, "head": head, "is_landing": is_landing}
        decision: SaccadeDecision = from_proto(self._step(observation=seen).decision)
        return decision


class Calibration(MapSession):
    def look(self, picture: Picture, head: HeadState) -> CalibrationLead:
        """Takes a fovea.Frame with its time of capture. Make the move that comes back, if any, and look again."""
        if as_frame(picture).time_seconds is None:
            raise InvalidArgumentError("give fovea.Frame(picture, time_seconds=...), on the clock of stopped_seconds")
        request = with_fields(self._request(), look={"head": head})
        encoded = encode(picture, self._opened.long_side).within(request, "look.frame")
        lead: CalibrationLead = from_proto(self._exchange(encoded).lead)
        return lead


class SaccadeCalls(Calls):
    def command(self, motor_map: Reference, device: Device | None = None) -> Commands:
        """Opens a stream that turns targets into moves. Describing the device guards against another head's map."""
        return Commands(self._connection, "SaccadeService/Command", {"map": motor_map, "device": device})

    def calibrate(
        self,
        device: Device,
        *,
        name: str | None = None,
        method: MapMethod = "sparse",
        max_corrective: int | None = None,
        seed: int = 0,
        sensor: LogPolarSensor | None = None,
    ) -> Calibration:
        """Opens a stream on which the server leads a head through learning its motor map."""
        opening = {"device": device, "method": method, "max_corrective": max_corrective, "seed": seed}
        return Calibration(self._connection, "SaccadeService/Calibrate", {**opening, "sensor": sensor, "name": name})

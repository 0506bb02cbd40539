from collections.abc import Iterable, Sequence
from typing import Unpack

import numpy as np
from numpy.typing import NDArray

from .._api import find_rpc
from .._from_proto import from_proto
from .._pictures.encode import encode
from .._pictures.frame import Picture, PixelFormat, Source
from .._streams.frame_stream import FrameStream
from .._streams.sources import Streaming
from .._streams.stream import Stream
from .._to_proto import with_fields
from ..errors import InvalidArgumentError
from ..messages import FramePoints, LogPolarSensor, Memorized
from .base import Calls, Points, guard

POINTS_LONG_SIDE = 704


class PointCalls(Calls):
    def memorize(
        self,
        picture: Picture,
        points: Iterable[tuple[float, float] | tuple[float, float, str]] | NDArray[np.floating],
        *,
        name: str | None = None,
        sensor: LogPolarSensor | None = None,
        format: PixelFormat | None = None,
        etag: str | None = None,
        request_id: str | None = None,
    ) -> Memorized:
        """Remembers points of a picture, each (x, y) or (x, y, label). With a name they are stored on the server.

        Give the result to locate(), or to predict() as `remembered`.
        """
        places = list(points)
        if not all(hasattr(place, "__len__") and len(place) in (2, 3) for place in places):
            raise InvalidArgumentError("points takes a list of (x, y) or (x, y, label), even for one point")
        rpc = find_rpc("LocalizationService/Memorize")
        writing = guard(etag, request_id) if name else None
        request = with_fields(rpc.request(), points=places, sensor=sensor, name=name, guard=writing)
        encoded = encode(picture, POINTS_LONG_SIDE, layout=format).within(request, "frame")
        memorized: Memorized = from_proto(self._connection.ask(rpc, encoded))
        return memorized

    def locate(
        self,
        points: Points,
        source: Source | None = None,
        *,
        distance_images: Sequence[int] = (),
        **streaming: Unpack[Streaming],
    ) -> Stream[FramePoints]:
        """Where remembered points are in each frame. A PointSearch also says how to look for them."""
        return FrameStream(source, streaming).open(
            self._connection, "LocalizationService/Locate", search=points, distance_images=distance_images
        )

"""What is done to decoded pictures before they are shown."""

import contextlib
import itertools
from collections.abc import Iterator
from fractions import Fraction

import av
import av.filter

from .headers import Crop
from .timeline import SECOND

Pictures = Iterator[av.VideoFrame]


def progressive(pictures: Pictures) -> Pictures:
    """From the first interlaced picture on, all go through yadif, which leaves the others as they are."""
    for _, alike in itertools.groupby(pictures, _shape):
        for picture in alike:
            # The filter needs three rows and columns. PNG, which is RGB, uses the flag for its order of storage.
            if picture.interlaced_frame and min(picture.width, picture.height) >= 3 and not picture.format.is_rgb:
                yield from _filtered(picture, alike, "yadif", "mode=send_frame:deint=interlaced")  # noqa: B031
            else:
                yield picture


def cropped(pictures: Pictures, crop: Crop | None) -> Pictures:
    return pictures if crop is None else _cropped(pictures, crop)


def _cropped(pictures: Pictures, crop: Crop) -> Pictures:
    for (width, height, layout), alike in itertools.groupby(pictures, _shape):
        if (width, height) != crop.stored:  # Its codec has cropped it already, or it is of another part of the video.
            yield from alike
            continue
        # Packed pixels that share their colour cannot be parted.
        left = crop.left & ~1 if layout in ("yuyv422", "uyvy422", "yvyu422") else crop.left
        window = f"{crop.width}:{crop.height}:{left}:{crop.top}:exact=1"
        yield from _filtered(next(alike), alike, "crop", window)  # noqa: B031


def _shape(picture: av.VideoFrame) -> tuple[int, int, str]:
    return picture.width, picture.height, picture.format.name


def _filtered(first: av.VideoFrame, rest: Pictures, name: str, options: str) -> Pictures:
    graph = av.filter.Graph()
    unit = first.time_base or Fraction(1, SECOND)
    source = graph.add_buffer(width=first.width, height=first.height, format=first.format, time_base=unit)
    graph.link_nodes(source, graph.add(name, options), graph.add("buffersink"))
    graph.configure()
    times: list[tuple[int | None, int]] = []  # A filter may rewrite them.
    for picture in itertools.chain([first], rest, [None]):
        if picture is not None:
            times.append((picture.pts, picture.duration))
            picture.pts = 0
        graph.vpush(picture)
        with contextlib.suppress(av.BlockingIOError, av.EOFError):
            while True:
                result = graph.vpull()
                result.time_base = unit
                result.pts, result.duration = times.pop(0)
                yield result

"""Gradual transitions: those of FFmpeg's `xfade`, and families of others with random shapes and easing."""

from fractions import Fraction

import av
import cv2
import numpy as np

from training.shots.camera import WIDTH, Frames, Times, blend, direction, grid, smear, smooth_step
from training.shots.material import RANDOM, below, between, chance, color, scale_between

SIDES = ("left", "right", "up", "down")
CORNERS = ("tl", "tr", "bl", "br")
# `dissolve` is left out: its noise averages to `fade` when a picture is shrunk.
XFADES = (
    *(f"{kind}{side}" for kind in ("wipe", "slide", "smooth") for side in SIDES),
    *(f"{kind}{corner}" for kind in ("wipe", "diag") for corner in CORNERS),
    *(f"{kind}{way}" for kind in ("circle", "vert", "horz") for way in ("open", "close")),
    *("hlslice", "hrslice", "vuslice", "vdslice"),
    *("fade", "fadeblack", "fadewhite", "fadegrays", "fadefast", "fadeslow", "distance", "pixelize", "hblur") * 2,
    *("circlecrop", "rectcrop", "radial", "squeezeh", "squeezev", "zoomin") * 2,
)


def _xfade(name: str, old: Frames, new: Frames) -> Frames:
    """At twice the size, so that edges are as soft as in a shrunk picture."""
    size, tick = (2 * WIDTH, 2 * old.shape[1]), Fraction(1, 1000)
    graph = av.filter.Graph()
    graph.threads = 1
    shape = f"video_size={size[0]}x{size[1]}:pix_fmt=yuvj444p:time_base=1/1000:frame_rate=1000/1:pixel_aspect=1/1"
    inputs = [graph.add("buffer", shape) for _ in range(2)]
    xfade, sink = graph.add("xfade", f"{name}:duration={len(old) + 1}ms:offset=0"), graph.add("buffersink")
    for pad, source in enumerate(inputs):
        source.link_to(xfade, 0, pad)
    xfade.link_to(sink)
    graph.configure()
    mixed = []
    for tock, i in enumerate([0, *range(len(old))]):  # Its first frame is not mixed yet.
        for source, frames in zip(inputs, (old, new), strict=True):
            planes = np.stack(cv2.split(cv2.resize(cv2.cvtColor(frames[i], cv2.COLOR_BGR2YCrCb), size)))
            frame = av.VideoFrame.from_ndarray(planes, format="yuvj444p")
            frame.pts, frame.time_base = tock, tick
            source.push(frame)
        planes = cv2.merge(list(graph.vpull().to_ndarray()))
        mixed.append(
            cv2.cvtColor(cv2.resize(planes, old.shape[2:0:-1], None, 0, 0, cv2.INTER_AREA), cv2.COLOR_YCrCb2BGR)
        )
    return np.stack(mixed[1:])


def _wipe(old: Frames, new: Frames, shares: Times) -> Frames:
    """Each pixel has its turn."""
    places = grid(old.shape[1])
    along, around = (places * direction()).real, places - complex(*RANDOM.normal(0, 0.1, 2))
    clouds = cv2.resize(RANDOM.random((2 + below(6), 3 + below(9))), old.shape[2:0:-1], None, 0, 0, 2 * below(2))
    kinds = (along, along, abs(along), along * (2 + below(5)) % 1, abs(around), np.angle(around), clouds)
    turns = kinds[below(len(kinds))] * (1 if chance(0.5) else -1)
    turns = ((turns - turns.min()) / np.ptp(turns)).astype(np.float32)
    softness = scale_between(0.012, 0.6)
    fronts = (shares * (1 + softness)).astype(np.float32)
    return blend(old, new, ((fronts[:, None, None] - turns) / softness).clip(0, 1))


def _slide(old: Frames, new: Frames, shares: Times) -> Frames:
    """The new picture pushes the old one out, or covers it, or is uncovered."""
    axis, way = 2 if chance(0.7) else 1, 1 if chance(0.5) else -1
    old_moves, new_moves = ((1, 1), (1, 1), (0, 1), (1, 0))[below(4)]
    length = old.shape[axis]
    steps, unit = shares * length, 1 if axis == 2 else 1j

    def shifted(frames: Frames, offsets: Times) -> Frames:
        matrices = (np.array([[1, 0, z.real], [0, 1, z.imag]]) for z in way * offsets * complex(unit))
        size, border = frames.shape[2:0:-1], cv2.BORDER_REPLICATE
        return np.stack([cv2.warpAffine(*pair, size, borderMode=border) for pair in zip(frames, matrices, strict=True)])

    covered = (steps[:, None] - np.arange(length)[::way]).clip(0, 1).astype(np.float32)
    covered = covered[:, None, :] if axis == 2 else covered[:, :, None]
    mixed = blend(shifted(old, old_moves * steps), shifted(new, new_moves * (steps - length)), covered)
    if old_moves and new_moves and chance(0.2):
        smear(mixed, np.gradient(np.r_[0, steps, length])[1:-1] * complex(unit) * 0.3)
    return mixed


def _dip(old: Frames, new: Frames, shares: Times) -> tuple[Frames, Times]:
    """Through black or a colour, which may last. The change counts as half done when the new picture starts to show."""
    through = (0, 0, 0) if chance(0.6) else (255, 255, 255) if chance(0.75) else color()
    gone = between(0.2, 0.5)
    comes = between(gone, 0.85) if chance(0.6) else gone
    if chance(0.25) and min(through) == 255:  # A white flash hides a cut.
        gone, comes = 1e-3, between(0, 1)
    rise = ((shares - comes) / (1 - comes)).clip(0, 1)
    shown = np.where((shares < comes)[:, None, None, None], old, new)
    flat = np.tile(np.array(through, np.uint8), (*old.shape[:3], 1))
    mixed = blend(flat, shown, np.maximum(1 - shares / gone, rise).astype(np.float32)[:, None, None])
    return mixed, np.where(rise > 0, np.interp(rise, (0, 0.25, 1), (0.35, 0.55, 1)), 0.3 * shares)


def join(old: Frames, new: Frames) -> tuple[Frames, Times, str]:
    """The frames between two shots, how far the change has got on each from 0 to 1, and its name."""
    progress = np.arange(1, len(old) + 1) / (len(old) + 1)
    if chance(0.5):
        name = XFADES[below(len(XFADES))]
        return _xfade(name, old, new), progress, name
    shares = smooth_step(progress) if chance(0.35) else progress
    if chance(0.42):
        return blend(old, new, shares.astype(np.float32)[:, None, None]), progress, "dissolve"
    if chance(0.33):
        return *_dip(old, new, shares), "dip"
    return (_wipe(old, new, shares), progress, "wipe") if chance(0.5) else (_slide(old, new, shares), progress, "slide")

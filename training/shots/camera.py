"""Films one shot: a moving camera looks at a scene, and cut-outs move in front of it.

Frames are an array of BGR bytes by time, row and column. A place in the picture is a complex number, in widths from
the middle.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from training.pictures import Floats, Picture
from training.shots.material import RANDOM, Material, Scene, below, between, chance, color, scale_between

Frames = NDArray[np.uint8]
Times = NDArray[np.float64]
Places = NDArray[np.complex128]

WIDTH = 88  # Of View::k88.


def grid(height: int) -> Places:
    rows, columns = np.mgrid[:height, :WIDTH]
    places: Places = (columns - (WIDTH - 1) / 2 + 1j * (rows - (height - 1) / 2)) / WIDTH
    return places


def direction() -> complex:
    """Mostly to one side."""
    return complex(1j ** (0, 0, 0, 2, 2, 2, 1, 3)[below(8)] * np.exp(1j * RANDOM.normal(0, scale_between(0.02, 0.6))))


def smooth_step(share: Times) -> Times:
    share = share.clip(0, 1)
    return share * share * (3 - 2 * share)


def wander(times: Times, hertz: float) -> Places:
    """A smooth random path whose size is about 1."""
    rates, weights = RANDOM.normal(0, 2 * np.pi * hertz, 5), RANDOM.normal(0, 0.35, (5, 2)) @ (1, 1j)
    path: Places = np.exp(1j * np.outer(times, rates)) @ weights
    return path


def blend(under: Frames, over: Frames, shares: Floats) -> Frames:
    """`shares` of `over`, which broadcast to time, row and column."""
    shares = np.ascontiguousarray(np.broadcast_to(shares, under.shape[:3]), np.float32).reshape(-1, WIDTH)
    tall = (-1, WIDTH, 3)
    mixed: Frames = cv2.blendLinear(under.reshape(tall), over.reshape(tall), 1 - shares, shares).reshape(under.shape)
    return mixed


def smear(frames: Frames, steps: Places) -> None:
    """Motion blur, by each frame's step in pixels."""
    for i in np.flatnonzero(abs(steps) >= 2):
        size = (max(round(abs(steps[i].real)), 1), max(round(abs(steps[i].imag)), 1))
        frames[i] = cv2.blur(frames[i], size)


def _maps(times: Times, height: int, middles: Places, scales: Places, bending: float) -> Floats:
    """For cv2.remap. `bending` makes parts move on their own, as limbs, water and things at other depths do."""
    fields, weights = [np.ones((height, WIDTH)), grid(height)], [middles, scales]
    for _ in range(3 if bending else 0):
        cells = 3 + below(8)
        field = cv2.resize(RANDOM.normal(size=(cells * 2 // 3, cells)), (WIDTH, height), interpolation=cv2.INTER_CUBIC)
        fields.append(np.tanh(field * scale_between(0.7, 4)))
        weights.append(bending * abs(scales) * wander(times, scale_between(0.15, 1.5)))
    places = np.stack(weights, 1).astype(np.complex64) @ np.reshape(fields, (len(fields), -1)).astype(np.complex64)
    maps: Floats = places.view(np.float32).reshape(len(times), height, WIDTH, 2)
    return maps


def _sample(picture: Picture, maps: Floats, border: int) -> Frames:
    if maps[..., 0, 0].size >= 2**15 - 1:  # More rows than cv2.remap takes.
        return np.concatenate([_sample(picture, half, border) for half in np.array_split(maps, 2)])
    tall = cv2.remap(picture, maps.reshape(-1, WIDTH, 2), None, cv2.INTER_LINEAR, borderMode=border)
    frames: Frames = tall.reshape(*maps.shape[:-1], -1)
    return frames


def _path(times: Times, calm: float) -> tuple[Places, Places]:
    """Where the camera looks, and its zoom and roll as one factor."""
    places, logs = np.zeros(len(times), complex), np.zeros(len(times), complex)
    if chance(calm):
        return places, np.exp(logs)
    centred = times - times.mean()
    if chance(0.4):
        places += direction() * scale_between(0.02, 0.7) * centred
    if chance(0.6):
        path = wander(times, scale_between(0.1, 0.6)) * scale_between(0.02, 0.5)
        places += path.real + 0.4j * path.imag
    if chance(0.4):
        places += wander(times, scale_between(1, 4)) * scale_between(0.002, 0.035)
        logs += 1j * wander(times, scale_between(0.2, 1.5)).real * scale_between(0.005, 0.15)
    if chance(0.4):
        logs += wander(times, scale_between(0.05, 0.4)).real * scale_between(0.05, 0.6)
    if chance(0.2):  # A whip pan.
        seconds = between(0.2, 0.9)
        places += direction() * seconds * between(1, 4) * smooth_step((times - between(0, times[-1])) / seconds)
    if chance(0.06):  # A crash zoom.
        logs += between(-0.9, 0.6) * smooth_step((times - between(0, times[-1])) / between(0.25, 0.8))
    return places - places.mean(), np.exp(logs)


def _restless_path(times: Times) -> tuple[Places, Places]:
    """Pans that keep exactly to one axis, as a slide does, or a camera that goes right up to something."""
    places, logs = np.zeros(len(times), complex), np.zeros(len(times), complex)
    if chance(0.4):
        places, scales = _path(times, calm=0)
        return places, scales * np.exp(
            -between(0.5, 1.8) * abs(wander(times, scale_between(0.08, 0.3)).real).clip(0, 1)
        )
    for _ in range(1 + below(2)):
        seconds = scale_between(0.2, 1.5)
        shares = ((times - between(0, times[-1])) / seconds).clip(0, 1)
        way = (1, -1, 1, -1, 1j, -1j)[below(6)] * min(seconds * scale_between(0.6, 5), 2.2)
        places += way * (smooth_step(shares) if chance(0.5) else shares)
    return places - places.mean(), np.exp(logs)


def _background(scene: Scene, times: Times, height: int, restless: bool) -> Frames:
    moves = len(scene.frames) > 1
    rows, columns = scene.frames[0].shape[:2]
    span = min(columns, rows * WIDTH / height) / scale_between(1, 4 if moves else 3)
    places, scales = _restless_path(times) if restless else _path(times, calm=0.45 if moves else 0.2)
    slack = complex((columns - span) * between(-0.5, 0.5), (rows - span * height / WIDTH) * between(-0.5, 0.5))
    middles = complex(columns - 1, rows - 1) / 2 + slack + span * places
    bending = scale_between(0.004, 0.07) if chance(0.15 if moves or restless else 0.55) else 0
    maps = _maps(times, height, middles, span * scales, bending)
    # Mirrors the scene at its edges, which cv2.remap does far more slowly.
    tall, corner = maps.reshape(-1, WIDTH, 2), (columns - 1.01, rows - 1.01, 0, 0)
    cv2.absdiff(cv2.absdiff(abs(tall), corner), corner, tall)
    filter_size = (round(span / WIDTH),) * 2  # Against aliasing.
    if moves:
        # Faster than life, and back and forth.
        speed = scene.rate * (scale_between(1, 3.5) if chance(0.5) else 1)
        last = len(scene.frames) - 1
        indices = abs((below(2 * last) + np.rint(times * speed).astype(int)) % (2 * last) - last)
        sources = (cv2.blur(scene.frames[i], filter_size) if span > 2.5 * WIDTH else scene.frames[i] for i in indices)
        frames = np.stack([_sample(*pair, cv2.BORDER_REFLECT) for pair in zip(sources, maps, strict=True)])
    else:
        frames = _sample(cv2.blur(scene.frames[0], filter_size if span > WIDTH else (1, 1)), maps, cv2.BORDER_REFLECT)
    smear(frames, np.diff(places, prepend=places[0]) * WIDTH * between(0.1, 1))
    return frames


def add_cut_out(
    frames: Frames, times: Times, material: Material, places: Places, size: complex, nearness: Times | float = 1
) -> None:
    """Something from a photograph moves along `places`. `size` is its width and height, in the picture's widths.

    It is enlarged by `nearness`.
    """
    side = 48
    look = material.photograph()
    span = min(round(scale_between(6, 120)), *look.shape[:2])
    top, left = below(look.shape[0] - span + 1), below(look.shape[1] - span + 1)
    look = cv2.resize(look[top : top + span, left : left + span], (side, side), interpolation=cv2.INTER_AREA)
    look = cv2.convertScaleAbs(look, alpha=between(0.05, 0.6) if chance(0.35) else 1)
    if chance(0.05):
        look[:] = color()
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    outline = (1 + 1j) * side / 2 + np.exp(1j * angles) * (17 + 4 * wander(angles, 0.5).real).clip(8, 22)
    shape = cv2.fillPoly(np.zeros((side, side), np.uint8), [outline.view(float).reshape(-1, 2).astype(np.int32)], 255)
    sprite = cv2.GaussianBlur(np.dstack([look, shape]), (0, 0), scale_between(0.4, 1.5))
    pixels = 64 / max(size.real, size.imag, 0.7)  # Of the sprite, to a width of the picture.
    sprite = cv2.resize(sprite, (max(round(size.real * pixels * 1.4), 2), max(round(size.imag * pixels * 1.4), 2)))
    logs = wander(times, scale_between(0.1, 0.8)) * scale_between(0.02, 0.3)
    scales = pixels * np.exp(logs) / nearness
    middles = complex(sprite.shape[1], sprite.shape[0]) / 2 - scales * places
    maps = _maps(
        times, frames.shape[1], middles, scales.astype(complex), scale_between(0.005, 0.06) if chance(0.7) else 0
    )
    layer = _sample(sprite, maps, cv2.BORDER_CONSTANT)
    smear(layer, np.diff(places, prepend=places[0]) * WIDTH * between(0.1, 0.8))
    colors = cv2.cvtColor(layer.reshape(-1, WIDTH, 4), cv2.COLOR_BGRA2BGR)
    frames[:] = blend(frames, colors, layer[..., 3] * np.float32(1 / 255))


def _graded(frames: Frames) -> Frames:
    """Other colours, brightness and contrast, so that a few clips look like many."""
    saturation = 0 if chance(0.05) else scale_between(0.5, 1.5)
    mixing = saturation * np.eye(3)[RANDOM.permutation(3) if chance(0.3) else slice(None)] + (1 - saturation) / 3
    gain = scale_between(0.2, 1) if chance(0.2) else between(0.75, 1.25)
    lift = between(0, max(1 - gain, 0) * 230) if chance(0.3) else between(-15, 10) * gain
    matrix = np.hstack([mixing * gain * RANDOM.normal(1, 0.06, (3, 1)), np.full((3, 1), lift)])
    graded: Frames = cv2.transform(frames.reshape(-1, WIDTH, 3), matrix).reshape(frames.shape)
    return graded


def film_shot(scene: Scene, times: Times, height: int, material: Material, restless: bool) -> Frames:
    frames = _background(scene, times, height, restless)
    for _ in range((1, 1, 2, 3)[below(4)] if chance(0.2 if len(scene.frames) > 1 or restless else 0.55) else 0):
        path = wander(times, scale_between(0.1, 1)) * scale_between(0.03, 0.5)
        places = complex(between(-0.3, 0.3), between(-0.1, 0.2)) + path.real + 0.5j * path.imag
        add_cut_out(frames, times, material, places, scale_between(0.12, 0.7) * complex(1, scale_between(0.7, 2.5)))
    return _graded(frames)

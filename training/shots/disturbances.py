"""What changes much of the picture and is no shot change. Each function alters frames in place."""

import cv2
import numpy as np

from training.shots.camera import WIDTH, Frames, Times, add_cut_out, blend, direction, grid, smooth_step, wander
from training.shots.material import RANDOM, Material, below, between, chance, color, scale_between, write_line


def _relit(frame: Frames, gain: float, lift: float, luma_only: bool) -> Frames:
    if not luma_only:
        lit: Frames = cv2.addWeighted(frame, gain, frame, 0, lift)
        return lit
    planes = cv2.transform(cv2.cvtColor(frame, cv2.COLOR_BGR2YCrCb), np.c_[np.diag([gain, 1, 1]), [lift, 0, 0]])
    lit = cv2.cvtColor(planes, cv2.COLOR_YCrCb2BGR)
    return lit


def flashes(frames: Frames, rate: float) -> None:
    white = between(0.4, 1.2)
    gain, lift = (
        (scale_between(1.4, 5), between(0, 30)),
        (1, between(40, 230)),
        (max(1 - white, 0), 255 * min(white, 1)),
    )[below(3)]
    luma_only, fades, uneven = chance(0.5), chance(0.3), chance(0.25)
    places = grid(frames.shape[1])
    start = 1 + below(len(frames))
    for _ in range(2 + below(5) if chance(0.25) else 1):
        count = 1 + below(max(round(rate * (0.3 if fades else 0.16)), 2))
        if start + count + 1 >= len(frames):
            return
        # A lamp lights what is near it, and a rolling shutter shows the flash in a band of rows.
        spot = abs(places - complex(between(-0.4, 0.4), between(-0.2, 0.2)))
        reach = np.exp(-((spot / between(0.3, 0.9)) ** 2)) if chance(0.6) else places.imag > between(-0.2, 0.1)
        for i in range(count):
            shares = np.float32((reach if uneven else 1) * (1 - i / count if fades else 1))
            lit = _relit(frames[start + i], gain, lift, luma_only)
            frames[start + i] = blend(frames[start + i][None], lit[None], np.asarray(shares))[0]
        start += count + 1 + below(round(rate * 0.4))


def exposure_change(frames: Frames, times: Times) -> None:
    """The iris moves, or lights go on or change their colour."""
    logs = between(-1, 0.9) + RANDOM.normal(0, 0.25 if chance(0.3) else 0.03, 3)
    shares = smooth_step((times - between(times[0], times[-1])) / scale_between(0.02, 1.5))
    if chance(0.25):
        shares = 0.5 * np.sin(times * scale_between(2, 25))
    for frame, share in zip(frames, shares - (shares[-1] if chance(0.5) else 0), strict=True):
        frame[:] = cv2.transform(frame, np.diag(np.exp(logs * share)))


def focus_pull(frames: Frames, times: Times) -> None:
    sigmas = between(0.8, 3) * np.exp(-(((times - between(0, times[-1])) / between(0.15, 0.7)) ** 2))
    for i in np.flatnonzero(sigmas > 0.3):
        frames[i] = cv2.GaussianBlur(frames[i], (0, 0), sigmas[i])


def crossing(frames: Frames, rate: float, material: Material) -> None:
    """Something passes close to the lens, and may hide everything."""
    count = max(round(rate * scale_between(0.25, 1.4)), 4)
    if count + 4 > len(frames):
        return
    start, times, way = 2 + below(len(frames) - count - 3), np.arange(count) / rate, direction()
    along, across = scale_between(0.3, 2), scale_between(0.6, 2.5)
    size = complex(along, across) if abs(way.real) > abs(way.imag) else complex(across, along)
    places = way * np.linspace(-1, 1, count) * (0.6 + 0.75 * along)
    add_cut_out(frames[start : start + count], times, material, places.astype(np.complex128), size)


def loom(frames: Frames, rate: float, material: Material) -> None:
    """Something comes right up to the lens, where it goes out of focus and casts its shadow."""
    times = np.arange(len(frames)) / rate
    near = smooth_step(1.3 - abs(times - between(0.4, 1) * times[-1]) / between(0.8, 2.5))
    places = wander(times, scale_between(0.1, 0.8)) * scale_between(0.05, 0.3)
    size = between(0.25, 0.6) * complex(1, scale_between(0.7, 2.5))
    add_cut_out(frames, times, material, places, size, scale_between(1.5, 5) ** near)
    shade, blur = between(0, 0.95), between(0, 2)
    shadow_places, spots = places + 0.15 * wander(times, 0.3), grid(frames.shape[1])
    for i in np.flatnonzero(near > 0.05):
        frames[i] = cv2.GaussianBlur(frames[i], (0, 0), 0.1 + blur * near[i])
    widths = scale_between(0.15, 0.7) * (0.3 + near)
    across, down = (
        np.exp(-((offsets / widths[:, None]) ** 2)).astype(np.float32)
        for offsets in (
            spots[0].real - shadow_places.real[:, None],
            (spots[:, 0].imag - shadow_places.imag[:, None]) / size.imag * size.real,
        )
    )
    frames[:] = blend(
        frames, np.zeros_like(frames), (down * (shade * near).astype(np.float32)[:, None])[..., None] * across[:, None]
    )


def caption(frames: Frames, rate: float, material: Material, lasting: bool = False) -> None:
    """Text, a banner or an inset picture. Unless it lasts, it pops, fades or is wiped in and out."""
    height = frames.shape[1]
    rows, columns = round(height * between(0.1, 0.4)), round(WIDTH * between(0.2, 1))
    top, left = height - rows - below(4) if chance(0.6) else below(height - rows), below(WIDTH - columns + 1)
    card = np.full((rows * 4, columns * 4, 4), (*color(), 0 if chance(0.4) else 255), np.uint8)
    if chance(0.25):
        card[..., :3], card[..., 3] = cv2.resize(material.photograph(), card.shape[1::-1]), 255
    for line in (0.45, 0.9):
        write_line(card, 4, line * len(card), rows / 14, (*color(), 255))
    layer = np.zeros((height, WIDTH, 4), np.uint8)
    layer[top : top + rows, left : left + columns] = cv2.resize(card, (columns, rows), interpolation=cv2.INTER_AREA)
    first, end = (0, len(frames)) if lasting else sorted((below(len(frames)), below(2 * len(frames))))
    shown = frames[first:end]
    steps = np.arange(1, len(shown) + 1, dtype=np.float32)[:, None, None]
    ramp = 1 if lasting or chance(0.5) else rate * between(0.1, 0.7)
    shares = (np.minimum(steps, end - first + 1 - steps) / ramp).clip(0, 1)
    if chance(0.4):
        shares = shares > np.arange(WIDTH) / WIDTH
    if len(shown):
        cover = (shares * layer[..., 3] / 255).astype(np.float32)
        shown[:] = blend(shown, np.tile(layer[..., :3], (len(shown), 1, 1)), cover)


def disturb(frames: Frames, alone: slice, rate: float, material: Material) -> None:
    """Of one shot. The frames of `alone` are not part of a transition."""
    times = np.arange(len(frames)) / rate
    if chance(0.14):
        exposure_change(frames, times)
    if chance(0.04):
        focus_pull(frames, times)
    if chance(0.2):
        crossing(frames[alone], rate, material)
    if chance(0.3):
        flashes(frames[alone], rate)
    if chance(0.15):
        caption(frames, rate, material)


def add_bars(frames: Frames) -> None:
    height, level = frames.shape[1], 16 if chance(0.2) else 0
    if chance(0.5):
        bar = round(height * between(0.06, 0.18))
        frames[:, :bar] = frames[:, -bar:] = level
    else:
        bar = round(WIDTH * between(0.1, 0.35))
        frames[:, :, :bar] = frames[:, :, -bar:] = level


def add_noise(frames: Frames, deviation: float) -> None:
    """A sensor's changes with each frame, and a codec's only now and then."""
    patterns = RANDOM.normal(0, deviation, (12, *frames.shape[1:3], 1)).round().astype(np.int8).repeat(3, 3)
    lasts = 1 if chance(0.5) else 2 + below(40)
    for i, frame in enumerate(frames):
        frame[:] = cv2.add(frame, patterns[i // lasts % len(patterns)], dtype=cv2.CV_8U)

"""Sound without speech: random chords, tunes, drums and noise."""

import numpy as np
from scipy.signal import lfilter

from training.pictures import Floats

RATE = 16_000


def _noise(random: np.random.Generator, samples: int, dullness: float) -> Floats:
    noise: Floats = lfilter([1], [1, -dullness], random.normal(size=samples))
    return noise / float(noise.std())


def _voice(random: np.random.Generator, samples: int, beat: int) -> Floats:
    """One instrument, which plays on the beat."""
    length, decay = int(beat * random.choice([0.5, 1, 2, 4])), np.exp(random.uniform(-1, 3))
    time = np.arange(length) / RATE
    envelope = np.exp(-decay * time) * np.minimum(time / random.choice([0.003, 0.03, 0.15]), 1)
    phases = np.linspace(0, 2 * np.pi, 256, endpoint=False)
    overtones = random.random(10) / np.arange(1, 11) ** random.uniform(0.5, 2.5)
    wave = overtones @ np.sin(np.outer(np.arange(1, 11), phases))
    lowest, is_drum, dullness = 55 * 2 ** random.uniform(0, 3.3), random.random() < 0.3, random.uniform(-0.5, 0.98)
    notes = []
    for _ in range(samples // length + 1):
        pitch = lowest * 2 ** (random.integers(13) / 12)
        note = wave[(time * pitch * 256).astype(int) % 256]
        if is_drum:
            note = _noise(random, length, dullness) * np.exp(-15 * time)
        notes.append(note * envelope * (random.random() < 0.9))
    sound: Floats = np.concatenate(notes)[:samples]
    return sound / float(sound.std() + 1e-6)


def compose(random: np.random.Generator, seconds: float) -> Floats:
    samples, beat = int(seconds * RATE), int(RATE * random.uniform(0.25, 0.7))
    swell = np.exp(np.interp(np.arange(samples), np.linspace(0, samples, 8), random.normal(0, 0.5, 8)))
    sound = _noise(random, samples, random.uniform(0, 0.99)) * swell * 10 ** random.uniform(-2.5, -0.7)
    for _ in range(random.integers(6)):
        sound += _voice(random, samples, beat) * random.uniform(0.3, 1)
    result: Floats = sound * 0.3 / np.abs(sound).max()
    return result

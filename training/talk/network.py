"""The talk network, as src/talk/talk_network.cc runs it. Tensors are by example, tick and channel."""

from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

from training import dense

CUES = 27
SIGNED = 14
BANDS = 12
TAPS = 4
MOST_LAG = 5
USUAL_LAG, LAG_SPREAD = 1.0, 1.2  # Ticks. The training clips' sound is from 0 to 2 late.
EMBEDDING = 6
NATS = 0.2  # Of evidence, for each unit of the embeddings' product.
NOBODY = -30.0  # As evidence, it stands for a face that is not there.
UNHEARD = 0.25  # The `talking` of lips that talk, while the sound is of something else.


@cache
def _decay(ticks: int, kept: float) -> Tensor:
    ages = torch.arange(ticks)[:, None] - torch.arange(ticks)
    return torch.where(ages >= 0, kept**ages, 0) * (kept**ages > 1e-8)


def running_sum(values: Tensor, kept: float) -> Tensor:
    return _decay(values.shape[1], kept) @ values


def running_mean(values: Tensor, kept: float) -> Tensor:
    return running_sum(values, kept) / _decay(values.shape[1], kept).sum(1, keepdim=True)


def earlier(values: Tensor, ticks: int) -> Tensor:
    return functional.pad(values, (0, 0, ticks, -ticks))


def mouth_inputs(cues: Tensor) -> tuple[Tensor, Tensor]:
    """What the embedding and the judge get. The cues start with `frame_ticks`."""
    signed = cues[..., 1 : 1 + SIGNED]
    moves = 2 * torch.tanh(signed / (running_mean(signed**2, 0.96) + 6e-4).sqrt() / 2)
    amounts = (torch.cat([cues, signed - earlier(signed, 1)], 2).abs() + 0.01).log() + 3
    unsigned = amounts[..., 1 + SIGNED : 1 + CUES]
    changes = torch.cat([moves, 1.5 * (unsigned - running_mean(unsigned, 0.85))], 2)
    return changes, torch.cat([amounts, moves * earlier(moves, 1), moves * earlier(moves, 3)], 2)


def sound_inputs(powers: Tensor) -> tuple[Tensor, Tensor]:
    """Likewise, from two rows of bands a tick. Loudness does not matter."""
    level = running_mean(powers.flatten(2).mean(2, keepdim=True), 0.98) + 1e-10
    logs = (powers + 1e-3 * level[..., None]).log()
    changes = (logs - running_mean(logs.mean(2), 0.7)[:, :, None]).flatten(2) / 2
    return changes, torch.cat([changes, changes.abs(), (logs.mean(2) - level.log()) / 4], 2)


def with_taps(values: Tensor) -> Tensor:
    """Those of the last few ticks, the latest first."""
    return torch.cat([earlier(values, age) for age in range(TAPS)], 2)


class Judge(nn.Module):
    """A logit, from running means over three spans of what it sees in each tick."""

    def __init__(self, inputs: int, hidden: int = 16) -> None:
        super().__init__()
        self.first, self.middle, self.last = nn.Linear(inputs, hidden), nn.Linear(3 * hidden + 1, 16), nn.Linear(16, 1)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.first(inputs).relu()
        youth = 0.85 ** torch.arange(1, inputs.shape[1] + 1).expand(len(inputs), -1)[..., None]
        means = [running_mean(hidden, kept) for kept in (0.75, 0.91, 0.97)]
        return self.last(self.middle(torch.cat([*means, youth], 2)).relu())[..., 0]


def agreement(mouth: Tensor, sound: Tensor) -> Tensor:
    """How well two embeddings have agreed lately and for long, at the lags that are likely by then: -1 to 1."""
    lags = range(-MOST_LAG, MOST_LAG + 1)
    products = torch.stack([(earlier(mouth, max(lag, 0)) * earlier(sound, max(-lag, 0))).sum(2) for lag in lags], 2)
    prior = (-(((torch.tensor(lags) - USUAL_LAG) / LAG_SPREAD) ** 2) / 2).exp() + 0.02
    evidence = running_sum(products, 0.98) * NATS + (prior / prior.sum()).log()
    lately = (evidence.softmax(2) * running_sum(products, 0.92)).sum(2) * NATS
    return torch.stack([lately / 3, evidence.logsumexp(2) / 6], 2).tanh()


class Mix(nn.Module):
    """`talking` with sound, from the evidence of a scene's faces along the first axis.

    The voice is one face's, or nobody's. Lips that may be talking at all are about equally able to have made it, so
    between those the agreement decides.
    """

    def __init__(self) -> None:
        super().__init__()
        self.able, self.claim = nn.Linear(1, 1), nn.Linear(3, 1)
        for layer in (self.able, self.claim):
            nn.init.ones_(layer.weight)

    def forward(self, evidence: Tensor) -> Tensor:
        able = self.able(evidence[..., :1]).sigmoid()
        claims = able * self.claim(evidence[..., 1:]).exp()
        heard = able * claims / (1 + claims.sum(0))
        return (UNHEARD * evidence[..., :1].sigmoid() + (1 - UNHEARD) * heard)[..., 0]


class Talk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lips, self.speech = Judge(1 + CUES + 3 * SIGNED), Judge(5 * BANDS)
        # The embeddings of a mouth and of its own voice have a large product.
        self.mouth, self.sound = nn.Linear(TAPS * CUES, EMBEDDING), nn.Linear(TAPS * 2 * BANDS, EMBEDDING)
        self.mix = Mix()

    def evidence(self, cues: Tensor, powers: Tensor) -> Tensor:
        """The lips' logit, the chance of speech, and the two agreements."""
        (moves, seen), (changes, heard) = mouth_inputs(cues), sound_inputs(powers)
        judged = torch.stack([self.lips(seen), self.speech(heard).sigmoid()], 2)
        mouth, sound = self.mouth(with_taps(moves)).tanh(), self.sound(with_taps(changes)).tanh()
        return torch.cat([judged, agreement(mouth, sound)], 2)

    def save(self, path: Path) -> None:
        dense.write(path, [layer for layer in self.modules() if isinstance(layer, nn.Linear)])

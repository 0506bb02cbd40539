"""The talk network, as src/talk/talk_network.cc runs it. Tensors are by example, tick and channel."""

import struct
from functools import cache
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn import functional

CUES = 27
SIGNED = 14
BANDS = 12
TAPS = 4
MOST_LAG = 5
USUAL_LAG, LAG_SPREAD = 1.0, 1.2  # Ticks. The training clips' sound is from 0 to 2 late.
EMBEDDING = 6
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
    amounts = torch.cat([cues, signed - earlier(signed, 1)], 2).abs()
    return moves, torch.cat([(amounts + 0.01).log() + 3, moves * earlier(moves, 1), moves * earlier(moves, 3)], 2)


def sound_inputs(powers: Tensor) -> tuple[Tensor, Tensor]:
    """Likewise, from two rows of bands a tick. Loudness does not matter."""
    level = running_mean(powers.flatten(2).mean(2, keepdim=True), 0.98) + 1e-10
    logs = (powers + 1e-3 * level[..., None]).log()
    changes = (logs - running_mean(logs.mean(2), 0.7)[:, :, None]).flatten(2) / 2
    return changes, torch.cat([changes, changes.abs(), (logs.mean(2) - level.log()) / 4], 2)


class Embedding(nn.Module):
    """Of the last few ticks. Those of a mouth and of its own voice have a large product."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(TAPS * inputs, hidden), nn.Linear(hidden, EMBEDDING)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.first(torch.cat([earlier(inputs, age) for age in range(TAPS)], 2)).relu()
        return self.last(functional.dropout(hidden, 0.1, self.training)).tanh()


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
    evidence = running_sum(products, 0.98) * 0.2 + (prior / prior.sum()).log()
    lately = (evidence.softmax(2) * running_sum(products, 0.92)).sum(2) * 0.2
    return torch.stack([lately / 3, evidence.logsumexp(2) / 6], 2).tanh()


class Talk(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.lips, self.speech = Judge(1 + CUES + 3 * SIGNED), Judge(5 * BANDS)
        self.mouth, self.sound = Embedding(SIGNED, 24), Embedding(2 * BANDS, 32)
        self.mix = nn.Linear(4, 1)

    def evidence(self, cues: Tensor, powers: Tensor) -> Tensor:
        """The lips' logit, the chance of speech, and the two agreements."""
        (moves, seen), (changes, heard) = mouth_inputs(cues), sound_inputs(powers)
        judged = torch.stack([self.lips(seen), self.speech(heard).sigmoid()], 2)
        return torch.cat([judged, agreement(self.mouth(moves), self.sound(changes))], 2)

    def talking(self, evidence: Tensor, rival: Tensor) -> Tensor:
        """With sound. `rival` is the evidence of another face, which may be the one that is heard."""
        claim = rival[..., :1].sigmoid() * (rival[..., 3:] - evidence[..., 3:]).relu()
        heard = self.mix(torch.cat([evidence[..., 1:], claim], 2))[..., 0].sigmoid()
        return evidence[..., 0].sigmoid() * (UNHEARD + (1 - UNHEARD) * heard)

    def save(self, path: Path) -> None:
        """Each layer's numbers of outputs and inputs as int32, and then its weights and biases as float32."""
        layers = [layer for layer in self.modules() if isinstance(layer, nn.Linear)]
        path.write_bytes(
            b"".join(
                struct.pack("<2i", *layer.weight.shape)
                + torch.cat([layer.weight.flatten(), layer.bias]).detach().numpy().tobytes()
                for layer in layers
            )
        )

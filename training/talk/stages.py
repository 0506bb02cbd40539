"""Trains the parts of the talk network, each by itself."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch.nn import functional

from training import places
from training.talk import network
from training.talk.batches import Batch, Sampler, vary_cues, vary_sound
from training.talk.network import Talk
from training.talk.tracks import Track

TICKS = 96


def _descend(modules: list[torch.nn.Module], steps: int, rate: float, decay: float, loss: Callable[[], Tensor]) -> None:
    trained = torch.nn.ModuleList(modules).train()
    optimiser = torch.optim.AdamW(trained.parameters(), rate, weight_decay=decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, steps)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
    trained.eval()


def _cross_entropy(chances: Tensor, labels: Tensor, smoothing: float = 0) -> Tensor:
    known = labels.isfinite()
    return functional.binary_cross_entropy(chances[known], labels[known] * (1 - 2 * smoothing) + smoothing)


def _with_background(batch: Batch, music: Sampler) -> Batch:
    return vary_sound(batch, music.draw(*batch.talks.shape).sound)


def train_lips(model: Talk, tracks: list[Track]) -> None:
    people, puppets = Sampler(tracks, {"find": 0.75, "grid": 0.25}), Sampler(tracks, {"puppets": 1})

    def judged(faces: Sampler, count: int) -> tuple[Tensor, Tensor]:
        batch = vary_cues(faces.draw(count, TICKS))
        seen = network.mouth_inputs(batch.cues)[1]
        return model.lips(seen + 0.3 * torch.randn_like(seen)).sigmoid(), batch.talks

    def loss() -> Tensor:
        chances, talks = judged(puppets, 16)
        # Only the puppets chew, so taking that for talk costs extra.
        mistaken = (chances[talks == 0] ** 2).mean()
        return _cross_entropy(*judged(people, 20), 0.02) + 0.5 * _cross_entropy(chances, talks, 0.02) + 3 * mistaken

    _descend([model.lips], 500, 8e-3, 0.3, loss)


def train_speech(model: Talk, tracks: list[Track]) -> None:
    sounds, music = Sampler(tracks, {"find": 0.35, "grid": 0.35, "puppets": 0.3}), Sampler(tracks, {"puppets": 1})

    def loss() -> Tensor:
        batch = _with_background(sounds.draw(32, 64), music)
        return _cross_entropy(model.speech(network.sound_inputs(batch.sound)[1]).sigmoid(), batch.speech, 0.02)

    _descend([model.speech], 300, 8e-3, 0.3, loss)


def _whitening(covariance: Tensor, ridge: float) -> Tensor:
    values, vectors = torch.linalg.eigh(covariance)
    return vectors * (values + ridge * values.mean()).rsqrt()


@torch.no_grad()
def train_embeddings(model: Talk, tracks: list[Track]) -> None:
    """By canonical correlation analysis. With so few people, strong ridges carry over to others better."""
    heard = [track for track in tracks if track.lag is not None and track.cues[0, 0] < 2]
    talkers, music = Sampler(heard, {"find": 0.3, "grid": 0.7}), Sampler(tracks, {"puppets": 1})
    batch = _with_background(vary_cues(talkers.draw(2000, 44, aligned=True)), music)
    inputs = (network.mouth_inputs(batch.cues)[0], network.sound_inputs(batch.sound)[0])
    mouths, sounds = (network.with_taps(each)[batch.talks == 1] for each in inputs)
    left, right = _whitening(mouths.T.cov(), 4), _whitening(sounds.T.cov(), 1)
    crossed = (mouths - mouths.mean(0)).T @ sounds / len(sounds)
    firsts, strengths, seconds = torch.linalg.svd(left.T @ crossed @ right)
    gains = (strengths[: network.EMBEDDING] / strengths[0]).sqrt()
    for layer, rows, axes in ((model.mouth, mouths, left @ firsts), (model.sound, sounds, right @ seconds.T)):
        weights = axes[:, : network.EMBEDDING] * gains
        layer.weight.copy_(weights.T / (rows @ weights)[:, 0].std())
        layer.bias.copy_(-layer.weight @ rows.mean(0))


def train_parts(name: str, tracks: list[Track]) -> Talk:
    """All but the mix. What is done is not repeated."""
    torch.manual_seed(1)
    model, checkpoint = Talk(), places.work(f"talk/{name}.pt")
    if not checkpoint.exists():
        for stage in (train_lips, train_speech, train_embeddings):
            stage(model, tracks)
        torch.save(model.state_dict(), checkpoint)
    model.load_state_dict(torch.load(checkpoint))
    model.eval()
    return model


@torch.no_grad()
def scenes(model: Talk, tracks: list[Track]) -> tuple[Tensor, Tensor]:
    """Faces with their own sound or with another, alone or beside a second: the evidence and the targets of both."""
    count = 200
    real, music = Sampler(tracks, {"find": 0.65, "grid": 0.35}), Sampler(tracks, {"puppets": 1})
    own = _with_background(vary_cues(real.draw(count, TICKS)), music)
    others = vary_cues(Sampler(tracks[::-1], {"find": 0.45, "grid": 0.25, "puppets": 0.3}).draw(count, TICKS))
    unheard, some = others.talks * network.UNHEARD + 0 * own.talks, slice(count // 4)
    heard, beside = model.evidence(own.cues, own.sound), model.evidence(others.cues, own.sound)
    to_music = model.evidence(others.cues, music.draw(count, TICKS).sound)
    nobody, unknown = torch.full_like(heard, network.NOBODY), torch.full_like(unheard, torch.nan)
    evidence = [(heard, heard, beside[some], to_music[some]), (nobody, beside, nobody[some], nobody[some])]
    targets = [(own.talks, own.talks, unheard[some], unheard[some]), (unknown, unheard, unknown[some], unknown[some])]
    return torch.stack([torch.cat(face) for face in evidence]), torch.stack([torch.cat(face) for face in targets])


@torch.no_grad()
def duels(model: Talk, tracks: list[Track]) -> Tensor:
    """The evidence of pairs of talkers, of whom the first is heard."""
    talkers = Sampler([track for track in tracks if track.lag is not None], {"find": 0.7, "grid": 0.3})
    heard, other = (vary_cues(talkers.draw(300, 48)) for _ in range(2))
    return torch.stack([model.evidence(each.cues, heard.sound) for each in (heard, other)])


def train_mix(model: Talk, evidence: Tensor, targets: Tensor, pairs: Tensor) -> None:
    """On scenes() and duels(). Their parts must not have seen the clips, or the mix would trust them too much."""

    def loss() -> Tensor:
        some = torch.randint(targets.shape[1], (192,))
        heard, other = model.mix(pairs).mean(2)
        duel = torch.sigmoid(20 * (other - heard)).mean()  # About the share that is lost.
        return _cross_entropy(model.mix(evidence[:, some]), targets[:, some]) + duel

    _descend([model.mix], 300, 0.2, 0, loss)

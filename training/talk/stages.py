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
    faces = Sampler(tracks, {"find": 0.45, "grid": 0.15, "puppets": 0.4})

    def loss() -> Tensor:
        batch = vary_cues(faces.draw(32, TICKS))
        seen = network.mouth_inputs(batch.cues)[1]
        return _cross_entropy(model.lips(seen + 0.3 * torch.randn_like(seen)).sigmoid(), batch.talks, 0.02)

    _descend([model.lips], 500, 8e-3, 0.3, loss)


def train_speech(model: Talk, tracks: list[Track]) -> None:
    sounds, music = Sampler(tracks, {"find": 0.35, "grid": 0.35, "puppets": 0.3}), Sampler(tracks, {"puppets": 1})

    def loss() -> Tensor:
        batch = _with_background(sounds.draw(32, 64), music)
        return _cross_entropy(model.speech(network.sound_inputs(batch.sound)[1]).sigmoid(), batch.speech, 0.02)

    _descend([model.speech], 300, 8e-3, 0.3, loss)


def train_embeddings(model: Talk, tracks: list[Track]) -> None:
    """Contrastively: each 0.4 s of a mouth is to pick its own sound from those of the batch, and the reverse."""
    heard = [track for track in tracks if track.lag is not None and track.cues[0, 0] < 2]
    talkers, music = Sampler(heard, {"find": 0.4, "grid": 0.6}), Sampler(tracks, {"puppets": 1})

    def loss() -> Tensor:
        batch = _with_background(vary_cues(talkers.draw(32, 44, aligned=True)), music)
        moves = functional.dropout1d(network.mouth_inputs(batch.cues)[0].mT, 0.15).mT
        mouths = model.mouth(moves + 0.4 * torch.randn_like(moves))
        sounds = model.sound(network.sound_inputs(batch.sound)[0])
        talks = batch.talks[:, 4:].nan_to_num().reshape(-1, 10).mean(1) > 0.3
        mouths, sounds = (each[:, 4:].reshape(len(talks), -1)[talks] for each in (mouths, sounds))
        scores, own = mouths @ sounds.T * 0.3, torch.arange(len(mouths))
        # Strangers are to score 0 on average, which the picks alone leave open.
        offset = sum(each.view(-1, network.EMBEDDING).mean(0).square().sum() for each in (mouths, sounds))
        return functional.cross_entropy(scores, own) + functional.cross_entropy(scores.T, own) + 0.5 * offset

    _descend([model.mouth, model.sound], 600, 8e-3, 0.3, loss)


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
def scenes(model: Talk, tracks: list[Track]) -> tuple[Tensor, Tensor, Tensor]:
    """Faces with their own sound or with another, alone or beside a rival: their evidence, the rival's, the target."""
    count = 200
    real, music = Sampler(tracks, {"find": 0.65, "grid": 0.35}), Sampler(tracks, {"puppets": 1})
    own = _with_background(vary_cues(real.draw(count, TICKS)), music)
    others = vary_cues(Sampler(tracks[::-1], {"find": 0.45, "grid": 0.25, "puppets": 0.3}).draw(count, TICKS))
    unheard = others.talks * network.UNHEARD + 0 * own.talks
    heard, beside = model.evidence(own.cues, own.sound), model.evidence(others.cues, own.sound)
    to_music = model.evidence(others.cues, music.draw(count, TICKS).sound)
    nobody, some = torch.full_like(heard, -1), slice(count // 4)
    cases = [
        (heard, nobody, own.talks),
        (heard, beside, own.talks),
        (beside, heard, unheard),
        (beside[some], nobody[some], unheard[some]),
        (to_music[some], nobody[some], unheard[some]),
    ]
    evidence, rivals, targets = (torch.cat(parts) for parts in zip(*cases, strict=True))
    return evidence, rivals, targets


@torch.no_grad()
def duels(model: Talk, tracks: list[Track]) -> tuple[Tensor, Tensor]:
    """The evidence of pairs of talkers, of whom the first is heard."""
    talkers = Sampler([track for track in tracks if track.lag is not None], {"find": 0.7, "grid": 0.3})
    heard, other = (vary_cues(talkers.draw(300, 48)) for _ in range(2))
    return model.evidence(heard.cues, heard.sound), model.evidence(other.cues, heard.sound)


def train_mix(model: Talk, evidence: Tensor, rivals: Tensor, targets: Tensor, winners: Tensor, losers: Tensor) -> None:
    """On scenes() and duels(). Their parts must not have seen the clips, or the mix would trust them too much."""
    # Agreement is noise for a mouth that rests, so it may count little by itself, and counts much against a rival.
    least, most = torch.tensor([0, 0, 0, -60.0]), torch.tensor([9, 3, 3, -40.0])

    def loss() -> Tensor:
        model.mix.weight.data.clamp_(least, most)
        some = torch.randint(len(targets), (192,))
        lead = (model.talking(winners, losers) - model.talking(losers, winners)).mean(1)
        duel = torch.sigmoid(-20 * lead).mean()  # About the share that is lost.
        return _cross_entropy(model.talking(evidence[some], rivals[some]), targets[some]) + 0.5 * duel

    _descend([model.mix], 300, 0.2, 0, loss)
    model.mix.weight.data.clamp_(least, most)

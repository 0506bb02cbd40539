"""What differs between laboratories: how precisely gaze was recorded, and how strongly it was drawn to the centre."""

import torch
from torch import nn
from torch.nn import functional

# As in `src/saliency/learned/learned.cc`. They are the means of what the datasets chose when left free.
CENTER_BIAS = 1.5
BLUR = 0.011  # As a share of the square root of the picture's area.


def radii(rows: int, columns: int) -> torch.Tensor:
    """Two planes: the squared distance from the centre across and down, which is 1 at the edge."""
    x, y = (((torch.arange(count) + 0.5) / count * 2 - 1) ** 2 for count in (columns, rows))
    return torch.stack([x.expand(rows, columns), y[:, None].expand(rows, columns)])


def blur(densities: torch.Tensor, sigmas: torch.Tensor) -> torch.Tensor:
    """Each density by its own Gaussian, in cells."""

    def matrices(count: int) -> torch.Tensor:
        distances = (torch.arange(count)[:, None] - torch.arange(count)).square()
        return (-0.5 * distances / sigmas[:, None, None] ** 2).clamp(min=-30).softmax(2)

    return matrices(densities.shape[1]) @ densities @ matrices(densities.shape[2]).transpose(1, 2)


def normalised(logits: torch.Tensor) -> torch.Tensor:
    return logits.flatten(1).log_softmax(1).view_as(logits)


class Viewing(nn.Module):
    """For each dataset, takes a map of what draws the eye to the density of its recorded gaze.

    The centre bias (`pull`) and the gain are relative to what is served: their mean over the `typical` first sets.
    """

    def __init__(self, datasets: int, typical: int) -> None:
        super().__init__()
        self.typical = typical
        self.pull = nn.Parameter(torch.zeros(datasets, 2))
        self.log_gain = nn.Parameter(torch.zeros(datasets))
        self.log_blur = nn.Parameter(torch.zeros(datasets))

    def forward(self, logits: torch.Tensor, datasets: torch.Tensor, distances: torch.Tensor) -> torch.Tensor:
        """Log densities. `distances` holds the `radii` of each map's cells in the picture that was viewed."""
        pull, log_gain = (values - values[: self.typical].mean(0) for values in (self.pull, self.log_gain))
        biased = log_gain.exp()[datasets, None, None] * logits
        biased = biased - ((CENTER_BIAS + pull[datasets, :, None, None]) * distances).sum(1)
        sigmas = BLUR * self.log_blur[datasets].exp() * logits[0].numel() ** 0.5
        return normalised((blur(normalised(biased).clamp(min=-30).exp(), sigmas) + 1e-9).log())


def neutral(logits: torch.Tensor, scatter: float = 1) -> torch.Tensor:
    """The densities that are served."""
    biased = logits - CENTER_BIAS * radii(*logits.shape[1:]).sum(0)
    return blur(
        normalised(biased).clamp(min=-30).exp(), torch.full((len(logits),), scatter * BLUR * logits[0].numel() ** 0.5)
    )


def cross_entropy(log_densities: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    """Nats for each fixation, above a uniform density's, for each picture."""
    shares = counts / counts.sum((1, 2), keepdim=True).clamp(min=1e-6)
    return -(shares * (log_densities + torch.tensor(counts[0].numel()).log())).sum((1, 2))


def nss(densities: torch.Tensor, counts: torch.Tensor) -> torch.Tensor:
    scores = functional.layer_norm(densities * densities[0].numel(), densities.shape[1:])
    return (scores * counts).sum((1, 2)) / counts.sum((1, 2)).clamp(min=1e-6)

"""The frozen features under both teachers."""

import torch
from transformers import Dinov2Model

from training.pictures import Picture, to_batch, to_imagenet

PATCH = 14
BLOCKS = (5, 8, 12)
CHANNELS = 384 * len(BLOCKS)


class Dino:
    def __init__(self) -> None:
        # On a CPU, plain attention is a fifth faster than the fused kernel.
        self.model = Dinov2Model.from_pretrained("facebook/dinov2-small", attn_implementation="eager").eval().bfloat16()

    def features(self, pictures: list[Picture]) -> torch.Tensor:
        """CHANNELS numbers for each patch. The pictures have one size, in whole patches."""
        batch = to_imagenet(to_batch(pictures)).bfloat16()
        with torch.no_grad():
            states = self.model(batch, output_hidden_states=True).hidden_states
        normalised = [torch.nn.functional.layer_norm(states[block][:, 1:], (384,)) for block in BLOCKS]
        return torch.cat(normalised, 2).unflatten(1, (batch.shape[2] // PATCH, -1)).permute(0, 3, 1, 2)

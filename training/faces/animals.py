"""Finds the proposals that lie on an animal, which the teacher must learn to tell from people."""

import timm
import torch

from training import pictures
from training.faces import crops, pruning, teacher
from training.faces.labels import Labelled
from training.pictures import Floats, Picture

# ResNet's classes put animals first. Fish are left out, since anglers hold them.
ANIMALS = slice(7, 389)
SIDE = 160


class AnimalJudge:
    def __init__(self) -> None:
        self.resnet = timm.create_model(pruning.RESNET, pretrained=True).eval()
        self.resnet.to(torch.bfloat16, memory_format=torch.channels_last)

    @torch.no_grad()
    def _chances(self, views: list[Picture]) -> Floats:
        logits = self.resnet(pictures.to_imagenet(pictures.to_batch(views)).bfloat16())
        chances: Floats = logits.float().softmax(1)[:, ANIMALS].sum(1).numpy()
        return chances

    def on_animals(self, item: Labelled, boxes: Floats) -> Floats:
        """The whole picture and the close-up must both show one, since people pose with their pets."""
        if len(boxes) == 0 or self._chances([pictures.resize(pictures.read(item.path), SIDE, SIDE)])[0] < 0.85:
            return boxes[:0]
        close_ups = [crops.cut(item.path, teacher.framing(box), teacher.SIDE) for box in boxes]
        chosen: Floats = boxes[self._chances(close_ups) > 0.6]
        return chosen

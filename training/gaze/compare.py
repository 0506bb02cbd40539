"""Trains each design briefly without `osie`, scores it on `osie`, and writes it for `bench-networks` to time."""

import sys

import torch

from training import export, pictures, places
from training.gaze import designs, fixations, student

STEPS = 700


def main() -> None:
    stills = fixations.of_stills()
    left_out = [path for path in stills if fixations.set_of(path) == "osie"]
    examples = student.TrainingSet({path: points for path, points in stills.items() if path not in left_out})
    for name in sys.argv[1:] or designs.DESIGNS:
        torch.manual_seed(1)
        model = student.Student(designs.DESIGNS[name])
        student.train(f"gaze/design-{name}", model, examples, left_out[::2], STEPS, reports=1)
        batch = pictures.to_batch([model.whole(student.read(path)) for path in left_out[:4]])
        export.export(model.network, [batch], places.work(f"gaze/design-{name}.nn"))


if __name__ == "__main__":
    main()

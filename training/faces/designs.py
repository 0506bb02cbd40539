"""The detector's layers, and narrower and wider ones that it was chosen from."""

from training.network import Activation, Layer

STRIDE = 8
# At each cell: the score's logit; the box's centre, from the cell's, in widths of the box; the logarithms of its width
# and height in UNITs; and the two eyes and the mouth, as the centre. Then the logit that a turned face is there, and
# the direction of its chin, as x and y.
OUTPUTS, TURNED = 14, 11
UNIT = 32


def detector(stem: int, stem_kernel: int, widths: tuple[int, int, int], head: int) -> list[Layer]:
    fine, middle, coarse = widths
    return [
        Layer(0, stem, stem_kernel, 4),
        Layer(1, fine, stride=2),
        Layer(2, fine),
        Layer(3, middle, stride=2),
        Layer(4, middle),
        Layer(5, middle, shortcut=4),
        Layer(6, coarse, stride=2),
        Layer(7, coarse),
        Layer(8, head, 1),
        Layer(6, head, 1, shortcut=9),
        Layer(10, head),
        Layer(3, head, 1, shortcut=11),
        Layer(12, head),
        Layer(13, OUTPUTS, 1, activation=Activation.OUTPUT),
    ]


DESIGNS = {
    "narrow": detector(16, 6, (32, 48, 64), 32),
    "middle": detector(32, 6, (48, 64, 96), 32),
    "patches": detector(32, 4, (48, 64, 96), 32),
    "wide": detector(32, 6, (64, 96, 128), 48),
}

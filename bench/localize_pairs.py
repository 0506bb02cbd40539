"""Makes image pairs with known homographies from any photographs, for choosing the localiser's settings.

Usage: localize_pairs.py OUT PHOTO_FOLDER...   Then: bench-localize --pairs OUT
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[np.float32]
Matrix = NDArray[np.float64]

WIDTH, HEIGHT = 640, 480
TILE_WIDTH, TILE_HEIGHT, TILES = 384, 288, 8
KINDS = ["zoom", "slant", "blur", "dark", "jpeg", "noise", "occlusion", "steep"]
SCENES_OF_A_KIND = 3


def read_tile(photo: Path) -> NDArray[np.uint8]:
    gray = cv2.imread(str(photo), cv2.IMREAD_GRAYSCALE)
    if gray is None:
        sys.exit(f"cannot read {photo}; remove it from the folder")
    return np.asarray(cv2.resize(gray, (TILE_WIDTH, TILE_HEIGHT), interpolation=cv2.INTER_CUBIC), np.uint8)


def wall_of_photos(photos: list[Path], random: np.random.Generator) -> Image:
    """Large enough to fill the view at the smallest zoom."""
    tiles = [read_tile(photos[i]) for i in random.permutation(len(photos))[: TILES**2]]
    return np.block([tiles[row * TILES : (row + 1) * TILES] for row in range(TILES)]).astype(np.float32)


def shift(x: float, y: float) -> Matrix:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def turn(degrees: float, zoom: float = 1) -> Matrix:
    return np.vstack([cv2.getRotationMatrix2D((0, 0), degrees, zoom), [0, 0, 1]])


def homography(kind: str, grade: int, random: np.random.Generator) -> Matrix:
    motion = turn(random.uniform(-3, 3), random.uniform(0.96, 1.04))
    if kind == "zoom":
        motion = turn(random.uniform(-180, 180), 4 ** (-grade / 5))
    if kind in ("slant", "steep"):
        angle, axis = np.radians(10 + 10 * grade if kind == "slant" else 57 + 3 * grade), random.uniform(0, 180)
        slant = np.array([[np.cos(angle), 0, 0], [0, 1, 0], [np.sin(angle) / 900, 0, 1]])
        motion = turn(random.uniform(-40, 40) - axis, random.uniform(0.8, 1.1)) @ slant @ turn(axis)
    return shift(*(random.uniform(-20, 20, 2) + (WIDTH / 2, HEIGHT / 2))) @ motion @ shift(-WIDTH / 2, -HEIGHT / 2)


def photograph(wall: Image, to_view: Matrix) -> Image:
    """Renders at four times the size and averages, as a lens and a sensor would."""
    from_wall = to_view @ shift((WIDTH - wall.shape[1]) / 2, (HEIGHT - wall.shape[0]) / 2)
    enlarged = shift(1.5, 1.5) @ turn(0, 4) @ from_wall
    fine = cv2.warpPerspective(wall, enlarged, (4 * WIDTH, 4 * HEIGHT), flags=cv2.INTER_CUBIC)
    return np.asarray(cv2.resize(fine, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA), np.float32)


def spoil(view: Image, kind: str, grade: int, random: np.random.Generator) -> Image:
    if kind == "blur":
        view = np.asarray(cv2.GaussianBlur(view, (0, 0), 0.8 * grade))
    if kind == "dark":
        view = np.asarray(255 * (np.maximum(view, 0) / 255) ** (1 + grade / 8) * 0.75**grade, np.float32)
    if kind == "jpeg":
        coded = cv2.imencode(".jpg", view.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 64 >> grade])[1]
        view = np.asarray(cv2.imdecode(coded, cv2.IMREAD_GRAYSCALE), np.float32)
    noise = 4 * grade if kind == "noise" else 1.5
    return (view + random.normal(0, noise, view.shape)).astype(np.float32)


def occlude(view: Image, wall: Image, grade: int, random: np.random.Generator) -> NDArray[np.uint8]:
    """Covers parts of the view with far parts of the wall, and returns where."""
    mask = np.zeros(view.shape, np.uint8)
    for _ in range(5 * grade):
        cv2.circle(mask, random.integers((WIDTH, HEIGHT)).tolist(), int(random.integers(15, 50)), [255], -1)
    view[mask > 0] = wall[:HEIGHT, :WIDTH][mask > 0]
    return mask


def textured_points(view: Image, random: np.random.Generator) -> NDArray[np.int64]:
    slopes = np.gradient(view)
    energy = cv2.blur(slopes[0] ** 2 + slopes[1] ** 2, (15, 15))[24:-24, 24:-24]
    return np.asarray(random.permutation(np.argwhere(energy > np.median(energy)))[:100, ::-1] + 24)


def save(path: Path, view: Image) -> None:
    cv2.imwrite(str(path), view.round().clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 90])


def write_sequence(folder: Path, kind: str, wall: Image, random: np.random.Generator) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    first = photograph(wall, np.eye(3))
    save(folder / "img1.jpg", spoil(first, "", 0, random))
    np.savetxt(folder / "points.csv", textured_points(first, random), "%d", ",", header="x,y", comments="")
    for grade in range(1, 6):
        to_view = homography(kind, grade, random)
        view = photograph(wall, to_view)
        if kind == "occlusion":
            cv2.imwrite(str(folder / f"hidden{grade + 1}.png"), occlude(view, wall, grade, random))
        save(folder / f"img{grade + 1}.jpg", spoil(view, kind, grade, random))
        np.savetxt(folder / f"H1to{grade + 1}.txt", to_view)


def main() -> None:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    photos = sorted(photo for folder in sys.argv[2:] for photo in Path(folder).rglob("*.jpg"))
    if len(photos) < TILES**2:
        sys.exit(f"the folders hold {len(photos)} .jpg files; give at least {TILES**2}")
    random = np.random.default_rng(1)
    for scene in range(SCENES_OF_A_KIND):
        for kind in KINDS:
            write_sequence(Path(sys.argv[1]) / f"{kind}{scene}", kind, wall_of_photos(photos, random), random)


if __name__ == "__main__":
    main()

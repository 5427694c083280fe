"""Learns src/facespace/recognize/any_face.bin, whose layout any_face.cpp describes.

Usage: rebuild_any_face.py DATA BACKGROUNDS
DATA holds fairface, orl and pointing04. BACKGROUNDS is build/detector-material/photos, from scripts/rebuild-detector.
"""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

Picture = cv2.typing.MatLike
SIDE = 48
AXES = 192
RIDGE = 3  # In units of the mean variance.
THRESHOLD = 3.4  # Chosen so that about 1% of patches from other photos pass.
POSED_PEOPLE = 8  # The rest of pointing04 is left for measuring.
random = np.random.default_rng(0)


def read(paths: Iterable[Path]) -> list[Picture]:
    return [np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)) for path in sorted(paths)]


def posed_face(path: Path) -> Picture:
    x, y, width, height = map(int, path.with_suffix(".txt").read_text().split()[-4:])
    box = read([path])[0][max(y - height // 2, 0) : y + height // 2, max(x - width // 2, 0) : x + width // 2]
    return cv2.resize(box, (64, 80), interpolation=cv2.INTER_AREA)


def view(picture: Picture, least: float, most: float) -> Picture:
    """That share of the picture's sides, a little moved, turned and stretched, and perhaps mirrored."""
    height, width = picture.shape
    share = random.uniform(least, most)
    warp = cv2.getRotationMatrix2D((width / 2, height / 2), random.normal(0, 4), 1)
    warp[0] *= SIDE / width / share * random.uniform(0.9, 1.2) * random.choice([-1, 1])
    warp[1] *= SIDE / height / share
    warp[:, 2] = random.normal(SIDE / 2, 1.3, 2) - warp[:, :2] @ [width / 2, height * (0.7 - 0.2 * share)]
    return cv2.warpAffine(cv2.blur(picture, (2, 2)), warp, (SIDE, SIDE), borderMode=cv2.BORDER_REPLICATE)


def half_shaded(picture: Picture) -> Picture:
    steps = np.linspace(-1, 1, SIDE)
    across = steps * random.choice([-1, 1]) + random.normal(0, 0.25) * steps[:, None] + random.normal(0, 0.2)
    lit, shade = 1 / (1 + np.exp(-across * random.uniform(4, 20))), random.uniform(0, 0.15)
    return np.asarray(np.clip(picture * (shade + (1 - shade) * lit) + random.normal(0, 1.5, picture.shape), 0, 255))


def patch(photos: Sequence[Picture]) -> Picture:
    photo = photos[random.integers(len(photos))]
    side = int(np.exp(random.uniform(np.log(40), np.log(0.8 * min(photo.shape)))))
    top, left = (random.integers(length - side) for length in photo.shape)
    square = cv2.resize(photo[top : top + side, left : left + side], (96, 96), interpolation=cv2.INTER_AREA)
    return np.rot90(square, int(random.integers(4)))


def doodle() -> Picture:
    picture, ink = np.full((SIDE, SIDE), random.integers(256), np.uint8), [int(random.integers(256))]
    for _ in range(random.integers(1, 4)):
        thickness = int(random.integers(2, 9))
        if random.random() < 0.5:
            start, end = random.integers(8, 40, (2, 2)).tolist()
            cv2.line(picture, start, end, ink, thickness, cv2.LINE_AA)
        else:
            centre, radii = random.integers(14, 34, 2).tolist(), random.integers(5, 22, 2).tolist()
            turn, arc = random.uniform(0, 360), random.uniform(150, 500)
            cv2.ellipse(picture, centre, radii, turn, 0, arc, ink, thickness, cv2.LINE_AA)
    return cv2.GaussianBlur(picture, (0, 0), random.uniform(0.5, 2))


def edge_fields(pictures: Iterable[Picture]) -> NDArray[np.float32]:
    """As in features/edge_field.cpp."""
    small = np.array(
        [cv2.resize(np.array(one, np.float32), (24, 24), interpolation=cv2.INTER_AREA) for one in pictures]
    )
    left, right, above, below = small[:, 1:-1, :-2], small[:, 1:-1, 2:], small[:, :-2, 1:-1], small[:, 2:, 1:-1]
    edges = 2 * (right - left) / (right + left + 4) + 2j * (below - above) / (below + above + 4)
    doubled = ((edges / (abs(edges) + 0.02)) ** 2).reshape(len(small), -1)
    doubled -= doubled.mean(axis=1, keepdims=True)
    fields = np.hstack([doubled.real, doubled.imag])
    return np.asarray(fields / np.maximum(np.linalg.norm(fields, axis=1, keepdims=True), 1e-3), np.float32)


def examples(data: Path, backgrounds: Path) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Faces, and other things."""
    casual = read(sorted((data / "fairface/train").glob("*.jpg"))[1000:])
    orl = read((data / "orl").glob("*/*.pgm"))
    posed = sorted((data / "pointing04").glob("*/*.jpg"))
    turned = [posed_face(path) for path in posed if int(path.parent.name[-2:]) <= POSED_PEOPLE]
    faces = [view(face, 0.65, 1.1) for face in casual + orl * 5] + [view(face, 0.8, 1.15) for face in turned * 8]
    faces += [half_shaded(view(face, 0.55, 1)) for face in casual[:4000] + orl * 3]

    photos = read(backgrounds.iterdir())
    shrinks = [min(1, 600 / min(photo.shape)) for photo in photos]
    photos = [
        cv2.resize(p, None, fx=f, fy=f, interpolation=cv2.INTER_AREA) for p, f in zip(photos, shrinks, strict=True)
    ]
    others = [patch(photos) for _ in range(22000)] + [doodle() for _ in range(4000)]
    others += [half_shaded(view(patch(photos), 0.6, 1)) for _ in range(3000)]
    others += [np.rot90(view(face, 0.3, 0.5), int(random.choice([1, 3]))) for face in casual[:3000]]
    return edge_fields(faces), edge_fields(others)


def likelihood_ratio(faces: NDArray[np.float32], others: NDArray[np.float32]) -> bytes:
    """Of two Gaussians, keeping the axes on which their precisions differ most."""
    mean, ridge = faces.mean(axis=0), RIDGE * np.eye(faces.shape[1]) / faces.shape[1]
    precision = np.linalg.inv(others.T @ others / len(others) + ridge)
    values, vectors = np.linalg.eigh(precision - np.linalg.inv(np.cov(faces.T) + ridge))
    kept = np.argsort(-abs(values))[:AXES]
    steps = abs(vectors[:, kept]).max(axis=0) / 127
    axes, weights = np.round(vectors[:, kept] / steps).T, values[kept] * steps**2
    linear = 2 * precision @ mean - 2 * (weights * (axes @ mean)) @ axes
    constant = weights @ (axes @ mean) ** 2 - mean @ precision @ mean - THRESHOLD
    return np.concatenate([[constant], linear, weights]).astype("<f4").tobytes() + axes.astype(np.int8).tobytes()


if __name__ == "__main__":
    target = Path(__file__).parents[1] / "src/facespace/recognize/any_face.bin"
    target.write_bytes(likelihood_ratio(*examples(Path(sys.argv[1]), Path(sys.argv[2]))))

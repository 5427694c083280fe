"""Writes the inputs, at a scale of 1 or 10. They are seeded warps of public pictures, at sizes that no test uses."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import facespace
from datasets import Pictures, data_folder, read_folder

Array = NDArray[Any]
Size = tuple[int, int]


def write(path: Path, picture: Array) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    cv2.imwrite(str(path), picture)


@cache
def orl() -> Pictures:
    return read_folder("orl")


def portrait(person: int, number: int, size: Size) -> Array:
    """A made-up person is one of orl's with a distortion of their own; each picture is moved a little."""
    own, random = np.random.default_rng(person), np.random.default_rng((person, number))
    source = orl().images[orl().labels == person % 40][number % 10]
    grid = np.stack(np.meshgrid(np.linspace(3, 88, size[0]), np.linspace(3, 108, size[1])), axis=2)
    places = grid + cv2.resize(own.normal(0, 3, (4, 4, 2)), size, interpolation=cv2.INTER_CUBIC)
    places += cv2.resize(random.normal(0, 1, (2, 2, 2)), size)
    return cv2.remap(source, places.astype(np.float32), None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def people(folder: Path, count: int, each: int, queries: int, size: Size, suffix: str) -> None:
    """Also `new`, a person to add; `other`, a second site; and `known`, one picture of everybody."""
    parts = {
        "gallery": [(person, number) for person in range(count) for number in range(each)],
        "known": [(person, each) for person in range(count)],
        "new": [(count, number) for number in range(5)],
        "other": [(count + 1 + person, number) for person in range(count // 2) for number in range(min(each, 10))],
        "queries": [(query % count, each + 1 + query) for query in range(queries)],
    }
    for part, pictures in parts.items():
        for person, number in pictures:
            write(folder / part / str(person) / f"{number}{suffix}", portrait(person, number, size))
    for number, name in enumerate(("one.png", "two.png")):
        write(folder / name, portrait(0, each + number, size))


def vectors(folder: Path, scale: int) -> None:
    random = np.random.default_rng(1)
    centres = random.normal(size=(500 * scale, 512))
    for name, labels in (("gallery", np.arange(2000 * scale) // 4), ("queries", np.arange(100 * scale))):
        np.save(folder / f"{name}.npy", np.float32(centres[labels] + random.normal(size=(len(labels), 512))))
        np.save(folder / f"{name}-labels.npy", labels)


def photos(folder: Path, scale: int) -> None:
    random = np.random.default_rng(1)
    grain = random.integers(0, 8, (3000, 4000, 3), np.uint8)
    for person in range(1, 2 * scale + 1):
        for view, path in enumerate(sorted((data_folder() / "imm").glob(f"{person:02}-[125]*.jpg"))):
            photo = cv2.add(cv2.resize(np.asarray(cv2.imread(str(path))), (4000, 3000)), grain)
            write(folder / ("queries" if view == 1 else "gallery") / str(person) / f"{view}.jpg", photo)


def marked(folder: Path, scale: int) -> None:
    """BioID's pictures and 20 points, turned, enlarged and tinted."""
    random = np.random.default_rng(1)
    sources = sorted((data_folder() / "bioid").glob("*.png"))
    parts = {"gallery": 50 * scale, "queries": 10 * scale}
    names = [f"{part}/{number}.jpg" for part, count in parts.items() for number in range(count)]
    for i, name in enumerate([*names, "one.jpg", "two.jpg"]):
        source = sources[7 * i % len(sources)]
        turn = cv2.getRotationMatrix2D((192, 143), random.uniform(-6, 6), 1) * 1.5
        grey = cv2.warpAffine(np.asarray(cv2.imread(str(source))), turn, (576, 429), borderMode=cv2.BORDER_REPLICATE)
        write(folder / name, (grey * random.uniform(0.8, 1, 3)).astype(np.uint8))
        points = facespace.read_landmarks(source.with_suffix(".pts")) @ turn[:, :2].T + turn[:, 2]
        facespace.write_landmarks((folder / name).with_suffix(".pts"), points)
        if name == "one.jpg":
            mask = cv2.circle(np.zeros((429, 576), np.uint8), points.mean(axis=0).astype(int), 25, 255, cv2.FILLED)
            write(folder / "mask.png", mask)


def lights(folder: Path, scale: int) -> None:
    """The scale is that of the pictures' area."""
    size = (round(110 * scale**0.5), round(130 * scale**0.5))
    for person, source in enumerate(
        sorted(path for path in (data_folder() / "extyaleb").iterdir() if path.is_dir())[:6]
    ):
        for path in sorted(source.glob("*A[+-]0[0-5]*.png"))[:24]:
            picture = cv2.resize(np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)), size)
            write(folder / "gallery" / str(person) / path.name, picture)
    write(folder / "one.png", picture)


class Scene(NamedTuple):
    write: Callable[[Path, int], None]
    description: str  # At scale 1.


SCENES = {
    "crops": Scene(
        lambda folder, scale: people(folder, 20 * scale, 10, 20 * scale, (75, 100), ".jpg"),
        "20 people with 10 JPEGs of 75 x 100 each; 20 queries",
    ),
    "crowd": Scene(
        lambda folder, scale: people(folder, 400 * scale, 1, 20 * scale, (48, 56), ".png"),
        "400 people with one PNG of 48 x 56 each; 20 queries",
    ),
    "few": Scene(
        lambda folder, scale: people(folder, 3, 200 * scale, 20 * scale, (36, 44), ".png"),
        "3 people with 200 PNGs of 36 x 44 each; 20 queries",
    ),
    "vectors": Scene(vectors, "2000 vectors of 512 values; 100 queries"),
    "photos": Scene(photos, "4 JPEGs of 12 megapixels; 2 queries"),
    "marked": Scene(marked, "50 JPEGs of 576 x 429 with 20 landmarks; 10 queries"),
    "lights": Scene(lights, "6 people under 24 lights, 110 x 130"),
}

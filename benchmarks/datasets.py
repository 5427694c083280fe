"""The public data sets that the benchmarks use, from the folder named by FACESPACE_DATA."""

from __future__ import annotations

import gzip
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray


class Pictures(NamedTuple):
    images: NDArray[np.uint8]  # N x H x W
    labels: NDArray[np.int32]


def data_folder() -> Path:
    return Path(os.environ.get("FACESPACE_DATA") or sys.exit("Set FACESPACE_DATA to the folder of data sets."))


def program() -> Path:
    """The built `facespace` program."""
    return Path(os.environ.get("FACESPACE_PROGRAM", Path(__file__).parents[1] / "build/release/facespace"))


def paths_in(name: str) -> list[Path]:
    return sorted(path for path in (data_folder() / name).glob("*/*") if path.suffix in (".pgm", ".png"))


def read_folder(name: str) -> Pictures:
    """A set with a folder for each person."""
    paths = paths_in(name)
    labels = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    images = [cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]
    return Pictures(np.array(images), labels.astype(np.int32))


def pointing04(size: tuple[int, int]) -> tuple[Pictures, NDArray[np.str_]]:
    """The faces' boxes at `size`, in the order of each person's sweep, and their tilts and pans, such as "+0-45"."""
    paths = sorted((data_folder() / "pointing04").glob("*/*.jpg"))
    images = []
    for path in paths:
        x, y, width, height = map(int, path.with_suffix(".txt").read_text().split()[-4:])
        picture = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        box = picture[max(y - height // 2, 0) : y + height // 2, max(x - width // 2, 0) : x + width // 2]
        images.append(cv2.resize(box, size, interpolation=cv2.INTER_AREA))
    people = np.array([int(path.parent.name[-2:]) for path in paths], np.int32)
    return Pictures(np.array(images), people), np.array([re.sub(r"^[^+-]*", "", path.stem) for path in paths])


def mnist() -> Pictures:
    images, labels = (
        np.frombuffer(gzip.decompress((data_folder() / "mnist" / name).read_bytes()), np.uint8, offset=offset)
        for name, offset in (("t10k-images-idx3-ubyte.gz", 16), ("t10k-labels-idx1-ubyte.gz", 8))
    )
    return Pictures(images.reshape(-1, 28, 28), labels.astype(np.int32))


def tall(count: int = 13000) -> Pictures:
    """64 x 64 faces, more than they have pixels: seeded crops of orl and extyaleb."""
    random = np.random.default_rng(1)
    sources = (read_folder("orl"), read_folder("extyaleb"))
    images, labels = np.empty((count, 64, 64), np.uint8), np.empty(count, np.int32)
    for i in range(count):
        source = sources[i % 2]
        chosen = random.integers(len(source.images))
        top, left, bottom, right = random.integers(1, 10, 4)
        images[i] = cv2.resize(source.images[chosen, top:-bottom, left:-right], (64, 64), interpolation=cv2.INTER_AREA)
        labels[i] = source.labels[chosen] + 100 * (i % 2)
    return Pictures(images, labels)

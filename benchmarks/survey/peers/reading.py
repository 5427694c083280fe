"""Reads pictures with OpenCV. For a job that no other library does, that alone is the baseline."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import cv2
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Item = TypeVar("Item")
Result = TypeVar("Result")


def on_all_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    with ThreadPoolExecutor(cv2.getNumberOfCPUs()) as pool:
        return list(pool.map(work, items))


def paths_in(folder: str) -> list[Path]:
    return sorted(path for path in Path(folder).rglob("*") if path.suffix in (".jpg", ".png"))


def labels_of(paths: list[Path]) -> Array:
    return np.array([int(path.parent.name) for path in paths], np.int32)


def grey(path: Path | str) -> Array:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))


def read(folder: str) -> tuple[Array, Array]:
    """Pictures and labels. Each thread takes a long run of files, which is faster for small ones."""
    paths = paths_in(folder)
    step = 1 + len(paths) // cv2.getNumberOfCPUs()
    runs = on_all_cores(lambda first: [grey(path) for path in paths[first : first + step]], range(0, len(paths), step))
    return np.array([picture for run in runs for picture in run]), labels_of(paths)


def flush(name: str) -> None:
    """A saved model must outlast a power cut, as facespace's does."""
    for path in (name, "."):
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def save_arrays(name: str, arrays: Mapping[str, Any]) -> None:
    np.savez(name, **arrays)
    flush(name)


def detect_train() -> None:
    read("known")


def shape_fit() -> None:
    grey("one.png")


def render() -> None:
    grey("one.png")

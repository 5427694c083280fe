"""Edits beside retraining with NumPy, and search in a large gallery beside FAISS.

Usage: gallery.py [edit] [people] [crowds] [growth]. OpenCV retrains more slowly than NumPy; see subspaces.py.
"""

from __future__ import annotations

import copy
import itertools
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

import datasets
import facespace
import numpy_route
from timing import best_times, duration, print_header, race

COMPONENTS = 150
DIMENSIONS = 128
ENROLMENTS = 4000  # One by one; their mean is given.


def retrain_from_file(folder: Path, added: NDArray[np.uint8]) -> None:
    images = np.concatenate([np.load(folder / "crops.npy"), added])
    np.savez(folder / "model.npz", *numpy_route.fit(images.reshape(len(images), -1), COMPONENTS, np.float64))


def add_to_file(folder: Path, images: NDArray[np.uint8], labels: NDArray[np.int32]) -> None:
    """An exact edit writes a new file, so a link stands for a copy."""
    path = folder / "edited.fsp"
    path.hardlink_to(folder / "model.fsp")
    facespace.ModelFile(path).add(images, labels)
    path.unlink()


def race_edit() -> None:
    images, labels = datasets.read_folder("extyaleb")
    new = labels == labels.max() // 2
    model = facespace.Recognizer("eigenfaces", components=COMPONENTS).fit(images[~new], labels[~new])
    rows, added = images.reshape(len(images), -1), (images[new], labels[new])
    task = f"extyaleb: add one person exactly, K={COMPONENTS}"
    peer = {"NumPy float64": lambda: numpy_route.fit(rows, COMPONENTS, np.float64)}
    race(f"{task}, in memory", lambda: copy.copy(model).add(*added), peer, budget=4)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        model.save(folder / "model.fsp")
        np.save(folder / "crops.npy", images[~new])
        on_file = {"NumPy float64": lambda: retrain_from_file(folder, added[0])}
        race(f"{task}, on a file", lambda: add_to_file(folder, *added), on_file, budget=4)


def race_search(people: int, count: int = 1_000_000) -> None:
    """Each person's vectors scatter about a Gaussian centre of their own, and so do the queries."""
    random = np.random.default_rng(1)
    centres = random.standard_normal((people, DIMENSIONS), np.float32)
    labels = np.arange(count) % people
    rows = centres[labels]
    rows += 0.5 * random.standard_normal(rows.shape, np.float32)
    queries = centres[random.integers(people, size=1000)] + 0.5 * random.standard_normal((1000, DIMENSIONS), np.float32)
    model = facespace.Recognizer("nearest").fit(rows, labels)
    index = faiss.IndexFlatL2(DIMENSIONS)
    index.add(rows)
    if not np.array_equal(model.predict(queries), labels[index.search(queries, 1)[1][:, 0]]):
        sys.exit("The answers differ.")
    name = f"{count:,} x {DIMENSIONS}, {people:,} people"
    one = queries[:1]
    race(f"{name}: one query", lambda: model.identify(one), {"FAISS": lambda: index.search(one, 1)}, 0.5)
    race(
        f"{name}: 1000 queries",
        lambda: model.identify(queries),
        {"FAISS": lambda: index.search(queries, 1)},
        1.5,
    )


def print_costs(count: int, path: Path) -> None:
    random = np.random.default_rng(1)
    rows, labels = random.standard_normal((count, DIMENSIONS), np.float32), np.arange(count) // 10
    model, stored, newcomers = (
        facespace.Recognizer("nearest"),
        facespace.ModelFile(path),
        itertools.count(count),
    )
    work: dict[str, Callable[[], object]] = {
        "train": lambda: model.fit(rows, labels),
        "save": lambda: model.save(path),
        "open": lambda: facespace.load(path),
        "append": lambda: stored.add(rows[0], next(newcomers), keep_basis=True),
        "query": lambda: model.identify(rows[1] + 1),
    }
    times = best_times(work, budget=0.3)
    start = time.perf_counter()
    for row in rows[:ENROLMENTS]:
        model.add(row, next(newcomers), keep_basis=True)
    times["enrol in memory"] = (time.perf_counter() - start) / ENROLMENTS
    times |= best_times({"query after that": work["query"]}, budget=0.3)
    print(
        f"{count:,} vectors: " + ", ".join(f"{name} {duration(seconds)}" for name, seconds in times.items()),
        flush=True,
    )


def print_growth() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for count in (100_000, 1_000_000):
            print_costs(count, Path(folder) / "model.fsp")


PARTS: dict[str, Callable[[], None]] = {
    "edit": race_edit,
    "people": lambda: race_search(1_000_000),
    "crowds": lambda: race_search(3000),
    "growth": print_growth,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    print_header()
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()

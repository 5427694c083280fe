"""Eigenfaces and Fisherfaces beside NumPy, SciPy, scikit-learn, FAISS and OpenCV.

Usage: subspaces.py [SET...], from orl, extyaleb, mnist and tall. Training includes facespace's calibration.
"""

from __future__ import annotations

import itertools
import os
import sys
import tempfile
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2
import faiss
import numpy as np
from sklearn.decomposition import PCA

import datasets
import facespace
import numpy_route
from datasets import Pictures
from timing import print_header, race, run_measured

SETS: dict[str, tuple[Callable[[], Pictures], int]] = {
    "orl": (lambda: datasets.read_folder("orl"), 100),
    "extyaleb": (lambda: datasets.read_folder("extyaleb"), 150),
    "mnist": (datasets.mnist, 50),
    "tall": (datasets.tall, 150),
}


def train(pictures: Pictures, method: Any, components: int | None = None) -> facespace.Recognizer:
    return facespace.Recognizer(method, components=components).fit(*pictures)


def train_opencv(pictures: Pictures, model: Any) -> Any:
    model.train(list(pictures.images), pictures.labels)
    return model


def race_training(name: str, pictures: Pictures, k: int) -> None:
    rows = pictures.images.reshape(len(pictures.images), -1)
    race(
        f"{name}: train, K={k}",
        lambda: train(pictures, "eigenfaces", k),
        {
            "NumPy float64": lambda: numpy_route.fit(rows, k, np.float64),
            "NumPy float32": lambda: numpy_route.fit(rows, k, np.float32),
            "scikit-learn float32": lambda: PCA(k).fit_transform(rows.astype(np.float32)),
        },
        budget=2,
    )


def race_queries(name: str, pictures: Pictures, k: int, opencv: Any) -> None:
    model = train(pictures, "eigenfaces", k)
    mean, basis, coefficients = numpy_route.fit(pictures.images.reshape(len(pictures.images), -1), k, np.float32)
    index = faiss.IndexFlatL2(k)
    index.add(coefficients)
    offset = basis @ mean

    def search(images: Any) -> Any:
        return index.search(images.reshape(len(images), -1).astype(np.float32) @ basis.T - offset, 1)

    batch = np.ascontiguousarray(pictures.images[:400, :, ::-1])
    turns = itertools.cycle(batch)
    one: dict[str, Callable[[], object]] = {"NumPy + FAISS": lambda: [search(image[None]) for image in batch[:50]]}
    many: dict[str, Callable[[], object]] = {"NumPy + FAISS": lambda: search(batch)}
    if opencv is not None:
        one["OpenCV"] = lambda: [opencv.predict(next(turns)) for _ in range(50)]
    faiss.omp_set_num_threads(1)  # For one query its threads only fight NumPy's.
    race(f"{name}: one query", lambda: [model.predict(image) for image in batch[:50]], one, items=50)
    faiss.omp_set_num_threads(facespace.thread_count())
    race(f"{name}: 400 queries", lambda: model.predict(batch), many)


def race_opencv(name: str, pictures: Pictures, k: int, folder: Path) -> Any:
    """Returns OpenCV's trained Eigen model."""
    eigen, fisher = cv2.face.EigenFaceRecognizer.create(k), cv2.face.FisherFaceRecognizer.create()
    race(
        f"{name}: train, K={k}",
        lambda: train(pictures, "eigenfaces", k),
        {"OpenCV": lambda: train_opencv(pictures, eigen)},
    )
    race(
        f"{name}: train Fisherfaces",
        lambda: train(pictures, "fisherfaces"),
        {"OpenCV": lambda: train_opencv(pictures, fisher)},
    )
    train(pictures, "eigenfaces", k).save(folder / "model.fsp")
    eigen.write(str(folder / "model.yml"))
    race(
        f"{name}: open a model",
        lambda: facespace.load(folder / "model.fsp"),
        {"OpenCV": lambda: cv2.face.EigenFaceRecognizer.create().read(str(folder / "model.yml"))},
    )
    return eigen


def race_processes(name: str, pictures: Pictures, k: int, folder: Path) -> None:
    source, labels = datasets.data_folder() / name, []
    if name != "extyaleb":
        source, labels = folder / "images.npy", ["--labels", str(folder / "labels.txt")]
        np.save(source, pictures.images)
        np.savetxt(labels[1], pictures.labels, "%d")
    model = folder / "model.fsp"
    ours = [datasets.program(), "train", source, *labels, "-o", model, "--method", "eigenfaces", "--components", k]
    theirs = [sys.executable, numpy_route.__file__, source, k, folder / "model.npz"]
    race(f"{name}: file to file", lambda: run_measured(ours), {"NumPy float64": lambda: run_measured(theirs)}, 6)
    side = min(len(pictures.images), pictures.images[0].size)
    allowed = (3 * pictures.images.nbytes + os.path.getsize(model) + 8 * side**2) / 1e6
    peak = run_measured(ours).peak_bytes / 1e6
    print(f"| {name}: peak memory | {peak:.0f} MB | 3 x data + model + Gram | {allowed:.0f} MB | |")


def main() -> None:
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    print_header()
    for name in sys.argv[1:] or SETS:
        read, k = SETS[name]
        pictures = read()
        with tempfile.TemporaryDirectory() as folder:
            race_training(name, pictures, k)
            # On the other sets OpenCV trains for minutes.
            race_queries(name, pictures, k, race_opencv(name, pictures, k, Path(folder)) if name == "orl" else None)
            if name in ("extyaleb", "tall"):
                race_processes(name, pictures, k, Path(folder))


if __name__ == "__main__":
    main()

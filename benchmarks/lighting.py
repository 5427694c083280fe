"""Accuracy and speed of the method `lighting`, photometric stereo, the morphable model and synthetic views.

Usage: lighting.py [cones] [shapes] [synthetic] [speed]
"""

from __future__ import annotations

import sys
import tempfile
import warnings
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import facespace
from datasets import data_folder, paths_in, pointing04, read_folder
from numpy_lighting import NumpyCones, directions, numpy_recovery
from timing import best_times, duration, print_header, race

Array = NDArray[Any]


class Yale:
    """The extended Yale B pictures with their lights."""

    def __init__(self) -> None:
        self.images, self.labels = read_folder("extyaleb")
        self.lights = np.array([(-int(path.stem[-8:-4]), int(path.stem[-3:])) for path in paths_in("extyaleb")])
        self.subset = 1 + np.searchsorted([12.5, 25.5, 52, 77.5], np.degrees(np.arccos(directions(self.lights)[:, 2])))
        self.frontal = ~self.lights.any(axis=1)
        self.surfaces = [
            facespace.recover_shape(self.images[self.labels == person], self.lights[self.labels == person]).surface
            for person in np.unique(self.labels)
        ]

    def model_without(self, parity: int) -> facespace.MorphableModel:
        """From the people whose number has the other parity."""
        return facespace.MorphableModel.from_surfaces(self.surfaces[1 - parity :: 2])


def degrees_between(a: Array, b: Array) -> float:
    a = cv2.resize(a, b.shape[1::-1])
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(a, b), axis=2), (a * b).sum(2))).mean())


def cones(yale: Yale) -> None:
    paths = sorted((data_folder() / "yaleb50").rglob("person*.png"))
    small = np.array([cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths])
    subsets = 1 + np.searchsorted([7, 19, 31, 45], [int(path.stem[-2:]) for path in paths])
    for name, images, labels, subset in (
        ("yaleb50", small, np.arange(len(small)) // 64, subsets),
        ("extyaleb", yale.images, yale.labels, yale.subset),
    ):
        model = facespace.Recognizer(method="lighting").fit(images[subset == 1], labels[subset == 1])
        wrong = model.predict(images) != labels
        print(
            name,
            "errors on subsets 2-5:",
            [f"{wrong[subset == s].sum()}/{(subset == s).sum()}" for s in range(2, 6)],
        )


def shapes(yale: Yale) -> None:
    models = [yale.model_without(parity) for parity in (0, 1)]
    rows = []
    for person, surface in enumerate(yale.surfaces):
        own, model = yale.labels == person, models[person % 2]
        photo = yale.images[own & yale.frontal][0]
        fit = model.fit(photo).surface
        blind = facespace.recover_shape(yale.images[own]).surface
        others = np.flatnonzero(own & (yale.subset > 1))
        real = yale.images[others].astype(np.float32)
        relit = np.array([fit.render(azimuth=a, elevation=e) for a, e in yale.lights[others].tolist()])
        normals = [degrees_between(guess.normals, surface.normals) for guess in (blind, fit, model.mean_face)]
        rows.append(normals + [np.sqrt(((real - guess) ** 2).mean((1, 2))).mean() for guess in (relit, photo)])
    table = np.array(rows)
    print("Degrees from stereo: unknown lights {:.1f}, fit {:.1f}, mean face {:.1f}".format(*table.mean(0)[:3]))
    print(f"The fit is nearer than the mean face for {(table[:, 1] < table[:, 2]).sum()} of {len(table)} people")
    print("RMS against the relit photo: relit {:.1f}, left as it is {:.1f}".format(*table.mean(0)[3:]))


def with_views(images: Array, labels: Array, folder: Path) -> tuple[Array, Array, Array]:
    """Crops, labels and sources. A person's views come from the model that was made without them."""
    odd = np.unique(labels, return_inverse=True)[1] % 2
    parts = []
    for parity in (0, 1):
        model = facespace.Recognizer(method="nearest")
        model.fit(images[odd == parity], labels[odd == parity], shape_model=folder / f"{parity}.fsm")
        model.export(folder / "gallery.npz")
        parts.append(dict(np.load(folder / "gallery.npz")))
    crops, labels, sources = (np.concatenate([p[name] for p in parts]) for name in ("crops", "labels", "sources"))
    return crops, labels, sources


def synthetic(yale: Yale, folder: Path) -> None:
    for parity in (0, 1):
        yale.model_without(parity).save(folder / f"{parity}.fsm")
    orl = read_folder("orl")
    first = np.array([path.stem == "1" for path in paths_in("orl")])
    (boxes, people), poses = pointing04((64, 80))
    frontal = poses == "+0+0"
    small = np.array([cv2.resize(image, (84, 96), interpolation=cv2.INTER_AREA) for image in yale.images])
    print("| Errors | Method | Without | light | pose | light,pose |\n|---|---|---|---|---|---|")
    for name, images, labels, train, test in (
        ("extyaleb one-image", small, yale.labels, yale.frontal, yale.subset > 1),
        ("orl-1", orl.images, orl.labels, first, ~first),
        ("pointing04 frontal", boxes, people, frontal, ~frontal),
    ):
        crops, owners, sources = with_views(images[train], labels[train], folder)
        light, pose = (np.char.find(sources, word) >= 0 for word in ("azimuth", "yaw"))
        methods: list[Any] = ["eigenfaces", "eigenfilters"]
        for method in methods:
            errors = []
            for kept in (~light & ~pose, ~pose, ~light, slice(None)):
                model = facespace.Recognizer(method=method).fit(crops[kept], owners[kept])
                errors.append(str((model.predict(images[test]) != labels[test]).sum()))
            print(f"| {name}, of {test.sum()} | {method} | {' | '.join(errors)} |", flush=True)


def speed(yale: Yale) -> None:
    print_header()
    images, lights = yale.images[:64], yale.lights[:64]
    lamps = directions(lights).astype(np.float32)
    assert np.corrcoef(numpy_recovery(images, lamps)[1].ravel(), yale.surfaces[0].depth.ravel())[0, 1] > 0.99
    race(
        "Recovery from 64 pictures",
        lambda: facespace.recover_shape(images, lights),
        {"NumPy": lambda: numpy_recovery(images, lamps)},
    )
    mild = yale.subset == 1
    ours = facespace.Recognizer(method="lighting").fit(yale.images[mild], yale.labels[mild])
    theirs = NumpyCones(yale.images[mild], yale.labels[mild])
    queries = yale.images[::19].copy()
    assert (ours.predict(queries) == theirs.predict(queries)).mean() > 0.9
    race(
        "A lighting query, in a batch",
        lambda: ours.predict(queries),
        {"NumPy": lambda: theirs.predict(queries)},
        items=len(queries),
    )
    race("One lighting query", lambda: ours.predict(queries[0]), {"NumPy": lambda: theirs.predict(queries[:1])})
    model = yale.model_without(0)
    print("A fit to one photo:", duration(best_times({"": lambda: model.fit(images[0])})[""]))


def main() -> None:
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    yale = Yale()
    with tempfile.TemporaryDirectory() as folder:
        parts = {
            "cones": lambda: cones(yale),
            "shapes": lambda: shapes(yale),
            "synthetic": lambda: synthetic(yale, Path(folder)),
            "speed": lambda: speed(yale),
        }
        for name in sys.argv[1:] or parts:
            parts[name]()


if __name__ == "__main__":
    main()

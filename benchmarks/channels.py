"""Channels on pointing04 and extyaleb, from one labelled picture each: accuracy beside peers, then speed.

Usage: channels.py [accuracy] [small] [speed] [large]. The comparison with graphlearning needs that package.
"""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import datasets
import facespace
import numpy_route
from timing import best_times, print_header, print_row

STRATEGIES = ("static", "enrol", "channel", "corrected", "graph")
PCA: dict[str, Any] = {"method": "eigenfaces", "components": 50}


class Scene(NamedTuple):
    images: NDArray[np.uint8]
    people: NDArray[Any]
    is_given: NDArray[np.bool_]

    def shuffled(self) -> Scene:
        order = np.random.default_rng(1).permutation(len(self.images))
        return Scene(self.images[order], self.people[order], self.is_given[order])

    def label(self, **options: Any) -> NDArray[Any]:
        given = self.is_given
        found = facespace.label(self.images[given], self.images[~given], labels=self.people[given], **options)
        return np.array(found.labels)

    def score(self, labels: NDArray[Any]) -> str:
        return f"{np.mean(labels == self.people[~self.is_given]):.1%}"


def pointing() -> Scene:
    pictures, poses = datasets.pointing04((64, 80))
    return Scene(*pictures, poses == "+0+0")


def extended_yale() -> Scene:
    paths = sorted((datasets.data_folder() / "extyaleb").glob("*/*.png"))
    return Scene(*datasets.read_folder("extyaleb"), np.array(["A+000E+00" in path.name for path in paths]))


def print_graphlearning(scene: Scene) -> None:
    import graphlearning

    rows = scene.images.reshape(len(scene.images), -1)
    everyone = facespace.Recognizer(closed_set=True).fit(scene.images, np.arange(len(rows)))
    nearest = [answer.candidates for answer in everyone.identify(scene.images, top=6)]
    by_filters = tuple(np.array([[getattr(c, name) for c in row] for row in nearest]) for name in ("label", "distance"))
    by_pca = graphlearning.weightmatrix.knnsearch(numpy_route.fit(rows, 50, np.float64)[2], 6, method="kdtree")
    scores = []
    for neighbours in (by_pca, by_filters):
        model = graphlearning.ssl.poisson(graphlearning.weightmatrix.knn(None, 5, knn_data=neighbours))
        found = model.fit_predict(np.flatnonzero(scene.is_given), scene.people[scene.is_given] - 1) + 1
        scores += [scene.score(found[~scene.is_given])] * 2
    print("| graphlearning, Poisson, 5 neighbours |", " | ".join(scores), "|")


def accuracy() -> None:
    scene = pointing()
    print("| Strategy | PCA 50, sweep | shuffled | Eigenfilters, sweep | shuffled |\n|---|---|---|---|---|")
    for strategy in STRATEGIES:
        runs = [(order, features) for features in (PCA, {}) for order in (scene, scene.shuffled())]
        scores = [order.score(order.label(strategy=strategy, **features)) for order, features in runs]
        print(f"| `{strategy}` |", " | ".join(scores), "|", flush=True)
    print_graphlearning(scene)
    for third in range(3):
        partial = scene._replace(is_given=scene.is_given & (scene.people % 3 != third))
        strangers = partial.label()[partial.people[~partial.is_given] % 3 == third]
        print(f"Five people without a label: {np.mean([name is not None for name in strangers]):.1%} get a name")
    yale = extended_yale()
    print("extyaleb:", yale.score(yale.label()))


def small() -> None:
    """Draws of imm's people, with some of each one's six pictures. Every second person's first picture is labelled."""
    paths = sorted((datasets.data_folder() / "imm").glob("*.jpg"))
    crops = np.array([facespace.align(path, ignore_landmarks=True)[0].crop for path in paths])
    crops = crops.reshape(40, 6, *crops.shape[1:])
    random = np.random.default_rng(1)
    print("| People | 2 pictures each | 6 pictures each |\n|---|---|---|")
    for people in (4, 8, 16, 40):
        cells = []
        for each in (2, 6):
            who = np.repeat(np.arange(people), each)
            is_given = np.arange(len(who)) % (2 * each) == 0
            draws = [random.permutation(crops)[:people, :each] for _ in range(160 // people)]
            found = np.array([Scene(np.concatenate(draw), who, is_given).label() for draw in draws])
            truth = who[~is_given]
            strangers = [name is not None for name in found[:, truth % 2 == 1].ravel()]
            cells.append(f"{np.mean((found == truth)[:, truth % 2 == 0]):.0%}, {np.mean(strangers):.1%}")
        print(f"| {people} |", " | ".join(cells), "|")


def speed() -> None:
    """The peers are timed on every 40th image, and scaled up."""
    scene = pointing().shuffled()
    count = len(scene.images)
    lbph = cv2.face.LBPHFaceRecognizer.create()
    lbph.train(list(scene.images), scene.people)
    rows = scene.images.reshape(count, -1)
    with tempfile.TemporaryDirectory() as folder:
        for i, (image, person, is_given) in enumerate(zip(*scene, strict=True)):
            parent = Path(folder, f"known/{person}" if is_given else "others")
            parent.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(parent / f"{i}.png"), image)
        command: list[str | Path] = [datasets.program(), "label", f"{folder}/known", f"{folder}/others", "--json"]
        times = best_times(
            {
                "label": lambda: subprocess.run(command, check=True, capture_output=True),
                "lbph": lambda: [lbph.predict(image) for image in scene.images[20::40]],
                "channel": lambda: scene.label(strategy="channel", **PCA),
                "refit": lambda: [numpy_route.fit(rows[:n], 50, np.float64) for n in range(60, count, 40)],
            }
        )
    print_header()
    # Each pair is counted once, though OpenCV compares it twice.
    print_row("pointing04, files to labels", times["label"], "OpenCV LBPH, all pairs", times["lbph"] * 40 / 2)
    print_row("`channel`, 50 components", times["channel"], "NumPy, a refit for each image", times["refit"] * 40)


def large(count: int = 50000) -> None:
    images, people = datasets.tall(count)
    firsts = np.unique(people, return_index=True)[1]
    with tempfile.TemporaryDirectory() as folder:
        for name, values in (("known", images[firsts]), ("names", people[firsts]), ("others", images)):
            np.save(f"{folder}/{name}.npy", values)
        command: list[str | Path] = [
            datasets.program(),
            "label",
            "known.npy",
            "others.npy",
            "--labels",
            "names.npy",
            "-o",
            "out.csv",
        ]
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True)
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"{count} images of 64 x 64: {time.perf_counter() - start:.0f} s, at most {peak:.2f} GiB")


if __name__ == "__main__":
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    for part in sys.argv[1:] or ("accuracy", "small", "speed", "large"):
        {"accuracy": accuracy, "small": small, "speed": speed, "large": large}[part]()

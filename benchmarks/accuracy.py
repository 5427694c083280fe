"""The default method's errors beside OpenCV's three, and how it treats strangers.

Usage: accuracy.py [PROTOCOL...]. docs/eigenfilters.md describes the protocols.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import datasets
import facespace
from datasets import Pictures, data_folder

Split = tuple[Pictures, Pictures]  # The gallery and the queries.
PEERS = ("Eigen", "Fisher", "LBPH")


def divide(pictures: Pictures, enrolled: NDArray[np.bool_], asked: NDArray[np.bool_] | None = None) -> Split:
    asked = ~enrolled if asked is None else asked
    images, labels = pictures
    return Pictures(images[enrolled], labels[enrolled]), Pictures(images[asked], labels[asked])


def yaleb50() -> Split:
    paths = sorted((data_folder() / "yaleb50").glob("*.png"))
    images = np.array([cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths])
    places = np.arange(len(paths), dtype=np.int32)
    return divide(Pictures(images, places // 64), places % 64 < 7)


def extyaleb(widest_enrolled: float) -> Split:
    lights = [(int(path.stem[12:16]), int(path.stem[17:])) for path in datasets.paths_in("extyaleb")]
    angles = np.degrees(np.arccos(np.cos(np.radians(lights)).prod(axis=1)))
    return divide(datasets.read_folder("extyaleb"), angles < widest_enrolled, angles > 12.5)


def orl(enrolled: int) -> Split:
    numbers = np.array([int(path.stem) for path in datasets.paths_in("orl")])
    return divide(datasets.read_folder("orl"), numbers <= enrolled)


def pointing04() -> Split:
    pictures, poses = datasets.pointing04((92, 112))
    return divide(pictures, np.isin(poses, ["+0-90", "+0-45", "+0+0", "+0+45", "+0+90"]))


def imm() -> Split:
    paths = sorted((data_folder() / "imm").glob("*.jpg"))
    images = np.array([Image.open(path).convert("L").reduce(4) for path in paths])
    places = np.arange(len(paths), dtype=np.int32)
    return divide(Pictures(images, places // 6), places % 6 == 0)


def yalea() -> Iterator[Split]:
    paths = {path.read_bytes(): path for path in sorted((data_folder() / "yalea").glob("subject*"))}.values()
    images = np.array([Image.open(path).convert("L").reduce(3) for path in paths])
    pictures = Pictures(images, np.array([int(path.name[7:9]) for path in paths], np.int32))
    for left_out in range(len(images)):
        yield divide(pictures, np.arange(len(images)) != left_out)


def mnist() -> Split:
    places = np.arange(10000)
    return divide(datasets.mnist(), places < 1000, places >= 8000)


PROTOCOLS: dict[str, Callable[[], Any]] = {
    "yaleb50": lambda: [yaleb50()],
    "extyaleb-one-image": lambda: [extyaleb(1)],
    "orl-5": lambda: [orl(5)],
    "orl-1": lambda: [orl(1)],
    "pointing04-views": lambda: [pointing04()],
    "imm-1": lambda: [imm()],
    "yalea": yalea,
    "mnist": lambda: [mnist()],
}
OPEN_SETS: dict[str, Callable[[], Split]] = {
    "orl-5": lambda: orl(5),
    "extyaleb-subset-1": lambda: extyaleb(12.5),
}


def errors(gallery: Pictures, queries: Pictures) -> list[int]:
    """The number of queries, then the errors of facespace and of each peer."""
    answers = [facespace.Recognizer().fit(*gallery).predict(queries.images)]
    for peer in PEERS:
        model = getattr(cv2.face, f"{peer}FaceRecognizer_create")()
        model.train(list(gallery.images), gallery.labels)
        answers.append([model.predict(image)[0] for image in queries.images])
    return [len(queries.labels), *(int(np.sum(queries.labels != answer)) for answer in answers)]


def print_open_set(name: str, gallery: Pictures, queries: Pictures) -> None:
    """A row for each half of the people enrolled, with the default threshold."""
    for half in (0, 1):
        enrolled, _ = divide(gallery, gallery.labels % 2 == half)
        named = np.array([answer.label for answer in facespace.Recognizer().fit(*enrolled).identify(queries.images)])
        known = queries.labels % 2 == half
        strangers = np.mean([label is not None for label in named[~known]])
        print(f"| {name}, half {half + 1} | {np.mean((named == queries.labels)[known]):.1%} | {strangers:.1%} |")


def main(names: list[str]) -> None:
    print(f"| Protocol | Queries | eigenfilters | {' | '.join(PEERS)} |\n|---|---|---|---|---|---|")
    for name in (name for name in names if name in PROTOCOLS):
        counts = np.sum([errors(*split) for split in PROTOCOLS[name]()], axis=0)
        print(f"| {name} | {' | '.join(map(str, counts))} |", flush=True)
    print("\n| Protocol | Enrolled people named rightly | Strangers named |\n|---|---|---|")
    for name in (name for name in names if name in OPEN_SETS):
        print_open_set(name, *OPEN_SETS[name]())


if __name__ == "__main__":
    main(sys.argv[1:] or list(PROTOCOLS | OPEN_SETS))

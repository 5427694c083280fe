"""The default method's speed beside OpenCV's LBPH, and in a large gallery.

Usage: eigenfilters.py [orl] [large]. Training includes facespace's calibration. `large` needs 4 GB.
"""

from __future__ import annotations

import sys
from functools import partial

import cv2
import numpy as np
from numpy.typing import NDArray

import accuracy
import facespace
from datasets import Pictures
from timing import best_times, duration, print_header, race

SIZE = (92, 112)


def identify_each(model: facespace.Recognizer, images: NDArray[np.uint8]) -> None:
    for image in images:
        model.identify(image)


def race_lbph() -> None:
    gallery, queries = accuracy.orl(5)
    ours, theirs = facespace.Recognizer(), cv2.face.LBPHFaceRecognizer.create()
    print_header()
    race(
        "orl-5: train",
        lambda: ours.fit(*gallery),
        {"LBPH": lambda: theirs.train(list(gallery.images), gallery.labels)},
    )
    images = queries.images[::5]
    peers = {"LBPH": lambda: [theirs.predict(image) for image in images]}
    race("orl-5: one query", lambda: identify_each(ours, images), peers, items=len(images))


def joined(parts: list[Pictures]) -> Pictures:
    images = [cv2.resize(image, SIZE, interpolation=cv2.INTER_AREA) for part in parts for image in part.images]
    return Pictures(np.array(images), np.concatenate([part.labels + 100 * i for i, part in enumerate(parts)]))


def padded(gallery: Pictures, sources: NDArray[np.uint8], count: int) -> Pictures:
    """The gallery and, up to `count`, random warps of `sources`, each under a label of its own."""
    random = np.random.default_rng(2)
    images = np.empty((count, *SIZE[::-1]), np.uint8)
    images[: len(gallery.images)] = gallery.images
    for image in images[len(gallery.images) :]:
        turn = cv2.getRotationMatrix2D((46, 56), random.uniform(-10, 10), random.uniform(0.9, 1.2))
        warp = turn + np.outer(random.uniform(-6, 6, 2), [0, 0, 1])
        image[:] = cv2.warpAffine(sources[random.integers(len(sources))], warp, SIZE, borderMode=cv2.BORDER_REFLECT)
    return Pictures(images, np.concatenate([gallery.labels, 1000 + np.arange(count - len(gallery.labels))]))


def large_gallery(count: int) -> tuple[Pictures, NDArray[np.uint8]]:
    """Half the people of orl and extyaleb, padded with warps of the others and of pointing04, and their queries.

    The shortlist's widths were chosen with the halves the other way round, and other warps.
    """
    gallery, queries = (joined(list(parts)) for parts in zip(accuracy.orl(5), accuracy.extyaleb(12.5), strict=True))
    gallery, others = accuracy.divide(gallery, gallery.labels % 2 == 1)
    sources = np.concatenate([others.images, queries.images[queries.labels % 2 == 0], accuracy.pointing04()[1].images])
    return padded(gallery, sources, count), queries.images[queries.labels % 2 == 1][::3]


def count_kept(model: facespace.Recognizer, images: NDArray[np.uint8]) -> int:
    """Asking for everybody leaves nobody off the shortlist."""
    exact = [model.identify(image, top=len(model.classes_)).candidates[0].label for image in images]
    return int(np.sum(model.predict(images) == exact))


def grow_gallery() -> None:
    print("\n| Images | One query | Top answers that the shortlist keeps |\n|---|---|---|")
    for count in (1000, 10_000, 100_000):
        pictures, images = large_gallery(count)
        model = facespace.Recognizer().fit(*pictures)
        seconds = best_times({"": partial(identify_each, model, images)}, 3)[""] / len(images)
        print(f"| {count} | {duration(seconds)} | {count_kept(model, images)} of {len(images)} |", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("orl", "large"):
        {"orl": race_lbph, "large": grow_gallery}[part]()

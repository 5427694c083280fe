"""How often clear faces in a new light or pose, and pictures of other things, are called `not_a_face`.

The built-in face space was learned without any of these pictures. Its constants were chosen with a view to all of them
but those of bioid, lfpw and cmumit.
"""

from __future__ import annotations

import csv
import warnings
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np

import datasets
import facespace
import galleries
from datasets import data_folder
from galleries import SIZE, Images, pick


def stacked(pictures: Sequence[cv2.typing.MatLike] | Images) -> Images:
    return np.array([cv2.resize(picture, SIZE, interpolation=cv2.INTER_AREA) for picture in pictures], np.uint8)


def read(pattern: str, count: int) -> list[Images]:
    paths = sorted(data_folder().glob(pattern))[:count]
    return [np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE), np.uint8) for path in paths]


def wider_backgrounds(tries: int = 8) -> Images:
    """Square patches that touch no marked face of an eighth of their side or more."""
    random, boxes, patches = np.random.default_rng(1), defaultdict(list), []
    with (data_folder() / "wider/boxes.csv").open() as file:
        for row in csv.DictReader(file):
            boxes[row["path"]].append([int(row[name]) for name in ("x", "y", "width", "height")])
    for name, faces in boxes.items():
        (photo,), (x, y, width, height) = read(f"wider/**/{name}", 1), np.array(faces).T
        for side in np.geomspace(40, 0.6 * min(photo.shape), tries).astype(int):
            top, left = (random.integers(length - side) for length in photo.shape)
            touched = (x < left + side) & (x + width > left) & (y < top + side) & (y + height > top)
            if not (touched & (8 * width > side)).any():
                patches.append(photo[top : top + side, left : left + side])
    return stacked(patches)


def gradients(count: int = 200) -> Images:
    random, (y, x) = np.random.default_rng(1), np.mgrid[-56:56, -46:46]
    slopes = [random.uniform(20, 220) + random.normal() * x + random.normal() * y for _ in range(count)]
    return np.array([np.clip(random.normal(slope, random.uniform(0, 6)), 0, 255) for slope in slopes], np.uint8)


def corners(pattern: str) -> Images:
    return stacked([photo[: min(photo.shape) // 5, : min(photo.shape) // 5] for photo in read(pattern, 200)])


def landmarked_faces(pattern: str) -> Images:
    """Cut out by their landmarks, so that the detector has no say."""
    faces = []
    for path in sorted(data_folder().glob(pattern))[:200]:
        points = np.loadtxt(path.with_suffix(".pts"), skiprows=3, comments="}")
        (left, top), (right, bottom) = points.min(axis=0).astype(int), points.max(axis=0).astype(int)
        photo = np.asarray(cv2.imread(str(path), cv2.IMREAD_GRAYSCALE))
        faces.append(photo[max(top - (bottom - top) // 4, 0) : bottom, max(left, 0) : right])
    return stacked(faces)


def main() -> None:
    posed, poses = datasets.pointing04(SIZE)
    frontal = [pick(posed, (poses == "+0+0") & (posed.labels <= 8))]
    frontal += [pick(galleries.source(name).usual, np.arange(0, 160, 2)) for name in ("orl", "extyaleb", "imm")]
    models = [facespace.Recognizer(treat_as="crops").fit(*gallery) for gallery in frontal]
    queries = {
        "Faces: pointing04, people 9 to 15, all poses": posed.images[posed.labels > 8],
        "Faces: extyaleb, all lights": stacked(datasets.read_folder("extyaleb").images[::5]),
        "Faces: yaleb50, side-lit": stacked(galleries.source("yaleb50").odd.images),  # type: ignore[union-attr]
        "Faces: fairface/val": stacked(read("fairface/val/*.jpg", 400)),
        "Faces: lfpw": landmarked_faces("lfpw/testset/*.[pj][np]g"),
        "Other: patches of wider": wider_backgrounds(),
        "Other: corners of bioid": corners("bioid/*.png"),
        "Other: corners of cmumit": corners("cmumit/**/*.[gp][in][fg]"),
        "Other: gradients": gradients(),
        "Other: mnist": stacked(datasets.mnist().images[-300:]),
    }
    print("| Pictures | Count | `not_a_face`, mean of four frontal galleries |\n|---|---|---|")
    for name, images in queries.items():
        verdicts = [answer.verdict for model in models for answer in model.identify(images)]
        print(f"| {name} | {len(images)} | {verdicts.count('not_a_face') / len(verdicts):.1%} |")


if __name__ == "__main__":
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    main()

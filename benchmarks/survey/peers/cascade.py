"""OpenCV's frontalface_alt2 and LBPH. Photos are decoded at a quarter size, and faces sought from 80 pixels."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np

from . import lbph
from .reading import Array, labels_of, on_all_cores, paths_in


def faces_in(folder: str) -> Array:
    cascade = cv2.CascadeClassifier(str(Path(cv2.__file__).parent / "data/haarcascade_frontalface_alt2.xml"))
    crops = []
    for photo in on_all_cores(lambda path: cv2.imread(str(path), cv2.IMREAD_REDUCED_GRAYSCALE_4), paths_in(folder)):
        boxes = cascade.detectMultiScale(np.asarray(photo), 1.1, 3, minSize=(20, 20))
        x, y, width, height = max(boxes, key=lambda box: box[2], default=(0, 0, 96, 112))
        crops.append(cv2.resize(np.asarray(photo)[y : y + height, x : x + width], (96, 112)))
    return np.array(crops)


def detect() -> None:
    faces_in("gallery")


def align() -> None:
    for number, crop in enumerate(faces_in("gallery")):
        cv2.imwrite(f"out-{number}.png", crop)


def train(method: str) -> None:
    lbph.save(lbph.trained(faces_in("gallery"), labels_of(paths_in("gallery"))), method)


def identify(method: str) -> None:
    on_all_cores(lbph.load(method).predict, faces_in("queries"))

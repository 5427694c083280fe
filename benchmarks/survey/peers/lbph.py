"""OpenCV's most accurate recogniser. Its file is written in base64, which is its fastest form."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np

from .reading import Array, flush, grey, on_all_cores, read


def trained(pictures: Array, labels: Array) -> Any:
    model = cv2.face.LBPHFaceRecognizer.create()
    model.train(list(pictures), labels)
    return model


def save(model: Any, name: str) -> None:
    model.write(f"peer-{name}.yml?base64")
    flush(f"peer-{name}.yml")


def load(name: str) -> Any:
    model = cv2.face.LBPHFaceRecognizer.create()
    model.read(f"peer-{name}.yml")
    return model


def train(method: str) -> None:
    save(trained(*read("gallery")), method)


def train_other(_: str) -> None:
    save(trained(*read("other")), "other")


def identify(method: str) -> None:
    on_all_cores(load(method).predict, read("queries")[0])


def verify(_: str) -> None:
    """It needs no model, and so has no threshold."""
    trained(grey("one.png")[None], np.zeros(1, np.int32)).predict(grey("two.png"))


def info(method: str) -> None:
    load(method).getLabels()


def add(method: str) -> None:
    model = load(method)
    pictures, labels = read("new")
    model.update(list(pictures), labels)
    save(model, "out")


enrol = add


def remove(_: str) -> None:
    """It can only train again, from the original files; so too for a new name or a merge."""
    pictures, labels = read("gallery")
    save(trained(pictures[labels != 1], labels[labels != 1]), "out")


rename = remove


def merge(_: str) -> None:
    save(trained(*map(np.concatenate, zip(read("gallery"), read("other"), strict=True))), "out")


def evaluate(_: str) -> None:
    pictures, labels = read("gallery")
    folds = np.arange(len(labels)) % 5
    for fold in range(5):
        on_all_cores(trained(pictures[folds != fold], labels[folds != fold]).predict, pictures[folds == fold])


def label(_: str) -> None:
    """Only the distances that a graph needs: each picture against those before it, in ten steps."""
    pictures, labels = read("gallery")
    model = trained(*read("known"))
    for part, part_labels in zip(np.array_split(pictures, 10), np.array_split(labels, 10), strict=True):
        on_all_cores(model.predict, part)
        model.update(list(part), part_labels)

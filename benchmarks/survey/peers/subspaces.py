"""Exact eigenfaces and Fisherfaces in NumPy and SciPy. The file keeps the pictures, so that an edit can train again."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from scipy.linalg import eigh

import numpy_route

from .reading import Array, grey, read, save_arrays

COMPONENTS = 100


def flat(pictures: Array) -> Array:
    return pictures.reshape(len(pictures), -1)


def fisher_axes(points: Array, labels: Array) -> Array:
    people, owners, counts = np.unique(labels, return_inverse=True, return_counts=True)
    means = (np.eye(len(people))[owners].T @ points) / counts[:, None]
    spread = points - means[owners]
    within = spread.T @ spread
    within += 0.01 * np.trace(within) / len(within) * np.eye(len(within))
    axes: Array = eigh((means.T * counts) @ means, within, check_finite=False)[1]
    return axes[:, 1 - len(people) :]


def fit(pictures: Array, labels: Array, method: str) -> dict[str, Any]:
    rank = len(pictures) - 1
    mean, basis, points = numpy_route.fit(
        flat(pictures), rank if method == "fisherfaces" else min(COMPONENTS, rank), np.float64
    )
    if method == "fisherfaces":
        axes = fisher_axes(points, labels)
        basis, points = axes.T @ basis, points @ axes
    reals = {"mean": mean, "basis": basis, "points": points}
    return {"pictures": pictures, "labels": labels, **{name: np.float32(value) for name, value in reals.items()}}


def load(name: str) -> Any:
    return np.load(f"peer-{name}.npz")


def coefficients(model: Any, pictures: Array) -> Array:
    return np.asarray((flat(pictures) - model["mean"]) @ model["basis"].T)


def nearest(model: Any, pictures: Array) -> Array:
    points = model["points"]
    scores = (points**2).sum(axis=1) - 2 * coefficients(model, pictures) @ points.T
    return np.asarray(model["labels"][scores.argmin(axis=1)])


def retrain(model: Any, pictures: Array, labels: Array) -> None:
    joined = np.concatenate([model["pictures"], pictures]), np.concatenate([model["labels"], labels])
    save_arrays("out.npz", fit(*joined, "eigenfaces"))


def train(method: str) -> None:
    save_arrays(f"peer-{method}.npz", fit(*read("gallery"), method))


def train_other(method: str) -> None:
    save_arrays("peer-other.npz", fit(*read("other"), method))


def identify(method: str) -> None:
    nearest(load(method), read("queries")[0])


def verify(method: str) -> None:
    np.linalg.norm(np.subtract(*coefficients(load(method), np.array([grey("one.png"), grey("two.png")]))))


def info(method: str) -> None:
    """It reads every array, since facespace also tells whether the file is whole."""
    np.unique(dict(load(method))["labels"], return_counts=True)


def add(method: str) -> None:
    retrain(load(method), *read("new"))


def enrol(method: str) -> None:
    model = dict(load(method))
    pictures, labels = read("new")
    for name, rows in (("pictures", pictures), ("labels", labels), ("points", coefficients(model, pictures))):
        model[name] = np.concatenate([model[name], rows])
    save_arrays("out.npz", model)


def remove(method: str) -> None:
    model = load(method)
    kept = model["labels"] != 1
    save_arrays("out.npz", fit(model["pictures"][kept], model["labels"][kept], method))


def rename(method: str) -> None:
    model = dict(load(method))
    model["labels"][model["labels"] == 1] = -1
    save_arrays("out.npz", model)


def merge(method: str) -> None:
    other = load("other")
    retrain(load(method), other["pictures"], other["labels"])


def withdraw(method: str) -> None:
    save_arrays("out.npz", fit(*read("known"), method))


def pictures(method: str) -> None:
    axes = load(method)["basis"][-16:]
    cv2.imwrite(
        "out.png", (127 + 127 * axes / np.abs(axes).max()).astype(np.uint8).reshape(-1, grey("one.png").shape[1])
    )


def reconstruct(method: str) -> None:
    model, picture = load(method), grey("one.png")
    mean, basis = model["mean"], model["basis"]
    rebuilt = mean + basis @ (picture.ravel() - mean) @ basis
    cv2.imwrite("out.png", rebuilt.clip(0, 255).astype(np.uint8).reshape(picture.shape))


def project(method: str) -> None:
    np.save("out.npy", coefficients(load(method), read("gallery")[0]))


def evaluate(method: str) -> None:
    images, labels = read("gallery")
    folds = np.arange(len(labels)) % 5
    for fold in range(5):
        nearest(fit(images[folds != fold], labels[folds != fold], method), images[folds == fold])

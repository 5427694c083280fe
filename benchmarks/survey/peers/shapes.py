"""Illumination cones and photometric stereo in NumPy and SciPy."""

from __future__ import annotations

import pickle
from pathlib import Path

import cv2
import numpy as np

import numpy_route
from numpy_lighting import NumpyCones, directions, numpy_recovery

from .reading import Array, grey, paths_in, read


def train(_: str) -> None:
    Path("peer-cones").write_bytes(pickle.dumps(NumpyCones(*read("gallery"))))


def identify(_: str) -> None:
    pickle.loads(Path("peer-cones").read_bytes()).predict(read("queries")[0])


def recovered(folder: str) -> tuple[Array, Array]:
    paths = paths_in(folder)
    lights = np.array([(-int(path.stem[-8:-4]), int(path.stem[-3:])) for path in paths])
    return numpy_recovery(np.array([grey(path) for path in paths]), directions(lights).astype(np.float32))


def shape() -> None:
    """It writes two pictures and one mesh, without colours."""
    albedo, depth = recovered("gallery/0")
    for name, values in (("albedo", albedo), ("depth", depth)):
        cv2.imwrite(f"out-{name}.png", cv2.convertScaleAbs(values))
    corners = np.arange(1, depth.size + 1).reshape(depth.shape)
    quads = np.dstack([corners[:-1, :-1], corners[1:, :-1], corners[1:, 1:], corners[:-1, 1:]])
    vertices = np.dstack([*np.indices(depth.shape), depth])
    with open("out.obj", "w") as mesh:
        mesh.write("v %d %d %.3f\n" * depth.size % tuple(vertices.ravel().tolist()))
        mesh.write("f %d %d %d %d\n" * (quads.size // 4) % tuple(quads.ravel().tolist()))


def shape_train() -> None:
    surfaces = np.array([recovered(str(folder)) for folder in Path("gallery").iterdir()])
    both = np.concatenate([surfaces, surfaces[..., ::-1]])
    parts = [numpy_route.fit(both[:, part].reshape(len(both), -1), len(both) - 1, np.float32) for part in range(2)]
    np.savez("out.npz", *parts[0], *parts[1])

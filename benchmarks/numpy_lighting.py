"""Photometric stereo and illumination cones in vectorised NumPy and SciPy, as peers for timing."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.fft import dctn, idctn

Array = NDArray[Any]


def directions(lights: Array) -> Array:
    azimuth, elevation = np.radians(lights).T
    return np.stack([np.sin(azimuth) * np.cos(elevation), np.sin(elevation), np.cos(azimuth) * np.cos(elevation)], 1)


def numpy_facets(levels: Array, lamps: Array, glare: float = 1) -> Array:
    """The library's five reweighted fits, for all pixels at once. `levels` is pictures x pixels."""
    mean = levels.mean(0)
    weights = trust = np.where((levels > 0.2 * mean) & (levels != 255), np.float32(1), np.float32(0.002))
    allowed = (0.15 * mean) ** 2 + 1e-6
    squares = (lamps[:, :, None] * lamps[:, None]).reshape(-1, 9)
    for turn in range(5):
        x, y, z = (squares.T @ weights).reshape(3, 3, -1)
        inverse = np.stack([np.cross(y, z, axis=0), np.cross(z, x, axis=0), np.cross(x, y, axis=0)])
        facets: Array = (inverse * (lamps.T @ (weights * levels))).sum(1) / (inverse[0] * x).sum(0)
        if turn < 4:
            misfit = levels - lamps @ facets
            weights = trust * allowed / (np.maximum(glare * misfit, -misfit) ** 2 + allowed)
    return facets


def numpy_recovery(images: Array, lamps: Array) -> tuple[Array, Array]:
    facets = numpy_facets(images.reshape(len(images), -1).astype(np.float32), lamps, 3).reshape(3, *images.shape[1:])
    albedo = np.linalg.norm(facets, axis=0)
    x, y, z = facets / (albedo + 1e-9)
    right = -(x[:, 1:] + x[:, :-1]) / np.maximum(z[:, 1:] + z[:, :-1], 0.5)
    down = (y[1:] + y[:-1]) / np.maximum(z[1:] + z[:-1], 0.5)
    demands = -np.diff(right, axis=1, prepend=0, append=0) - np.diff(down, axis=0, prepend=0, append=0)
    rows, columns = (2 - 2 * np.cos(np.pi * np.arange(side) / side) for side in z.shape)
    return albedo, idctn(dctn(demands) / np.maximum(rows[:, None] + columns, 1e-6))


def tiled(images: Array) -> Array:
    small = np.array([cv2.resize(image, (45, 55), interpolation=cv2.INTER_AREA) for image in images], np.float32)
    return small.reshape(-1, 11, 5, 9, 5).transpose(0, 1, 3, 2, 4).reshape(len(images), -1)


class NumpyCones:
    """The steps of a `lighting` query, for all queries at once."""

    def __init__(self, images: Array, labels: Array):
        self.cones = []
        for person in np.unique(labels):
            levels = tiled(images[labels == person])
            cone = np.vstack(
                [numpy_facets(levels, np.linalg.svd(levels, full_matrices=False)[0][:, :3]), levels.mean(0)]
            )
            self.cones.append((cone, (cone[:, None] * cone).reshape(16, -1).T.copy()))

    def predict(self, images: Array) -> Array:
        levels = tiled(images)
        tiles = levels.reshape(len(levels), -1, 25)
        own = np.einsum("qtp,qtp->qt", tiles, tiles)
        distances = []
        for cone, squares in self.cones:
            direct = np.linalg.solve(cone[:3] @ cone[:3].T, cone[:3] @ levels.T).T @ cone[:3]
            for _ in range(3):
                lit = (direct >= 0).astype(np.float32)
                gram, right = (lit @ squares).reshape(-1, 4, 4), (lit * levels) @ cone.T
                gram[:, 3, 3], right[:, 3] = cone[3] @ cone[3], levels @ cone[3]
                gram += 1e-6 * np.einsum("qii->q", gram)[:, None, None] * np.eye(4, dtype=np.float32)
                light = np.linalg.solve(gram, right[..., None])[..., 0]
                direct = light[:, :3] @ cone[:3]
            model = (np.maximum(direct, 0) + light[:, 3:] * cone[3]).reshape(tiles.shape)
            shared, modelled = np.einsum("qtp,qtp->qt", tiles, model), np.einsum("qtp,qtp->qt", model, model)
            distances.append(np.sqrt(np.maximum(own - shared**2 / (modelled + 1e-12), 0)).sum(1))
        return np.asarray(np.argmin(distances, axis=0))

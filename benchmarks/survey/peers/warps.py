"""Averages and morphs by OpenCV: the triangles are drawn once for each shape, and each picture is remapped."""

from __future__ import annotations

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial import Delaunay

from .reading import Array, on_all_cores, paths_in

FACE, SIDE = 256, 400
CORNERS = np.array([(0, 0), (SIDE, 0), (0, SIDE), (SIDE, SIDE)], float)


class Marked:
    def __init__(self, path: Path | str):
        self.picture = np.asarray(cv2.imread(str(path)))
        points = np.loadtxt(Path(path).with_suffix(".pts"), skiprows=3, comments="}") - 1
        scale = FACE / np.ptp(points, axis=0).max()
        self.shape = np.vstack([(points - points.mean(axis=0)) * scale + SIDE / 2, CORNERS])
        self.points = (self.shape - SIDE / 2) / scale + points.mean(axis=0)


class Canvas:
    def __init__(self, shape: Array):
        self.triangles = Delaunay(shape).simplices
        self.inverses = np.linalg.inv(np.dstack([shape[self.triangles], np.ones(self.triangles.shape)]))
        self.owners = np.zeros((SIDE, SIDE), np.uint8)
        for number, corners in enumerate(self.triangles):
            cv2.fillConvexPoly(self.owners, shape[corners].round().astype(np.int32), number)
        self.y, self.x = np.indices((SIDE, SIDE), np.float32)

    def warp(self, face: Marked) -> Array:
        maps = np.zeros((256, 3, 2), np.float32)
        maps[: len(self.triangles)] = self.inverses @ face.points[self.triangles]
        x, y = (
            self.x * cv2.LUT(self.owners, by_x) + self.y * cv2.LUT(self.owners, by_y) + cv2.LUT(self.owners, offset)
            for by_x, by_y, offset in np.ascontiguousarray(maps.T)
        )
        return cv2.remap(face.picture, x, y, cv2.INTER_CUBIC).astype(np.float32)


def group(folder: str) -> tuple[list[Marked], Array]:
    faces = on_all_cores(Marked, paths_in(folder))
    return faces, np.mean([face.shape for face in faces], axis=0)


def mean_texture(faces: list[Marked], canvas: Canvas) -> Array:
    return np.asarray(sum(on_all_cores(canvas.warp, faces)) / len(faces))


def average() -> None:
    faces, shape = group("gallery")
    cv2.imwrite("out.png", cv2.convertScaleAbs(mean_texture(faces, Canvas(shape))))


def morph() -> None:
    first, last = Marked("one.jpg"), Marked("two.jpg")

    def step(number: int) -> None:
        share = number / 6
        canvas = Canvas(first.shape + share * (last.shape - first.shape))
        mixed = cv2.addWeighted(canvas.warp(first), 1 - share, canvas.warp(last), share, 0, dtype=cv2.CV_8U)
        cv2.imwrite(f"out-{number}.png", mixed)

    on_all_cores(step, range(7))


def shift() -> None:
    face, (away, away_shape), (toward, toward_shape) = Marked("one.jpg"), group("gallery"), group("queries")
    canvas = Canvas(face.shape + toward_shape - away_shape)
    shifted = canvas.warp(face) + mean_texture(toward, canvas) - mean_texture(away, canvas)
    cv2.imwrite("out.png", cv2.convertScaleAbs(shifted))

"""Landmarks: N x 2 arrays of (x, y), with the top left pixel's centre at (0, 0)."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import DataError
from ._input import ANY_PICTURE, Images, Path, checked_output, gather


class Marked(NamedTuple):
    """A picture with its landmarks, or several pictures with landmarks for each."""

    images: Images
    landmarks: ArrayLike


def points_of(values: object, source: str) -> NDArray[np.float64]:
    try:
        points = np.ascontiguousarray(values, np.float64)
    except (TypeError, ValueError):
        points = np.empty(0)
    if points.ndim != 2 or points.shape[1] != 2 or len(points) == 0:
        raise DataError(f"{source}: its landmarks are not N x 2 numbers; give a row of x and y for each point")
    return points


def gather_marked(images: Images | Marked, bgr: bool) -> tuple[_core.Input, bool]:
    """The entries with any landmarks, and whether `images` was a single picture."""
    if not isinstance(images, Marked):
        return gather(images, bgr, ANY_PICTURE)
    found, single = gather(images.images, bgr, ANY_PICTURE)
    each: Any = [images.landmarks] if single else images.landmarks
    if len(each) != len(found):
        raise DataError(f"there are {len(found)} images but landmarks for {len(each)}; give them for each")
    for i, points in enumerate(each):
        _core.set_landmarks(found, i, points_of(points, found.source(i)))
    return found, single


def one_picture(picture: Images | Marked, bgr: bool) -> _core.Input:
    found = gather_marked(picture, bgr)[0]
    if len(found) != 1:
        raise DataError(f"{len(found)} pictures were given where one is expected")
    return found


def read_landmarks(path: Path, size: tuple[int, int] | None = None) -> NDArray[np.float64]:
    """The points in a .pts, .asf, .tem, .csv or .eye file. An .asf needs the picture's (width, height)."""
    return _core.read_landmarks(path, size or (0, 0))


def write_landmarks(path: Path, landmarks: ArrayLike, size: tuple[int, int] | None = None) -> None:
    """Write the format that the extension names. An .asf needs the picture's (width, height)."""
    _core.write_landmarks(checked_output(path), points_of(landmarks, str(path)), size or (0, 0))

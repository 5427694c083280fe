"""Whole photos and video."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._detection import Face
from ._errors import DataError
from ._input import ANY_PICTURE, Images, Picture, gather, gather_each, in_order
from ._options import AlignOptions, takes, texts_of
from ._results import Answer

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(slots=True, eq=False)
class AlignedFace:
    """A face cut out of a photo."""

    source: str
    label: str | None
    """The photo's label, if it came from a folder or a list and shows only this face."""
    crop: NDArray[Any] = field(repr=False)
    """H x W, or H x W x 3 with `colour`; levels from 0 to 255."""
    face: Face
    """Its box, eyes and mouth in the photo."""


@takes(_core.align_options())
def align(
    images: Images, landmarks: ArrayLike | None = None, *, bgr: bool = False, **options: Unpack[AlignOptions]
) -> list[AlignedFace]:
    """Every face in `images`, with its eyes and mouth lined up; largest first within a photo.

    `landmarks` has rows of (x, y) for one picture, such as its two eyes. Without them a landmark file beside
    the picture is used, or else the faces are found. With `bgr`, colour has blue first, going in and out.
    """
    found, _ = gather(images, bgr, ANY_PICTURE)
    points = np.empty((0, 2)) if landmarks is None else np.asarray(landmarks, float)
    if landmarks is not None and (points.shape[1:] != (2,) or len(points) == 0 or len(found) != 1):
        raise DataError(f"landmarks: has the shape {points.shape}; give rows of x and y for a single picture")
    return [
        AlignedFace(source, label if len(faces) == 1 else None, in_order(crop, bgr), Face(*face))
        for source, label, faces in _core.align(found, points.tolist(), texts_of(options))
        for crop, face in faces
    ]


def annotate(picture: Picture, answers: Iterable[Answer], *, bgr: bool = False) -> NDArray[np.uint8]:
    """A colour copy of `picture` with the box and the name of each answer from `identify_faces`."""
    drawn = [(answer.verdict, str(answer.label), answer.box) for answer in answers]
    return in_order(_core.annotate(gather_each([picture], bgr, ANY_PICTURE), drawn), bgr)


def outline(picture: Picture, faces: Iterable[Face], *, bgr: bool = False) -> NDArray[np.uint8]:
    """A colour copy of `picture` with the box and the eyes of each face from `detect`."""
    drawn = [(face.box, face.eyes, face.mouth) for face in faces]
    return in_order(_core.outline(gather_each([picture], bgr, ANY_PICTURE), drawn), bgr)


def read_frames(stream: IO[bytes], *, colour: bool = False, bgr: bool = False) -> Iterator[NDArray[Any]]:
    """Each frame of a pipe or file as it comes: YUV4MPEG2, or PGM, PPM, JPEG or PNG pictures in a row.

    Nothing may have been read from `stream` yet. A frame that is damaged or cut off raises `DataError`.
    """
    reader = _core.FrameReader(stream.fileno(), "frames", colour)
    while (frame := reader.next()) is not None:
        yield in_order(frame, bgr)

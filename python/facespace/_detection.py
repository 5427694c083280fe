"""Finding faces, other objects and blobs in whole pictures."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import DataError
from ._input import ANY_PICTURE, Images, Path, Picture, gather, gather_each
from ._options import checked_count, takes, texts_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._recognizer import Recognizer

Point = tuple[float, float]


class DetectOptions(TypedDict, total=False):
    min_size: int | None
    max_size: int | None
    threshold: float
    top: int | None


class DetectorTrainOptions(TypedDict, total=False):
    effort: float
    false_rate: float
    seed: int


class BlobOptions(TypedDict, total=False):
    min_contrast: float


@dataclass(slots=True)
class Face:
    """One face or other object. Points are (x, y), with the top left pixel's centre at (0, 0)."""

    box: tuple[int, int, int, int]
    """x, y, width and height; always inside the picture."""
    score: float
    """Higher is surer. A detector's calibrated threshold lies at 0."""
    eyes: tuple[Point, Point] | None
    """The one on the picture's left first. Only the built-in detector finds eyes and mouths."""
    mouth: Point | None


@dataclass(slots=True)
class Blob:
    """A round spot."""

    centre: Point
    radius: float
    contrast: float
    """How many grey levels it stands out; negative if it is dark."""


@dataclass(slots=True)
class Octave:
    """Differences of Gaussian blurs at one resolution."""

    step: int
    """A value at [row, column] belongs to the picture's pixel at `step` times those."""
    sigmas: list[float]
    """In the picture's pixels."""
    differences: list[NDArray[np.float32]]
    """One for each sigma; bright spots are positive."""


class FaceSpaceSearch(NamedTuple):
    distances: NDArray[np.float32]
    """Indexed [y, x] by each window's top left corner."""
    faces: list[Face]
    """The smallest local minima. A score is the distance's negative."""


def _box_lists(boxes: Iterable[ArrayLike], pictures: int) -> list[list[list[int]]]:
    lists = []
    for i, given in enumerate(boxes):
        rows = np.atleast_2d(np.asarray(given, float))
        if rows.size and (rows.shape[1:] != (4,) or not np.all((rows >= 0) & (rows < 2**31))):
            raise DataError(f"boxes[{i}]: is {given!r}; give x, y, width and height in pixels, 0 or more")
        lists.append(np.rint(rows).astype(int).reshape(-1, 4).tolist())
    if len(lists) != pictures:
        raise DataError(f"there are {pictures} images but boxes for {len(lists)}; give a list for each")
    return lists


class Detector:
    """Finds faces, or the object that it was trained on. Any number of threads may use one."""

    def __init__(self, path: Path | None = None):
        """The built-in face detector, or the one that `save` or `facespace detect train` wrote to `path`."""
        self._core = _core.Detector.built_in() if path is None else _core.Detector.load(path)

    @classmethod
    @takes(_core.detector_train_options())
    def train(
        cls,
        images: Images,
        boxes: Iterable[ArrayLike] | None = None,
        *,
        backgrounds: Images = (),
        bgr: bool = False,
        **options: Unpack[DetectorTrainOptions],
    ) -> Detector:
        """A detector for any object of one rough shape.

        `images` are patches that the object fills, unless `boxes` has the (x, y, width, height) of every
        object in each. `backgrounds` are pictures without the object.
        """
        found, single = gather(images, bgr, ANY_PICTURE)
        each: Any = [boxes] if single and np.ndim(np.array(boxes, object)) < 3 else boxes
        lists = [] if boxes is None else _box_lists(each, len(found))
        others = gather(backgrounds, bgr, ANY_PICTURE)[0]
        detector = cls.__new__(cls)
        detector._core = _core.Detector.train(found, lists, others, texts_of(options))
        return detector

    @takes(_core.detect_options())
    def detect(self, images: Images, *, bgr: bool = False, **options: Unpack[DetectOptions]) -> Any:
        """A list of `Face`, best first; a list of those for a collection. Set `bgr` for OpenCV's colours."""
        found, single = gather(images, bgr, ANY_PICTURE)
        results = []
        for faces, error in self._core.detect(found, texts_of(options)):
            if error:
                raise DataError(error)
            results.append([Face(*face) for face in faces])
        return results[0] if single else results

    def save(self, path: Path) -> None:
        """Write the detector for `Detector(path)` and the command line."""
        self._core.save(path)

    def __getstate__(self) -> bytes:
        return self._core.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._core = _core.Detector.from_bytes(state)


@takes(_core.detect_options())
def detect(images: Images, *, bgr: bool = False, **options: Unpack[DetectOptions]) -> Any:
    """The faces in a picture, best first, or a list for each picture of a collection."""
    return Detector().detect(images, bgr=bgr, **options)


def search_face_space(model: Recognizer, picture: Picture, *, top: int | None = None) -> FaceSpaceSearch:
    """Each window's distance from an eigenfaces model's face space, and the `top` (5) nearest windows."""
    found = gather_each([picture], model.bgr, ANY_PICTURE)
    count = None if top is None else checked_count("top", top)
    distances, faces = _core.search_face_space(model._trained().model, found, count)
    return FaceSpaceSearch(distances, [Face(*face) for face in faces])


@takes(_core.blob_options())
def find_blobs(picture: Picture, *, bgr: bool = False, **options: Unpack[BlobOptions]) -> list[Blob]:
    """The extrema of the Difference-of-Gaussians scale space, strongest first."""
    found = gather_each([picture], bgr, ANY_PICTURE)
    return [Blob(*blob) for blob in _core.find_blobs(found, texts_of(options))]


def scale_space(picture: Picture, *, bgr: bool = False) -> list[Octave]:
    """The Difference-of-Gaussians scale space: five differences to an octave, a third of an octave apart."""
    return [Octave(*octave) for octave in _core.scale_space(gather_each([picture], bgr, ANY_PICTURE))]

"""Active appearance models."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import DataError
from ._input import Images, Path, Picture, checked_output, in_order
from ._landmarks import Marked, gather_marked, one_picture, points_of
from ._options import takes, texts_of

if TYPE_CHECKING:
    from typing_extensions import Unpack

Algorithm = Literal["cascade", "alternating", "project-out"]


class AppearanceOptions(TypedDict, total=False):
    shape_modes: int
    texture_modes: int
    face_size: int
    features: Literal["gradients", "grey"]


class FitOptions(TypedDict, total=False):
    algorithm: Algorithm | Sequence[Algorithm]
    iterations: int
    prior: float
    box: Sequence[float] | None
    from_landmarks: bool


@dataclass(slots=True)
class Fit:
    """Where a model's points lie in one picture."""

    source: str
    landmarks: NDArray[np.float64]
    """A row of (x, y) for each point, in 0-based pixels."""
    converged: bool
    """False if the residual is past the model's `cost_limit`, or much of the shape is off the picture."""
    costs: NDArray[np.float64]
    """The share of the edges that the model cannot explain: at the start, and after each update."""
    shape: NDArray[np.float64]
    """Along each shape mode, in standard deviations."""
    texture: NDArray[np.float64]

    @property
    def residual(self) -> float:
        """The last of `costs`."""
        return float(self.costs[-1])


class Modes(NamedTuple):
    mean: NDArray[np.float64]
    axes: NDArray[np.float32]
    """Orthonormal, each with the mean's shape."""
    variances: NDArray[np.float64]


def _modes(space: tuple[Any, Any, Any], shape: tuple[int, ...]) -> Modes:
    mean, axes, variances = space
    return Modes(mean.reshape(shape), axes.reshape(len(axes), *shape), variances)


class AppearanceModel:
    """The shapes and textures of one kind of object. Any number of threads may use one."""

    def __init__(self, path: Path):
        """The model that `save` or `facespace appearance train` wrote to `path`."""
        self._core = _core.AppearanceModel.load(path)

    @classmethod
    @takes(_core.appearance_options())
    def train(
        cls,
        images: Images,
        landmarks: ArrayLike | None = None,
        *,
        bgr: bool = False,
        **options: Unpack[AppearanceOptions],
    ) -> AppearanceModel:
        """Learn from pictures and `landmarks` (pictures x points x 2), or else the files beside them."""
        found = gather_marked(images if landmarks is None else Marked(images, landmarks), bgr)[0]
        model = cls.__new__(cls)
        model._core = _core.AppearanceModel.train(found, texts_of(options))
        return model

    @takes(_core.fit_options())
    def fit(
        self,
        images: Images,
        start: ArrayLike | None = None,
        *,
        report: Path | None = None,
        bgr: bool = False,
        **options: Unpack[FitOptions],
    ) -> Any:
        """A `Fit` for a picture, or a list for a collection.

        It starts from the points `start`, from `box`, or else from the face detector. `report` names an HTML
        page to write, with the error curves and the worst fits.
        """
        found, single = gather_marked(images if start is None else Marked(images, start), bgr)
        texts = texts_of(options)
        if (box := options.get("box")) is not None:
            texts["box"] = box if isinstance(box, str) else ",".join(map(str, box))
        if start is not None:
            texts["from_landmarks"] = "true"
        results = self._core.fit(found, texts)
        fits = []
        for result in results:
            error, *fields = result.fields()
            if error:
                raise DataError(error)
            fits.append(Fit(*fields))
        if report is not None:
            self._core.report(checked_output(report), found, results)
        return fits[0] if single else fits

    def shape_free(self, picture: Picture, landmarks: ArrayLike, *, bgr: bool = False) -> NDArray[np.uint8]:
        """The picture warped so that `landmarks` fall on the mean shape, and black around it."""
        found = one_picture(picture, bgr)
        return in_order(self._core.shape_free(found, points_of(landmarks, found.source(0))), bgr)

    def draw(self, picture: Picture, fit: Fit, *, bgr: bool = False) -> NDArray[np.uint8]:
        """The picture with the fit on it: green if it converged, else red."""
        points = points_of(fit.landmarks, fit.source)
        return in_order(self._core.draw(one_picture(picture, bgr), points, fit.converged), bgr)

    def report(self, path: Path) -> None:
        """Write an HTML page with sliders for the modes of shape and texture."""
        self._core.report(checked_output(path), _core.Input(), [])

    @property
    def shape(self) -> Modes:
        """Of points x 2 after Procrustes alignment. The mean's width and height average 1."""
        return _modes(self._core.shape_space(), (-1, 2))

    @property
    def texture(self) -> Modes:
        """Of shape-free pictures, H x W or H x W x RGB."""
        height, width, channels = self._core.texture_shape()
        return _modes(self._core.texture_space(), (height, width, 3) if channels == 3 else (height, width))

    @property
    def cost_limit(self) -> float:
        """A fit with a greater residual has failed."""
        return self._core.cost_limit()

    def save(self, path: Path) -> None:
        """Write the model for `AppearanceModel(path)` and the command line, readable by its owner only."""
        self._core.save(path)

    def __getstate__(self) -> bytes:
        return self._core.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self._core = _core.AppearanceModel.from_bytes(state)

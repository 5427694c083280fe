"""Faces in relief: photometric stereo, the morphable model, and new views."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import DataError, relay_notes
from ._input import ANY_PICTURE, Images, Labels, Path, Picture, checked_output, gather, gather_each, gather_labelled
from ._options import Size, takes, texts_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


class StereoOptions(TypedDict, total=False):
    size: Size | None
    colour: bool
    gamma: float


class MorphableOptions(TypedDict, total=False):
    components: int


class MorphableTrainOptions(StereoOptions, MorphableOptions, total=False):
    lights: Path | None


class SurfaceFitOptions(TypedDict, total=False):
    colour: bool


class ViewOptions(TypedDict, total=False):
    azimuth: float
    elevation: float
    strength: float
    ambient: float
    no_shadows: bool
    yaw: float
    pitch: float
    roll: float
    size: Size | None


class Lamp(NamedTuple):
    """A distant lamp, in degrees from the camera toward the picture's right, and upward."""

    azimuth: float
    elevation: float
    strength: float = 1.0


class Surface:
    """A face in relief, pixel for pixel as the camera saw it. x runs right, y up and z toward the camera."""

    def __init__(self, source: Path | _core.Surface, _made_from: _core.Input | None = None):
        """Read the surface.fss that `save` or `facespace shape` wrote."""
        self._core = source if isinstance(source, _core.Surface) else _core.Surface.load(source)
        self._made_from = _made_from or _core.Input()

    def __reduce__(self) -> tuple[type[Surface], tuple[_core.Surface]]:
        return Surface, (self._core,)

    @cached_property
    def depth(self) -> NDArray[np.float32]:
        """H x W, in pixels toward the camera."""
        return self._core.depth()

    @cached_property
    def normals(self) -> NDArray[np.float32]:
        """H x W x 3, at unit length."""
        return self._core.normals()

    @cached_property
    def albedo(self) -> NDArray[np.float32]:
        """H x W, or H x W x 3 in colour."""
        return self._core.albedo()

    @takes(_core.view_options())
    def render(self, **options: Unpack[ViewOptions]) -> NDArray[np.uint8]:
        """The face under a new light and in a new pose."""
        return np.asarray(np.rint(self._core.render(texts_of(options))), np.uint8)

    def save(self, path: Path) -> None:
        """Write the surface for `Surface(path)` and `facespace render`."""
        self._core.save(path)

    def write_mesh(self, path: Path) -> None:
        """Write a mesh with vertex colours, as PLY or OBJ by the extension."""
        self._core.write_mesh(checked_output(path))

    def write_files(self, folder: Path) -> None:
        """Write the pictures, meshes and surface that `facespace shape` does."""
        self._core.write_files(folder, self._made_from)


@dataclass(slots=True)
class Recovery:
    """What pictures under different lights show."""

    surface: Surface
    lamps: list[Lamp]
    """As given, or as found."""
    misfit: float
    """The share of the differences between the pictures that the surface does not explain."""


@dataclass(slots=True)
class SurfaceFit:
    """What one photograph shows."""

    surface: Surface
    """In the photograph's own pose and pixels."""
    pose: tuple[float, float, float]
    """Yaw, pitch and roll in degrees."""
    lamp: Lamp
    ambient: float
    shape: NDArray[np.float64]
    """The weights of the depth's axes, in standard deviations."""
    albedo: NDArray[np.float64]
    """The same for the albedo's."""
    misfit: float


def _lamps_of(lights: ArrayLike) -> list[Lamp]:
    rows = np.asarray(lights, float)
    if rows.shape[1:] not in ((2,), (3,)) or not rows.size:
        raise DataError(f"lights has the shape {rows.shape}; give an azimuth and an elevation for each picture")
    return [Lamp(*row) for row in rows]


@takes(_core.stereo_options())
def recover_shape(
    images: Images,
    lights: ArrayLike | Path | None = None,
    *,
    bgr: bool = False,
    **options: Unpack[StereoOptions],
) -> Recovery:
    """Photometric stereo on pictures of one still face. `lights` may also be a `Lamp` for each."""
    found = gather(images, bgr, ANY_PICTURE)[0]
    if lights is None or isinstance(lights, (str, os.PathLike)):
        given, texts = [], texts_of({**options, "lights": lights})
    else:
        given, texts = _lamps_of(lights), texts_of(options)
    surface, lamps, misfit, notes = _core.recover_surface(found, given, texts)
    relay_notes(notes)
    return Recovery(Surface(surface, found), [Lamp(*lamp) for lamp in lamps], misfit)


class MorphableModel:
    """The principal components of many people's depth and albedo."""

    def __init__(self, source: Path | _core.MorphableModel):
        """Read the model that `save` or `facespace shape train` wrote."""
        self._core = source if isinstance(source, _core.MorphableModel) else _core.MorphableModel.load(source)

    @classmethod
    @takes(_core.morphable_options(), _core.stereo_options())
    def train(
        cls,
        images: Images,
        labels: Labels | None = None,
        *,
        label_from: str | None = None,
        bgr: bool = False,
        **options: Unpack[MorphableTrainOptions],
    ) -> MorphableModel:
        """From two or more people, each under three or more lights, and all cropped alike."""
        stereo = texts_of(options)
        own = {name: stereo.pop(name) for name in MorphableOptions.__annotations__ if name in stereo}
        found = gather_labelled(images, labels, label_from, bgr, ANY_PICTURE)
        model, notes = _core.MorphableModel.train(found, stereo, own)
        relay_notes(notes)
        return cls(model)

    @classmethod
    @takes(_core.morphable_options())
    def from_surfaces(cls, surfaces: Iterable[Surface], **options: Unpack[MorphableOptions]) -> MorphableModel:
        """From two or more surfaces that are cropped alike."""
        return cls(_core.MorphableModel.build([surface._core for surface in surfaces], texts_of(options)))

    @cached_property
    def mean_face(self) -> Surface:
        """The mean of the people and their mirror images."""
        return Surface(self._core.mean_face())

    @takes(_core.surface_fit_options())
    def fit(self, picture: Picture, *, bgr: bool = False, **options: Unpack[SurfaceFitOptions]) -> SurfaceFit:
        """Solve for shape, albedo, light and pose in a picture that the face about fills."""
        found = gather_each([picture], bgr, ANY_PICTURE)
        surface, pose, lamp, ambient, shape, albedo, misfit = self._core.fit(found, texts_of(options))
        return SurfaceFit(Surface(surface, found), pose, Lamp(*lamp), ambient, shape, albedo, misfit)

    def save(self, path: Path) -> None:
        """Write the model for `MorphableModel(path)`, `Recognizer.fit` and the command line."""
        self._core.save(path)

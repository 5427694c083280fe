"""Averages, morphs, caricatures and other new faces."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._appearance import AppearanceModel
from ._input import ANY_PICTURE, Images, Path, Picture, gather_labelled, in_order
from ._landmarks import Marked, gather_marked, one_picture
from ._options import takes, texts_of
from ._recognizer import Recognizer

if TYPE_CHECKING:
    from typing_extensions import Unpack


class SynthesisOptions(TypedDict, total=False):
    face_size: int


class MorphOptions(TypedDict, total=False):
    steps: int


class AmountOptions(TypedDict, total=False):
    amount: float


class SampleOptions(TypedDict, total=False):
    count: int
    seed: int
    spread: float


@dataclass(slots=True)
class Synthetic:
    """A picture that was made."""

    picture: NDArray[np.uint8]
    """In colour, unless all that went into it was grey."""
    landmarks: NDArray[np.float64]
    """In the picture. An eigenfaces model has none."""
    coordinates: NDArray[np.float64]
    """In the model, in standard deviations. Empty without a model."""
    bgr: bool = field(default=False, repr=False)
    """Whether `picture` has blue first."""
    made_from: tuple[str, ...] = field(default=(), repr=False)
    """The picture files that went into it."""

    def save(self, path: Path) -> None:
        """Writes the picture, in the format that the name ends in, over any file but those of `made_from`."""
        _core.write_image(path, one_picture(self.picture, self.bgr), self.made_from)


def _files_of(*inputs: _core.Input) -> tuple[str, ...]:
    return tuple(file for found in inputs for file in found.files())


class Synthesizer:
    """Makes new faces, treating shape and texture apart.

    A picture's shape is given with `Marked(picture, landmarks)`, or read from the landmark file beside it, or
    else fitted by the model.
    """

    @takes(_core.synthesis_options())
    def __init__(
        self,
        model: AppearanceModel | Recognizer | Path | None = None,
        *,
        bgr: bool = False,
        **options: Unpack[SynthesisOptions],
    ):
        """`model` is an appearance model, one of eigenfaces, or the file of either."""
        self.bgr = bgr
        texts = texts_of(options)
        if model is None:
            self._core = _core.Synthesizer.plain(texts)
        elif isinstance(model, AppearanceModel):
            self._core = _core.Synthesizer.of_appearance(model._core, texts)
        elif isinstance(model, Recognizer):
            self._core = _core.Synthesizer.of_eigenfaces(model._trained().model)
        else:
            self._core = _core.Synthesizer.load(model, texts)

    def _face(self, fields: tuple[Any, Any, Any], made_from: tuple[str, ...] = ()) -> Synthetic:
        return Synthetic(in_order(fields[0], self.bgr), fields[1], fields[2], self.bgr, made_from)

    def average(self, images: Images | Marked) -> Synthetic:
        """The mean texture on the mean shape."""
        found = gather_marked(images, self.bgr)[0]
        return self._face(self._core.average(found), _files_of(found))

    def average_by_label(self, images: Images, *, label_from: str | None = None) -> dict[str, Synthetic]:
        """An average for each subfolder or each label of a list, all in one frame."""
        found = gather_labelled(images, None, label_from, self.bgr, ANY_PICTURE)
        files = _files_of(found)
        return {label: self._face(face, files) for label, face in self._core.average_by_label(found).items()}

    @takes(_core.morph_options())
    def morph(
        self, first: Picture | Marked, last: Picture | Marked, **options: Unpack[MorphOptions]
    ) -> list[Synthetic]:
        """Even steps from one face to another."""
        ends = one_picture(first, self.bgr), one_picture(last, self.bgr)
        return [self._face(face, _files_of(*ends)) for face in self._core.morph(*ends, texts_of(options))]

    @takes(_core.shift_options())
    def shift(
        self,
        face: Picture | Marked,
        away_from: Images | Marked,
        toward: Images | Marked,
        **options: Unpack[AmountOptions],
    ) -> Synthetic:
        """The face plus the difference between two groups' averages."""
        found = one_picture(face, self.bgr), gather_marked(away_from, self.bgr)[0], gather_marked(toward, self.bgr)[0]
        return self._face(self._core.shift(*found, texts_of(options)), _files_of(*found))

    @takes(_core.caricature_options())
    def caricature(self, face: Picture | Marked, **options: Unpack[AmountOptions]) -> Synthetic:
        """The face further from the model's mean, nearer to it, or beyond it."""
        found = one_picture(face, self.bgr)
        return self._face(self._core.caricature(found, texts_of(options)), _files_of(found))

    @takes(_core.sample_options())
    def sample(self, **options: Unpack[SampleOptions]) -> list[Synthetic]:
        """Random faces of the model."""
        return [self._face(face) for face in self._core.sample(texts_of(options))]

    def face_at(self, coordinates: ArrayLike = ()) -> Synthetic:
        """The model's face with these coordinates; any that are left out at the end are 0."""
        return self._face(self._core.face_at(np.asarray(coordinates, float).ravel().tolist()))

    def fill(self, face: Picture | Marked, mask: Picture) -> Synthetic:
        """The picture with the likeliest pixels where `mask` is true or white."""
        found = one_picture(face, self.bgr), one_picture(mask, self.bgr)
        return self._face(self._core.fill(*found), _files_of(*found))

    @property
    def coordinate_names(self) -> list[str]:
        """A heading for each coordinate."""
        return self._core.coordinate_names()

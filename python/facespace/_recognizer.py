"""Training, asking and editing a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._editable import Editable
from ._errors import DataError, NotFittedError, OptionError, in_python_terms
from ._input import Images, Labels, Path, Picture, checked_output, gather, gather_each, gather_labelled
from ._labels import Label, array_of, text_of_name
from ._labels import texts_of as label_texts
from ._options import (
    TRAIN_DEFAULTS,
    CalibrateOptions,
    EditOptions,
    ExportOptions,
    ImportOptions,
    Method,
    QueryOptions,
    TrainOptions,
    checked_count,
    takes,
    texts_of,
    values_of,
)
from ._parameters import Parameters
from ._results import Answer, Info, Reconstruction, Verification, answer_of
from ._trained import Trained

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack


class Recognizer(Parameters, Editable):
    """Learns who is who from labelled pictures.

    Wherever it takes images, give a folder, a picture file, a list file, a .npy file, a PIL image, a picture
    file's bytes, an open file, an array (H x W, H x W x C, or N of them, or N x D vectors), or a list of such
    pictures. One picture gets one result, and a collection gets one for each.

    Any number of threads may use one recognizer. An edit that fails changes nothing.
    """

    bgr: bool

    @takes(_core.train_options())
    def __init__(self, method: Method | None = None, *, bgr: bool = False, **options: Unpack[TrainOptions]):
        """Set `bgr` if colour arrays have blue first, as OpenCV's do. A size is (width, height)."""
        Parameters.__init__(self, method=method, bgr=bgr, **options)
        Editable.__init__(self)
        self._current: Trained | None = None

    def fit(
        self,
        images: Images,
        labels: Labels | None = None,
        *,
        label_from: str | None = None,
        shape_model: Path | None = None,
        synthetic: str | None = None,
    ) -> Self:
        """Learn from `images`, forgetting anything learned before.

        `labels` has a name or a number for each image, or is the path of a file with one a line. Without it
        the labels are the names of the folders, or else the first group that the regular expression
        `label_from` finds in each file's name.

        `shape_model` is a saved `MorphableModel`, with which each person also gets `synthetic` views:
        "light", "pose", or by default both.
        """
        found = gather_labelled(images, labels, label_from, self.bgr)
        views = texts_of({"shape_model": shape_model, "synthetic": synthetic})
        return self._replace(lambda: _core.train_with_views(found, self._train_options(), views))

    def predict(self, images: Images) -> Any:
        """The nearest person's label, even for a stranger; an array of labels for a collection."""
        trained = self._trained()
        found, single = gather(images, self.bgr, trained.layout)
        labels = list(map(trained.label_of, trained.model.predict(found)))
        return labels[0] if single else array_of(labels) if labels else trained.classes[:0]

    def score(self, images: Images, labels: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share of `images` for which `predict` gives their label."""
        predicted, expected = np.ravel(self.predict(images)), np.ravel(labels)
        if expected.dtype.kind in "UO":
            expected = array_of([normalize("NFC", x) if isinstance(x, str) else x for x in expected.tolist()])
        if len(predicted) != len(expected):
            raise DataError(f"there are {len(predicted)} images but {len(expected)} labels; give one for each")
        weights = None if sample_weight is None else np.asarray(sample_weight, float)
        return float(np.average(predicted == expected, weights=weights))

    @takes(_core.query_options())
    def identify(self, images: Images, *, skip_bad: bool = False, **options: Unpack[QueryOptions]) -> Any:
        """An `Answer` that says match, unknown or not a face; a list of them for a collection.

        A photo is answered for its largest face; `identify_faces` gives them all.
        With `skip_bad`, a picture that cannot be read gets an answer with its `error` instead of raising.
        """
        answers, single = self._answers(images, skip_bad, texts_of(options), all_faces=False)
        return answers[0] if single else answers

    @takes(_core.query_options())
    def identify_faces(
        self, images: Images, *, skip_bad: bool = False, **options: Unpack[QueryOptions]
    ) -> list[Answer]:
        """An `Answer` with a box for each face of each photo, largest first; else one `not_a_face`."""
        return self._answers(images, skip_bad, texts_of(options), all_faces=True)[0]

    def verify(
        self,
        picture: Picture,
        other: Picture | None = None,
        *,
        label: Label | None = None,
        false_accept: float | None = None,
        threshold: float | None = None,
        face: int | tuple[int, int] | None = None,
        min_size: int | None = None,
    ) -> Verification:
        """Whether `picture` shows the same person as `other`, or else the enrolled person `label`.

        `face` picks one in a photo with several, where 1 is the largest; a pair has a number for each picture.
        """
        if (other is None) == (label is None):
            raise OptionError("verify needs either a second picture or a label")
        trained = self._trained()
        found = gather_each([picture] if other is None else [picture, other], self.bgr, trained.layout)
        claim = None if label is None else trained.text_of(label)
        options = texts_of({"false_accept": false_accept, "threshold": threshold, "face": face, "min_size": min_size})
        return Verification(*trained.model.verify(found, claim, options))

    @takes(_core.edit_options())
    def add(
        self,
        images: Images,
        labels: Labels | None = None,
        *,
        label_from: str | None = None,
        **options: Unpack[EditOptions],
    ) -> Self:
        """Enrol more images, with the result of training afresh on all. A single label holds for them all."""
        with self._editing:
            old = self._trained()
            found = gather_labelled(images, labels, label_from, self.bgr, old.layout, old.unused_name(), old.label_kind)
            self._current = Trained(old.model.add(found, texts_of(options)), old.additions + 1)
        return self

    @takes(_core.calibrate_options())
    def calibrate(
        self,
        images: Images | None = None,
        labels: Labels | None = None,
        *,
        label_from: str | None = None,
        **options: Unpack[CalibrateOptions],
    ) -> Self:
        """Set the threshold from test pictures of your own, or outright. None of them is enrolled.

        Those with an enrolled person's label measure how many members are turned away. All others are strangers.
        """
        with self._editing:
            old = self._trained()
            found = None
            if images is not None:
                found = gather_labelled(images, labels, label_from, self.bgr, old.layout, kind=old.label_kind)
            self._current = Trained(old.model.calibrate(found, texts_of(options)), old.additions)
            chosen = values_of(self._current.model.options())
            self.set_params(**{name: chosen[name] for name in ("false_accept", "threshold", "closed_set")})
        return self

    def remove(self, *names: Label | Path, keep_basis: bool = False) -> Self:
        """Forget people by their labels, or images by their sources, as if they had never been learned.

        With `keep_basis` they only leave the gallery.
        """

        def removed() -> _core.Model:
            old = self._trained()
            texts = [text_of_name(name, old.label_kind) for name in names]
            return old.model.remove(texts, texts_of({"keep_basis": keep_basis}))

        return self._replace(removed)

    def withdraw(self) -> Self:
        """Forget every image that a channel labelled; see `facespace.label`."""
        return self._replace(lambda: _core.withdraw(self._trained().model))

    def rename(self, old: Label, new: Label, *, keep_basis: bool = False) -> Self:
        """Give a person another label. If somebody has it already, the two become one."""

        def renamed() -> _core.Model:
            trained = self._trained()
            (text,), _ = label_texts([new], trained.label_kind)
            return trained.model.rename(trained.text_of(old), text, texts_of({"keep_basis": keep_basis}))

        return self._replace(renamed)

    def merge(self, *others: Recognizer) -> Recognizer:
        """A new recognizer, as if trained on the images of this one and the others."""
        return holding(_core.Model.merge([part._trained().model for part in (self, *others)]), self.bgr)

    def save(self, path: Path) -> None:
        """Write the model for `facespace.load` and the command line. Only its owner may read the file."""
        self._trained().model.save(path)

    @takes(_core.export_options())
    def export(self, path: Path, **options: Unpack[ExportOptions]) -> list[str]:
        """Write the model for OpenCV (.yml or .xml, also with .gz) or NumPy (.npz), and return advice."""
        notes = self._trained().model.export_file(checked_output(path), texts_of(options))
        return [in_python_terms(note) for note in notes]

    def info(self) -> Info:
        """Who is enrolled, the eigenvalues and the threshold."""
        trained = self._trained()
        model = trained.model
        gallery = [(source, trained.label_of(text)) for source, text in model.records()]
        return Info(
            values_of(model.options())["method"],
            len(gallery),
            list(trained.people),
            gallery,
            model.eigenvalues(),
            *model.threshold(),
            list(trained.notes),
            dict(model.describe()),
        )

    @property
    def classes_(self) -> NDArray[Any]:
        """Each person's label."""
        return self._trained().classes.copy()

    def project(self, images: Images) -> NDArray[np.float32]:
        """How much of each axis a picture holds: K coefficients, or N x K for a collection."""
        trained = self._trained()
        found, single = gather(images, self.bgr, trained.layout)
        coefficients = trained.model.project(found)
        return coefficients.ravel() if single else coefficients

    def reconstruct(self, picture: Picture, components: int | None = None) -> Reconstruction:
        """Rebuild a picture from its first `components` eigenfaces, or from all."""
        count = None if components is None else checked_count("components", components)
        trained = self._trained()
        found = gather_each([picture], self.bgr, trained.layout)
        return Reconstruction(*trained.model.reconstruct(found, count))

    def mean_picture(self) -> NDArray[Any]:
        """The mean face, with levels from 0 to 255."""
        return self._trained().model.mean_picture()

    def axis_pictures(self, count: int = 16) -> list[NDArray[Any]]:
        """Up to `count` eigenfaces, Fisherfaces or eigenfilters, with zero as mid-grey."""
        return self._trained().model.axis_pictures(checked_count("count", count))

    def _answers(
        self, images: Images, skip_bad: bool, options: dict[str, str], all_faces: bool
    ) -> tuple[list[Answer], bool]:
        trained = self._trained()
        faults: dict[str, str] = {}
        found, single = gather(images, self.bgr, trained.layout, faults if skip_bad else None)
        rows = trained.model.identify(found, options, all_faces)
        answers = [answer_of(row, trained.label_of) for row in rows]
        for answer in answers:
            if answer.error and not skip_bad:
                raise DataError(answer.error)
            answer.error = faults.get(answer.source, answer.error)
        return answers, single

    def _train_options(self) -> dict[str, str]:
        return texts_of({name: getattr(self, name) for name in TRAIN_DEFAULTS})

    def _trained(self) -> Trained:
        if self._current is None:
            raise NotFittedError("this Recognizer is not fitted yet; call fit, or use facespace.load")
        return self._current

    def _replace(self, make: Callable[[], _core.Model]) -> Self:
        with self._editing:
            self._current = Trained(make())
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return self._current is not None

    def _repr_html_(self) -> str | None:
        from ._notebook import model_html

        return model_html(self._current.model) if self._current else None


def holding(model: _core.Model, bgr: bool) -> Recognizer:
    return Recognizer(bgr=bgr, **values_of(model.options()))._replace(lambda: model)


def load(path: Path, *, bgr: bool = False) -> Recognizer:
    """Read a model that `Recognizer.save` or the command line wrote. Loading runs no code."""
    return holding(_core.Model.load(path), bgr)


@takes(_core.import_options())
def import_model(path: Path, *, bgr: bool = False, **options: Unpack[ImportOptions]) -> Recognizer:
    """A recognizer that answers as OpenCV does with this Eigen, Fisher or LBPH file."""
    return holding(_core.Model.import_file(path, texts_of(options)), bgr)

"""What the three recognisers share."""

from __future__ import annotations

import os
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .._editable import Editable
from .._errors import DataError, NotFittedError, OptionError, warn
from .._input import Path, numbers_of

DBL_MAX = sys.float_info.max
NO_MATCH = -1


def _without_parameters(filename: Path) -> str:
    """OpenCV takes this ending as a wish for Base64, and reads plain numbers all the same."""
    return os.fsdecode(filename).removesuffix("?base64")


def _int32(labels: ArrayLike) -> NDArray[np.int32]:
    array = np.ravel(labels)
    if array.size and (array.dtype.kind not in "iu" or np.any(array != array.astype(np.int32))):
        raise DataError("labels must be 32-bit integers; facespace.Recognizer takes any labels")
    return array.astype(np.int32)


def _checked_threshold(value: float) -> float:
    if not isinstance(value, (int, float, np.number)) or np.isnan(value):
        raise OptionError(f"threshold is {value!r}; use a distance")
    return min(float(value), DBL_MAX)


class StandardCollector:
    """Holds the last `predict_collect`'s distance to each training image, if it is below `threshold`."""

    def __init__(self, threshold: float = DBL_MAX) -> None:
        self._threshold = _checked_threshold(threshold)
        self._results: list[tuple[int, float]] = []

    @staticmethod
    def create(threshold: float = DBL_MAX) -> StandardCollector:
        return StandardCollector(threshold)

    def getResults(self, sorted: bool = False) -> tuple[tuple[int, float], ...]:
        """Pairs of label and distance, in the order of training or nearest first."""
        results = list(self._results)
        if sorted:
            results.sort(key=lambda pair: pair[1])
        return tuple(results)

    def getMinLabel(self) -> int:
        return self._nearest()[0]

    def getMinDist(self) -> float:
        return self._nearest()[1]

    def _nearest(self) -> tuple[int, float]:
        return min(self._results, key=lambda pair: pair[1], default=(NO_MATCH, DBL_MAX))

    def _collect(self, results: Iterable[tuple[int, float]]) -> None:
        self._results = [pair for pair in results if pair[1] < self._threshold]


class FaceRecognizer(Editable, ABC):
    """Finds the nearest training image. Threads may share one, and a call that fails changes nothing."""

    _kind: _core.OpenCvKind

    def __init__(self, threshold: float) -> None:
        super().__init__()
        self._threshold = _checked_threshold(threshold)
        self._names: dict[int, str] = {}
        self._model: _core.OpenCvRecognizer | None = None

    @abstractmethod
    def _untrained(self) -> _core.OpenCvRecognizer:
        """An empty model with the present settings."""

    @abstractmethod
    def _show_settings_of(self, model: _core.OpenCvRecognizer) -> None:
        """Make the getters describe a model that was just trained or read."""

    def train(self, src: Iterable[ArrayLike], labels: ArrayLike) -> None:
        """Learn grey pictures with integer labels, forgetting earlier ones."""
        with self._editing:
            self._extend(self._untrained(), src, labels)

    def update(self, src: Iterable[ArrayLike], labels: ArrayLike) -> None:
        """Learn more pictures, as if they had been given to `train` with the earlier ones.

        After `read`, Eigen and Fisher keep their axes, since the file does not hold the earlier pictures.
        """
        with self._editing:
            self._extend(self._model or self._untrained(), src, labels)

    def predict(self, src: ArrayLike) -> tuple[int, float]:
        """The nearest image's label, or -1 unless it is nearer than the threshold, and its distance."""
        label, distance = self._trained().nearest(self._grey(src, "src"))
        return label if distance < self._threshold else NO_MATCH, distance

    def predict_label(self, src: ArrayLike) -> int:
        return self.predict(src)[0]

    def predict_collect(self, src: ArrayLike, collector: StandardCollector) -> None:
        """Give the collector the distance to each training image. Only its own threshold counts."""
        if not isinstance(collector, StandardCollector):
            raise OptionError("make the collector with facespace.opencv.StandardCollector_create()")
        model = self._trained()
        collector._collect(zip(model.labels(), model.distances(self._grey(src, "src")), strict=True))

    def write(self, filename: Path) -> None:
        """Write a file that OpenCV reads: XML for .xml, JSON for .json and else YAML, gzipped for .gz."""
        self._trained().write(_without_parameters(filename), self._threshold, self._names)

    def read(self, filename: Path) -> None:
        """Replace the model by one that OpenCV or `write` wrote."""
        with self._editing:
            model, threshold, self._names = _core.OpenCvRecognizer.read(self._kind, _without_parameters(filename))
            self._threshold = self._threshold if threshold is None else threshold
            self._show_settings_of(model)
            self._model = model

    save = write

    def empty(self) -> bool:
        return self._model is None

    def clear(self) -> None:
        """Forget all pictures."""
        with self._editing:
            self._model = None

    def getThreshold(self) -> float:
        return self._threshold

    def setThreshold(self, val: float) -> None:
        self._threshold = _checked_threshold(val)

    def getLabels(self) -> NDArray[np.int32]:
        """N x 1."""
        return np.array(self._model.labels() if self._model else [], np.int32).reshape(-1, 1)

    def setLabelInfo(self, label: int, strInfo: str) -> None:
        if not isinstance(strInfo, str):
            raise DataError(f"strInfo is {strInfo!r}; give text")
        self._names[_int32(label).item()] = strInfo

    def getLabelInfo(self, label: int) -> str:
        """Empty if none was set."""
        return self._names.get(label, "")

    def getLabelsByString(self, str: str) -> NDArray[np.int32]:
        """The labels whose info contains this text, ascending."""
        return np.array(sorted(label for label, name in self._names.items() if str in name), np.int32)

    def _grey(self, src: object, source: str) -> NDArray[Any]:
        array, _ = numbers_of(src, source)
        if array.ndim > 2 and array.shape[2:] != (1,):
            raise DataError(
                f"{source}: has the shape {array.shape}; give a grey picture, as from "
                "cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY)"
            )
        # OpenCV interpolates integers of any width in float32, and in flat regions the rounding decides a pattern.
        if self._kind == _core.OpenCvKind.lbph and array.dtype == float and np.asarray(src).dtype.kind in "iu":
            return array.astype(np.float32)
        return array

    def _trained(self) -> _core.OpenCvRecognizer:
        if self._model is None:
            raise NotFittedError(f"this {type(self).__name__} is not trained yet; call train or read")
        return self._model

    def _rows(self, name: str) -> tuple[NDArray[Any], ...]:
        return tuple(self._model.arrays()[name][:, np.newaxis]) if self._model else ()

    def _extend(self, model: _core.OpenCvRecognizer, src: Iterable[ArrayLike], labels: ArrayLike) -> None:
        if not isinstance(src, Iterable):
            raise DataError(f"src is {src!r}; give a list of pictures")
        numbers = _int32(labels)
        model = model.with_pictures([self._grey(picture, f"src[{i}]") for i, picture in enumerate(src)], numbers)
        if NO_MATCH in numbers:
            warn("the label -1 cannot be told from predict's answer for no match; use another")
        if model.lacks_variation():
            warn("nobody has two different pictures, so the axes are the principal axes of the people's means")
        self._show_settings_of(model)
        self._model = model

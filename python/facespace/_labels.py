"""The library keeps labels as text, with a note of their kind, so that they come back as they went in."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import DataError

Label = str | int | float | bool

_PARSERS: dict[str, Callable[[str], Label]] = {
    "text": str,
    "integer": int,
    "real": float,
    "boolean": lambda text: text == "True",
}


def is_label(value: object) -> bool:
    return isinstance(value, (str, int, float, np.generic))


def _kind_of(label: object) -> str:
    if isinstance(label, str) and label:
        return "text"
    if isinstance(label, (bool, np.bool_)):
        return "boolean"
    if isinstance(label, (int, np.integer)):
        return "integer"
    if isinstance(label, (float, np.floating)) and math.isfinite(label):
        return "real"
    raise DataError(f"{label!r} cannot be a label; use a name or a number")


def text_of(label: Any, kind: str) -> str:
    """The library's spelling of a label in a model whose labels are of `kind`."""
    own = _kind_of(label)
    if own == "text":
        return str.__str__(label)
    if {own, kind} == {"integer", "real"} and _PARSERS[kind](label) == label:
        own = kind
    number = _PARSERS[own](str(label) if own == "boolean" else label)
    return str(number + 0.0 if isinstance(number, float) else number)  # -0.0 and 0.0 are one label.


def text_of_name(name: Label | os.PathLike[str], kind: str) -> str:
    """The library's spelling of a person's label or an image's source."""
    return text_of(os.fspath(name) if isinstance(name, os.PathLike) else name, kind)


def texts_of(labels: Iterable[object], kind: str | None = None) -> tuple[list[str], str]:
    """The labels' texts and their kind, which must be `kind` if that is given."""
    if isinstance(labels, np.ndarray):
        labels = (labels[:, 0] if labels.shape[1:] == (1,) else labels).tolist()
    if not isinstance(labels, Iterable):
        raise DataError(f"the labels are {labels!r}; give a list with one for each image")
    labels = list(labels)
    if kind in (None, "integer") and set(map(type, labels)) == {int}:  # A short cut for the usual case.
        return list(map(str, labels)), "integer"
    kinds = set(map(_kind_of, labels))
    if kind is None:
        kind = "real" if kinds == {"integer", "real"} else min(kinds, default="text")
    others = kinds - {kind, "integer" if kind == "real" else kind}
    if others:
        raise DataError(f"{kind} and {min(others)} labels cannot be mixed in one model; use one kind")
    return [text_of(label, kind) for label in labels], kind


def label_of(text: str, kind: str) -> Label:
    """The label that `text` spells. A folder's name among numbers stays text."""
    with suppress(ValueError):
        label = _PARSERS[kind](text)
        if str(label) == text:
            return label
    return text


def array_of(labels: list[Label]) -> NDArray[Any]:
    """An array that holds each label exactly."""
    array = np.array(labels)
    exact = all(type(a) is type(b) and a == b for a, b in zip(array.tolist(), labels, strict=True))
    return array if exact else np.array(labels, dtype=object)

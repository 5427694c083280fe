"""Options as keywords. Their defaults and help come from the library; only their types are given here."""

import inspect
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypedDict, TypeVar

import numpy as np

from . import _core
from ._errors import OptionError

Method = Literal["eigenfilters", "eigenfaces", "fisherfaces", "lbph", "eigenfeatures", "nearest", "lighting"]
Size = tuple[int, int] | str
Row = tuple[str, str, str, str]  # An option's name, placeholder, value and help.
Function = TypeVar("Function", bound=Callable[..., Any])


class _SharedOptions(TypedDict, total=False):
    treat_as: Literal["photos", "crops"] | None
    appearance: str | os.PathLike[str] | None
    size: Size | None
    colour: bool
    strict_size: bool
    skip_bad: bool
    preprocess: str | Sequence[str] | None
    variance: float | None
    drop: int
    whiten: bool
    metric: Literal["euclidean", "cosine", "mahalanobis", "l1"] | None
    classifier: Literal["nearest-image", "class-mean"]
    shrinkage: float
    textbook: bool
    class_weights: Literal["size", "equal"]
    radius: int
    neighbors: int
    grid: Size
    false_accept: float
    threshold: float | None
    closed_set: bool


class TrainOptions(_SharedOptions, total=False):
    components: int | None


class EvaluateOptions(_SharedOptions, total=False):
    method: Method | Sequence[Method] | None
    components: int | Sequence[int] | None
    folds: int | None
    leave_one_out: bool
    per_person: int | Sequence[int] | None
    repeats: int
    seed: int
    group_from: str | None
    group_column: str | None
    groups: str | Sequence[str] | None
    train_match: str | None
    train_group: str | Sequence[str] | None
    test_group: str | Sequence[str] | None
    test_training: bool
    drop_duplicates: bool


class LabelOptions(TrainOptions, total=False):
    method: Method | None
    strategy: Literal["graph", "static", "enrol", "channel", "corrected"]
    low: float | None
    high: float | None
    shape_model: str | os.PathLike[str] | None
    synthetic: str | Sequence[str] | None
    truth: bool


class CalibrateOptions(TypedDict, total=False):
    false_accept: float | None
    threshold: float | None
    skip_bad: bool


class QueryOptions(TypedDict, total=False):
    top: int
    false_accept: float | None
    threshold: float | None
    closed_set: bool
    face: int | None
    min_size: int | None


class AlignOptions(TypedDict, total=False):
    size: Size
    warp: Literal["similarity", "affine"]
    colour: bool
    ignore_landmarks: bool


class EditOptions(TypedDict, total=False):
    keep_basis: bool
    skip_bad: bool
    face: int | None


class ImportOptions(TypedDict, total=False):
    size: Size | None
    names: bool
    threshold: float | None


class ExportOptions(TypedDict, total=False):
    basis_only: bool


def _value_of(placeholder: str, text: str) -> Any:
    if not placeholder:
        return text == "true"
    if text and placeholder == "WxH":
        return tuple(int(side) for side in text.split("x"))
    for number in (int, float):
        with suppress(ValueError):
            return number(text)
    return text or None


def values_of(rows: Iterable[Row]) -> dict[str, Any]:
    """The options' values by keyword."""
    return {name.replace("-", "_"): _value_of(placeholder, text) for name, placeholder, text, _ in rows}


def _text_of(name: str, value: object) -> str:
    if isinstance(value, (tuple, list, range, np.ndarray)):
        return ("x" if name in _SIZES else ",").join(map(str, value))
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def texts_of(options: Mapping[str, object]) -> dict[str, str]:
    """Options as the library parses them. None leaves one at its default."""
    return {name: _text_of(name, value) for name, value in options.items() if value is not None}


def checked_count(name: str, value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, (int, np.integer)) or not 0 < value < 2**63:
        raise OptionError(f"{name} is {value!r}; use a whole number of 1 or more")
    return int(value)


def takes(*groups: Iterable[Row]) -> Callable[[Function], Function]:
    """Spell out a function's `**options` in its signature and its docstring."""
    rows = [row for group in groups for row in group]
    defaults = values_of(rows)

    def describe(function: Function) -> Function:
        named = list(inspect.signature(function).parameters.values())[:-1]
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in defaults.items()
            if all(name != parameter.name for parameter in named)
        ]
        function.__dict__["__signature__"] = inspect.signature(function).replace(parameters=named + keywords)
        lines = [f"    {name}: {row[3]}." for name, row in zip(defaults, rows, strict=True)]
        function.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Options:", *lines])
        return function

    return describe


TRAIN_DEFAULTS = values_of(_core.train_options())
_SIZES = {name for name, placeholder, _, _ in _core.train_options() if placeholder == "WxH"}

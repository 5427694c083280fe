"""From paths, arrays and PIL images to the library's entries."""

import codecs
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _labels, _options
from ._errors import DataError, FileError
from ._uploads import LONGEST_PATH, Upload, content_of, is_upload

Path = str | os.PathLike[str]
Picture = Path | Upload | ArrayLike
Images = Picture | Iterable[Picture]
Labels = _labels.Label | Iterable[_labels.Label] | ArrayLike | os.PathLike[str]
# The values in a model's sample, and its shape as a picture: empty if it has any shape, and None for vectors.
Layout = tuple[int, tuple[int, ...] | None]

ANY_PICTURE: Layout = (0, ())

_NAME = "images"
_MOST_CHANNELS = 4
_BYTES = np.dtype(np.uint8)
_BYTE_RANGE = _core.Range.byte
_PLAIN_MODES = {"1", "L", "LA", "RGB", "RGBA", "F"}


@dataclass(frozen=True)
class Ranged:
    """A part of an array of pictures, with the range that the whole array has."""

    values: Any
    white: _core.Range


@dataclass(frozen=True)
class TextFile:
    """The path of a list, a table or labels in a code page: `TextFile("faces.csv", "windows-1252")`."""

    path: Path
    encoding: str

    def __fspath__(self) -> str:
        return os.fsdecode(self.path)


def _encoding_of(path: object) -> dict[str, str]:
    """As an option. Python's spelling of a name, such as latin-1, is not always iconv's."""
    if not isinstance(path, TextFile):
        return {}
    with suppress(LookupError):
        return {
            "encoding": codecs.lookup(path.encoding).name.replace("_", "-").replace("-le", "le").replace("-be", "be")
        }
    return {"encoding": path.encoding}


def _headings_of(values: object) -> list[str]:
    """Of a data frame, or of one of its rows."""
    names = getattr(values, "columns", getattr(values, "index", ()))
    return list(map(str, names)) if isinstance(names, Iterable) else []


def checked_output(path: Path) -> Path:
    """For a format that goes by the extension. Only through a link could it land on a picture or a model."""
    target = os.path.realpath(path)
    if os.path.isfile(target) and os.path.splitext(target)[1] != os.path.splitext(path)[1]:
        raise FileError(f"{path}: leads to {target}, which would be overwritten; choose another output")
    return path


def numbers_of(values: object, source: str) -> tuple[NDArray[Any], _core.Range]:
    """A contiguous array of uint8, float32 or float64, copied only if need be, and which value is white."""
    if type(values) is np.ndarray and values.dtype is _BYTES and values.ndim:
        return np.ascontiguousarray(values), _BYTE_RANGE
    if isinstance(values, Ranged):
        return numbers_of(values.values, source)[0], values.white
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise DataError(f"{source}: is not an array of numbers ({error})") from None
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "biuf" or array.ndim == 0:
        found = f"an array of {array.dtype}" if array.ndim else "None" if values is None else repr(values)[:60]
        raise DataError(f"{source}: is {found}; give a path, an array of numbers or a PIL image")
    ranges = {"b1": _core.Range.unit, "u2": _core.Range.word}
    white = _core.Range.automatic if kind == "f" else ranges.get(f"{kind}{size}", _core.Range.whole)
    dtype = np.uint8 if size == 1 and kind != "i" else np.float32 if np.can_cast(array.dtype, "f4") else float
    return np.require(array, dtype, ["C", "A"]), white


def in_order(picture: NDArray[Any], bgr: bool) -> NDArray[Any]:
    """The library's RGB in the caller's order of colours."""
    return np.ascontiguousarray(picture[..., ::-1]) if bgr and picture.ndim == 3 else picture


def is_path(value: object) -> bool:
    return isinstance(value, (str, bytes, os.PathLike)) and not is_upload(value)


def _is_pil(value: object) -> bool:
    pil = sys.modules.get("PIL.Image")
    return pil is not None and isinstance(value, pil.Image)


def _pixels_of_pil(image: Any, source: str) -> NDArray[Any]:
    from PIL import ImageOps

    try:
        image = ImageOps.exif_transpose(image)
    except (OSError, ValueError) as error:
        raise DataError(f"{source}: cannot be read ({error})") from error
    if image.mode.startswith("I"):
        levels = np.asarray(image)
        # Pillow opens 16-bit PGM files as 32-bit pictures.
        return levels.astype(np.uint16) if 255 < levels.max(initial=0) <= 65535 else levels
    if image.mode not in _PLAIN_MODES or "transparency" in image.info:
        image = image.convert("RGBA")
    return np.asarray(image)


def _checked_path(path: Any) -> str:
    text = os.fsdecode(path)
    if "\0" in text or len(text) >= LONGEST_PATH:
        raise DataError(f"{text[:20]!r}... is not a path; give a file's name, or its content as bytes")
    return text


def _is_array(value: object) -> bool:
    """Whether `value` is one array of numbers, or at least nothing that holds separate items."""
    if not isinstance(value, Iterable):
        return True
    if isinstance(value, (list, tuple)):
        return len(value) > 0 and isinstance(value[0], (int, float, np.number))
    return hasattr(value, "shape") and np.asarray(value).dtype.kind not in "OSU"


class _Gatherer:
    """Adds to `found`, where arrays are called name[0] and onwards."""

    def __init__(
        self, bgr: bool, layout: Layout, name: str, path_options: dict[str, str], faults: dict[str, str] | None = None
    ) -> None:
        self.found = _core.Input()
        self._bgr = bgr
        self._values, self._shape = layout
        self._name = name
        self._path_options = path_options
        self._faults = faults

    def add(self, images: Any) -> bool:
        """Returns whether `images` was a single picture or vector rather than a collection."""
        if type(images) is np.ndarray and images.dtype is _BYTES:
            return self._add_array(images)
        if is_path(images):
            self._add_items([images])
            return self.found.source(len(self.found) - 1) == os.fsdecode(images)
        if _is_pil(images) or is_upload(images):
            self._add_one(images)
            return True
        if _is_array(images):
            return self._add_array(images)
        self._add_items(images)
        return False

    def _add_items(self, items: Iterable[Any]) -> None:
        for are_paths, group in groupby(items, is_path):
            if are_paths:
                for encoding, paths in groupby(group, _encoding_of):
                    self.found.add_paths([_checked_path(path) for path in paths], self._path_options | encoding)
            else:
                for item in group:
                    self._add_one(item)

    def _add_one(self, item: object) -> None:
        source = f"{self._name}[{len(self.found)}]"
        try:
            self._add_named(item, source)
        except DataError as error:
            if self._faults is None:
                raise
            self._faults[source] = str(error)
            self.found.add_vector(np.empty(0), [], source)

    def _add_named(self, item: object, source: str) -> None:
        if type(item) is not np.ndarray and is_upload(item):
            self._add_upload(item, source)
            return
        bgr = self._bgr
        if _is_pil(item):
            source = os.fsdecode(getattr(item, "filename", "")) or source
            item, bgr = _pixels_of_pil(item, source), False
        array, white = numbers_of(item, source)
        if self._shape and array.shape == (self._values,):
            array = array.reshape(self._shape)
        if array.ndim == 1:
            self.found.add_vector(array, _headings_of(item), source)
        elif array.ndim == 2 or (array.ndim == 3 and 0 < array.shape[2] <= _MOST_CHANNELS):
            self.found.add_picture(array, white, bgr, source)
        else:
            raise DataError(f"{source}: has the shape {array.shape}; give H x W, or H x W x C with 1 to 4 channels")

    def _add_upload(self, upload: object, source: str) -> None:
        name = getattr(upload, "name", None)
        if isinstance(name, str) and os.path.isfile(name):
            source = name
        is_grey = self._shape is not None and self._shape[2:] == (1,)
        self.found.add_file_content(content_of(upload, source), not is_grey, source)

    def _add_array(self, values: object) -> bool:
        array, white = numbers_of(values, self._name)
        if self._is_single(array.shape):
            self._add_one(values)
            return True
        if array.ndim > 4:
            raise DataError(
                f"{self._name}: has the shape {array.shape}; give N x H x W, with any channels on a last axis"
            )
        if array.ndim == 2 and self._shape:
            array = array.reshape(-1, *self._shape)
        if array.ndim == 2:
            self.found.add_vectors(array, _headings_of(values), self._name)
        else:
            self.found.add_pictures(array, white, self._bgr, self._name)
        return False

    def _is_single(self, given: tuple[int, ...]) -> bool:
        """Tells H x W from N x D, and H x W x C from N x H x W."""
        if len(given) == 1 or self._shape is None:
            return len(given) == 1
        if len(given) == 2:
            return given[1] != self._values or given == self._shape[:2]
        return len(given) == 3 and given[2] <= _MOST_CHANNELS and given[1:] != self._shape[:2]


def gather(images: Images, bgr: bool, layout: Layout, faults: dict[str, str] | None = None) -> tuple[_core.Input, bool]:
    """The entries, and whether `images` was a single picture or vector rather than a collection.

    With `faults`, an unusable picture in memory gets an empty entry, and its message goes there by its source.
    """
    gatherer = _Gatherer(bgr, layout, _NAME, {}, faults)
    return gatherer.found, gatherer.add(images)


def gather_each(pictures: Iterable[Picture], bgr: bool, layout: Layout) -> _core.Input:
    """An entry for each picture."""
    gatherer = _Gatherer(bgr, layout, _NAME, {})
    for number, picture in enumerate(pictures, 1):
        gatherer.add(picture)
        if len(gatherer.found) != number:
            raise DataError(f"{len(gatherer.found) - number + 1} pictures were given where one is expected")
    return gatherer.found


def gather_labelled(
    images: Images,
    labels: Labels | None,
    label_from: str | None,
    bgr: bool,
    layout: Layout = (0, None),
    name: str = _NAME,
    kind: str | None = None,
) -> _core.Input:
    """The entries with their labels, which must be of `kind` when they join a model."""
    # A lone name makes sense only for joining a model; else it is a file's.
    in_file = isinstance(labels, os.PathLike) or (isinstance(labels, str) and kind is None)
    options = {"label_from": label_from, "labels": labels if in_file else None}
    gatherer = _Gatherer(bgr, layout, name, _options.texts_of(options) | _encoding_of(labels))
    gatherer.add(images)
    found = gatherer.found
    if len(found) == 0:
        raise DataError("no images were given")
    if labels is None or in_file:
        return found
    each: Any = [labels] * len(found) if _labels.is_label(labels) else labels
    texts, kind = _labels.texts_of(each, kind)
    if len(texts) != len(found):
        raise DataError(f"there are {len(found)} images but {len(texts)} labels; give one label for each")
    found.set_labels(texts, kind)
    return found

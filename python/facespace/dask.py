"""Training and identification on many machines: `pip install facespace[dask]`.

The work runs on Dask's current scheduler, which is the cluster once there is a `dask.distributed.Client`. No
task changes its inputs or anything else, and nothing is scattered, so Dask can repeat whatever a lost worker held.
"""

from __future__ import annotations

import copy
import math
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _core
from ._errors import DataError, OptionError
from ._estimators import LDA, PCA
from ._incremental import Projection
from ._input import Ranged, TextFile, gather_labelled, is_path, numbers_of
from ._recognizer import Recognizer
from ._results import Answer
from ._uploads import content_of, is_upload

try:
    import dask.array
    from dask.sizeof import sizeof
except ImportError as error:
    raise ImportError("facespace.dask needs Dask: pip install 'facespace[dask]'") from error

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._options import QueryOptions

Estimator = TypeVar("Estimator", PCA, LDA, Recognizer)
Shares: TypeAlias = dask.array.Array | Sequence[Any]


def fit(estimator: Estimator, samples: Shares, labels: Any = None, *, label_from: str | None = None) -> Estimator:
    """A new PCA, LDA or Recognizer with the options of `estimator`, equal to one fitted on one machine.

    `samples` is a Dask array, with one label for each row in `labels`. Or it is a list of shares, with a list
    of as many arrays of labels; a share is anything that the estimator's `fit` takes, or a delayed one. The
    workers must be able to read any paths; a relative one starts at this process's working folder.

    For PCA and LDA, each share is summed where it lies, and only the sums travel. A Recognizer keeps its
    images, so the workers' crops come to this machine too, where the training ends. Its labels may be those of
    folders or of `label_from`, and rows of arrays are called share0[0] and onwards.
    """
    if isinstance(estimator, Recognizer):
        white = _range_of(samples, flattened=False)
        shares = [(_ranged(images, white), own) for images, own in _labelled_shares(samples, labels)]
        trained: Estimator = _fit_recognizer(estimator, shares, label_from)
        return trained
    if label_from is not None:
        raise OptionError("label_from is for a Recognizer; give PCA and LDA their labels")
    if isinstance(samples, dask.array.Array) and samples.ndim > 2:
        samples = _with_known_sizes(samples)
        samples = samples.reshape(len(samples), -1)
    kind, options = type(estimator), estimator.get_params()
    sums = [dask.delayed(_sum)(kind, options, *pair, os.getcwd()) for pair in _labelled_shares(samples, labels)]
    fitted: Estimator = _tree(_merge, sums).compute().estimator
    fitted._require_solution()
    return fitted


def identify(
    model: Recognizer, images: Shares, *, skip_bad: bool = False, **options: Unpack[QueryOptions]
) -> list[Answer]:
    """What `model.identify` answers for each image, in order. The model travels once to each worker.

    `images` is a Dask array or a list of shares; a share is anything that `Recognizer.identify` takes, or a
    delayed one.
    """
    shared = dask.delayed(model, traverse=False)
    white = _range_of(images, flattened=bool(model._trained().layout[1]))
    shares = [_ranged(share, white) for share in _shares_of(images)]
    tasks = [dask.delayed(_ask)(shared, share, skip_bad, options, os.getcwd()) for share in shares]
    answers: list[Answer] = []
    for part in dask.compute(*tasks):
        for row, answer in enumerate(part):
            is_row = answer.source == f"images[{row}]"
            answers.append(replace(answer, source=f"images[{len(answers)}]") if is_row else answer)
    return answers


def _with_known_sizes(array: dask.array.Array) -> dask.array.Array:
    """After a selection by a mask, Dask does not know how many rows each block has."""
    return array.copy().compute_chunk_sizes() if math.isnan(array.size) else array


def _shares_of(data: Shares) -> list[Any]:
    if isinstance(data, dask.array.Array):
        array = _with_known_sizes(data)
        blocks = array.rechunk(dict.fromkeys(range(1, array.ndim), -1)).to_delayed().ravel()
        data = [block for block, rows in zip(blocks, array.chunks[0], strict=True) if rows != 0]
    if not isinstance(data, (list, tuple)) or not data:
        raise DataError("give a Dask array, or a list with one or more shares of the data")
    return [_sendable(share) for share in data]


def _sendable(share: Any) -> Any:
    """An iterator or an open file could be neither sent nor read a second time."""
    if dask.is_dask_collection(share):
        return share
    if is_upload(share):
        return content_of(share, "a share")
    if isinstance(share, (Iterator, list, tuple)):
        return [item if dask.is_dask_collection(item) or not is_upload(item) else _sendable(item) for item in share]
    return share


def _range_of(data: Shares, flattened: bool) -> _core.Range | None:
    """For a Dask array of pictures whose type does not tell: a block alone may be too dark to show it."""
    if not isinstance(data, dask.array.Array) or data.ndim < (2 if flattened else 3) or data.dtype.kind != "f":
        return None
    return _core.range_of(dask.compute(*map(dask.delayed(_spread), _shares_of(data))), "images")


def _ranged(block: Any, white: _core.Range | None) -> Any:
    return block if white is None else dask.delayed(Ranged)(block, white)


def _cut_like(samples: dask.array.Array, labels: Any) -> list[Any]:
    is_lazy = dask.is_dask_collection(labels)
    if is_lazy:
        labels = _with_known_sizes(dask.array.asarray(labels))
    if len(labels) != len(samples):
        raise DataError(f"there are {len(samples)} samples but {len(labels)} labels; give one each")
    if is_lazy:
        return _shares_of(labels.rechunk({0: samples.chunks[0]}))
    # As a Dask array, they would lose their types.
    return [labels[start:end] for start, end in pairwise([0, *accumulate(samples.chunks[0])]) if start < end]


def _labelled_shares(samples: Shares, labels: Any) -> list[tuple[Any, Any]]:
    if isinstance(samples, dask.array.Array) and labels is not None:
        samples = _with_known_sizes(samples)
        labels = _cut_like(samples, labels)
    shares = _shares_of(samples)
    labels = [None] * len(shares) if labels is None else labels
    if len(labels) != len(shares):
        raise DataError(f"there are {len(shares)} shares but {len(labels)} arrays of labels; give one each")
    return list(zip(shares, labels, strict=True))


def _tree(merge: Callable[[Any, Any], Any], level: list[Any]) -> Any:
    """Merges neighbours until one is left."""
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [dask.delayed(merge)(*pair) for pair in pairs] + level[len(level) // 2 * 2 :]
    return level[0]


def _fit_recognizer(model: Recognizer, shares: list[tuple[Any, Any]], label_from: str | None) -> Any:
    options = model._train_options()
    prepared = [
        dask.delayed(_prepare)(images, labels, label_from, model.bgr, f"share{number}", options, os.getcwd())
        for number, (images, labels) in enumerate(shares)
    ]
    total = dask.delayed(sum)([share[1] for share in prepared])
    sums = _tree(_add_sums, [dask.delayed(_sum_share)(share, total) for share in prepared])
    summed, *crops = dask.compute(sums, *prepared)
    fitted = Recognizer(**model.get_params())
    return fitted._replace(lambda: _core.train_on_shares([share for share, _ in crops], summed))


class _Sums:
    """An estimator between workers. Its own pickle would trade few samples for something larger and slower."""

    def __init__(self, estimator: Projection, state: object = None) -> None:
        self.estimator = estimator
        if state is not None:
            estimator._statistics = _core.Statistics.__new__(_core.Statistics)
            estimator._statistics.__setstate__(state)

    def __reduce__(self) -> tuple[Any, ...]:
        bare = copy.copy(self.estimator)
        statistics = bare.__dict__.pop("_statistics", None)
        return _Sums, (bare, statistics and statistics.state_with_samples())


def _most_bytes(sums: _Sums) -> int:
    """Dask goes by this when it chooses which sums to move, and which to spill to disk."""
    estimator = sums.estimator
    statistics = vars(estimator).get("_statistics")
    if statistics is None:
        return sys.getsizeof(estimator)
    values: int = estimator.n_features_in_
    rows: int = min(statistics.count(), values) + len(getattr(estimator, "classes_", ()))
    return 8 * values * rows


sizeof.register(_Sums, _most_bytes)


# Tasks are plain functions, which Dask sends by name. `folder` is the caller's working folder.


def _seen_from(folder: str, paths: Any) -> Any:
    """A worker may have started in another folder, where a relative path names other files."""
    if isinstance(paths, (list, tuple)):
        return [_seen_from(folder, path) for path in paths]
    if isinstance(paths, TextFile):
        return TextFile(_seen_from(folder, paths.path), paths.encoding)
    if is_path(paths) and folder != os.getcwd():
        return os.path.join(folder, os.fsdecode(paths))
    return paths


def _sum(kind: type[PCA | LDA], options: dict[str, Any], samples: Any, labels: Any, folder: str) -> _Sums:
    return _Sums(kind(**options).partial_fit(_seen_from(folder, samples), labels))


def _merge(first: _Sums, second: _Sums) -> _Sums:
    """A share without rows leaves its estimator unfitted."""
    a, b = first.estimator, second.estimator
    return _Sums(a.merge(b) if a._started() and b._started() else a if a._started() else b)


def _spread(block: Any) -> tuple[float, float, bool, bool]:
    return _core.spread_of(numbers_of(block, "images")[0])


def _prepare(
    images: Any, labels: Any, label_from: str | None, bgr: bool, name: str, options: dict[str, str], folder: str
) -> tuple[bytes, int]:
    labels = _seen_from(folder, labels) if is_path(labels) else labels
    if options.get("appearance"):
        options = {**options, "appearance": _seen_from(folder, options["appearance"])}
    return _core.prepare_share(gather_labelled(_seen_from(folder, images), labels, label_from, bgr, name=name), options)


def _sum_share(share: tuple[bytes, int], total: int) -> bytes:
    return _core.sum_share(share[0], total)


def _add_sums(a: bytes, b: bytes) -> bytes:
    return _core.add_sums(a, b)


def _ask(model: Recognizer, images: Any, skip_bad: bool, options: QueryOptions, folder: str) -> list[Answer]:
    answers = model.identify(_seen_from(folder, images), skip_bad=skip_bad, **options)
    return answers if isinstance(answers, list) else [answers]

"""Training and identification on many machines: `pip install facespace[dask]`.

The work runs on Dask's current scheduler, which is the cluster once there is a `dask.distributed.Client`. No
task changes its inputs or anything else, and nothing is scattered, so Dask can repeat whatever a lost worker held.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from . import _core
from ._errors import DataError, OptionError
from ._estimators import LDA, PCA
from ._input import gather_labelled
from ._recognizer import Recognizer
from ._results import Answer

try:
    import dask.array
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
    workers must be able to read any paths.

    For PCA and LDA, each share is summed where it lies, and only the sums travel. A Recognizer keeps its
    images, so the workers' crops come to this machine too, where the training ends. Its labels may be those of
    folders or of `label_from`, and rows of arrays are called share0[0] and onwards.
    """
    if isinstance(estimator, Recognizer):
        trained: Estimator = _fit_recognizer(estimator, _labelled_shares(samples, labels), label_from)
        return trained
    if label_from is not None:
        raise OptionError("label_from is for a Recognizer; give PCA and LDA their labels")
    if isinstance(samples, dask.array.Array) and samples.ndim > 2:
        samples = samples.reshape(len(samples), -1)
    kind, options = type(estimator), estimator.get_params()
    sums = [dask.delayed(_sum)(kind, options, *pair) for pair in _labelled_shares(samples, labels)]
    fitted: Estimator = _tree(kind.merge, sums).compute()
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
    tasks = [dask.delayed(_ask)(shared, share, skip_bad, options) for share in _shares_of(images)]
    answers = [answer for part in dask.compute(*tasks) for answer in part]
    if isinstance(images, dask.array.Array):
        return [replace(answer, source=f"images[{i}]") for i, answer in enumerate(answers)]
    return answers


def _shares_of(data: Shares) -> list[Any]:
    if isinstance(data, dask.array.Array):
        blocks = data.rechunk(dict.fromkeys(range(1, data.ndim), -1)).to_delayed().ravel()
        data = [block for block, rows in zip(blocks, data.chunks[0], strict=True) if rows != 0]
    if not isinstance(data, (list, tuple)) or not data:
        raise DataError("give a Dask array, or a list with one or more shares of the data")
    return list(data)


def _labelled_shares(samples: Shares, labels: Any) -> list[tuple[Any, Any]]:
    shares = _shares_of(samples)
    if labels is None:
        labels = [None] * len(shares)
    elif isinstance(samples, dask.array.Array):
        if len(labels) != len(samples):
            raise DataError(f"there are {len(samples)} samples but {len(labels)} labels; give one each")
        labels = _shares_of(dask.array.asarray(labels).rechunk(samples.chunks[:1]))
    if len(labels) != len(shares):
        raise DataError(f"there are {len(shares)} shares but {len(labels)} arrays of labels; give one each")
    return list(zip(shares, labels, strict=True))


def _tree(merge: Callable[[Any, Any], Any], level: list[Any]) -> Any:
    """Merges neighbours until one is left."""
    while len(level) > 1:
        pairs = zip(level[::2], level[1::2], strict=False)
        level = [dask.delayed(merge)(*pair) for pair in pairs] + level[len(level) // 2 * 2 :]
    return level[0]


def _sum(kind: type[PCA | LDA], options: dict[str, Any], samples: Any, labels: Any) -> PCA | LDA:
    return kind(**options).partial_fit(samples, labels)


def _fit_recognizer(model: Recognizer, shares: list[tuple[Any, Any]], label_from: str | None) -> Any:
    options = model._train_options()
    prepared = [
        dask.delayed(_prepare)(images, labels, label_from, model.bgr, f"share{number}", options)
        for number, (images, labels) in enumerate(shares)
    ]
    total = dask.delayed(sum)([share[1] for share in prepared])
    sums = _tree(_add_sums, [dask.delayed(_sum_share)(share, total) for share in prepared])
    summed, *crops = dask.compute(sums, *prepared)
    fitted = Recognizer(**model.get_params())
    return fitted._replace(lambda: _core.train_on_shares([share for share, _ in crops], summed))


# Tasks are plain functions, which Dask sends by name.


def _prepare(
    images: Any, labels: Any, label_from: str | None, bgr: bool, name: str, options: dict[str, str]
) -> tuple[bytes, int]:
    return _core.prepare_share(gather_labelled(images, labels, label_from, bgr, name=name), options)


def _sum_share(share: tuple[bytes, int], total: int) -> bytes:
    return _core.sum_share(share[0], total)


def _add_sums(a: bytes, b: bytes) -> bytes:
    return _core.add_sums(a, b)


def _ask(model: Recognizer, images: Any, skip_bad: bool, options: QueryOptions) -> list[Answer]:
    answers = model.identify(images, skip_bad=skip_bad, **options)
    return answers if isinstance(answers, list) else [answers]

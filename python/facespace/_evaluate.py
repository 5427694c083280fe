"""Measuring methods on images that they were not trained on."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import OptionError, relay_notes
from ._input import Images, Labels, Path, checked_output, gather_labelled
from ._labels import Label, label_of
from ._options import EvaluateOptions, takes, texts_of

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(slots=True)
class Result:
    """The figures of one method, at one number of components and of images per person."""

    name: str
    method: str
    images: int
    """How many test images of enrolled people there were, over all splits."""
    errors: int
    rank1: float
    """The share of them whose nearest person was the right one."""
    interval: tuple[float, float]
    """A 95% interval for `rank1`."""
    open_set_equal_error_rate: float | None
    """Of the model's decisions: where as many strangers get a name as enrolled people miss their own."""
    equal_error_rate: float | None
    """Of one threshold on the raw distance, which is not how a model decides."""
    confusions: list[tuple[Label, Label, int]] = field(repr=False)
    """Who was taken for whom, and how often; commonest first."""
    details: dict[str, Any] = field(repr=False)
    """All that `facespace evaluate --json` gives, with the curves, groups and open-set figures."""


def _result(line: dict[str, Any], kind: str) -> Result:
    confusions = [
        (label_of(found["label"], kind), label_of(found["taken_for"], kind), found["count"])
        for found in line["confusions"]
    ]
    plain = {name: line[name] for name in ("name", "method", "images", "errors", "rank1", "equal_error_rate")}
    plain["open_set_equal_error_rate"] = line["open_set"] and line["open_set"]["equal_error_rate"]
    return Result(**plain, interval=tuple(line["interval"]), confusions=confusions, details=line)


class _Texts:
    """Stands in for the library's evaluation in a pickle, with all that can still be asked of it."""

    def __init__(self, found: _core.Evaluation | _Texts) -> None:
        self._table, self._csv, self._html = found.table(), found.csv(), found.html()

    def table(self) -> str:
        return self._table

    def csv(self) -> str:
        return self._csv

    def html(self) -> str:
        return self._html


class Evaluation:
    """What `evaluate` found. Print it for a table; a notebook shows the whole report."""

    results: list[Result]
    protocol: str
    """How the images were split, as a sentence."""
    notes: list[str]

    def __init__(self, found: _core.Evaluation, label_kind: str) -> None:
        import json

        self._found: _core.Evaluation | _Texts = found
        self.results = [_result(json.loads(line), label_kind) for line in found.json().split("\n") if line]
        self.protocol = found.protocol
        self.notes = relay_notes(found.notes)

    def save_report(self, path: Path) -> None:
        """Write a self-contained .html page. It holds faces, so only its owner may read it."""
        _core.check_report_name(path)
        _core.write_page(checked_output(path), self._found.html())

    def to_csv(self) -> str:
        """A row for each test image of each result."""
        return self._found.csv()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_found": _Texts(self._found)}

    def __repr__(self) -> str:
        return self._found.table().rstrip()

    def _repr_html_(self) -> str:
        from ._notebook import framed

        return framed(self._found.html())


@takes(_core.evaluate_options())
def evaluate(
    images: Images,
    labels: Labels | None = None,
    *,
    test: Images | None = None,
    test_labels: Labels | None = None,
    label_from: str | None = None,
    bgr: bool = False,
    **options: Unpack[EvaluateOptions],
) -> Evaluation:
    """Measure and compare methods on splits of `images`, which are given as to `Recognizer.fit`.

    With `test`, train on `images` and test on those, where a label that is not enrolled is a stranger.
    """
    if test is None and test_labels is not None:
        raise OptionError("test_labels labels the images of test; give those too")
    training = gather_labelled(images, labels, label_from, bgr)
    testing = None if test is None else gather_labelled(test, test_labels, label_from, bgr, name="test")
    return Evaluation(_core.evaluate(training, testing, texts_of(options)), training.label_kind())

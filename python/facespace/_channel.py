"""Naming a collection from a few labelled pictures."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from . import _core
from ._errors import relay_notes
from ._input import Images, Labels, Path, Picture, checked_output, gather_each, gather_labelled
from ._labels import Label, label_of
from ._options import LabelOptions, takes, texts_of
from ._recognizer import Recognizer, holding

if TYPE_CHECKING:
    from typing_extensions import Unpack


@dataclass(slots=True)
class Guess:
    """What a channel made of one unlabelled image."""

    path: str
    label: Label | None
    """None if no name reached it."""
    via: str | None
    """The image that it was reached from."""
    confidence: float
    """From 0 to 1: the strength of the weakest link on its chain. It is not a probability."""
    distance: float | None
    group: int | None
    """The number of its unnamed group."""
    through_group: bool


class Labelling:
    """What `label` or `group` found. Print it for a summary; a notebook shows the whole report."""

    guesses: list[Guess]
    """One for each unlabelled image, in the order given."""
    notes: list[str]

    def __init__(self, found: _core.Labelling, label_kind: str, bgr: bool) -> None:
        self._found = found
        self._bgr = bgr
        self.guesses = [Guess(**json.loads(line)) for line in found.json().split("\n") if line]
        for guess in self.guesses:
            if guess.label is not None:
                guess.label = label_of(str(guess.label), label_kind)
        self.notes = relay_notes(found.notes)

    @property
    def labels(self) -> list[Label | None]:
        return [guess.label for guess in self.guesses]

    def recognizer(self, extend: Recognizer | None = None) -> Recognizer:
        """A new recognizer of the named images, and of those of `extend`. See `Recognizer.withdraw`."""
        found = self._found
        return holding(found.recognizer() if extend is None else found.extend(extend._trained().model), self._bgr)

    def to_csv(self) -> str:
        """A list to correct and give to `label` again."""
        return self._found.csv()

    def save_report(self, path: Path) -> None:
        """Write a self-contained .html page. It holds faces, so only its owner may read it."""
        self._found.write_report(checked_output(path))

    def __repr__(self) -> str:
        return self._found.summary()

    def _repr_html_(self) -> str:
        from ._notebook import framed

        return framed(self._found.html())


@takes(_core.label_options())
def label(
    labelled: Images,
    unlabelled: Images | None = None,
    *,
    labels: Labels | None = None,
    true_labels: Labels | None = None,
    label_from: str | None = None,
    bgr: bool = False,
    **options: Unpack[LabelOptions],
) -> Labelling:
    """Name `unlabelled` from `labelled`, which is given as to `Recognizer.fit`, or is a corrected list.

    `true_labels` only score the result.
    """
    known = gather_labelled(labelled, labels, label_from, bgr, name="labelled")
    others = _core.Input() if unlabelled is None else gather_labelled(unlabelled, true_labels, None, bgr)
    texts = texts_of({"truth": true_labels is not None, **options})
    return Labelling(_core.label(known, others, texts), known.label_kind(), bgr)


@takes(_core.label_options())
def group(images: Images, *, bgr: bool = False, **options: Unpack[LabelOptions]) -> Labelling:
    """Sort images into people without any label. Each guess has its `group`."""
    return Labelling(_core.group(gather_labelled(images, None, None, bgr), texts_of(options)), "text", bgr)


def follow(model: Recognizer, frames: Iterable[Picture]) -> Iterator[list[Label | None]]:
    """The names of each frame's faces. A face keeps its name while it turns away from what `model` knows."""
    trained = model._trained()
    follower = _core.Follower(trained.model)
    for frame in frames:
        lines = follower.next(gather_each([frame], model.bgr, trained.layout)).split("\n")[:-1]
        texts = [json.loads(line)["label"] for line in lines]
        yield [None if text is None else label_of(text, trained.label_kind) for text in texts]

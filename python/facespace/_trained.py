"""An immutable model of the library's, with what Python needs to ask it quickly."""

from functools import cache, cached_property, partial
from typing import Any

from numpy.typing import NDArray

from . import _core, _labels
from ._errors import relay_notes

_ADDED = "added"


class Trained:
    """Whatever grows with the gallery is found on demand, so that enrolling on a kept basis does not."""

    def __init__(self, model: _core.Model, additions: int | None = None) -> None:
        """`additions` is the highest number that added arrays have in their sources, if that is known."""
        self.model = model
        self.layout = model.layout()
        self.label_kind = model.label_kind()
        self.label_of = cache(partial(_labels.label_of, kind=self.label_kind))
        self.additions = model.highest_number_after(_ADDED) if additions is None else additions
        self.notes = relay_notes(model.notes())

    @cached_property
    def people(self) -> list[_labels.Label]:
        return [_labels.label_of(text, self.label_kind) for text in self.model.people()]

    @cached_property
    def classes(self) -> NDArray[Any]:
        return _labels.array_of(self.people)

    def __reduce__(self) -> tuple[Any, ...]:
        return _from_bytes, (self.model.to_bytes(),)

    def __deepcopy__(self, memo: object) -> "Trained":
        return self

    def text_of(self, label: _labels.Label) -> str:
        return _labels.text_of(label, self.label_kind)

    def unused_name(self) -> str:
        """What to call added arrays, so that each image keeps a source of its own."""
        return f"{_ADDED}{self.additions + 1}"


def _from_bytes(data: bytes) -> Trained:
    return Trained(_core.Model.from_bytes(data))

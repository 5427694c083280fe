"""What a recognizer's methods return."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._labels import Label


@dataclass(slots=True)
class Candidate:
    """An enrolled person who looks like the query."""

    label: Label
    distance: float
    """Lower is more alike."""
    image: str
    """The source of this person's nearest image."""


@dataclass(slots=True)
class Answer:
    """Who a picture shows."""

    source: str
    """Its path, or a name such as images[3]."""
    verdict: Literal["match", "unknown", "not_a_face", "error"]
    label: Label | None
    """None unless the verdict is a match."""
    candidates: list[Candidate]
    """Different people, best first, even for a stranger. Empty only after an error."""
    strangeness: float
    """How little the nearest person stands out. A match needs it below the model's threshold."""
    face_space_distance: float | None
    """The distance from the model's face space, if it has one."""
    error: str | None = None
    """Why the picture could not be read; only with `skip_bad`."""
    box: tuple[int, int, int, int] | None = None
    """The face's x, y, width and height, if the model works on photos and found one."""
    advice: str | None = None
    """What would help, if the verdict is unknown for lack of evidence."""


def answer_of(row: "_core._Answer", label_of: Callable[[str], Label]) -> Answer:
    source, verdict, nearest, strangeness, face_space_distance, error, box, advice = row
    if error:
        return Answer(source, "error", None, [], float("inf"), None, error)
    candidates = [Candidate(label_of(text), distance, image) for text, distance, image in nearest]
    label = candidates[0].label if verdict == "match" else None
    return Answer(source, verdict, label, candidates, strangeness, face_space_distance, box=box, advice=advice)


@dataclass(slots=True)
class Verification:
    """Whether two pictures, or a picture and a name, are one person. True if they are."""

    same: bool
    distance: float
    strangeness: float
    """`same` needs it below `threshold`."""
    threshold: float
    advice: str | None = None
    """What would help, if they count as different for lack of evidence."""

    def __bool__(self) -> bool:
        return self.same


@dataclass(slots=True, eq=False)
class Reconstruction:
    """A picture rebuilt from eigenfaces. A notebook shows it."""

    picture: NDArray[np.float32] = field(repr=False)
    """After preprocessing; H x W, or H x W x 3 as RGB."""
    components: int
    error: float
    """Root mean square, in the picture's levels."""
    compression: float
    """Values in the picture for each coefficient."""

    def _repr_png_(self) -> bytes:
        return _core.encode_png(self.picture)


@dataclass(slots=True, eq=False)
class Info:
    """Facts about a model. Print it for a summary."""

    method: str
    images: int
    people: list[Label]
    gallery: list[tuple[str, Label]] = field(repr=False)
    """The source and the label of each enrolled image."""
    eigenvalues: NDArray[Any] = field(repr=False)
    """Falling; empty for a method without axes. Variances have the divisor N - 1."""
    threshold: float
    """On an answer's strangeness."""
    calibrated: bool
    """False if the gallery is too small for the false-accept rate, so that a cautious threshold stands in."""
    false_reject: float | None
    """The share of enrolled people's images that the threshold turns away, if it can be estimated."""
    notes: list[str]
    """Remarks from the last training or edit."""
    summary: dict[str, str] = field(repr=False)

    def __str__(self) -> str:
        width = max(map(len, self.summary))
        return "\n".join(f"{heading:{width}}  {text}" for heading, text in self.summary.items())

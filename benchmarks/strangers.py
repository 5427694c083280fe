"""The share of strangers and of members that get a name, over random galleries of every kind.

Usage: strangers.py chosen|held-out REPEATS [METHOD...]
`chosen` are the sets that the decision's constants were chosen on. Each row has the mean over its galleries, and the
worst gallery. For `verify`, the strangers are pairs of two people and the members pairs of one.
"""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

import facespace
import galleries
from datasets import Pictures
from galleries import Case

PAIRS = 40


class Result(NamedTuple):
    kind: str
    case: Case
    members: float  # NaN if there were none to ask about.
    strangers: float


def share(hits: Iterable[bool]) -> float:
    values = list(hits)
    return float(np.mean(values)) if values else np.nan


def names(model: facespace.Recognizer, pictures: Pictures) -> list[int | None]:
    return [answer.label for answer in model.identify(pictures.images)] if len(pictures.labels) else []


def identified(case: Case, model: facespace.Recognizer) -> Result:
    members = share(name == label for name, label in zip(names(model, case.members), case.members.labels, strict=True))
    return Result(case.kind, case, members, share(name is not None for name in names(model, case.strangers)))


def verified(case: Case, model: facespace.Recognizer) -> Result:
    images, labels = case.strangers
    first, second = np.triu_indices(len(labels), 1)
    order = galleries.generator(case.kind, case.source, len(case.gallery.labels)).permutation(len(first))
    same = labels[first[order]] == labels[second[order]]
    rates = [
        share(model.verify(images[first[pair]], images[second[pair]]).same for pair in pairs)
        for pairs in (order[same][: PAIRS // 4], order[~same][:PAIRS])
    ]
    return Result(f"verify, {case.kind}", case, *rates)


def measure(method: str, sources: list[str], repeats: int) -> Iterator[Result]:
    for case in galleries.cases(sources, repeats, (*galleries.KINDS, galleries.other_camera)):
        if method == "fisherfaces" and any(len(set((part or case.gallery).labels)) == 1 for part in (case.first, None)):
            continue
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", facespace.FacespaceWarning)
            try:
                model = case.train(method)
            except facespace.DataError:  # One picture has no axes.
                continue
        if case.kind != "other camera":
            yield identified(case, model)
        if case.kind in ("tidy", "odd queries", "other camera"):
            yield verified(case, model)


def row_name(result: Result) -> str:
    people = len(set(result.case.gallery.labels))
    if result.kind != "tidy":
        return result.kind
    if result.case.source in galleries.OBJECTS:
        return "tidy, objects"
    return "tidy, " + ("1 person" if people == 1 else "2 to 4" if people < 5 else "5 to 9" if people < 10 else "10 up")


def main() -> None:
    sources = list({"chosen": galleries.CHOSEN_ON, "held-out": galleries.HELD_OUT}[sys.argv[1]])
    for method in sys.argv[3:] or ["eigenfilters", "eigenfaces", "fisherfaces", "lbph", "eigenfeatures", "lighting"]:
        rows: dict[str, list[tuple[float, float]]] = {}
        for result in measure(method, sources, int(sys.argv[2])):
            rows.setdefault(row_name(result), []).append((100 * result.members, 100 * result.strangers))
        print(f"\n| {method} | Galleries | Members named | Strangers named | In the worst |\n" + "|---" * 5 + "|")
        for name, rates in sorted(rows.items()):
            members, strangers = np.array(rates).T
            named = share(members[~np.isnan(members)])
            print(f"| {name} | {len(rates)} | {named:.0f}% | {strangers.mean():.1f}% | {strangers.max():.0f}% |")


if __name__ == "__main__":
    main()

"""How many strangers' pictures `label` and `follow` name, in every kind of collection.

Usage: label_strangers.py [chosen|held-out] [METHOD] [REPEATS]
"""

from __future__ import annotations

import sys
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

import channels
import datasets
import facespace
import galleries
from datasets import Pictures
from galleries import Case, generator, pick

# The other kinds differ from these only in how a model is edited.
KINDS = [kind for kind in galleries.KINDS if kind not in (galleries.grown, galleries.shrunk)]


def split(kind: str, name: str, pictures: Pictures, people: Sequence[int], each: int) -> Case:
    """The first `each` pictures of `people` are labelled."""
    is_given = np.zeros(len(pictures.labels), bool)
    for person in people:
        is_given[np.flatnonzero(pictures.labels == person)[:each]] = True
    is_member = np.isin(pictures.labels, people)
    return Case(kind, name, pick(pictures, is_given), pick(pictures, is_member & ~is_given), pick(pictures, ~is_member))


def crowds(part: str, repeats: int, count: int = 500) -> Iterator[Case]:
    """Casual photos from fairface's `part`, one of each person, with a half or a tenth of them labelled."""
    crowd = galleries.listed(f"fairface/{part}/*.jpg", lambda path: path.name, count * 8 // 5).usual
    for repeat in range(repeats):
        drawn = pick(crowd, generator("crowd", repeat).permutation(len(crowd.labels))[:count])
        for step in (2, 10):
            yield split("casual crowd", f"fairface/{part}", drawn, drawn.labels[::step].tolist(), 1)


def objects(first: int, repeats: int, count: int = 1000) -> Iterator[Case]:
    """Of mnist's digits from `first` on, some classes are labelled."""
    digits = pick(datasets.mnist(), np.arange(first, first + count))
    for repeat in range(repeats):
        for classes, each in ((2, 5), (5, 1), (8, 10)):
            people = generator("objects", first, repeat, classes).permutation(10)[:classes].tolist()
            yield split("many objects", "mnist", digits, people, each)


def visitors(name: str, repeats: int) -> Iterator[Case]:
    """All poses or lights of every second person, of which the frontal one is labelled, and a few of each other's."""
    scene = channels.pointing() if name == "pointing04" else channels.extended_yale()
    pictures = Pictures(scene.images, scene.people)
    for repeat in range(repeats):
        for count in (2, 10):
            random, is_member = generator("visitors", name, repeat, count), (scene.people + repeat) % 2 == 0
            visiting = np.unique(scene.people[~is_member])
            rows = [random.permutation(np.flatnonzero(scene.people == person))[:count] for person in visiting]
            parts = is_member & scene.is_given, is_member & ~scene.is_given, np.concatenate(rows)
            gallery, members, strangers = (pick(pictures, part) for part in parts)
            yield Case("visitors", name, gallery, members, strangers)


def collections(held_out: bool, repeats: int) -> Iterator[Case]:
    yield from galleries.cases(list(galleries.HELD_OUT if held_out else galleries.CHOSEN_ON), repeats, KINDS)
    yield from crowds("val" if held_out else "train", repeats)
    yield from objects(5000 if held_out else 1000, repeats)
    if not held_out:
        for name in ("pointing04", "extyaleb"):
            yield from visitors(name, repeats)


def shares_named(case: Case, **options: Any) -> tuple[float, float]:
    """Of the members' pictures rightly, which is NaN if there are none, and of the strangers' at all."""
    others = galleries.joined(case.members, case.strangers)
    found = facespace.label(case.gallery.images, others.images, labels=case.gallery.labels, treat_as="crops", **options)
    names = np.array([-1 if name is None else case.twins.get(int(name), int(name)) for name in found.labels])
    members, strangers = np.split(names, [len(case.members.labels)])
    return float(np.mean(members == case.members.labels)) if len(members) else np.nan, float(np.mean(strangers >= 0))


def shares_followed(case: Case, method: str = "eigenfilters") -> tuple[float, float]:
    """A labelled picture fades shakily into another of that person, and the video cuts to strangers.

    Gives whether the name outlasted the fade, and the share of the unrecognised strangers that it was carried to.
    """
    model, person, end = case.train(method), case.members.labels[0], case.members.images[0]
    start = case.gallery.images[case.gallery.labels == person][0]
    blends = [np.asarray(start * (1 - share) + end * share, np.uint8) for share in np.linspace(0, 1, 12)]
    fade = [np.roll(blend, frame % 2, axis=1) for frame, blend in enumerate(blends)]
    strangers = case.strangers.images[[answer.label is None for answer in model.identify(case.strangers.images)]]
    names = [found[0] for found in facespace.follow(model, [*fade, *strangers])]
    return float(names[len(fade) - 1] == person), float(np.mean([name is not None for name in names[len(fade) :]] or 0))


def print_row(kind: str, shares: Sequence[tuple[float, float]]) -> None:
    members, strangers = np.array(shares).T
    named = "" if np.isnan(members).all() else f"{np.nanmean(members):.0%}"
    print(f"| {kind} | {len(shares)} | {named} | {strangers.mean():.1%} | {strangers.max():.1%} |")


def videos(held_out: bool, repeats: int) -> Iterator[Case]:
    names = [
        name for name in (galleries.HELD_OUT if held_out else galleries.CHOSEN_ON) if name not in galleries.OBJECTS
    ]
    cases = galleries.cases(names, repeats, (galleries.tidy, galleries.odd_queries))
    return (case for case in cases if len(case.members.labels) and len(case.gallery.labels) > 1)


def print_table(cases: Iterable[Case], **options: Any) -> None:
    results = defaultdict(list)
    for case in cases:
        is_object = case.source in galleries.OBJECTS and case.kind == "tidy"
        results["few objects" if is_object else case.kind].append(shares_named(case, **options))
    print("| Collection | Tried | Members named | Strangers named | In the worst |\n|---|---|---|---|---|")
    for kind, shares in results.items():
        print_row(kind, shares)


if __name__ == "__main__":
    warnings.simplefilter("ignore", facespace.FacespaceWarning)
    group, method, repeats = (*sys.argv[1:], *("held-out", "eigenfilters", "3")[len(sys.argv) - 1 :])
    print_table(collections(group == "held-out", int(repeats)), method=method)
    print_row("video", [shares_followed(case, method) for case in videos(group == "held-out", int(repeats))])

"""Seeded random galleries, tidy and otherwise, each with members and strangers to ask it about."""

from __future__ import annotations

import csv
import re
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

import datasets
import facespace
from datasets import Pictures, data_folder

Images = NDArray[np.uint8]
SIZE = (92, 112)
PEOPLE = (1, 2, 3, 4, 5, 7, 10, 15, 20, 30, 50)
PICTURES = (1, 2, 3, 5, 10)
MOST_STRANGERS = 160
MOST_MEMBERS = 60


class Source(NamedTuple):
    usual: Pictures
    odd: Pictures | None = None  # The same people in side light, or turned away.


def pick(pictures: Pictures, rows: NDArray[np.bool_] | NDArray[np.intp]) -> Pictures:
    return Pictures(pictures.images[rows], pictures.labels[rows])


def joined(*parts: Pictures) -> Pictures:
    return Pictures(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def each(pictures: Pictures, change: Callable[[Images], cv2.typing.MatLike]) -> Pictures:
    return Pictures(np.array([change(image) for image in pictures.images], np.uint8), pictures.labels)


def resized(pictures: Pictures, size: tuple[int, int]) -> Pictures:
    return each(pictures, lambda image: cv2.resize(image, size, interpolation=cv2.INTER_AREA))


def aligned(paths: Sequence[Path], person: Callable[[Path], str]) -> Pictures:
    """The faces of those photos that show exactly one."""
    people = np.unique([person(path) for path in paths], return_inverse=True)[1].astype(np.int32)
    faces = [facespace.align(path, size=SIZE, ignore_landmarks=True) for path in paths]
    single = np.array([len(found) == 1 for found in faces])
    return Pictures(np.array([found[0].crop for found in faces if len(found) == 1], np.uint8), people[single])


def extyaleb() -> Source:
    pictures = resized(datasets.read_folder("extyaleb"), SIZE)
    lights = [re.findall(r"[AE]([+-]\d+)", path.name) for path in datasets.paths_in("extyaleb")]
    azimuth, elevation = np.array(lights, int).T
    level = abs(elevation) <= 20
    return Source(pick(pictures, level & (abs(azimuth) <= 25)), pick(pictures, level & np.isin(azimuth, (60, 70))))


def yaleb50() -> Source:
    paths = sorted((data_folder() / "yaleb50").glob("*.png"))
    people, lights = np.array([re.findall(r"\d+", path.name) for path in paths], np.int32).T
    pictures = Pictures(np.array([cv2.imread(str(path), cv2.IMREAD_GRAYSCALE) for path in paths]), people)
    return Source(pick(pictures, lights <= 19), pick(pictures, (lights >= 32) & (lights <= 45)))


def pointing04() -> Source:
    pictures, poses = datasets.pointing04(SIZE)
    tilt, pan = np.array([re.findall(r"[+-]\d+", pose) for pose in poses], int).T
    level = abs(tilt) <= 15
    return Source(pick(pictures, level & (abs(pan) <= 30)), pick(pictures, level & np.isin(pan, (60, 75))))


def photos(folder: str, usual: str, odd: str, person: str) -> Source:
    """The arguments after the first are regular expressions for the files' names."""
    paths = sorted(path for path in (data_folder() / folder).iterdir() if re.search(f"{usual}|{odd}", path.name))
    names = sorted({re.findall(person, path.name)[0] for path in paths})
    parts = [[path for path in paths if re.search(pattern, path.name)] for pattern in (usual, odd)]
    return Source(
        *(aligned(part, lambda path: f"{names.index(re.findall(person, path.name)[0]):03}") for part in parts)
    )


def lfw() -> Source:
    with (data_folder() / "lfw/ten-each.csv").open() as file:
        paths = [data_folder() / "lfw" / row["path"] for row in csv.DictReader(file)]
    return Source(aligned(paths, lambda path: path.parent.name))


def small_digits() -> Source:
    from sklearn.datasets import load_digits

    digits = load_digits()
    return Source(resized(Pictures((digits.images[:400] * 15).astype(np.uint8), digits.target[:400]), (32, 32)))


def listed(pattern: str, person: Callable[[Path], str], count: int | None = None) -> Source:
    return Source(aligned(sorted(data_folder().glob(pattern))[:count], person))


# The decision's constants were chosen on the first group alone.
CHOSEN_ON: dict[str, Callable[[], Source]] = {
    "orl": lambda: Source(datasets.read_folder("orl")),
    "extyaleb": extyaleb,
    "pointing04": pointing04,
    "yalea": lambda: photos("yalea", r"\.(\w*glasses|happy|sad|sleepy|surprised|wink)$", "leftlight", r"t(\d+)"),
    "fairface": lambda: listed("fairface/train/*.jpg", lambda path: path.name, 400),
    "mnist": lambda: Source(pick(datasets.mnist(), np.arange(400))),
}
HELD_OUT: dict[str, Callable[[], Source]] = {
    "imm": lambda: photos("imm", r"-[1256].\.jpg", r"-3.\.jpg", r"^\d+"),
    "lfw": lfw,
    "london": lambda: listed("london/*/*.jpg", lambda path: path.name[:3]),
    "yaleb50": yaleb50,
    "digits": small_digits,
}
OBJECTS = ("mnist", "digits")


@cache
def source(name: str) -> Source:
    return (CHOSEN_ON | HELD_OUT)[name]()


@dataclass
class Case:
    kind: str
    source: str
    gallery: Pictures
    members: Pictures
    strangers: Pictures
    first: Pictures | None = None  # What is trained on, if `gallery` is reached from it on a kept basis.
    twins: dict[int, int] = field(default_factory=dict)  # A second label's first one.

    def train(self, method: str) -> facespace.Recognizer:
        first = self.first or self.gallery
        model = facespace.Recognizer(method, treat_as="crops").fit(*first)  # type: ignore[arg-type]
        if (new := ~np.isin(self.gallery.labels, first.labels)).any():
            model.add(*pick(self.gallery, new), keep_basis=True)
        if gone := np.setdiff1d(first.labels, self.gallery.labels).tolist():
            model.remove(*gone, keep_basis=True)
        return model


class Draw:
    """Some people of one source, enrolled from a few pictures each."""

    def __init__(self, name: str, random: np.random.Generator, most_people: int = PEOPLE[-1], least_people: int = 1):
        self.name, self.random, self.usual = name, random, source(name).usual
        everybody = random.permutation(np.unique(self.usual.labels))
        most = min(most_people, len(everybody) // 2)
        self.people = everybody[: random.choice([count for count in PEOPLE if least_people <= count <= most])]
        self.others = everybody[len(self.people) :]
        usual_count = np.median(np.unique(self.usual.labels, return_counts=True)[1])
        self.count = random.choice([count for count in PICTURES if count == 1 or count < usual_count])
        self.gallery, rest = self.split(self.usual, self.people, self.count)
        self.members = self.some(rest, self.people, MOST_MEMBERS)
        self.strangers = self.some(self.usual, self.others, MOST_STRANGERS)

    def split(self, pictures: Pictures, people: NDArray[np.int32], count: int) -> tuple[Pictures, Pictures]:
        rows = [self.random.permutation(np.flatnonzero(pictures.labels == person)) for person in people]
        return (
            pick(pictures, np.concatenate([own[:count] for own in rows])),
            pick(pictures, np.concatenate([own[count:] for own in rows])),
        )

    def some(self, pictures: Pictures, people: NDArray[np.int32], most: int) -> Pictures:
        return pick(pictures, self.random.permutation(np.flatnonzero(np.isin(pictures.labels, people)))[:most])

    def case(self, kind: str) -> Case:
        return Case(kind, self.name, self.gallery, self.members, self.strangers)

    def odd(self) -> Pictures:
        """Everybody side-lit or turned, blurred, or with the lower face covered."""
        natural, (height, width) = source(self.name).odd, self.usual.images.shape[1:]
        way = self.random.integers(2 if natural is None else 4)
        if natural is not None and way >= 2:
            return natural
        if way == 0:
            return each(self.usual, lambda image: cv2.GaussianBlur(image, (0, 0), width / 35))
        return each(self.usual, lambda image: np.where(np.arange(height)[:, None] > 0.6 * height, 200, image))

    def other_source(self) -> Pictures:
        """Other people, with labels of their own, from another set of the same group."""
        group = CHOSEN_ON if self.name in CHOSEN_ON else HELD_OUT
        name = self.random.choice([name for name in group if name not in (self.name, *OBJECTS)])
        height, width = self.usual.images.shape[1:]
        images, labels = resized(source(name).usual, (width, height))
        return Pictures(images, labels + 1000)


def tidy(draw: Draw) -> Case:
    return draw.case("tidy")


def odd_queries(draw: Draw) -> Case:
    odd = draw.odd()
    queries = draw.some(odd, draw.people, MOST_MEMBERS), draw.some(odd, draw.others, MOST_STRANGERS)
    return Case("odd queries", draw.name, draw.gallery, *queries)


def odd_pictures(draw: Draw) -> Case:
    odd = draw.odd()
    added = draw.some(odd, draw.people[:1], int(draw.random.integers(1, 4)))
    queries = draw.some(odd, draw.people[1:], MOST_MEMBERS), draw.some(odd, draw.others, MOST_STRANGERS)
    return Case("odd pictures", draw.name, joined(draw.gallery, added), *queries)


def with_other_source(draw: Draw, kind: str, count: int) -> Case:
    other = draw.other_source()
    everybody = draw.random.permutation(np.unique(other.labels))
    people, others = np.split(everybody, [min(count, len(everybody) // 2)])
    added, rest = draw.split(other, people, draw.count)
    queries = draw.some(rest, people, MOST_MEMBERS), draw.some(other, others, MOST_STRANGERS)
    return Case(kind, draw.name, joined(draw.gallery, added), *queries)


def second_camera(draw: Draw) -> Case:
    return with_other_source(draw, "second camera", 1)


def mixed_sources(draw: Draw) -> Case:
    return with_other_source(draw, "mixed sources", int(draw.random.integers(2, max(len(draw.people), 2) + 1)))


def other_camera(draw: Draw) -> Case:
    """Nobody is enrolled from the strangers' source."""
    other = draw.other_source()
    strangers = draw.some(other, np.unique(other.labels), MOST_STRANGERS)
    return Case("other camera", draw.name, draw.gallery, draw.members, strangers)


def bursts(draw: Draw) -> Case:
    def next_frame(image: Images) -> Images:
        move = np.column_stack([np.eye(2), draw.random.normal(0, image.shape[1] / 150, 2)])
        moved = cv2.warpAffine(image, move, image.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(np.clip(moved + draw.random.normal(0, 2, image.shape), 0, 255), np.uint8)

    case = draw.case("bursts")
    case.gallery = joined(draw.gallery, each(draw.gallery, next_frame), each(draw.gallery, next_frame))
    return case


def twins(draw: Draw) -> Case:
    case = draw.case("twins")
    case.twins = {int(person) + 2000: int(person) for person in draw.people[: len(draw.people) // 8 + 1]}
    second, rest = draw.split(draw.members, np.array(list(case.twins.values())), draw.count)
    case.gallery = joined(draw.gallery, Pictures(second.images, second.labels + 2000))
    case.members = pick(draw.members, ~np.isin(draw.members.labels, [*second.labels, *rest.labels]))
    return case


def grown(draw: Draw) -> Case:
    case = draw.case("grown")
    case.first = pick(draw.gallery, np.isin(draw.gallery.labels, draw.people[: draw.random.integers(1, 4)]))
    return case


def shrunk(draw: Draw) -> Case:
    kept = draw.people[: draw.random.integers(1, 4)]
    gallery, members = (pick(part, np.isin(part.labels, kept)) for part in (draw.gallery, draw.members))
    return Case("shrunk", draw.name, gallery, members, draw.strangers, first=draw.gallery)


KINDS = (tidy, odd_queries, odd_pictures, second_camera, mixed_sources, bursts, twins, grown, shrunk)


def generator(*words: object) -> np.random.Generator:
    return np.random.default_rng(zlib.crc32(repr(words).encode()))


def cases(sources: Sequence[str], repeats: int, kinds: Sequence[Callable[[Draw], Case]] = KINDS) -> Iterator[Case]:
    """`repeats` galleries of each kind from each source, and three times as many tidy ones."""
    for kind in kinds:
        for name in sources:
            if name in OBJECTS and kind in (second_camera, mixed_sources, other_camera):
                continue  # The other sources are all of faces.
            for repeat in range(repeats * (3 if kind is tidy else 1)):
                least = 4 if kind in (twins, grown, shrunk) else 1
                yield kind(Draw(name, generator(kind.__name__, name, repeat), least_people=least))

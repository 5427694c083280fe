"""Each job through the Python package. Pictures are written by OpenCV, as the package returns arrays."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

import facespace as fs

from .peers.reading import on_all_cores

for name in dir(fs):  # The package loads its parts at their first use, which is not to be timed.
    getattr(fs, name)


def options(method: str) -> dict[str, Any]:
    return {"method": method, "components": 100} if method == "eigenfaces" else {"method": method}


def model(method: str) -> fs.Recognizer:
    return fs.load(f"{method}.fsp")


def write(pictures: Iterable[NDArray[Any]]) -> None:
    on_all_cores(lambda item: cv2.imwrite(f"out-{item[0]}.png", item[1]), enumerate(pictures))


def save(faces: Iterable[fs.Synthetic]) -> None:
    on_all_cores(lambda item: item[1].save(f"out-{item[0]}.png"), enumerate(faces))


def train(method: str) -> None:
    fs.Recognizer(**options(method)).fit("gallery").save(f"{method}.fsp")


def train_other(method: str) -> None:
    fs.Recognizer(**options(method)).fit("other").save(f"other-{method}.fsp")


def train_vectors() -> None:
    fs.Recognizer().fit("gallery.npy", np.load("gallery-labels.npy")).save("nearest.fsp")


def identify(method: str) -> None:
    model(method).identify("queries")


def identify_vectors() -> None:
    model("nearest").identify("queries.npy")


def verify(method: str) -> None:
    model(method).verify("one.png", "two.png")


def info(method: str) -> None:
    model(method).info()


def add(_: str) -> None:
    fs.ModelFile("edited.fsp").add("new")


def enrol(_: str) -> None:
    fs.ModelFile("edited.fsp").add("new", keep_basis=True)


def remove(_: str) -> None:
    fs.ModelFile("edited.fsp").remove("1")


def rename(_: str) -> None:
    fs.ModelFile("edited.fsp").rename("1", "first")


def merge(method: str) -> None:
    model(method).merge(model(f"other-{method}")).save("out.fsp")


def pictures(method: str) -> None:
    cv2.imwrite("out.png", np.vstack(model(method).axis_pictures()))


def reconstruct(method: str) -> None:
    cv2.imwrite("out.png", model(method).reconstruct("one.png").picture.clip(0, 255).astype(np.uint8))


def project(method: str) -> None:
    np.save("out.npy", model(method).project("gallery"))


def export(method: str) -> None:
    model(method).export("exported.yml")


def import_model(_: str) -> None:
    fs.import_model("exported.yml").save("out.fsp")


def evaluate(method: str) -> None:
    fs.evaluate("gallery", closed_set=True, **options(method))


def label(method: str) -> None:
    fs.label("known", "gallery", **options(method)).recognizer().save(f"labelled-{method}.fsp")


def group(method: str) -> None:
    fs.group("gallery", **options(method))


def withdraw(_: str) -> None:
    model("edited").withdraw().save("edited.fsp")


def detect_train() -> None:
    fs.Detector.train("known").save("out.fsd")


def detect() -> None:
    fs.detect("gallery")


def align() -> None:
    write(face.crop for face in fs.align("gallery"))


def appearance_train() -> None:
    fs.AppearanceModel.train("gallery").save("faces.fsa")


def appearance_fit() -> None:
    fs.AppearanceModel("faces.fsa").fit("queries")


def average() -> None:
    save([fs.Synthesizer().average("gallery")])


def morph() -> None:
    save(fs.Synthesizer().morph("one.jpg", "two.jpg"))


def shift() -> None:
    save([fs.Synthesizer().shift("one.jpg", "gallery", "queries")])


def caricature() -> None:
    save([fs.Synthesizer("faces.fsa").caricature("one.jpg")])


def sample() -> None:
    save(fs.Synthesizer("faces.fsa").sample())


def fill() -> None:
    save([fs.Synthesizer("faces.fsa").fill("one.jpg", "mask.png")])


def shape() -> None:
    fs.recover_shape("gallery/0", "names").surface.write_files("surface")


def shape_train() -> None:
    fs.MorphableModel.train("gallery", lights="names").save("faces.fsm")


def shape_fit() -> None:
    fs.MorphableModel("faces.fsm").fit("one.png").surface.write_files("out")


def render() -> None:
    write([fs.Surface("surface/surface.fss").render(azimuth=40, yaw=20)])

"""Accuracy and speed of appearance models. Set MENPO_PYTHON to a Python that has menpofit to compare with it.

Times are by the clock, with all cores allowed to both, and include reading the pictures. menpofit needs older packages:

    python3.9 -m venv menpo
    menpo/bin/pip install menpofit==0.7.1 numpy==1.23.5 opencv-python-headless==4.8.1.78
"""

from __future__ import annotations

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import facespace
from datasets import data_folder
from timing import duration, print_header, print_row

Shapes = NDArray[np.float64]  # Pictures x points x 2.


def marked(paths: list[Path], suffix: str, size: tuple[int, int] | None = None) -> Shapes:
    return np.array([facespace.read_landmarks(path.with_suffix(suffix), size) for path in paths])


def distances(found: Any, truth: Shapes) -> NDArray[np.float64]:
    return np.asarray(np.linalg.norm(found - truth, axis=2).mean(axis=1))


def extents(shapes: Shapes) -> NDArray[np.float64]:
    return np.asarray(np.ptp(shapes, axis=1).mean(axis=1))


def print_errors(task: str, errors: NDArray[np.float64]) -> None:
    print(f"{task}: mean {errors.mean():.4f}, median {np.median(errors):.4f}, n = {len(errors)}", flush=True)


def detected_boxes(paths: list[Path], shapes: Shapes) -> NDArray[np.float64]:
    """The centre and width of the best box around each shape's centre; NaN where there is none."""
    boxes = np.full((len(paths), 1, 3), np.nan)
    for box, faces, shape in zip(boxes, facespace.detect(paths), shapes, strict=True):
        for x, y, width, height in (face.box for face in reversed(faces)):
            centre = x + width / 2, y + height / 2
            if np.linalg.norm(shape.mean(axis=0) - centre) < width / 2:
                box[0] = *centre, width
    return boxes


def lfpw_starts(train: list[Path], test: list[Path], truth: Shapes) -> Shapes:
    """The mean shape in the detector's box, or where it finds none in the true box disturbed by 5%."""
    shapes = marked(train[:100], ".pts")
    boxes = detected_boxes(train[:100], shapes)
    mean = np.nanmean((shapes - boxes[..., :2]) / boxes[..., 2:], axis=0)
    boxes = detected_boxes(test, truth)
    starts: Shapes = mean * boxes[..., 2:] + boxes[..., :2]
    unit = (mean - (mean.min(axis=0) + mean.max(axis=0)) / 2) / extents(mean[None])
    random = np.random.default_rng(0)
    missed = np.flatnonzero(np.isnan(boxes[:, 0, 0]))
    for i in missed:
        centre = (truth[i].min(axis=0) + truth[i].max(axis=0)) / 2
        starts[i] = centre + extents(truth)[i] * (unit * random.normal(1, 0.05) + random.normal(0, 0.05, 2))
    print(f"lfpw: the detector misses {len(missed)} of {len(test)}")
    return starts


def menpofit(train: list[Path], test: list[Path], starts: Shapes) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".json") as task:
        json.dump(
            {"train": list(map(str, train)), "test": dict(zip(map(str, test), starts.tolist(), strict=True))},
            task,
        )
        task.flush()
        command = [
            os.environ["MENPO_PYTHON"],
            str(Path(__file__).with_name("appearance_menpofit.py")),
            task.name,
        ]
        return json.loads(subprocess.check_output(command))


def lfpw() -> None:
    train, test = (sorted((data_folder() / "lfpw" / part).glob("*.jpg")) for part in ("trainset", "testset"))
    truth = marked(test, ".pts")
    eyes = np.linalg.norm(truth[:, 36] - truth[:, 45], axis=1)
    starts = lfpw_starts(train, test, truth)
    print_errors("lfpw, the starts", distances(starts, truth) / eyes)
    began = time.perf_counter()
    model = facespace.AppearanceModel.train(train)
    training = time.perf_counter() - began
    print(f"lfpw: training takes {duration(training)}")

    def run(name: str, start: Shapes | None, **options: Any) -> float:
        began = time.perf_counter()
        fits = model.fit(test, start, **options)
        seconds = (time.perf_counter() - began) / len(test)
        errors = distances([fit.landmarks for fit in fits], truth) / eyes
        print_errors(f"lfpw, {name} ({duration(seconds)}, {sum(not fit.converged for fit in fits)} flagged)", errors)
        return seconds

    fitting = run("cascade", starts)
    run("alternating", starts, algorithm="alternating")
    run("project-out", starts, algorithm="project-out")
    run("from the bare photo", None)
    if "MENPO_PYTHON" in os.environ:
        peer = menpofit(train, test, starts)
        print_errors("lfpw, menpofit", distances(peer["shapes"], truth) / eyes)
        print_header()
        print_row("Train on lfpw", training, "menpofit", peer["train"])
        print_row("Fit one picture", fitting, "menpofit", peer["fit"] / len(test))


def imm() -> None:
    paths = sorted((data_folder() / "imm").glob("*.jpg"))
    model = facespace.AppearanceModel.train(paths[:180])
    truth = marked(paths[180:], ".asf", (640, 480))
    errors = distances([fit.landmarks for fit in model.fit(paths[180:])], truth) / extents(truth)
    print_errors("imm", errors)
    print_errors("imm, frontal (views 1, 2 and 5)", errors.reshape(-1, 6)[:, [0, 1, 4]].ravel())


def recognition() -> None:
    """The ten people whom the appearance model has not seen, ranked among all 40."""
    paths = sorted((data_folder() / "imm").glob("*.jpg"))
    methods: list[Any] = ["eigenfaces", "eigenfeatures", "eigenfilters"]
    people = np.arange(240) // 6
    tested = [i for i in range(180, 240) if i % 6]
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "imm.fsa"
        facespace.AppearanceModel.train(paths[:180]).save(file)
        for method in methods:
            for name, appearance in ("by the eyes", None), ("shape-free", file):
                model = facespace.Recognizer(method=method, treat_as="photos", appearance=appearance, closed_set=True)
                named = model.fit(paths[::6], people[::6]).predict([paths[i] for i in tested])
                print(f"imm, {method}, {name}: {np.sum(named != people[tested])} errors in {len(tested)}")


if __name__ == "__main__":
    imm()
    lfpw()
    recognition()

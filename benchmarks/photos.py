"""The figures in docs/photos.md. Usage: photos.py [alignment] [refusals] [covered] [video]"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

import facespace
from datasets import data_folder, program
from timing import run_measured

Picture = NDArray[np.uint8]
DRAWS = 3


def yalea() -> tuple[list[Picture], list[str]]:
    """Without its duplicates."""
    paths = {path.read_bytes(): path for path in sorted((data_folder() / "yalea").glob("subject*"))}.values()
    return [np.asarray(Image.open(path).convert("L")) for path in paths], [path.name[:9] for path in paths]


def disturbed(photo: Picture, random: np.random.Generator) -> Picture:
    """Turned, scaled and moved on a 640 x 480 canvas, on which its edges continue outward."""
    height, width = photo.shape
    scale = np.exp(random.uniform(np.log(0.7), np.log(1.4)))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), random.uniform(-15, 15), scale)
    matrix[:, 2] += np.array([640 - width, 480 - height]) / 2 + random.uniform(-60, 60, 2)
    return np.asarray(cv2.warpAffine(photo, matrix, (640, 480), borderMode=cv2.BORDER_REPLICATE), np.uint8)


def alignment() -> None:
    """Leave-one-out, with each photo cut once. A test photo without exactly one face is an error."""
    photos, labels = yalea()
    random = np.random.default_rng(1)
    found = [facespace.align(photo) for photo in photos]
    errors = np.zeros(1 + DRAWS, int)
    for left_out, photo in enumerate(photos):
        others = [i for i, faces in enumerate(found) if i != left_out and len(faces) == 1]
        model = facespace.Recognizer().fit([found[i][0].crop for i in others], [labels[i] for i in others])
        queries = [found[left_out], *(facespace.align(disturbed(photo, random)) for _ in range(DRAWS))]
        errors += [len(faces) != 1 or model.predict(faces[0].crop) != labels[left_out] for faces in queries]
    print(f"yalea: {errors[0]} errors of {len(photos)}; disturbed: {errors[1:].sum()} of {DRAWS * len(photos)}")


def refusals() -> None:
    """How many photos of lfw's pairs `verify` refuses, and how many pairs that loses."""
    root = data_folder() / "lfw"
    pairs = []
    for words in map(str.split, (root / "pairs.txt").read_text().splitlines()[1:]):
        named = [words[:2], words[2:] if len(words) == 4 else words[::2]]
        pairs.append([root / f"photos/{name}/{name}_{int(number):04}.jpg" for name, number in named])
    photos = sorted({photo for pair in pairs for photo in pair})
    model = facespace.Recognizer(treat_as="photos", skip_bad=True).fit(photos[:9], range(9))
    refused = set()
    for photo in photos:
        try:
            model.verify(photo, label=model.classes_[0])
        except facespace.DataError:
            refused.add(photo)
    lost = sum(not refused.isdisjoint(pair) for pair in pairs)
    print(f"lfw: {len(refused)} of {len(photos)} photos are refused, which loses {lost} of {len(pairs)} pairs")


def covers(pictures: Picture) -> Iterator[tuple[str, Picture]]:
    yield "Nothing", pictures
    third = pictures.shape[1] // 3
    noise = np.random.default_rng(1).integers(0, 256, pictures[:, :third].shape)
    for part, rows in (("Lower", slice(-third, None)), ("Upper", slice(third))):
        for name, fill in (("black", 0), ("grey", 128), ("white", 255), ("noise", noise)):
            result = pictures.copy()
            result[:, rows] = fill
            yield f"{part} third, {name}", result


def covered() -> None:
    root = data_folder() / "orl"
    orl = np.array([[Image.open(root / f"s{p}/{i}.pgm") for i in range(1, 11)] for p in range(1, 41)])
    train, test, labels = (
        orl[:, :5].reshape(-1, 112, 92),
        orl[:, 5:].reshape(-1, 112, 92),
        np.arange(200) // 5,
    )
    models = [facespace.Recognizer(method).fit(train, labels) for method in ("eigenfeatures", "eigenfaces")]
    print("| Covered | eigenfeatures | eigenfaces |\n|---|---|---|")
    for name, pictures in covers(test):
        print("|", name, *(f"| {np.sum(model.predict(pictures) != labels)}" for model in models), "|")


def video(frames: int = 150) -> None:
    """Streams are made beforehand, so that ffmpeg's own time does not count."""
    forms = {
        "YUV4MPEG2": "-pix_fmt yuv420p -f yuv4mpegpipe",
        "PPM": "-c:v ppm -f image2pipe",
        "MJPEG": "-c:v mjpeg -q:v 3 -f image2pipe",
        "PNG": "-c:v png -f image2pipe",
    }
    with tempfile.TemporaryDirectory() as folder:
        model, stream = Path(folder, "model.fsp"), Path(folder, "stream")
        training: list[str | Path] = ["train", data_folder() / "imm", "--label-from", r"^(\d+)", "-o", model]
        subprocess.run([program(), *training], check=True, capture_output=True)
        source: list[str | Path] = [
            "ffmpeg",
            "-v",
            "error",
            "-y",
            "-pattern_type",
            "glob",
            "-i",
            data_folder() / "imm/*.jpg",
        ]
        print("| Stream | Frames a second | Processor time a frame | Peak memory |\n|---|---|---|---|")
        for name, form in forms.items():
            subprocess.run([*source, "-frames:v", str(frames), *form.split(), stream], check=True)
            with stream.open("rb") as data:
                before = os.times()
                run = run_measured([program(), "identify", model, "-"], stdin=data)
            work = (sum(os.times()[2:4]) - sum(before[2:4])) / frames
            print(f"| {name} | {frames / run.seconds:.0f} | {1e3 * work:.1f} ms | {run.peak_bytes / 2**20:.0f} MB |")


if __name__ == "__main__":
    for task in (alignment, refusals, covered, video):
        if task.__name__ in sys.argv or len(sys.argv) == 1:
            task()

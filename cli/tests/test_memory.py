"""Training within --memory, as the peak resident set measures it."""

import os
import re
import subprocess

import numpy as np
import pytest


def pictures(count, side):
    """Seeded pictures of 30 people, who take turns."""
    random = np.random.default_rng(1)
    modes = random.normal(size=(40, side // 4, side // 4)).repeat(4, 1).repeat(4, 2).reshape(40, -1)
    labels = np.arange(count) % 30
    weights = (random.normal(size=(30, 40))[labels] + 0.3 * random.normal(size=(count, 40))) / np.arange(2, 42)
    levels = (128 + 50 * weights.astype(np.float32) @ modes.astype(np.float32)).clip(0, 250).astype(np.uint8)
    return (levels + random.integers(5, size=levels.shape, dtype=np.uint8)).reshape(-1, side, side), labels


def peak_mebibytes(facespace, *words):
    """GNU time starts the program, since a child of this process would inherit its peak."""
    command = ["time", "-f", "%M", facespace.path, *words]
    on_two_cores = lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])  # noqa: E731
    result = subprocess.run(command, cwd=facespace.folder, capture_output=True, text=True, preexec_fn=on_two_cores)
    assert result.returncode == 0, result.stderr
    return int(result.stderr.split()[-1]) / 1024


def assert_trains_alike_within(facespace, mebibytes, words, queries):
    assert peak_mebibytes(facespace, "train", *words, "-o", "streamed.fsp", "--memory", f"{mebibytes}M") <= mebibytes
    assert peak_mebibytes(facespace, "train", *words, "-o", "whole.fsp") > mebibytes
    streamed, whole = (facespace.json("info", name)[0] for name in ("streamed.fsp", "whole.fsp"))
    for field in ("eigenvalues", "threshold"):
        assert streamed.pop(field) == pytest.approx(whole.pop(field), rel=1e-4)
    assert streamed == whole
    np.save(facespace.folder / "queries.npy", queries)
    for a, b in zip(
        *(facespace.json("identify", name, "queries.npy") for name in ("streamed.fsp", "whole.fsp")),
        strict=True,
    ):
        assert (a["label"], a["candidates"][0]["image"]) == (b["label"], b["candidates"][0]["image"])
    sizes = [(facespace.folder / name).stat().st_size for name in ("streamed.fsp", "whole.fsp")]
    assert sizes[0] <= sizes[1]  # Only a model that was trained in memory also stores its sums.
    assert not list(facespace.folder.glob(".facespace*"))


@pytest.mark.parametrize("options", ["--method eigenfaces --components 20", "--method fisherfaces"])
def test_an_array_streams(facespace, options):
    images, labels = pictures(20000, 32)
    np.save(facespace.folder / "faces.npy", images / np.float32(255))
    np.savetxt(facespace.folder / "labels.txt", labels, "%d")
    assert_trains_alike_within(
        facespace, 100, ["faces.npy", "--labels", "labels.txt", *options.split()], images[:9] ^ 3
    )


@pytest.mark.parametrize("options", ["--method eigenfaces --components 10", "--method eigenfilters"])
def test_a_folder_streams(facespace, options):
    images, labels = pictures(600, 64)
    for i, (image, label) in enumerate(zip(images, labels, strict=True)):
        (facespace.folder / f"faces/{label}").mkdir(parents=True, exist_ok=True)
        (facespace.folder / f"faces/{label}/{i}.pgm").write_bytes(b"P5 64 64 255\n" + image.tobytes())
    assert_trains_alike_within(facespace, 100, ["faces", "--size", "400x400", *options.split()], images[:9] ^ 3)


def test_a_refusal_names_a_budget_that_is_enough(facespace):
    images, labels = pictures(3000, 40)
    np.save(facespace.folder / "faces.npy", images)
    np.savetxt(facespace.folder / "labels.txt", labels, "%d")
    words = [
        "train",
        "faces.npy",
        "--labels",
        "labels.txt",
        "--method",
        "eigenfaces",
        "-o",
        "model.fsp",
        "--memory",
    ]
    message = facespace.refuses(*words, "90M")
    assert "--components" in message
    assert not (facespace.folder / "model.fsp").exists()
    needed = re.search(r"needs about ([\d.]+)M", message)[1]
    assert peak_mebibytes(facespace, *words, needed + "M") <= float(needed)
    assert "such as 512M" in facespace.refuses(*words, "plenty")
    assert "--scratch" in facespace.refuses(*words, "100M", "--scratch", "absent")


def test_what_the_machine_cannot_hold_is_refused_without_a_budget(facespace):
    for person in range(2):
        (facespace.folder / f"faces/{person}").mkdir(parents=True)
        for i in range(2000):
            (facespace.folder / f"faces/{person}/{i}.pgm").write_bytes(b"P5 1 1 255\n0")
    message = facespace.refuses("train", "faces", "--method", "eigenfaces", "--size", "4000x4000", "-o", "model.fsp")
    assert re.search(r"needs about [\d.]+[GT] .* this machine has .* --memory", message)

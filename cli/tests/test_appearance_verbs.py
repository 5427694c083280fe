"""Appearance models and synthesis on imm: people 1 to 30 train, and 31 to 40 test."""

import contextlib
import csv
import json
import shutil
import sqlite3
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image


def marks(picture):
    rows = [line.split() for line in picture.with_suffix(".asf").read_text().splitlines()]
    return np.array([row[2:4] for row in rows if len(row) >= 7 and row[0].isdigit()], float) * [640, 480]


def written_points(path):
    return np.loadtxt(path, skiprows=3, comments="}") - 1


def write_points(path, points):
    np.savetxt(path, points + 1, "%.2f", header=f"version: 1\nn_points: {len(points)}\n{{", footer="}", comments="")


def pixels(path):
    return np.asarray(Image.open(path), float)


@pytest.fixture(scope="module")
def imm(data):
    return sorted((data / "imm").glob("*.jpg"))


@pytest.fixture(scope="module")
def model(program_path, imm, tmp_path_factory):
    path = tmp_path_factory.mktemp("appearance") / "imm.fsa"
    subprocess.run([program_path, "appearance", "train", *imm[:180], "-o", path], check=True)
    return path


def test_unseen_people_are_fitted_from_the_bare_photo(facespace, model, imm):
    fits = facespace.json("appearance", "fit", model, *imm[180:], "-o", "points")
    truth = np.array([marks(path) for path in imm[180:]])
    distances = np.linalg.norm([fit["landmarks"] for fit in fits] - truth, axis=2).mean(axis=1)
    errors = (distances / np.ptp(truth, axis=1).mean(axis=1)).reshape(10, 6)
    assert errors.mean() < 0.025
    assert errors[:, [0, 1, 4]].mean() < 0.023  # The frontal views.
    assert all(fit["converged"] for fit in fits)
    assert written_points(facespace.folder / "points/31-1m.pts") == pytest.approx(
        np.array(fits[0]["landmarks"]), abs=0.006
    )


@pytest.mark.parametrize("count", [5, 40, 68, 194])
def test_any_scheme_comes_back_in_its_order(facespace, imm, count):
    """Case 60."""
    pairs = np.random.default_rng(count).integers(58, size=(count, 2))
    for path in imm[:60:6]:
        shutil.copy(path, facespace.folder)
        write_points(facespace.folder / f"{path.stem}.pts", marks(path)[pairs].mean(axis=1))
    facespace("appearance", "train", ".", "-o", "scheme.fsa")
    [fit] = facespace.json("appearance", "fit", "scheme.fsa", imm[210])
    assert np.linalg.norm(fit["landmarks"] - marks(imm[210])[pairs].mean(axis=1), axis=1).mean() < 6


def test_training_does_not_hold_the_photos(facespace, imm):
    """Case 64."""
    count, zoom = 100, 3
    report_peak = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"
    )

    def peak(zoom):
        folder = facespace.folder / str(zoom)
        folder.mkdir()
        for i in range(count):
            if i < 4:
                Image.open(imm[i]).resize((640 * zoom, 480 * zoom), Image.NEAREST).save(folder / f"{i}.jpg")
            else:
                (folder / f"{i}.jpg").hardlink_to(folder / f"{i % 4}.jpg")
            write_points(folder / f"{i}.pts", marks(imm[i % 4])[::6] * zoom + i / count)
        train = facespace.path, "appearance", "train", folder, "-o", folder / "model.fsa", "--threads", "2"
        return int(subprocess.check_output([sys.executable, "-c", report_peak, *train]))

    assert peak(zoom) - peak(1) < count * 640 * 480 * zoom**2 / 3  # A third of the photos, even in grey.


def test_a_model_file_is_no_pickle(model):
    """Case 64: any version of Python, or none, can read it."""
    with contextlib.closing(sqlite3.connect(model)) as file:
        assert file.execute("pragma integrity_check").fetchall() == [("ok",)]


def test_a_failed_fit_is_flagged_and_writes_no_landmarks(facespace, model, imm):
    """Case 63."""
    shutil.copy(imm[180], facespace.folder / "<b>.jpg")
    words = "appearance", "fit", model, "<b>.jpg", "--box", "0,0,120,120", "-o", "out", "--draw", "out"
    [fit] = facespace.json(*words, "--report", "fits.html")
    assert not fit["converged"]
    assert np.isfinite(fit["landmarks"]).all()
    assert [path.name for path in (facespace.folder / "out").iterdir()] == ["<b>.png"]
    assert "<b>" not in (facespace.folder / "fits.html").read_text()


def test_no_output_replaces_a_picture_or_its_landmarks(facespace, model, imm):
    Image.open(imm[0]).save(facespace.folder / "a.png")
    shutil.copy(imm[0].with_suffix(".asf"), facespace.folder / "a.asf")
    fit = "appearance", "fit", model, "a.png"
    for words in (*fit, "-o", "."), (*fit, "--draw", "."), ("average", "a.png", "-o", "a.jpg"):
        assert "choose another output" in facespace.refuses(*words)
    assert len(list(facespace.folder.iterdir())) == 2


def test_averages_need_no_model_and_labels_stay_names(facespace, imm):
    (facespace.folder / "list.csv").write_text("".join(f"{path};../{path.stem[-1]}\n" for path in imm[:84:6]))
    made = facespace.json("average", "list.csv", "--by-label", "-o", "out")
    assert [face["path"] for face in made] == ["out/_._m.png", "out/_._f.png"]
    assert pixels(facespace.folder / made[0]["path"]).shape == pixels(facespace.folder / made[1]["path"]).shape


def test_a_morph_moves_evenly_and_a_shift_agrees_with_it(facespace, model, imm):
    frames = facespace.json("morph", imm[180], imm[205], "--steps", 3, "--model", model, "-o", "frames")
    first, middle, last = (np.array(frame["landmarks"]) for frame in frames)
    assert middle == pytest.approx((first + last) / 2, abs=0.011)
    groups = "--from", imm[180], "--to", imm[205]
    facespace("shift", imm[180], *groups, "--amount", 0.5, "--model", model, "-o", "half.png")
    x, y = np.rint(middle.mean(axis=0)).astype(int)
    difference = pixels(facespace.folder / "half.png") - pixels(facespace.folder / frames[1]["path"])
    assert np.abs(difference[y - 50 : y + 50, x - 50 : x + 50]).max() <= 2
    with (facespace.folder / "frames/coordinates.csv").open() as table:
        assert float(next(csv.DictReader(table))["shape1"]) == pytest.approx(frames[0]["coordinates"][0])


def test_an_anti_face_has_the_opposite_shape(facespace, model, imm):
    def shape(amount):
        [face] = facespace.json("caricature", model, imm[180], f"--amount={amount}", "-o", "face.png")
        return np.array(face["coordinates"][:24])

    assert shape(-1) == pytest.approx(-shape(1), abs=0.01)


def test_samples_follow_the_seed(facespace, model):
    runs = [
        json.dumps(facespace.json("sample", model, "--count", 2, "--seed", seed, "-o", "out")) for seed in (1, 1, 2)
    ]
    assert runs[0] == runs[1] != runs[2]


def test_fill_restores_a_hidden_eye_and_nothing_else(facespace, model, imm):
    original = pixels(imm[186])
    x, y = marks(imm[186])[21:29].mean(axis=0).astype(int)
    hole = np.zeros((480, 640), bool)
    hole[y - 14 : y + 14, x - 28 : x + 28] = True
    Image.fromarray(hole).save(facespace.folder / "mask.png")
    Image.fromarray(np.where(hole[..., None], 255, original).astype(np.uint8)).save(facespace.folder / "hidden.png")
    facespace("fill", model, "hidden.png", "--mask", "mask.png", "-o", "filled.png")
    filled = pixels(facespace.folder / "filled.png")
    assert np.array_equal(filled[~hole], original[~hole])
    assert np.corrcoef(filled[hole, 0], original[hole, 0])[0, 1] > 0.6


def test_a_recogniser_carries_its_appearance_model(facespace, model, imm):
    shutil.copy(model, facespace.folder / "copy.fsa")
    options = "--label-from", r"(\d+)-", "--method", "eigenfeatures", "--appearance", "copy.fsa"
    facespace("train", *imm[180::6], *options, "-o", "people.fsp")
    (facespace.folder / "copy.fsa").unlink()
    assert b"copy.fsa" not in (facespace.folder / "people.fsp").read_bytes()
    facespace("rename", "people.fsp", "31", "first")
    answers = facespace.json("identify", "people.fsp", imm[182], imm[189])
    assert [answer["candidates"][0]["label"] for answer in answers] == ["first", "32"]


def test_the_shape_measurements_show_in_no_picture(facespace, model, imm):
    options = "--label-from", r"(\d+)-", "--method", "eigenfaces", "--appearance", model
    facespace("train", *imm[180::6], *options, "-o", "people.fsp")
    facespace("reconstruct", "people.fsp", imm[181], "-o", "rebuilt.png")
    rebuilt = pixels(facespace.folder / "rebuilt.png")
    assert not rebuilt[-1].any()
    facespace("pictures", "people.fsp", "-o", "sheet.png")
    assert not pixels(facespace.folder / "sheet.png")[len(rebuilt) - 1, :12].any()


def test_shape_free_faces_halve_the_errors(facespace, model, imm):
    tested = [path for i, path in enumerate(imm[180:]) if i % 6]
    words = "evaluate", *imm[::6], "--test", *tested, "--label-from", r"(\d+)-", "--method", "eigenfaces"
    [plain] = facespace.json(*words, "--treat-as", "photos")
    [shape_free] = facespace.json(*words, "--appearance", model)
    assert 2 * shape_free["errors"] <= plain["errors"]

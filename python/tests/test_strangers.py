"""No stranger gets a name, whatever the gallery is like. benchmarks/strangers.py measures the same at length."""

import itertools
import json
import os
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import facespace
from facespace import Recognizer

sys.path.append(str(Path(__file__).parents[2] / "benchmarks"))
import datasets
import galleries
import strangers
from datasets import data_folder, program

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


@pytest.fixture(scope="module")
def data():
    if not os.environ.get("FACESPACE_DATA"):
        pytest.skip("FACESPACE_DATA is not set")
    return data_folder()


@pytest.fixture(scope="module")
def orl(data):
    """40 people x 10 pictures."""
    return np.array([[cv2.imread(str(data / f"orl/s{p}/{i}.pgm"), 0) for i in range(1, 11)] for p in range(1, 41)])


def rows(pictures):
    return pictures.reshape(-1, *pictures.shape[2:])


def trained(pictures, method=None, **options):
    labels = np.repeat(np.arange(len(pictures)), pictures.shape[1])
    return Recognizer(method, **options).fit(rows(pictures), labels)


def named(model, pictures, **options):
    return np.mean([answer.label is not None for answer in model.identify(rows(pictures), **options)])


def blurred(pictures):
    return np.array([cv2.GaussianBlur(picture, (0, 0), 2.5) for picture in rows(pictures)]).reshape(pictures.shape)


@pytest.mark.parametrize("kind", galleries.KINDS, ids=lambda kind: kind.__name__)
def test_random_galleries_of_every_kind_keep_strangers_out(data, kind):
    cases = galleries.cases(["orl", "extyaleb"], 3, [kind])
    results = [strangers.identified(case, case.train("eigenfilters")) for case in cases]
    assert np.mean([result.strangers for result in results]) <= 0.015
    assert max(result.strangers for result in results) <= 0.1
    assert np.nanmean([result.members for result in results]) >= (0.85 if kind is galleries.tidy else 0.1)


@pytest.mark.parametrize("method", ["eigenfilters", "fisherfaces", "lbph"])
def test_one_blurred_picture_does_not_name_blurred_strangers(orl, method):
    model = trained(orl[:20, :5], method).add(blurred(orl[:1, 5:6])[0], 0)
    assert named(model, blurred(orl[20:])) <= (0.02 if method == "eigenfilters" else 0.1)
    assert "blurrier" in " ".join(model.info().notes)


def test_an_unknown_for_lack_of_evidence_says_what_would_help(orl):
    model = trained(orl[:20, :5]).add(blurred(orl[:1, 5:6])[0], 0)
    advice = {answer.advice for answer in model.identify(rows(blurred(orl[20:])))}
    assert any("same conditions" in text for text in advice - {None})
    assert model.identify(orl[3, 0]).advice is None


def test_pairs_from_another_camera_are_not_one_person(data, orl):
    others = galleries.source("extyaleb").usual
    faces = others.images[np.unique(others.labels, return_index=True)[1]]
    model = trained(orl)
    assert sum(model.verify(a, b).same for a, b in itertools.pairwise(faces)) <= 1


@pytest.mark.parametrize("people", [1, 2, 4, 7, 20])
def test_the_rate_works_at_every_size(orl, people):
    model = trained(orl[:people, :1])
    strict, usual, lax = (named(model, orl[:people, 1:], false_accept=rate) for rate in (0.0001, 0.01, 0.5))
    assert strict < usual < lax
    assert named(model, orl[20:]) <= 0.03


def test_twins_are_named_and_cost_the_others_nothing(orl):
    labels = np.repeat(np.arange(12), 6)
    labels[[7, 9, 11]], labels[[13, 15, 17]] = 101, 102
    model = Recognizer().fit(rows(orl[:12, :6]), labels)
    assert [note.split(" look")[0] for note in model.info().notes if "one person" in note] == [
        "'1' and '101'",
        "'102' and '2'",
    ]
    assert named(model, orl[3:12, 6:]) >= 0.9


@pytest.mark.parametrize("keep_basis", [False, True])
def test_adding_somebody_twice_names_the_twin(orl, tmp_path, keep_basis):
    trained(orl[:12, :5]).save(tmp_path / "m.fsp")
    with pytest.warns(facespace.FacespaceWarning, match="'4' and '99' look like one person"):
        facespace.ModelFile(tmp_path / "m.fsp").add(orl[4, 5], 99, keep_basis=keep_basis)


@pytest.mark.parametrize("level", [0, 255, None])
def test_a_blank_or_noise_frame_is_refused_and_matches_nobody(orl, level):
    noise = np.random.default_rng(0).integers(0, 256, (112, 92), np.uint8)
    frame = noise if level is None else np.full((112, 92), level, np.uint8)
    model = trained(orl[:10, :3])
    for attempt in (
        lambda: model.add(frame, 0),
        lambda: model.verify(frame, frame),
        lambda: Recognizer().fit([*orl[0], frame], [0] * 11),
    ):
        with pytest.raises(facespace.DataError, match="blank or only noise"):
            attempt()
    assert model.identify(frame).verdict == "not_a_face"


def test_thin_digits_and_dark_faces_are_not_blank(data):
    for pictures in (datasets.mnist(), datasets.read_folder("extyaleb")):
        assert Recognizer("nearest", size=(28, 28)).fit(*pictures).info().images == len(pictures.labels)


def test_a_kept_basis_is_calibrated_again_as_people_come_and_go(orl):
    model = trained(orl[:1, :5]).add(rows(orl[1:15, :5]), np.repeat(np.arange(1, 15), 5), keep_basis=True)
    assert named(model, orl[1:15, 5:]) >= 0.9
    assert named(model, orl[15:]) <= 0.03
    model.remove(*range(1, 15), keep_basis=True)
    assert named(model, orl[:1, :5]) == 1
    assert named(model, orl[15:]) <= 0.01


def test_random_vectors_pass_at_the_rate_asked_for():
    random = np.random.default_rng(1)
    models = (Recognizer().fit(random.normal(size=(200, 128)), np.arange(200)) for _ in range(40))
    assert 0.005 < np.mean([named(model, random.normal(size=(1, 1000, 128))) for model in models]) < 0.015


def test_a_users_own_strangers_set_the_threshold_and_outlast_an_edit(orl, tmp_path):
    model = trained(orl[:3, :5], "eigenfaces")
    assert not model.info().calibrated
    tests = np.concatenate([rows(orl[:3, 5:]), rows(orl[3:22])])
    model.calibrate(tests, [*np.repeat(np.arange(3), 5), *np.repeat(np.arange(3, 22), 10)], false_accept=0.05)
    assert model.info().calibrated
    assert model.info().false_reject == pytest.approx(1 - named(model, orl[:3, 5:]))
    assert 0.02 <= named(model, orl[3:22]) <= 0.07
    model.save(tmp_path / "m.fsp")
    before = model.info().threshold
    assert facespace.load(tmp_path / "m.fsp").info().threshold == before
    assert model.add(orl[0, 5], 0).info().threshold <= before
    with pytest.raises(facespace.DataError, match="only 10 of the pictures"):
        model.calibrate(orl[30])


def test_a_threshold_can_be_set_outright(orl, tmp_path):
    model = trained(orl[:10, :5], threshold=0.3)
    answers = model.identify(rows(orl[10:20]))
    assert {answer.label is not None for answer in answers} == {True, False}
    assert all((answer.verdict == "match") == (answer.strangeness < 0.3) for answer in answers)
    assert named(model, orl[10:20], threshold=0.01) == 0
    assert model.verify(orl[0, 0], orl[1, 0], threshold=0.4).threshold == pytest.approx(0.4)
    model.save(tmp_path / "m.fsp")
    command = [program(), "calibrate", tmp_path / "m.fsp", "--threshold", "0.1", "--json"]
    assert json.loads(subprocess.run(command, check=True, capture_output=True).stdout)["threshold"] == 0.1
    assert facespace.load(tmp_path / "m.fsp").calibrate().info().threshold == trained(orl[:10, :5]).info().threshold

"""Models that earlier versions saved open with the same answers, and can still be edited."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from make_fixtures import answers_of

import facespace

SAVED = {
    answers.with_name(name): expected
    for answers in sorted(Path(__file__).parent.glob("fixtures/*/answers.json"))
    for name, expected in json.loads(answers.read_text()).items()
}
pytestmark = pytest.mark.filterwarnings("ignore:Trying to unpickle estimator")


def short_name(path):
    return f"{path.parent.name}/{path.name}"


@pytest.mark.parametrize("path", SAVED, ids=short_name)
def test_a_saved_model_gives_the_same_answers(path):
    labels, numbers = answers_of(path)
    assert labels == SAVED[path][0]
    # A recogniser with pictures is calibrated anew, which changes its first number, the strangeness.
    first = 1 if path.suffix == ".fsp" and path.name != "imported.fsp" else 0
    # Instruction sets round differently, which can flip a code's bit or move a fit a little.
    np.testing.assert_allclose(numbers[first:], SAVED[path][1][first:], rtol=0.01, atol=0.01)


@pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")
@pytest.mark.parametrize("path", [path for path in SAVED if path.suffix == ".fsp"], ids=short_name)
def test_a_saved_recognizer_takes_a_new_person(path, tmp_path):
    copy = shutil.copy(path, tmp_path)
    query = path.with_name("photo.png" if "photos" in path.name else "query.png")
    label = 99 if path.name == "appended.fsp" else "new"
    facespace.ModelFile(copy).add(query, label, keep_basis=path.name == "imported.fsp")
    assert set(facespace.load(copy).classes_) == {*facespace.load(path).classes_, label}

"""What pickles hold, and what they do not."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone

import facespace

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


@pytest.mark.parametrize("estimator", [facespace.PCA(5), facespace.LDA()], ids=repr)
@pytest.mark.parametrize("dtype", [np.uint8, np.float32, np.float64])
def test_a_pickled_estimator_holds_no_picture_and_still_merges(faces, estimator, dtype):
    x, y = faces.train.reshape(48, -1).astype(dtype), faces.labels
    halves = clone(estimator).fit(x[:24], y[:24]), clone(estimator).partial_fit(x[24:], y[24:])
    pickles = [pickle.dumps(half) for half in halves]
    for stored in (np.uint8, np.float32, np.float64):
        assert not any(row[:64].astype(stored).tobytes() in data for row in x for data in pickles)
    first, second = map(pickle.loads, pickles)
    assert_allclose(first.merge(second).transform(x), clone(estimator).fit(x, y).transform(x), atol=2e-3)


def test_an_evaluation_survives(faces, tmp_path):
    evaluation = facespace.evaluate(faces.train, faces.labels, folds=2, method="eigenfaces")
    other = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(evaluation))))
    assert (repr(other), other.to_csv(), other.results) == (repr(evaluation), evaluation.to_csv(), evaluation.results)
    evaluation.save_report(tmp_path / "a.html")
    other.save_report(tmp_path / "b.html")
    assert (tmp_path / "a.html").read_text() == (tmp_path / "b.html").read_text()
    assert (tmp_path / "b.html").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("form", ["pictures", "vectors", "files"])
def test_a_labelling_survives_and_still_makes_a_recognizer(faces, folder, form):
    test = faces.test.reshape(24, -1) if form == "vectors" else faces.test
    if form == "files":
        labelling = facespace.label(folder, test)
    else:
        labelling = facespace.label(faces.train.reshape(48, *test.shape[1:]), test, labels=faces.labels)
    other = pickle.loads(pickle.dumps(labelling))
    assert (repr(other), other.to_csv(), other.guesses) == (repr(labelling), labelling.to_csv(), labelling.guesses)
    assert other._repr_html_() == labelling._repr_html_()
    assert other.recognizer().identify(test) == labelling.recognizer().identify(test)
    assert_array_equal(other.recognizer().classes_, labelling.recognizer().classes_)

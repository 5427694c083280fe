"""facespace.dask on a real cluster of two worker processes."""

import os
import signal

import numpy as np
import pytest
from sklearn.base import clone
from test_scaling import ESTIMATORS, assert_same, rows_and_labels

import facespace

distributed = pytest.importorskip("distributed")

import dask.array  # noqa: E402

import facespace.dask  # noqa: E402

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


@pytest.fixture(scope="module", autouse=True)
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard": False}}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def verdicts(answers):
    """All but the names of arrays' rows."""
    return [(a.verdict, a.strangeness, [(c.label, c.distance) for c in a.candidates]) for a in answers]


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_estimators_equal_those_of_one_machine(estimator):
    x, y = rows_and_labels(700, 150, np.uint8)
    found = facespace.dask.fit(estimator, dask.array.from_array(x, ((100, 0, 250, 350), 80)), y)
    assert_same(found, clone(estimator).fit(x, y), x)


@pytest.mark.parametrize("method", ["eigenfilters", "eigenfaces", "fisherfaces", "lbph"])
def test_a_recognizer_from_folders_is_the_very_file_of_one_machine(method, folder, tmp_path):
    shares = [[folder / "p0", folder / "p1" / "0.png"], folder / "p2", [folder / f"p{n}" for n in (3, 2, 4, 5)]]
    model = facespace.Recognizer(method, false_accept=0.05)
    facespace.dask.fit(model, shares).save(tmp_path / "many.fsp")
    model.fit([*shares[0], shares[1], *shares[2]]).save(tmp_path / "one.fsp")
    assert (tmp_path / "many.fsp").read_bytes() == (tmp_path / "one.fsp").read_bytes()


def test_shares_of_other_sizes_need_a_size_and_a_bad_one_is_named(faces):
    shares, labels = [faces.train[:40], faces.train[40:, ::2, ::2]], [faces.labels[:40], faces.labels[40:]]
    with pytest.raises(facespace.ModelError, match=r"32x40.*16x20.*size"):
        facespace.dask.fit(facespace.Recognizer(), shares, labels)
    model = facespace.Recognizer(size=(32, 40))
    found = facespace.dask.fit(model, shares, labels)
    model.fit([*shares[0], *shares[1]], faces.labels)
    assert verdicts(found.identify(faces.test)) == verdicts(model.identify(faces.test))
    with pytest.raises((facespace.DataError, facespace.FileError), match="absent"):
        facespace.dask.fit(model, ["absent"])


def test_answers_equal_those_of_one_machine(faces, folder):
    model = facespace.Recognizer().fit(faces.train, faces.labels)
    queries = dask.array.from_array(faces.test, (5, -1, -1))
    assert facespace.dask.identify(model, queries, top=2) == model.identify(faces.test, top=2)
    shares = [folder / "p3", folder / "p1" / "0.png"]
    assert facespace.dask.identify(model, shares) == model.identify(shares)


@pytest.fixture
def deadly_shares(client, tmp_path):
    """Cuts rows into nine shares. The worker that is the first to ask for its third one dies with its results."""
    victim = tmp_path / "victim"

    def read(share):
        with open(tmp_path / str(os.getpid()), "ab") as tally:
            tally.write(b".")
            if tally.tell() == 3 and not victim.exists():
                victim.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)
        return share

    client.wait_for_workers(2)
    workers = set(client.run(os.getpid).values())
    yield lambda rows: [dask.delayed(read)(share) for share in np.split(rows, 9)]
    assert int(victim.read_text()) in workers


def test_a_worker_may_die_while_summing(deadly_shares):
    x, y = rows_and_labels(900, 40, np.uint8)
    assert_same(facespace.dask.fit(facespace.LDA(), deadly_shares(x), np.split(y, 9)), facespace.LDA().fit(x, y), x)


def test_a_worker_may_die_while_training_a_recognizer(deadly_shares):
    x, y = rows_and_labels(4500, 512, np.uint8)  # So many that the workers sum them.
    model = facespace.Recognizer("eigenfaces", components=5)
    found = facespace.dask.fit(model, deadly_shares(x), np.split(y, 9))
    assert verdicts(found.identify(x[::50] // 2)) == verdicts(model.fit(x, y).identify(x[::50] // 2))
    assert len(found.info().gallery) == len(x)


def test_a_worker_may_die_while_identifying(deadly_shares, faces):
    model = facespace.Recognizer().fit(faces.train, faces.labels)
    answers = facespace.dask.identify(model, deadly_shares(faces.test[:18]))
    assert verdicts(answers) == verdicts(model.identify(faces.test[:18]))

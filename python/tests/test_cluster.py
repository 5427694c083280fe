"""facespace.dask on a real cluster of two worker processes."""

import os
import pickle
import signal

import numpy as np
import pytest
from sklearn.base import clone
from test_scaling import ESTIMATORS, assert_same, rows_and_labels

import facespace

distributed = pytest.importorskip("distributed")

import dask.array  # noqa: E402
from dask.sizeof import sizeof  # noqa: E402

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


def test_rows_are_numbered_across_shares_and_a_share_may_be_an_iterator(faces):
    model = facespace.Recognizer("nearest").fit(faces.train, faces.labels)
    assert facespace.dask.identify(model, [faces.test[:3], (row for row in faces.test[3:])]) == model.identify(
        faces.test
    )


def test_a_mask_may_leave_blocks_empty_and_of_unknown_size(faces):
    kept = np.arange(len(faces.train)) >= 20
    images, labels, mask = (dask.array.from_array(array, 16) for array in (faces.train, faces.labels, kept))
    x, y = faces.train.reshape(len(kept), -1)[kept], faces.labels[kept]
    assert_same(facespace.dask.fit(facespace.LDA(), images[mask], labels[mask]), facespace.LDA().fit(x, y), x)
    assert_same(facespace.dask.fit(facespace.PCA(5), [x[:0], x, x[:0]]), facespace.PCA(5).fit(x), x)
    assert facespace.dask.fit(facespace.Recognizer("nearest"), images[mask], y).info().images == len(x)


def test_labels_keep_their_types(faces):
    images, model = dask.array.from_array(faces.train, (20, -1, -1)), facespace.Recognizer("nearest")
    for labels in (np.array(["ann", "bob"] * 24, object), faces.labels[:, None], [2**63, -1] * 24):
        found = facespace.dask.fit(model, images, labels)
        assert found.info().people == model.fit(faces.train, labels).info().people
    with pytest.raises(facespace.DataError, match="cannot be mixed"):
        facespace.dask.fit(model, images, [1, "ann"] * 24)


def test_relative_paths_start_at_the_callers_folder(faces, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("rows.npy", faces.train)
    np.savetxt("labels.txt", faces.labels, "%d")
    assert facespace.dask.fit(facespace.PCA(3), ["rows.npy"]).n_samples_ == len(faces.train)
    model = facespace.dask.fit(facespace.Recognizer("nearest"), ["rows.npy"], ["labels.txt"])
    monkeypatch.chdir(folder)
    answers = facespace.dask.identify(model, [["p1/0.png", "p2/0.png"]])
    assert [str(answer.label) for answer in answers] == ["1", "2"]


def test_dask_knows_how_large_sums_are():
    x, y = rows_and_labels(700, 150, np.uint8)
    sums = facespace.dask._Sums(facespace.LDA().partial_fit(x, y))
    assert 1 <= sizeof(sums) / len(pickle.dumps(sums)) <= 2.1


def test_equal_shares_count_twice_even_if_dask_runs_them_once():
    x, y = rows_and_labels(300, 40, np.uint8)
    with dask.config.set(delayed_pure=True):
        found = facespace.dask.fit(facespace.LDA(), [x, x], [y, y])
    assert_same(found, facespace.LDA().fit(np.tile(x, (2, 1)), np.tile(y, 2)), x)


def test_sums_of_a_share_that_changed_before_it_was_repeated_are_not_trusted():
    x, y = rows_and_labels(4500, 512, np.uint8)
    model = facespace.Recognizer("eigenfaces", components=5).fit(x, y)
    before, after = (
        facespace.dask._prepare(rows, y, None, False, "share0", model._train_options(), "") for rows in (x // 2, x)
    )
    sums = facespace.dask._sum_share(before, len(x))
    assert sums
    found = facespace._core.train_on_shares([after[0]], sums)
    assert np.array_equal(found.eigenvalues(), model.info().eigenvalues)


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

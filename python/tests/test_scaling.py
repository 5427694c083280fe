import os
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

import facespace

ESTIMATORS = [facespace.PCA(8), facespace.LDA()]


def rows_and_labels(rows, values, dtype=np.float64):
    """Twelve classes, of which the later ones turn up late."""
    random = np.random.default_rng(rows + values)
    labels = random.integers(1 + np.arange(rows) * 12 // rows)
    spread = 40 / np.sqrt(1 + np.arange(values))
    x = 128 + 3 * random.normal(size=(12, values))[labels] + spread * random.normal(size=(rows, values))
    return x.clip(0, 255).astype(dtype), labels


def assert_same(found, expected, x):
    assert_allclose(found.transform(x), expected.transform(x), atol=1e-8, rtol=1e-8)
    assert_allclose(found.explained_variance_ratio_, expected.explained_variance_ratio_, rtol=1e-8)
    if isinstance(expected, facespace.LDA):
        assert_array_equal(found.classes_, expected.classes_)
        assert_allclose(found.decision_function(x), expected.decision_function(x), atol=1e-8)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("values", [20, 60, 300])
@pytest.mark.parametrize("dtype", [np.uint8, np.float64])
@pytest.mark.parametrize("keep", [None, 1.0])
def test_batches_and_merges_equal_one_fit(estimator, values, dtype, keep):
    """Cases 27 and 29."""
    x, y = rows_and_labels(108, values, dtype)
    joint = clone(estimator).fit(x, y)
    estimator = clone(estimator).set_params(keep=keep)
    grown = clone(estimator)
    for part in (slice(0, 1), slice(1, 8), slice(8, 8), slice(8, 108)):
        grown = pickle.loads(pickle.dumps(grown.partial_fit(x[part], y[part])))
    assert_same(grown, joint, x)
    a, b, c = (clone(estimator).fit(x[part], y[part]) for part in np.split(np.arange(108), [40, 75]))
    before = a.transform(x)
    assert_same(c.merge(a).merge(b), joint, x)
    assert_array_equal(a.transform(x), before)
    assert_same(a.partial_fit(x[40:], y[40:]), joint, x)


def test_lda_waits_for_its_second_class():  # Case 35.
    x, _ = rows_and_labels(10, 30)
    lda = facespace.LDA().partial_fit(x[:5], ["ann"] * 5)
    with pytest.raises(NotFittedError, match="only one class"):
        lda.predict(x)
    assert list(lda.partial_fit(x[5:], ["bob"] * 5).predict(x)) == ["ann"] * 5 + ["bob"] * 5


def test_a_bad_batch_changes_nothing():
    x, y = rows_and_labels(60, 10)
    lda = facespace.LDA().fit(x, y)
    for samples, labels in [(x * np.nan, y + 100), (x[:, :5], y + 100), (x, y.astype(str))]:
        with pytest.raises(ValueError, match=r"NaN|features|mixed"):
            lda.partial_fit(samples, labels)
    with pytest.raises(facespace.ModelError, match="PCA"):
        lda.merge(facespace.PCA().fit(x))
    assert_same(lda, facespace.LDA().fit(x, y), x)


def test_the_fit_keeps_its_own_copy():
    x, _ = rows_and_labels(20, 300)
    joint, first = facespace.PCA(8).fit(x), x[:10].copy()
    pca = facespace.PCA(8).fit(first)
    first[:] = 0
    assert_same(pca.partial_fit(x[10:]), joint, x)


def split_of(name, orl):
    """Training pictures, their people, test pictures and theirs."""
    if name == "orl-5":
        people = np.repeat(np.arange(40), 5)
        return orl[:, :5].reshape(200, -1), people, orl[:, 5:].reshape(200, -1), people
    folder = os.path.join(os.environ["FACESPACE_DATA"], "extyaleb")
    paths = sorted(p.path for d in os.scandir(folder) if d.is_dir() for p in os.scandir(d))
    x = np.array([np.ravel(Image.open(path).reduce(4)) for path in paths])
    y = np.array([os.path.dirname(path) for path in paths])
    return x[::2], y[::2], x[1::2], y[1::2]


@pytest.mark.parametrize("name", ["orl-5", "extyaleb"])
def test_keeping_99_percent_costs_at_most_a_point(name, orl):
    x, y, queries, truth = split_of(name, orl)
    compact = facespace.LDA(keep=0.99)
    for part in np.array_split(np.random.default_rng(1).permutation(len(x)), 3):
        compact.partial_fit(x[part], y[part])
    exact = facespace.LDA().fit(x, y)
    print(name, compact.score(queries, truth), exact.score(queries, truth), compact.lost_)
    assert 0.005 < max(compact.lost_) <= 0.01
    assert compact.score(queries, truth) >= exact.score(queries, truth) - 0.01 - 1e-9


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
@pytest.mark.parametrize("dtype", [np.uint8, ">i2", np.float64])
def test_a_file_and_a_memmap_equal_the_array(estimator, dtype, tmp_path):
    x, y = rows_and_labels(200, 48, dtype)
    np.save(tmp_path / "x.npy", x.reshape(-1, 8, 6))
    expected = clone(estimator).fit(x, y)
    assert_same(clone(estimator).fit(tmp_path / "x.npy", y), expected, x)
    assert_same(clone(estimator).partial_fit(str(tmp_path / "x.npy"), y), expected, x)
    assert_array_equal(expected.transform(tmp_path / "x.npy"), expected.transform(x))
    private = np.load(tmp_path / "x.npy", mmap_mode="c")
    private[::2] //= 2
    x[::2] //= 2
    assert_same(clone(estimator).fit(private, y), clone(estimator).fit(x, y), x)


def test_a_file_ten_times_the_budget_is_streamed_within_it(run_python, tmp_path):
    """Case 46."""
    block = rows_and_labels(4000, 256)[0]
    with open(tmp_path / "x.npy", "wb") as file:
        np.lib.format.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": (320000, 256)})
        for _ in range(80):
            file.write(block)
    printed = run_python(
        "import facespace, re\n"
        "peak = lambda: int(re.search(r'VmHWM:\\s*(\\d+)', open('/proc/self/status').read())[1])\n"
        "facespace.set_thread_count(2)\n"
        "pca, before = facespace.PCA(3), peak()\n"
        "with facespace.memory_budget('62M'): pca.fit('x.npy')\n"
        "print(peak() - before, *pca.explained_variance_ratio_)"
    )
    (tmp_path / "x.npy").unlink()
    kibibytes, *shares = map(float, printed.split())
    assert kibibytes < 62 * 1024
    assert_allclose(shares, facespace.PCA(3).fit(block).explained_variance_ratio_, rtol=1e-10)


def test_what_cannot_fit_is_refused_with_an_estimate(tmp_path):
    """Case 46."""
    x = np.lib.format.open_memmap(tmp_path / "x.npy", "w+", np.uint8, (5000, 5000))
    with facespace.memory_budget("200M"), pytest.raises(facespace.DataError, match=r"needs about [\d.]+G"):
        facespace.PCA().fit(x)
    with pytest.raises(facespace.OptionError, match="512M"), facespace.memory_budget("much"):
        pass

"""LDA on features in unlike units, and scikit-learn's other spellings."""

import pickle

import numpy as np
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import datasets, decomposition
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline

import facespace

pytestmark = pytest.mark.filterwarnings("ignore::facespace.FacespaceWarning")


def in_other_units(x, decades):
    return x * 10 ** np.random.default_rng(0).uniform(-decades, decades, x.shape[1])


@pytest.mark.parametrize("load", [datasets.load_wine, datasets.load_breast_cancer, datasets.load_digits])
@pytest.mark.parametrize("decades", [0, 1, 4])
@pytest.mark.parametrize("shrinkage", ["auto", None])
def test_lda_scores_as_that_of_scikit_learn_in_any_units(load, decades, shrinkage):
    x, y = load(return_X_y=True)
    x = in_other_units(x, decades)
    theirs = cross_val_score(LinearDiscriminantAnalysis(), x, y).mean()
    assert cross_val_score(facespace.LDA(shrinkage=shrinkage), x, y).mean() > theirs - 0.006


def test_fisherfaces_of_vectors_bear_unlike_units():
    assert cross_val_score(facespace.Recognizer("fisherfaces"), *datasets.load_wine(return_X_y=True)).mean() > 0.95


def test_pictures_are_not_rescaled(orl):
    x, y = orl[:, :5].reshape(200, -1) / 255, np.repeat(np.arange(40), 5)
    for samples in (x, facespace.PCA().fit_transform(x)):
        assert_array_equal(facespace.LDA().fit(samples, y).coef_, facespace.LDA(shrinkage=0.05).fit(samples, y).coef_)


@pytest.mark.parametrize("values", [20, 90, 600])
def test_every_form_of_the_statistics_rescales_alike(values):
    random = np.random.default_rng(1)
    y = np.arange(120) % 4
    plain = random.normal(size=(4, values))[y] + random.normal(size=(120, values))
    plain[:, 3] = 0.1
    x = in_other_units(plain, 2)
    spread = np.where(np.arange(values) == 3, np.inf, x.std(axis=0))
    expected = facespace.LDA(shrinkage=0.05).fit(x / spread, y).decision_function(x / spread)
    first, second = (pickle.loads(pickle.dumps(facespace.LDA().fit(x[i::3], y[i::3]))) for i in (0, 1))
    for lda in (facespace.LDA().fit(x, y), first.merge(second).partial_fit(x[2::3], y[2::3])):
        assert_allclose(lda.decision_function(x), expected, rtol=1e-4, atol=1e-4)


def test_a_fit_that_has_no_room_for_a_matrix_rescales_alike(tmp_path):
    random = np.random.default_rng(2)
    y = np.arange(2100) % 2
    x = in_other_units(0.1 * random.normal(size=(2, 2000))[y] + random.normal(size=(2100, 2000)), 2)
    np.save(tmp_path / "x.npy", x)
    with facespace.memory_budget("64M"):
        streamed = facespace.LDA().fit(tmp_path / "x.npy", y)
    with pytest.raises(facespace.ModelError, match="too little memory"):
        streamed.merge(streamed)
    assert_allclose(streamed.transform(x), facespace.LDA().fit(x, y).transform(x), atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_mle_and_the_likelihood_equal_those_of_scikit_learn(seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, 2 + 2 * seed)) @ random.normal(size=(2 + 2 * seed, 20)) * 0.7**seed
    x += random.normal(size=x.shape)
    ours, theirs = facespace.PCA("mle").fit(x[:100]), decomposition.PCA("mle").fit(x[:100])
    assert ours.n_components_ == theirs.n_components_
    assert_allclose(ours.score_samples(x), theirs.score_samples(x))
    assert facespace.PCA("mle").partial_fit(x[:9]).partial_fit(x[9:100]).score(x) == pytest.approx(theirs.score(x))
    assert facespace.PCA().fit(x).score(x) == pytest.approx(decomposition.PCA().fit(x).score(x))
    with pytest.raises(facespace.DataError, match="as many samples"):
        facespace.PCA("mle").fit(x[:10])


@pytest.mark.parametrize("kind", [facespace.LDA, facespace.Recognizer])
def test_metadata_is_routed(kind):
    x, y = datasets.load_wine(return_X_y=True)
    with sklearn.config_context(enable_metadata_routing=True):
        plain = cross_val_score(make_pipeline(facespace.PCA(2), kind()), x, y, error_score="raise")
        pipeline = make_pipeline(facespace.PCA(2), kind().set_score_request(sample_weight=True))
        weighted = cross_validate(pipeline, x, y, params={"sample_weight": y == 0}, error_score="raise")
    assert weighted["test_score"].mean() > plain.mean() + 0.05

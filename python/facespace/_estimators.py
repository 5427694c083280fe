"""PCA and LDA as scikit-learn estimators."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._errors import DataError, OptionError, warn
from ._incremental import TYPES, Floats, Projection, Samples, is_single
from ._minka import likeliest_dimension
from ._options import TRAIN_DEFAULTS, checked_count
from ._sklearn import ClassifierMixin, check_array, check_classification_targets, validate_data
from ._streaming import RowsOnDisk

if TYPE_CHECKING:
    from typing_extensions import Self


class PCA(Projection):
    """Exact principal component analysis, with the attributes of scikit-learn's.

    Axes are float32 for float32 data and else float64, each with its largest entry positive. No more are
    kept than the rank of the centred data.

    Options:
        n_components: How many axes to keep, or as a float the share of the variance, or "mle" for
            Minka's estimate. By default all.
        whiten: Scale the coefficients to unit variance.
        keep: None keeps exact statistics for `partial_fit` and `merge`. A share such as 0.99 keeps only the
            leading eigenvectors that hold this much of each scatter; `lost_` tells what was dropped. A pickle
            holds no sample either way.
    """

    _SOLUTION = (
        *("mean_", "components_", "n_components_", "n_samples_", "explained_variance_"),
        *("explained_variance_ratio_", "singular_values_", "noise_variance_"),
    )

    def __init__(
        self,
        n_components: int | float | Literal["mle"] | None = None,
        *,
        whiten: bool = False,
        keep: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.whiten = whiten
        self.keep = keep

    def fit(self, X: Samples, y: object = None) -> Self:
        """Find the principal axes of X, which has a sample in each row. A memmap or .npy path is streamed."""
        samples = self._checked(X, reset=True, fewest=2)
        single = is_single(samples)
        if isinstance(samples, RowsOnDisk):
            found, statistics = _core.stream_pca(samples, single, *self._request())
        else:
            statistics = _core.Statistics.of(samples)
            found = statistics.pca(single, *self._request())
        self._hold(statistics, single)
        self._adopt(*found[0], found[1], len(samples))
        return self

    def partial_fit(self, X: Samples, y: object = None) -> Self:
        """Learn from any number of further samples. The axes are found again when they are next used."""
        self._request()
        samples = self._checked(X, reset=not self._started(), fewest=0)
        if len(samples):
            self._grow(_core.Statistics.of(samples), is_single(samples))
        return self

    @property
    def lost_(self) -> float:
        """The share of the variance that `keep` has dropped from the statistics."""
        return self._loss()[0]

    def transform(self, X: Samples) -> Floats:
        """The coefficients of each sample."""
        self._require_solution()
        coefficients = self._project(X, self.mean_, self.components_)
        if self.whiten:
            coefficients /= np.sqrt(self.explained_variance_)
        return coefficients

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """The samples that these coefficients stand for."""
        self._require_solution()
        coefficients = check_array(X, dtype=TYPES, order="C")
        if self.whiten:
            coefficients = coefficients * np.sqrt(self.explained_variance_)
        return _core.reconstruct(coefficients, self.mean_, self.components_)

    def score_samples(self, X: Samples) -> Floats:
        """Each sample's log-likelihood under probabilistic PCA; minus infinity if no noise is left to explain it."""
        self._require_solution()
        rows = self._on_disk(X, reset=False)
        if rows is not None:
            return np.concatenate([self.score_samples(batch) for batch in rows.batches()])
        samples = validate_data(self, X, dtype=TYPES, order="C", reset=False)
        variances, noise = self.explained_variance_, self.noise_variance_
        coefficients = _core.project(samples, self.mean_, self.components_)
        cost = np.square(coefficients) @ (1 / variances) + np.log(2 * np.pi * variances).sum()
        if left_out := len(self.mean_) - self.n_components_:
            if noise <= 1e-13 * variances[0]:
                return np.full(len(samples), -np.inf)
            residuals = samples - _core.reconstruct(coefficients, self.mean_, self.components_)
            cost += np.square(residuals).sum(axis=1) / noise + left_out * np.log(2 * np.pi * noise)
        return np.asarray(-cost / 2)

    def score(self, X: Samples, y: object = None) -> float:
        """The mean of `score_samples`."""
        return float(self.score_samples(X).mean())

    def _checked(self, X: Samples, reset: bool, fewest: int) -> NDArray[Any] | RowsOnDisk:
        return self._on_disk(X, reset) or cast(
            NDArray[Any],
            validate_data(self, X, dtype=TYPES, order="C", reset=reset, ensure_min_samples=fewest),
        )

    def _solve(self, statistics: _core.Statistics) -> None:
        subspace, total_variance = statistics.pca(self._single, *self._request())
        self._adopt(*subspace, total_variance, statistics.count())

    def _request(self) -> tuple[int | None, float | None]:
        """The number of axes, or the share of the variance."""
        if isinstance(self.n_components, str) and self.n_components == "mle":
            return None, None
        if isinstance(self.n_components, (float, np.floating)):
            return None, float(self.n_components)
        return None if self.n_components is None else checked_count("n_components", self.n_components), None

    def _adopt(self, mean: Floats, axes: Floats, variances: Floats, total_variance: float, samples: int) -> None:
        if isinstance(self.n_components, str):
            count = likeliest_dimension(variances, samples, len(mean))
            axes, variances = axes[:count].copy(), variances[:count]
        self.mean_ = mean
        self.components_ = axes
        self.n_components_ = len(axes)
        self.n_samples_ = samples
        self.explained_variance_ = variances
        self.explained_variance_ratio_ = variances / max(total_variance, variances.sum())
        self.singular_values_ = np.sqrt(variances * (samples - 1))
        left_out = min(samples, len(mean)) - len(axes)
        self.noise_variance_ = max(total_variance - variances.sum(), 0.0) / left_out if left_out else 0.0
        self._warn_if_fewer(self._request()[0])


class LDA(ClassifierMixin, Projection):
    """Fisher's linear discriminant, with the attributes of scikit-learn's LinearDiscriminantAnalysis.

    It works in an N x N or a D x D matrix, whichever is smaller. The axes whiten the shrunk within-class
    covariance.

    Options:
        n_components: How many axes `transform` gives. By default, and at most, one fewer than the classes.
        shrinkage: How far the within-class scatter shrinks towards a sphere, from 0 or None to below 1. "auto"
            is 0.05, after bringing the features to one scale if theirs are very unlike.
        class_weights: Weigh classes by "size" or as "equal", in the between-class scatter and as priors.
        keep: None keeps exact statistics for `partial_fit` and `merge`. A share such as 0.99 keeps only the
            leading eigenvectors that hold this much of each scatter; `lost_` tells what was dropped. A pickle
            holds no sample either way.
    """

    classes_: NDArray[Any]
    _SOLUTION = (
        *("means_", "priors_", "xbar_", "scalings_", "n_components_", "explained_variance_ratio_"),
        *("_centres", "_offsets"),
    )

    def __init__(
        self,
        n_components: int | None = None,
        *,
        shrinkage: float | Literal["auto"] | None = "auto",
        class_weights: Literal["size", "equal"] = TRAIN_DEFAULTS["class_weights"],
        keep: float | None = None,
    ) -> None:
        self.n_components = n_components
        self.shrinkage = shrinkage
        self.class_weights = class_weights
        self.keep = keep

    def fit(self, X: Samples, y: ArrayLike) -> Self:
        """Find the axes that tell the classes y apart. A memmap or .npy path is streamed."""
        samples, classes, members = self._checked(X, y, reset=True, fewest=2)
        if len(classes) < 2:
            raise DataError("LDA tells classes apart, but there is only one class; add another, or use PCA")
        single, names = is_single(samples), _names_of(classes)
        if isinstance(samples, RowsOnDisk):
            found, statistics = _core.stream_lda(samples, names, members, single, *self._request())
        else:
            statistics = _core.Statistics.of(samples, names, members)
            found = statistics.lda(names, single, *self._request())
        self._hold(statistics, single)
        self.classes_ = classes
        self._adopt(*found)
        return self

    def partial_fit(self, X: Samples, y: ArrayLike, classes: object = None) -> Self:
        """Learn from any number of further samples, of old classes or new; `classes` is not needed.

        The axes are found again when they are next used, which takes two classes.
        """
        self._request()
        samples, given, members = self._checked(X, y, reset=not self._started(), fewest=0)
        if len(samples):
            joint = _union(self.classes_, given) if self._started() else given
            self._grow(_core.Statistics.of(samples, _names_of(given), members), is_single(samples))
            self.classes_ = joint
        return self

    def merge(self, other: Self) -> Self:
        """A new estimator with this one's options, as if fitted to the samples and classes of both."""
        result = super().merge(other)
        result.classes_ = _union(self.classes_, other.classes_)
        return result

    @property
    def lost_(self) -> tuple[float, float]:
        """The shares of the within-class and the between-class scatter that `keep` has dropped."""
        return self._loss()

    def transform(self, X: Samples) -> Floats:
        """The coefficients of each sample."""
        self._require_solution()
        return self._project(X, self.xbar_, self.scalings_.T[: self.n_components_])

    def decision_function(self, X: Samples) -> Floats:
        """Each class's log posterior, up to a constant; for two classes, the second's less the first's."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Samples) -> NDArray[Any]:
        """The likeliest class of each sample."""
        likeliest = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_log_proba(self, X: Samples) -> Floats:
        """The logarithm of `predict_proba`."""
        scores = self._scores(X)
        scores -= scores.max(axis=1, keepdims=True)
        scores -= np.log(np.exp(scores).sum(axis=1, keepdims=True))
        return scores

    def predict_proba(self, X: Samples) -> Floats:
        """Each class's posterior, if the classes are Gaussians with one covariance."""
        return np.exp(self.predict_log_proba(X))

    @property
    def coef_(self) -> Floats:
        """With `intercept_`, the linear form of `decision_function`."""
        return self._contrast(self._centres) @ self.scalings_.T

    @property
    def intercept_(self) -> Floats:
        return self._contrast(self._offsets) - self.coef_ @ self.xbar_

    def _contrast(self, by_class: Floats) -> Floats:
        return np.diff(by_class, axis=0) if len(self.classes_) == 2 else by_class

    def _scores(self, X: Samples) -> Floats:
        self._require_solution()
        scores: Floats = self._project(X, self.xbar_, self.scalings_.T) @ self._centres.T
        scores += self._offsets
        return scores

    def _checked(
        self, X: Samples, y: ArrayLike, reset: bool, fewest: int
    ) -> tuple[NDArray[Any] | RowsOnDisk, NDArray[Any], NDArray[np.uint32]]:
        """The samples, their classes, and each sample's position among those."""
        samples = self._on_disk(X, reset)
        if samples is None:
            samples, labels = validate_data(self, X, y, dtype=TYPES, order="C", reset=reset, ensure_min_samples=fewest)
        else:
            labels = validate_data(self, y=y, reset=False)
        if len(labels):
            # Doubled, or scikit-learn warns of a batch in which most people have one picture.
            check_classification_targets(np.tile(labels, 2))
        classes, members = np.unique(labels, return_inverse=True)
        return samples, classes, members.astype(np.uint32)

    def _request(self) -> tuple[float | None, str]:
        if isinstance(self.shrinkage, str) and self.shrinkage == "auto":
            return None, str(self.class_weights)
        if not isinstance(self.shrinkage, (int, float, np.number, type(None))):
            raise OptionError(f'shrinkage is {self.shrinkage!r}; use a number from 0 to below 1, None or "auto"')
        return float(self.shrinkage or 0), str(self.class_weights)

    def _solve(self, statistics: _core.Statistics) -> None:
        if len(self.classes_) < 2:
            raise DataError("it has seen only one class; give it another with partial_fit or merge")
        self._adopt(*statistics.lda(_names_of(self.classes_), self._single, *self._request()))

    def _adopt(self, subspace: tuple[Floats, Floats, Floats], means: Floats, sizes: Floats, varied: bool) -> None:
        mean, axes, ratios = subspace
        asked = None if self.n_components is None else checked_count("n_components", self.n_components)
        self.means_ = means
        self.priors_ = sizes / sizes.sum() if self.class_weights == "size" else np.full(len(sizes), 1 / len(sizes))
        self.xbar_ = mean
        self.scalings_ = axes.T
        self.n_components_ = min(asked or len(axes), len(axes))
        self.explained_variance_ratio_ = (ratios / ratios.sum())[: self.n_components_]
        self._centres = _core.project(means, mean, axes).astype(float)
        self._offsets = np.log(self.priors_) - 0.5 * np.square(self._centres).sum(axis=1)
        self._warn_if_fewer(asked)
        if not varied:
            warn("no class varies, so the axes are the principal axes of the class means")


def _names_of(classes: NDArray[Any]) -> list[str]:
    """The library's names for labels, of which 1, 1.0 and True are one."""
    return [str(int(label) if isinstance(label, (bool, float)) else label) for label in classes.tolist()]


def _union(a: NDArray[Any], b: NDArray[Any]) -> NDArray[Any]:
    if isinstance(a[0], str) != isinstance(b[0], str):
        raise DataError(f"labels such as {a[0]!r} and {b[0]!r} cannot be mixed; use names or numbers")
    return np.union1d(a, b)

"""scikit-learn's label spreading and clustering, on the same principal components."""

from __future__ import annotations

import numpy as np
from sklearn.cluster import HDBSCAN
from sklearn.semi_supervised import LabelSpreading

from .reading import read, save_arrays
from .subspaces import fit


def label(method: str) -> None:
    (known, labels), (others, _) = read("known"), read("gallery")
    given = np.concatenate([labels, np.full(len(others), -1)])
    model = fit(np.concatenate([known, others]), given, method)
    model["labels"] = LabelSpreading("knn", n_neighbors=5).fit(model["points"], given).transduction_
    save_arrays("out.npz", model)


def group(method: str) -> None:
    HDBSCAN(algorithm="brute", copy=False).fit(fit(*read("gallery"), method)["points"])

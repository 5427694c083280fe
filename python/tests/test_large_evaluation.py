"""Evaluation on more people than it ranks one by one."""

import csv
import io

import numpy as np
import pytest
from sklearn.metrics import pairwise_distances, roc_auc_score

import facespace


@pytest.mark.parametrize("people", [100, 600])
def test_figures_agree_with_measuring_everybody(people):
    random = np.random.default_rng(0)
    heads = random.normal(size=(people, 12))
    enrolled, test = (heads + 0.7 * random.normal(size=heads.shape) for _ in range(2))
    evaluation = facespace.evaluate(enrolled, range(people), test=test, test_labels=range(people), closed_set=True)
    distances = pairwise_distances(test, enrolled)
    ranks = 1 + (distances < distances.diagonal()[:, None]).sum(axis=1)
    found = np.array([int(row["rank"]) for row in csv.DictReader(io.StringIO(evaluation.to_csv()))])
    exact = 32 if people > 128 else people
    assert np.array_equal(np.minimum(found, exact + 1), np.minimum(ranks, exact + 1))
    for place in (50, 100, 300):
        assert np.mean(found <= place) == pytest.approx(np.mean(ranks <= place), abs=0.03)
    area = roc_auc_score(np.eye(people).ravel(), -distances.ravel())
    assert evaluation.results[0].details["auc"] == pytest.approx(area, abs=0.01)

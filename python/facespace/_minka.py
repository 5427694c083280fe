"""How many principal axes stand out from the noise (Minka 2000, by Laplace's approximation)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._errors import DataError


def likeliest_dimension(variances: NDArray[Any], samples: int, features: int) -> int:
    """`variances` are those of all axes up to the data's rank, falling."""
    if samples < features:
        raise DataError(
            f'n_components="mle" needs as many samples as features, but there are {samples} and {features}; '
            "give a number of axes or a share of the variance"
        )
    if len(variances) < features:
        return len(variances)  # There is no noise beside them.
    evidence = np.zeros(max(features - 1, 1))
    settled = 0.0  # The terms that an axis brings whatever follows it.
    with np.errstate(divide="ignore"):
        for k in range(1, features):
            kept, rest, newest = variances[:k], variances[k:], variances[k - 1]
            half_room = (features - k + 1) / 2
            prior = math.lgamma(half_room) - half_room * math.log(math.pi) - math.log(2)
            curvature = np.log(newest - rest).sum() + np.log(1 / newest - 1 / kept[:-1]).sum()
            settled += prior - samples / 2 * math.log(newest) - curvature / 2
            noise = rest.mean()
            angles = features * k - k * (k + 1) / 2
            evidence[k - 1] = (
                settled
                - len(rest) / 2 * (samples * math.log(noise) + np.log(np.maximum(1 / noise - 1 / kept, 0)).sum())
                + (angles + k) / 2 * math.log(2 * math.pi / samples)
            )
    return int(evidence.argmax()) + 1

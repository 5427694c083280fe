"""scikit-learn's conventions for a classifier's parameters, without importing it."""

from __future__ import annotations

import copy
from typing import TYPE_CHECKING, Any

from ._errors import OptionError
from ._options import TRAIN_DEFAULTS

if TYPE_CHECKING:
    from typing_extensions import Self

_DEFAULTS = {**TRAIN_DEFAULTS, "bgr": False}


class Parameters:
    def __init__(self, **params: Any) -> None:
        self.set_params(**_DEFAULTS | params)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Every option by name, as it was given."""
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **params: Any) -> Self:
        """Change options for the next `fit`."""
        for name in params:
            if name not in _DEFAULTS:
                raise OptionError(f"there is no option {name!r}; choose from {', '.join(_DEFAULTS)}")
        vars(self).update(params)
        return self

    def __repr__(self) -> str:
        given = {name: repr(value) for name, value in self.get_params().items()}
        changed = (f"{name}={text}" for name, text in given.items() if text != repr(_DEFAULTS[name]))
        return f"{type(self).__name__}({', '.join(changed)})"

    def get_metadata_routing(self) -> Any:
        """What scikit-learn may pass on: only `sample_weight`, to `score`."""
        return copy.deepcopy(getattr(self, "_metadata_request", None)) or self._score_request(None)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """Whether, or under which name, scikit-learn's metadata routing passes weights to `score`."""
        self._metadata_request = self._score_request(sample_weight)  # `clone` takes this attribute along.
        return self

    def _score_request(self, sample_weight: bool | str | None) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=sample_weight)
        return request

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(three_d_array=True, string=True),
        )

"""Any scikit-learn estimator as a reducer or a classifier."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.base import clone

from dimlab.components.classifier import Classifier, Rule
from dimlab.components.reducer import Reducer
from dimlab.numerics.embedding import Embedding
from dimlab.numerics.maps import Features
from dimlab.numerics.rows import Array, Rows, TrainingSet


@dataclass(frozen=True, eq=False)
class Transformed(Features):
    estimator: Any

    def __call__(self, rows: Rows) -> Array:
        return np.asarray(self.estimator.transform(rows.X.copy()), dtype=float)


@dataclass(frozen=True, eq=False)
class Predicted(Rule):
    estimator: Any

    def __call__(self, rows: Rows) -> Array:
        return np.asarray(self.estimator.predict(rows.X.copy()))


class EstimatorReducer(Reducer):
    """
    estimator: an unfitted transformer. `dims` sets its `n_components`, if that is a count or `None`.
    """

    estimator: Any
    sliceable: ClassVar[bool] = False

    @property
    def resizable(self) -> bool:
        # A rule such as PCA's share of the variance is the estimator's own to apply.
        return isinstance(self.estimator.get_params().get("n_components", "absent"), Integral | None)

    def embed(self, train: TrainingSet, count: int) -> Embedding:
        estimator = clone(self.estimator)
        if self.resizable:
            estimator.set_params(n_components=min(count, len(train), train.n_features))
        features = Transformed(estimator.fit(train.X.copy(), train.labels if train.has_labels else None))
        return Embedding(features(train), features)


class EstimatorClassifier(Classifier):
    """
    estimator: an unfitted classifier.
    """

    estimator: Any

    def learn(self, train: TrainingSet) -> Rule:
        return Predicted(clone(self.estimator).fit(train.X.copy(), train.labels))

"""What is done to the features before the reducer. It is learnt from each split's training rows."""

from abc import ABC, abstractmethod

import numpy as np

from dimlab.components.component import Component
from dimlab.components.dataset import Data
from dimlab.components.parameters import Count, Fraction
from dimlab.numerics.maps import Centred, Features, Unchanged, UnitLength
from dimlab.numerics.rows import TrainingSet
from dimlab.numerics.span import axes_for_share, linear_span, standardising


class Preprocessor(Component, ABC):
    def suited_to(self, data: Data) -> "Preprocessor":
        """The preprocessor that this one stands for on this kind of data."""
        return self

    @abstractmethod
    def learn(self, train: TrainingSet) -> Features: ...


class NoPreprocessing(Preprocessor):
    """Leave the features as they are."""

    def learn(self, train: TrainingSet) -> Features:
        return Unchanged()


class Automatic(NoPreprocessing):
    """Standardise tables and data frames; leave images, spectra and bare arrays alone."""

    def suited_to(self, data: Data) -> Preprocessor:
        return Standardize() if data.kind == "table" else NoPreprocessing()


class Standardize(Preprocessor):
    """Give each column mean 0 and variance 1."""

    def learn(self, train: TrainingSet) -> Features:
        return standardising(train)


class MinMax(Preprocessor):
    """Scale each column to the range from 0 to 1."""

    def learn(self, train: TrainingSet) -> Features:
        ranges = np.ptp(train.X, axis=0)
        return Centred(train.X.min(axis=0), np.where(ranges > 0, ranges, 1))


class UnitNorm(Preprocessor):
    """Scale each row to length 1."""

    def learn(self, train: TrainingSet) -> Features:
        return UnitLength()


class PrincipalComponents(Preprocessor):
    """Keep the leading principal components.

    n_components: how many, or the share of the variance that they must hold.
    """

    n_components: Count | Fraction = 0.98

    def learn(self, train: TrainingSet) -> Features:
        span, wanted = linear_span(train), self.n_components
        count = axes_for_share(span, wanted) if wanted < 1 else int(wanted)
        return span.embedding().settled(train, count).map


PREPROCESSORS: dict[str, type[Component]] = {
    "auto": Automatic,
    "none": NoPreprocessing,
    "standardize": Standardize,
    "unit_norm": UnitNorm,
    "minmax": MinMax,
    "pca": PrincipalComponents,
}

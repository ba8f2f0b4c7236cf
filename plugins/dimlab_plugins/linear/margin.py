"""Criteria that subtract one scatter from another, and so need no inverse."""

from typing import ClassVar

from dimlab.authoring import LinearEmbedding, Objective, Span, between_scatter, within_scatter


class MMC(LinearEmbedding):
    """Maximum margin criterion: the top eigenvectors of Sb - Sw."""

    supervised: ClassVar[bool] = True

    def objective(self, train: Span) -> Objective:
        return Objective(spread=between_scatter(train) - within_scatter(train))

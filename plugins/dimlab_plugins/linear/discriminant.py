"""Fisher's discriminant."""

from typing import ClassVar, Literal

from dimlab.authoring import Eigenpairs, LinearEmbedding, NonNegative, Span, fisher_axes


class LDA(LinearEmbedding):
    """Linear discriminant analysis: Sb w = l Sw w, with a ridge on Sw.

    ridge: added to Sw's diagonal, in units of its mean eigenvalue; `auto` chooses it from the training rows.
    """

    ridge: NonNegative | Literal["auto"] = "auto"
    supervised: ClassVar[bool] = True

    def axes(self, train: Span, count: int) -> Eigenpairs:
        return fisher_axes(train, self.ridge)

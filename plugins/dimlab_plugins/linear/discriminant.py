"""Fisher's discriminant."""

from dimlab.authoring import Eigenpairs, RidgedEmbedding, Span, fisher_axes


class LDA(RidgedEmbedding):
    """Linear discriminant analysis: Sb w = l Sw w, with a ridge on Sw."""

    def axes(self, train: Span, count: int) -> Eigenpairs:
        return fisher_axes(train, self.ridge)

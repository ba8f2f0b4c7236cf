"""Reducers that project on axes of the input space."""

from dimlab.authoring import Reducer, hookimpl
from dimlab_plugins.linear.discriminant import LDA
from dimlab_plugins.linear.margin import MMC
from dimlab_plugins.linear.principal import PCA, Identity

__all__ = ["LDA", "MMC", "PCA", "Identity"]


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {"none": Identity, "pca": PCA, "lda": LDA, "mmc": MMC}

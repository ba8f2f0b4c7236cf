"""Reducers that project on axes of the input space."""

from dimlab.authoring import Reducer, hookimpl
from dimlab_plugins.linear.discriminant import LDA, DirectLDA, Fisherface, NullLDA
from dimlab_plugins.linear.foley_sammon import FoleySammon
from dimlab_plugins.linear.local_fisher import LFDA
from dimlab_plugins.linear.locality import LPP, NPE, OLPP, SLPP
from dimlab_plugins.linear.margin import MMC, ODLDA, WMMC
from dimlab_plugins.linear.principal import PCA, Identity
from dimlab_plugins.linear.singular import SVD

__all__ = [
    "LDA",
    "LFDA",
    "LPP",
    "MMC",
    "NPE",
    "ODLDA",
    "OLPP",
    "PCA",
    "SLPP",
    "SVD",
    "WMMC",
    "DirectLDA",
    "Fisherface",
    "FoleySammon",
    "Identity",
    "NullLDA",
]


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {
        "none": Identity,
        "pca": PCA,
        "lda": LDA,
        "mmc": MMC,
        "lpp": LPP,
        "slpp": SLPP,
        "olpp": OLPP,
        "npe": NPE,
        "lfda": LFDA,
        "svd": SVD,
        "fisherface": Fisherface,
        "null_lda": NullLDA,
        "direct_lda": DirectLDA,
        "foley_sammon": FoleySammon,
        "wmmc": WMMC,
        "odlda": ODLDA,
    }

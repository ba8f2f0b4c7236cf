"""Reducers from spectral clustering and graph cuts."""

from dimlab.authoring import Reducer, hookimpl
from dimlab_plugins.spectral.clustering import NJW, WKPCA, SelfTuning
from dimlab_plugins.spectral.cuts import KLSC, KSC, LSC, ODLSC, SC

__all__ = ["KLSC", "KSC", "LSC", "NJW", "ODLSC", "SC", "WKPCA", "SelfTuning"]


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {
        "sc": SC,
        "lsc": LSC,
        "ksc": KSC,
        "klsc": KLSC,
        "njw": NJW,
        "self_tuning": SelfTuning,
        "wkpca": WKPCA,
        "odlsc": ODLSC,
    }

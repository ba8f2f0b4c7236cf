"""The kernel form of locality preserving projections."""

from dimlab.authoring import KernelForm
from dimlab_plugins.linear.locality import LPP


class KLPP(KernelForm, LPP):
    """Kernel LPP: LPP in feature space, where its neighbours and edge lengths are measured too."""

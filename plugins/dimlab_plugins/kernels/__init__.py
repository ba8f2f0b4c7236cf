"""Kernels. No default depends on the data's units."""

from dimlab.authoring import Kernel, hookimpl
from dimlab_plugins.kernels.products import Linear, Polynomial, Sigmoid
from dimlab_plugins.kernels.radial import RBF

__all__ = ["RBF", "Linear", "Polynomial", "Sigmoid"]


@hookimpl
def dimlab_kernels() -> dict[str, type[Kernel]]:
    return {"rbf": RBF, "linear": Linear, "polynomial": Polynomial, "sigmoid": Sigmoid}

"""Named data sets."""

from dimlab.authoring import Dataset, hookimpl
from dimlab_plugins.datasets.bundled import BreastCancer, Digits, Iris, Wine
from dimlab_plugins.datasets.faces import ORL

__all__ = ["ORL", "BreastCancer", "Digits", "Iris", "Wine"]


@hookimpl
def dimlab_datasets() -> dict[str, type[Dataset]]:
    return {"digits": Digits, "wine": Wine, "iris": Iris, "breast_cancer": BreastCancer, "orl": ORL}

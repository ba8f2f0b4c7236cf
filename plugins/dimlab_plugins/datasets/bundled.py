"""Sets that come with scikit-learn, and so need no download."""

from typing import Any

from dimlab.authoring import Data, Dataset
from dimlab.reading.images import ImageDataset


class Digits(ImageDataset):
    """1,797 handwritten digits of 8 x 8 pixels, in 10 classes."""

    def load(self) -> Data:
        digits = _bundled("digits")
        credit = "E. Alpaydin and C. Kaynak, Bogazici University, 1998. UCI Machine Learning Repository."
        return self.from_images(digits.images, digits.target, white=16, name="digits", credit=credit)


class Wine(Dataset):
    """178 Italian wines of 3 cultivars, with 13 chemical measurements."""

    def load(self) -> Data:
        return _table("wine", "M. Forina et al., donated by S. Aeberhard. UCI Machine Learning Repository.")


class Iris(Dataset):
    """150 irises of 3 species, with 4 measurements of the flower."""

    def load(self) -> Data:
        return _table("iris", "R. A. Fisher, The use of multiple measurements in taxonomic problems, 1936.")


class BreastCancer(Dataset):
    """569 breast masses, malignant or benign, with 30 features of their cell nuclei."""

    def load(self) -> Data:
        return _table(
            "breast_cancer",
            "W. H. Wolberg, W. N. Street and O. L. Mangasarian, University of Wisconsin, 1995. "
            "UCI Machine Learning Repository.",
        )


def _bundled(name: str) -> Any:
    from sklearn import datasets  # only when needed: every command imports every plugin

    return getattr(datasets, f"load_{name}")()


def _table(name: str, credit: str) -> Data:
    table = _bundled(name)
    y, features = table.target_names[table.target], tuple(map(str, table.feature_names))
    return Data(table.data, y, name=name, kind="table", feature_names=features, credit=credit)

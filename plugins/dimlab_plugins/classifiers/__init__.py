"""Classifiers for the reduced rows."""

from dimlab.authoring import Classifier, hookimpl
from dimlab_plugins.classifiers.nearest import KNN, Centroid
from dimlab_plugins.classifiers.svm import SVM

__all__ = ["KNN", "SVM", "Centroid"]


@hookimpl
def dimlab_classifiers() -> dict[str, type[Classifier]]:
    return {"knn": KNN, "centroid": Centroid, "svm": SVM}

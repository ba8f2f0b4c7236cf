"""Classifiers against scikit-learn."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import SVC

from dimlab import compare, make_classifier
from textbook import classes

# name, settings, the peer, and class sizes: two classes where a vote could otherwise tie
CASES = [
    ("knn", {}, KNeighborsClassifier(1), (30, 40, 50)),
    ("knn", {"metric": "cosine"}, KNeighborsClassifier(1, metric="cosine"), (30, 40, 50)),
    ("knn", {"n_neighbors": 5}, KNeighborsClassifier(5), (50, 70)),
    ("centroid", {}, NearestCentroid(), (30, 40, 50)),
    ("svm", {"kernel": "linear", "C": 0.1}, SVC(kernel="linear", C=0.1), (30, 40, 50)),
    ("svm", {"kernel": "rbf", "gamma": 2.0, "C": 3.0}, SVC(gamma=2.0, C=3.0), (30, 40, 50)),
]
each_case = pytest.mark.parametrize(("name", "settings", "peer", "sizes"), CASES, ids=str)


@each_case
def test_predictions_match_scikit_learn(name, settings, peer, sizes):
    X, y, new = classes(3, sizes)
    names = np.array(["oak", "ash", "elm"])[y]
    ours = make_classifier(name, **settings).fit(X, names)
    np.testing.assert_array_equal(ours.predict(new), peer.fit(X, names).predict(new))


@each_case
def test_a_curve_matches_a_fit_at_each_dimension(name, settings, peer, sizes):
    X, y, _ = classes(6, sizes)
    train, test, dims = np.arange(60), np.arange(60, 120), [2, 3, 6]
    results = compare(
        X,
        y,
        reducers={"pca": "pca"},
        classifier=make_classifier(name, **settings),
        dims=dims,
        cv=[(train, test)],
        preprocess="none",
        tune="none",
        n_jobs=1,
    )
    Z = PCA().fit(X[train]).transform(X)
    expected = [peer.fit(Z[train, :dim], y[train]).score(Z[test, :dim], y[test]) for dim in dims]
    np.testing.assert_allclose(results.scores["accuracy"], expected)


def test_a_tied_vote_goes_to_the_nearer_neighbour():
    knn = make_classifier("knn", n_neighbors=2).fit([[0.0], [1.0]], ["a", "b"])
    assert knn.predict([[0.4], [0.6]]).tolist() == ["a", "b"]

"""Estimators as plugins."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA, KernelPCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.manifold import SpectralEmbedding
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.random_projection import SparseRandomProjection

import dimlab
from dimlab.authoring import AdaptedClassifier, AdaptedEmbedding, AdaptedReducer
from dimlab.components.parameters import parameters_of
from dimlab.config.build import effective_config, make_components
from dimlab.config.keys import KeyUse
from dimlab.registry import catalogue

X, y = load_wine(return_X_y=True)
X = scale(X)


class Spy(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        assert y is None
        self.seen_ = True
        return self

    def transform(self, X):
        return X


class Sparse(AdaptedReducer, wraps="sklearn.random_projection.SparseRandomProjection"): ...


class Best(AdaptedReducer, wraps=SelectKBest, size="k"): ...


class Fisher(AdaptedReducer, wraps=LinearDiscriminantAnalysis): ...


class Curved(AdaptedReducer, wraps=KernelPCA(kernel="rbf")): ...


class Spectral(AdaptedEmbedding, wraps=SpectralEmbedding): ...


class Forest(AdaptedClassifier, wraps=ExtraTreesClassifier(3)): ...


class Absent(AdaptedReducer, wraps="dimlab_has_no_such_library.Thing"):
    install = "pip install thing"


@pytest.fixture
def registered(monkeypatch):
    for name, cls in {"sparse": Sparse, "curved": Curved, "absent": Absent}.items():
        monkeypatch.setitem(catalogue.entries("reducer"), name, catalogue.Entry(name, cls, "test"))


def config(**reducer):
    names = {"dataset": "wine", "preprocess": "none", "protocol": "auto", "classifier": "knn"}
    tree = {kind: {"name": name} for kind, name in names.items()}
    tree |= {"reducer": reducer, "dims": 2, "tune": "none", "search": {}, "seed": 5}
    effective, use = effective_config(tree), KeyUse([f"reducer.{key}" for key in reducer])
    use.record(tree, effective, [])
    use.check()
    return effective


def test_the_estimators_parameters_reach_it_through_clone_and_pickle():
    reducer = pickle.loads(pickle.dumps(clone(Sparse(3, density=0.9))))
    theirs = SparseRandomProjection(3, density=0.9, random_state=0)
    assert_allclose(reducer.fit_transform(X), theirs.fit_transform(X))


def test_the_estimators_parameters_are_config_keys(registered):
    reducer = make_components(config(name="sparse", density=0.5))["reducer"]
    assert (reducer.density, reducer.random_state) == (0.5, 5)
    assert config(name="sparse", density="auto") == config(name="sparse")
    with pytest.raises(dimlab.InputError, match=r"Did you mean 'reducer\.density'"):
        config(name="sparse", densty=0.5)


def test_an_estimators_kernel_is_its_own_parameter(registered):
    assert parameters_of(Curved)["kernel"].default == "rbf"
    assert make_components(config(name="curved", kernel="poly"))["reducer"].unfitted().kernel == "poly"


@pytest.mark.parametrize(
    ("settings", "message"), [({"density": 7}, "density"), ({"densty": 1}, "Did you mean")]
)
def test_a_wrong_setting_is_refused_before_any_work(settings, message):
    with pytest.raises(dimlab.InputError, match=message):
        dimlab.compare(X, y, Sparse(**settings))


def test_the_size_may_have_another_name():
    assert_array_equal(Best(3).fit_transform(X, y), SelectKBest(k=3).fit_transform(X, y))
    assert "k" not in Best().get_params()


def test_a_curve_ends_at_a_discriminants_limit():
    assert set(dimlab.compare(X, y, Fisher(), dims=[1, 5, 9], tune="none").scores.dim) == {1, 2}


def test_only_supervised_estimators_get_labels():
    assert [cls.supervised for cls in (Best, Fisher, Sparse, Curved)] == [True, True, False, False]
    given = [Spy(), make_pipeline(Spy(), PCA(2)), make_pipeline(StandardScaler(), SelectKBest(k=2))]
    assert set(dimlab.compare(X, y, given, cv=2).summary.status) == {"done"}


def test_an_estimator_given_to_compare_takes_its_seed():
    def scores(seed, **own):
        results = dimlab.compare(X, y, SparseRandomProjection(**own), dims=2, cv=5, seed=seed)
        return results.scores.accuracy.tolist()

    assert scores(1) == scores(1) == scores(2, random_state=1) != scores(2)


def test_an_estimator_without_transform_gets_a_map():
    reducer = Spectral(n_neighbors=20).fit(X)
    theirs = SpectralEmbedding(n_neighbors=20, random_state=0).fit_transform(X)
    assert_allclose(np.abs(reducer.transform(X)), np.abs(theirs), atol=1e-6)

    class Wrong(AdaptedReducer, wraps=SpectralEmbedding): ...

    with pytest.raises(dimlab.InputError, match="AdaptedEmbedding"):
        Wrong().fit(X)


def test_a_classifier_is_seeded_and_can_be_searched():
    search = GridSearchCV(Forest(), {"max_depth": [1, 4]}, cv=2).fit(X, np.array(list("abc"))[y])
    theirs = ExtraTreesClassifier(3, max_depth=4, random_state=0).fit(X, y)
    assert_array_equal(search.predict(-X), np.array(list("abc"))[theirs.predict(-X)])


def test_workers_give_the_same_scores():
    def scores(n_jobs):
        reducer = dimlab.make_reducer("ica", algorithm="deflation")
        return dimlab.compare(X, y, reducer, dims=3, cv=3, n_jobs=n_jobs).scores.accuracy

    assert_array_equal(scores(2), scores(1))


def test_a_missing_library_is_a_reason_to_skip(registered):
    summary = dimlab.compare(X, y, ["absent", "pca"], cv=2).summary
    assert summary.status.tolist() == ["skipped", "done"]
    assert "pip install thing" in summary.reason[0]
    with pytest.raises(dimlab.InputError, match="pip install thing"):
        config(name="absent", depth=3)


def test_a_listing_and_another_reducers_run_import_no_adapted_library(tmp_path):
    run = ["run", "dataset=wine", "dims=2", "tracking.enabled=false", f"output={tmp_path}"]
    code = f"import sys; from dimlab.cli.main import main; main(['list']); main({run}); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert (tmp_path / "summary.csv").exists()
    libraries = {"umap", "openTSNE", "sklearn.feature_selection", "sklearn.cross_decomposition"}
    assert not libraries & set(printed.splitlines()[-1].split())

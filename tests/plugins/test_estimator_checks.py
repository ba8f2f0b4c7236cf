import pytest
from sklearn.utils.estimator_checks import check_estimator

import dimlab
from dimlab.registry.catalogue import entries

pytestmark = pytest.mark.filterwarnings("ignore")


@pytest.mark.parametrize("name", entries("reducer"))
def test_reducer_passes_the_estimator_checks(name):
    check_estimator(dimlab.make_reducer(name))


@pytest.mark.parametrize("name", entries("classifier"))
def test_classifier_passes_the_estimator_checks(name):
    check_estimator(dimlab.make_classifier(name))

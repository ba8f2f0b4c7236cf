"""One suite, on every registered component."""

import pytest

import dimlab
from catalogue import REDUCERS
from dimlab.contract import reducers
from dimlab.contract.checks import estimator, run_check
from dimlab.registry.catalogue import entries


@pytest.mark.parametrize("check", reducers.CHECKS)
@pytest.mark.parametrize("name", REDUCERS)
def test_reducer(name, check):
    reducer = dimlab.make_reducer(name)
    if check in reducer.exempt:
        # An exemption that is not needed would hide a later fault.
        with pytest.raises((AssertionError, dimlab.NotApplicable)):
            run_check(reducers.CHECKS[check], reducer)
    else:
        run_check(reducers.CHECKS[check], reducer)


@pytest.mark.parametrize("name", entries("classifier"))
def test_classifier(name):
    run_check(estimator, dimlab.make_classifier(name))

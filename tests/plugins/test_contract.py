"""The contract of `dimlab check`, on every registered component."""

import pytest

from dimlab.contract.verdicts import CONTRACTS, examine_named
from dimlab.registry.catalogue import entries


@pytest.mark.parametrize(("kind", "name"), [(kind, name) for kind in CONTRACTS for name in entries(kind)])
def test_it_keeps_the_contract(kind, name):
    verdict = examine_named(kind, name)
    if verdict.skipped:
        pytest.skip(verdict.skipped)
    assert not verdict.failures, str(verdict)
    assert not verdict.needless, "An exemption that is not needed would hide a later fault."

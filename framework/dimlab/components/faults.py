"""The error for a component that gives what it must not."""

from dimlab.components.component import Component
from dimlab.errors import DimlabError


def fault(component: Component, what: str) -> DimlabError:
    """It fails the run, and names the component's plugin."""
    from dimlab.registry.catalogue import blame  # the catalogue is built on the components

    return DimlabError(f"{blame(component)} {what} Report it to its author.")

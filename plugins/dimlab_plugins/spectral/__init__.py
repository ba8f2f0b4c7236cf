"""Reducers from spectral clustering and graph cuts."""

from dimlab.authoring import Reducer, hookimpl


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {}

"""Reducers that keep distances or neighbourhoods."""

from dimlab.authoring import Reducer, hookimpl


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {}

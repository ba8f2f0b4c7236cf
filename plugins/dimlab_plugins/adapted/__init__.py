"""Other libraries' transformers, through the adapter."""

from dimlab.authoring import Reducer, hookimpl


@hookimpl
def dimlab_reducers() -> dict[str, type[Reducer]]:
    return {}

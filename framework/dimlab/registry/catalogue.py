"""Every component that a user can name, by kind."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import pluggy

from dimlab.components.adapters import Adapter
from dimlab.components.component import Component
from dimlab.components.parameters import REQUIRED, parameters_of
from dimlab.errors import InputError, unknown
from dimlab.fitting.preprocess import PREPROCESSORS
from dimlab.registry import hookspecs
from dimlab.splits.automatic import PROTOCOLS

PLUGIN_KINDS = ("dataset", "reducer", "kernel", "classifier")
_CORE_KINDS: dict[str, Mapping[str, type[Component]]] = {"preprocess": PREPROCESSORS, "protocol": PROTOCOLS}
KINDS = (*PLUGIN_KINDS, *_CORE_KINDS)


@dataclass(frozen=True)
class Entry:
    name: str
    cls: type[Component]
    plugin: str


@cache
def _manager() -> pluggy.PluginManager:
    manager = pluggy.PluginManager(hookspecs.PROJECT)
    manager.add_hookspecs(hookspecs)
    manager.load_setuptools_entrypoints(hookspecs.PROJECT)
    manager.check_pending()
    return manager


@cache
def entries(kind: str) -> Mapping[str, Entry]:
    """The components of one of `KINDS`, by name."""
    if kind in _CORE_KINDS:
        return {name: Entry(name, cls, "core") for name, cls in _CORE_KINDS[kind].items()}
    hook = getattr(_manager().hook, f"dimlab_{kind}s")
    return {
        name: Entry(name, cls, implementation.plugin_name)
        for implementation in hook.get_hookimpls()
        for name, cls in implementation.function().items()
    }


def lookup(kind: str, name: str) -> Entry:
    if name not in entries(kind):
        raise unknown(kind, name, entries(kind))
    return entries(kind)[name]


def make(kind: str, name: str, /, **settings: Any) -> Any:
    """The named component, with its settings checked."""
    cls = lookup(kind, name).cls
    parameters = parameters_of(cls, importing=True)
    for key, value in settings.items():
        if key not in parameters:
            raise unknown_setting(f"parameter of {kind} {name}:", key, parameters, [cls])
        parameters[key].check(value, f"{kind} {name}")
    for key, parameter in parameters.items():
        if parameter.default is REQUIRED and key not in settings:
            raise InputError(f"{kind} {name} needs a value for {kind}.{key}.")
    component = cls(**settings)
    component.validate()
    return component


def unavailable(cls: type[Component]) -> str:
    """Why a component cannot run here, or nothing if it can."""
    return cls.unavailable() if issubclass(cls, Adapter) else ""


def unknown_setting(
    what: str, key: str, known: Iterable[str], owners: Iterable[type[Component]]
) -> InputError:
    """`unknown`, with a word on the libraries whose parameters cannot be known."""
    return InputError(" ".join([str(unknown(what, key, known)), *filter(None, map(unavailable, owners))]))


def name_of(kind: str, component: Component) -> str:
    """The registered name of a component, else the name of its class."""
    registered = (name for name, entry in entries(kind).items() if entry.cls is type(component))
    return next(registered, type(getattr(component, "estimator", component)).__name__)

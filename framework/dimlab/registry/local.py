"""Plugins that are not installed: a `.py` file, or a class from a notebook."""

import hashlib
import inspect
import linecache
import sys
from os.path import basename
from types import ModuleType
from typing import Any

from dimlab.errors import InputError
from dimlab.registry.plugin import BASES, Plugin, Source, default_name, kind_of, missing_methods

SESSION = "session"
_DERIVE = f"Derive a class from {', '.join(base.__name__ for base in BASES.values())} or their like."
_loading: list[Plugin] = []


def file_plugin(path: str, code: bytes, label: str) -> Plugin:
    """Run `code`, not the file: a worker may not see that, and it may have been edited since."""
    digest = f"sha256:{hashlib.sha256(code).hexdigest()}"
    plugin = Plugin(label, Source(label, digest, installed=False))
    # The same in every process, so that pickle finds the classes by name.
    module = ModuleType(f"dimlab_local_{plugin.source.prefix}_{digest[-12:]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    linecache.cache[path] = len(code), None, code.decode(errors="replace").splitlines(True), path
    _loading.append(plugin)
    with plugin.guarded("failed to import"):
        exec(compile(code, path, "exec", dont_inherit=True), vars(module))
    _loading.pop()
    if plugin.problems:
        plugin.offers.clear()
    elif not plugin.call_hooks(module):
        _offer_classes(plugin, module)
    if not (plugin.offers or plugin.problems):
        plugin.problems.append(f"The plugin {basename(path)} has no component. {_DERIVE}")
    return plugin


def _offer_classes(plugin: Plugin, module: ModuleType) -> None:
    own = [cls for cls in vars(module).values() if kind_of(cls) and cls.__module__ == module.__name__]
    for cls in dict.fromkeys(own):
        is_base = missing_methods(cls) and any(cls in other.__mro__[1:] for other in own)
        if not (is_base or cls.__name__.startswith("_") or cls in plugin.offers.values()):
            with plugin.guarded(f"cannot offer {cls.__name__}"):
                plugin.offer(str(kind_of(cls)), default_name(cls), cls)


def class_plugin(cls: Any, name: str, version: str) -> Plugin | None:
    """A plugin of this one class, unless the class joins the file that is being loaded."""
    if (kind := kind_of(cls)) is None:
        raise InputError(f"{cls!r} cannot be registered, as it is no component class. {_DERIVE}")
    plugin = _loading[-1] if _loading else Plugin(SESSION, Source(SESSION, version, installed=False))
    plugin.offer(kind, name or default_name(cls), cls)
    # A worker has none of the notebook's names, so annotations that are text are resolved here.
    for base in (base for base in cls.__mro__ if base.__module__ == "__main__"):
        base.__annotations__ = inspect.get_annotations(base, eval_str=True)
    return None if _loading else plugin

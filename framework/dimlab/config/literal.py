"""Paths as people type them. Hydra's grammar would split them at commas and refuse most alphabets."""

import os
import re

from hydra.core.override_parser.types import Quote, QuotedString

_ALWAYS_TEXT = ("output", "tracking.uri", "tracking.experiment")


def protect_text(override: str) -> str:
    """The same override, with its value quoted if it is a path or a name and not Hydra syntax."""
    prefixed_key, equals, value = override.partition("=")
    key = prefixed_key.lstrip("+")
    if not equals or value == "null" or re.fullmatch(r"'.*'|\".*\"", value):
        return override
    if key in _ALWAYS_TEXT:
        return f"{prefixed_key}={_quoted(os.path.expanduser(value) if key == 'output' else value)}"

    is_path_key = key.endswith("path") and key != "hydra.searchpath"
    # A folder that happens to be called `1` or `pca` must not change what `seed=1` or `reducer=pca` means.
    could_be_path = is_path_key or ("." in key and not re.fullmatch(r"[\w.,+-]*", value, re.ASCII))
    if could_be_path and _exists(value):
        return f"{prefixed_key}={literal(value)}"
    if is_path_key and not re.search(r"\$\{|^\w+\(.*\)$|^['\"\[]", value):
        # Several files are a sweep. Anything else stays whole, for its reader to say that it is missing.
        parts = value.split(",")
        return f"{prefixed_key}={','.join(map(literal, parts if any(map(_exists, parts)) else [value]))}"
    return override


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))


def literal(path: str) -> str:
    """A path as the value of an override, with nothing in it taken for syntax."""
    return _quoted(os.path.expanduser(path).replace("${", r"\${"))


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()

"""Paths as people type them. Hydra's grammar would split them at commas and refuse most alphabets."""

import os
import re
from collections.abc import Callable

from hydra.core.override_parser.types import Quote, QuotedString

_ALWAYS_TEXT = ("cluster", "output", "tracking.uri", "tracking.experiment")
_NAME_OR_PATH = ("dataset.label", "dataset.test_label", "dataset.features", "dataset.groups")
_PLAIN = re.compile(r"[\w.,+-]*", re.ASCII)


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
    is_name = key in _NAME_OR_PATH
    is_plain = _PLAIN.fullmatch(value)
    could_be_path = is_path_key or ("." in key and not is_plain) or (is_name and "." in value)
    if could_be_path and _exists(value):
        return f"{prefixed_key}={literal(value)}"
    if is_path_key or (is_name and not is_plain):
        # Several files are a sweep. Anything else stays whole, for its reader to say that it is missing.
        parts = _files(value)
        if any(map(_exists, parts)):
            return f"{prefixed_key}={','.join(map(literal, parts))}"
        if not re.search(r"\$\{|^(choice|range|glob|sort|shuffle)\(.*\)$|^['\"]|^\[.*\]$", value):
            return f"{prefixed_key}={literal(value)}"
    return override


def path_list(value: str) -> list[str]:
    """The paths in `[a,b]`, with or without the brackets, quotes and spaces."""
    if _exists(_unquoted(value)):
        return [_unquoted(value)]
    inner = value[1:-1] if value.startswith("[") and value.endswith("]") else value
    return [] if value == "null" else list(filter(None, map(_unquoted, _files(inner, _unquoted))))


def _unquoted(path: str) -> str:
    return path if _exists(path) else re.sub(r"^(['\"])(.*)\1$", r"\2", path.strip())


def _files(value: str, clean: Callable[[str], str] = str) -> list[str]:
    """Split at the commas that are not part of an existing path."""
    pieces, files = value.split(","), []
    while pieces:
        length = next((n for n in range(len(pieces), 1, -1) if _exists(clean(",".join(pieces[:n])))), 1)
        files.append(",".join(pieces[:length]))
        del pieces[:length]
    return files


def _exists(path: str) -> bool:
    return os.path.exists(os.path.expanduser(path))


def literal(path: str) -> str:
    """A path as the value of an override, with nothing in it taken for syntax."""
    return _quoted(os.path.expanduser(path).replace("${", r"\${"))


def _quoted(text: str) -> str:
    return QuotedString(text, Quote.single).with_quotes()

"""Keeps users' text as text, wherever it is shown."""

import re
from typing import Any

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)


def printable(text: str, limit: int | None = None) -> str:
    """One line that cannot steer a terminal. Past `limit`, its middle goes: labels differ at their ends."""
    line = "".join(c if c.isprintable() else repr(c)[1:-1] for c in " ".join(text.split()))
    if limit is None or len(line) <= limit:
        return line
    kept = (limit - 3) // 2
    return f"{line[:kept]}...{line[-kept:]}"


def cell(value: Any) -> Any:
    """A value that no spreadsheet will run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value):
        return f"'{value}"
    return value

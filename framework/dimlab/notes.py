"""Remarks about a fit: a warning for a Python caller, a note in the summary for a sweep."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from dimlab.errors import DimlabWarning

_collected: ContextVar[list[str] | None] = ContextVar("notes", default=None)


def note(message: str) -> None:
    """Tell the user something about the fit in progress."""
    notes = _collected.get()
    if notes is None:
        warnings.warn(message, DimlabWarning, stacklevel=2)
    elif message not in notes:
        notes.append(message)


@contextmanager
def collect_notes() -> Iterator[list[str]]:
    """Gather the notes made inside the block, in place of warning."""
    notes: list[str] = []
    token = _collected.set(notes)
    try:
        yield notes
    finally:
        _collected.reset(token)

"""The public names under which model files store fitted maps and rules."""

from typing import Any

DECLARED: dict[str, Any] = {}


class Kinded:
    """`class Centred(Features, kind="centred")` makes the kind and its fields part of the model format.

    Neither may change afterwards, but fields with defaults may be added. A subclass inherits no kind.
    """

    def __init_subclass__(cls, kind: str | None = None) -> None:
        super().__init_subclass__()
        if kind is not None:
            DECLARED.setdefault(kind, cls)

"""What every contender is asked for."""

from dataclasses import dataclass

RIDGE = 0.1
SMACOF_STEPS = 30


@dataclass(frozen=True)
class Task:
    rows: int
    features: int
    d: int  # dimensions
    k: int  # neighbours
    gamma: float  # in exp(-gamma distance^2)

    @property
    def small(self):
        """Whether a full solver of rows by rows is worth a try. On more, it loses and takes minutes."""
        return self.rows <= 2000

    @property
    def narrow(self):
        """The same for a matrix of features by features."""
        return self.features <= 2000

"""What a linear method spreads out and what it keeps together, and the solver for both."""

from dataclasses import dataclass

from dimlab.numerics.eigen import Eigenpairs, top_eigen
from dimlab.numerics.rows import Array
from dimlab.numerics.span import Span


@dataclass(frozen=True, eq=False)
class Objective:
    """Maximise w' spread w over orthonormal axes."""

    spread: Array

    def solve(self, train: Span, count: int) -> Eigenpairs:
        return top_eigen(self.spread, count)

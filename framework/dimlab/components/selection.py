"""The base of reducers that choose among other reducers."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from dimlab.components.reducer import Reducer
from dimlab.numerics.embedding import Embedding
from dimlab.numerics.rows import TrainingSet


class Selection(Reducer):
    """A sweep chooses among its `candidates` for the classifier in use. On its own it chooses for 1-NN."""

    supervised: ClassVar[bool] = True
    sliceable: ClassVar[bool] = False

    @abstractmethod
    def candidates(self) -> Sequence[Reducer]:
        """Of those that do equally well, the first wins."""

    def embed(self, train: TrainingSet, count: int) -> Embedding:
        from dimlab.fitting.choice import best_embedding  # the engine is built on reducers

        return best_embedding(self.candidates(), train, count)

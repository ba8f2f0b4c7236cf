"""Everything that a plugin builds on. The built-in plugins use nothing else."""

from dimlab.components.classifier import Classifier, Rule
from dimlab.components.dataset import Data, Dataset
from dimlab.components.kernel import Kernel
from dimlab.components.linear import KernelForm, LinearEmbedding
from dimlab.components.parameters import Bounds, Count, Fraction, NonNegative, Positive, Seed
from dimlab.components.reducer import Reducer
from dimlab.errors import InputError, NotApplicable
from dimlab.notes import note
from dimlab.numerics.distances import (
    centred_products,
    inner_products,
    mean_row,
    median_squared_distance,
    squared_distances,
    squared_lengths,
)
from dimlab.numerics.eigen import Eigenpairs, top_eigen
from dimlab.numerics.embedding import Embedding
from dimlab.numerics.fisher import fisher_axes
from dimlab.numerics.maps import Centred, Features, KernelValues, Map, Unchanged, mix
from dimlab.numerics.nearest import nearest_by_dimension
from dimlab.numerics.objective import Objective
from dimlab.numerics.rows import Array, Rows, TrainingSet, blocks
from dimlab.numerics.scatters import between_scatter, class_means, total_scatter, within_scatter
from dimlab.numerics.sharing import shared
from dimlab.numerics.span import (
    Span,
    axes_for_share,
    column_variances,
    kernel_column_span,
    linear_span,
    standardising,
)
from dimlab.registry.hookspecs import hookimpl

__all__ = [
    "Array",
    "Bounds",
    "Centred",
    "Classifier",
    "Count",
    "Data",
    "Dataset",
    "Eigenpairs",
    "Embedding",
    "Features",
    "Fraction",
    "InputError",
    "Kernel",
    "KernelForm",
    "KernelValues",
    "LinearEmbedding",
    "Map",
    "NonNegative",
    "NotApplicable",
    "Objective",
    "Positive",
    "Reducer",
    "Rows",
    "Rule",
    "Seed",
    "Span",
    "TrainingSet",
    "Unchanged",
    "axes_for_share",
    "between_scatter",
    "blocks",
    "centred_products",
    "class_means",
    "column_variances",
    "fisher_axes",
    "hookimpl",
    "inner_products",
    "kernel_column_span",
    "linear_span",
    "mean_row",
    "median_squared_distance",
    "mix",
    "nearest_by_dimension",
    "note",
    "shared",
    "squared_distances",
    "squared_lengths",
    "standardising",
    "top_eigen",
    "total_scatter",
    "within_scatter",
]

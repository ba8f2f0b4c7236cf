"""Everything that a plugin builds on. The built-in plugins use nothing else."""

from dimlab.components.classifier import Classifier, Rule
from dimlab.components.dataset import Data, Dataset
from dimlab.components.direct import DirectEmbedding
from dimlab.components.kernel import Kernel
from dimlab.components.linear import KernelForm, LinearEmbedding
from dimlab.components.parameters import Bounds, Count, Fraction, NonNegative, Positive, Seed
from dimlab.components.reducer import Reducer
from dimlab.errors import InputError, NotApplicable
from dimlab.notes import note
from dimlab.numerics.anchors import anchored
from dimlab.numerics.class_graphs import (
    class_members,
    closest_other_class_pairs,
    other_class_neighbours,
    same_class_neighbours,
)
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
from dimlab.numerics.graphs import (
    Graph,
    bridged,
    bridges,
    degrees,
    edge_lengths,
    edges,
    from_edges,
    heat_weights,
    laplacian,
    neighbour_graph,
    reweighted,
    undirected,
)
from dimlab.numerics.maps import Centred, Features, KernelValues, Map, Unchanged, mix
from dimlab.numerics.memory import require_square
from dimlab.numerics.nearest import nearest_by_dimension
from dimlab.numerics.neighbours import Neighbours, nearest_training_rows, neighbours
from dimlab.numerics.objective import Objective
from dimlab.numerics.rows import EPS, Array, Rows, TrainingSet, blocks, unit_length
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
    "EPS",
    "Array",
    "Bounds",
    "Centred",
    "Classifier",
    "Count",
    "Data",
    "Dataset",
    "DirectEmbedding",
    "Eigenpairs",
    "Embedding",
    "Features",
    "Fraction",
    "Graph",
    "InputError",
    "Kernel",
    "KernelForm",
    "KernelValues",
    "LinearEmbedding",
    "Map",
    "Neighbours",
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
    "anchored",
    "axes_for_share",
    "between_scatter",
    "blocks",
    "bridged",
    "bridges",
    "centred_products",
    "class_means",
    "class_members",
    "closest_other_class_pairs",
    "column_variances",
    "degrees",
    "edge_lengths",
    "edges",
    "fisher_axes",
    "from_edges",
    "heat_weights",
    "hookimpl",
    "inner_products",
    "kernel_column_span",
    "laplacian",
    "linear_span",
    "mean_row",
    "median_squared_distance",
    "mix",
    "nearest_by_dimension",
    "nearest_training_rows",
    "neighbour_graph",
    "neighbours",
    "note",
    "other_class_neighbours",
    "require_square",
    "reweighted",
    "same_class_neighbours",
    "shared",
    "squared_distances",
    "squared_lengths",
    "standardising",
    "top_eigen",
    "total_scatter",
    "undirected",
    "unit_length",
    "within_scatter",
]

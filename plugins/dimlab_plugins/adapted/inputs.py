"""Rows in a form that keeps units, origin and rounding out of another library's fit."""

import numpy as np

from dimlab.authoring import (
    Array,
    Centred,
    Embedding,
    Map,
    NotApplicable,
    TrainingSet,
    column_variances,
    linear_span,
    mean_row,
    mix,
)


def varying_columns(train: TrainingSet) -> Array:
    columns = np.flatnonzero(column_variances(train))
    if not len(columns):
        raise NotApplicable("Every training row is the same, so there is nothing to reduce. Check the data.")
    return columns


def principal_coordinates(train: TrainingSet, count: int) -> Embedding:
    """The rows on at most `count` principal axes, scaled to a total variance of 1."""
    axes = linear_span(train).embedding().settled(train, count)
    scales = np.full(axes.size, axes.coordinates.var(axis=0).sum() ** -0.5)
    return Embedding(axes.coordinates * scales, mix(axes.map, scales))


def projection(train: TrainingSet, weights: Array, columns: Array | slice = slice(None)) -> Embedding:
    """The centred rows' `columns` times `weights`."""
    padded = np.zeros((train.n_features, weights.shape[1]))
    padded[columns] = weights
    map = Map(Centred(mean_row(train)), padded)
    return Embedding(map(train), map)


def steadied(X: Array) -> Array:
    """Values near 1 without their last digits, which a long descent would blow up into another answer."""
    return np.asarray(np.round(X * 2**20) / 2**20)

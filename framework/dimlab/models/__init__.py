"""Fitted pipelines that recognise new inputs, and their files."""

from dimlab.models.file import read_model
from dimlab.models.fitting import fit_pipeline, fit_run
from dimlab.models.model import Model

__all__ = ["Model", "fit_pipeline", "fit_run", "read_model"]

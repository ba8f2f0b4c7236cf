"""Fitting and scoring pipelines on splits."""

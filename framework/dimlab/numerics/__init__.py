"""The mathematics that reducers share. Nothing here knows of Hydra or MLflow."""

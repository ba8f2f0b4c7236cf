"""The peer of `dimlab run`: Hydra, scikit-learn and MLflow as usually combined, with a job a grid point."""

from dataclasses import dataclass

import hydra
import mlflow
import numpy as np
from hydra.core.config_store import ConfigStore
from sklearn.decomposition import KernelPCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline


@dataclass
class Config:
    gamma: float = 1.0
    dim: int = 1


def job(config: Config) -> None:
    study = np.load("study.npz")
    model = make_pipeline(KernelPCA(config.dim, kernel="rbf", gamma=config.gamma), KNeighborsClassifier(1))
    splits = zip(study["train"], study["test"], strict=True)
    accuracy = cross_val_score(model, study["X"], study["y"], cv=splits).mean()
    mlflow.set_tracking_uri("sqlite:///mlflow.db")
    with mlflow.start_run():
        mlflow.log_params({"gamma": config.gamma, "dim": config.dim})
        mlflow.log_metric("accuracy", accuracy)


if __name__ == "__main__":
    ConfigStore.instance().store("config", Config)
    # Workers that create one SQLite store at once crash, so it is created here.
    mlflow.MlflowClient("sqlite:///mlflow.db").search_experiments()
    hydra.main(config_name="config", version_base="1.3")(job)()

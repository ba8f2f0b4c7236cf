"""Which store and experiment runs go to. Light: importing this does not import MLflow."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Tracking:
    """
    uri: an MLflow tracking URI; by default MLFLOW_TRACKING_URI, else `sqlite:///mlflow.db`.
    experiment: the experiment's name; by default the data set's name.
    """

    uri: str | None = field(default=None, repr=False)  # it may hold a password
    experiment: str | None = None

    def experiment_for(self, dataset: object) -> str:
        return self.experiment or str(dataset)

"""joblib's Dask backend, mended for lost workers. Importing this imports Dask."""

from concurrent.futures import Future
from typing import Any

from joblib._dask import DaskDistributedBackend


class Backend(DaskDistributedBackend):  # type: ignore[misc]
    def submit(self, func: Any, callback: Any = None) -> Any:
        """joblib tells nobody of Dask's own errors, such as `KilledWorker`, and would wait for ever."""

        def pass_on(done: Future[Any]) -> None:
            if error := done.exception():
                callback(error)

        future = super().submit(func, callback)
        future.add_done_callback(pass_on)
        return future

    def effective_n_jobs(self, n_jobs: int) -> int:
        """With one job, joblib would compute in the caller's process."""
        return max(2, int(super().effective_n_jobs(n_jobs)))

    def withdraw(self) -> None:
        """Cancel the unfinished tasks, which joblib merely forgets."""
        self.client.cancel([*self._results, *self.data_futures.values()])

"""Running on Dask's workers, which take over from one that dies."""

import logging
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from dask.system import CPU_COUNT
from distributed import Client, KilledWorker, LocalCluster, as_completed

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.training.sweep.run import train_and_evaluate

CONNECT_SECONDS = 10


@contextmanager
def connect(scheduler: str | None, *, workers: int | None, runs: int) -> Iterator[Client]:
    """Join a scheduler, or else start workers here, by default one for each core."""
    if not scheduler:
        with (
            LocalCluster(
                n_workers=min(workers or CPU_COUNT, runs),
                threads_per_worker=1,
                host="127.0.0.1",
                dashboard_address="127.0.0.1:0",
                silence_logs=logging.CRITICAL,
            ) as cluster,
            Client(cluster) as client,
        ):
            yield client
        return
    try:
        client = Client(scheduler, timeout=CONNECT_SECONDS)
    except (OSError, ValueError):
        raise SctrnnError(
            f"no Dask scheduler answers at {scheduler}. Start one with 'dask scheduler', and give "
            "the address that it prints."
        ) from None
    with client:
        yield client


def run_all(
    client: Client, demonstrations: Sequence[Demonstration], runs: Sequence[Mapping[str, Any]]
) -> Iterator[tuple[Mapping[str, Any], dict[str, Any]]]:
    """Yield the settings and the outcome of each run as it ends.

    Dask blames a worker's death on every run that was waiting there too. So each run that it gives
    up is tried again alone, and only one that kills its workers then has failed.
    """
    suspects = []
    for settings, outcome in _run_together(client, demonstrations, runs):
        if outcome is None:
            suspects.append(settings)
        else:
            yield settings, outcome
    for suspect in suspects:
        ((settings, outcome),) = _run_together(client, demonstrations, [suspect])
        died = {"error": "Every worker that took it died, perhaps for lack of memory."}
        yield settings, outcome or died


def _run_together(
    client: Client, demonstrations: Sequence[Demonstration], runs: Sequence[Mapping[str, Any]]
) -> Iterator[tuple[Mapping[str, Any], dict[str, Any] | None]]:
    # Unlike scattered data, the result of a task is made again if its worker dies.
    data = client.submit(pickle.loads, pickle.dumps(demonstrations), pure=False)
    pending = {
        client.submit(train_and_evaluate, data, settings, pure=False, priority=-order): settings
        for order, settings in enumerate(runs)
    }
    for future in as_completed(pending):
        try:
            outcome = future.result()
        except KilledWorker:
            outcome = None
        except Exception as error:
            raise SctrnnError(
                f"the cluster failed ({type(error).__name__}: {error}). Check that it is up and "
                "has this version of sctrnn_ros, then repeat the command to do what is missing."
            ) from None
        yield pending[future], outcome

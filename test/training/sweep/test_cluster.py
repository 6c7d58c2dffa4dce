import os

import dask

from sctrnn_ros.training.sweep import cluster


def test_only_the_run_that_kills_its_worker_is_blamed(monkeypatch):
    def run(_, settings):
        return os._exit(1) if settings["kills"] else {"passed": True}

    monkeypatch.setattr(cluster, "train_and_evaluate", run)
    runs = [{"kills": seed == 0, "seed": seed} for seed in range(3)]
    impatient = dask.config.set({"distributed.scheduler.allowed-failures": 0})
    with impatient, cluster.connect(None, workers=1, runs=3) as client:
        outcomes = {x["seed"]: list(outcome) for x, outcome in cluster.run_all(client, [], runs)}
    assert outcomes == {0: ["error"], 1: ["passed"], 2: ["passed"]}

"""A process for each core, for benchmarks that time nothing."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor


def worker_pool() -> ProcessPoolExecutor:
    """Return a pool whose processes each keep to one thread of BLAS."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    cores = len(os.sched_getaffinity(0))
    return ProcessPoolExecutor(cores, mp_context=multiprocessing.get_context("spawn"))

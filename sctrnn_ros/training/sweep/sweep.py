"""From data and a grid to a table with a row for each run."""

from collections.abc import Sequence
from pathlib import Path

from tqdm import tqdm

from sctrnn_ros.data.agreement import find_copies
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.labels import label_for, sources_by_label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.sources import Paths
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.training.sweep.cluster import connect, run_all
from sctrnn_ros.training.sweep.grid import Grid, combinations
from sctrnn_ros.training.sweep.results import Results, Row
from sctrnn_ros.training.task import validated


def read_for(
    grid: Grid, paths: Paths, *, topics: Sequence[str] | None, skill: str | None
) -> list[Demonstration]:
    """Read what any run needs. Copies go, since one could be held out and its original learned."""
    valid, errors = [], []
    for settings in combinations(grid):
        try:
            valid.append(validated(settings))
        except SctrnnError as error:
            errors.append(error)
    if not valid:
        raise errors[0]
    only = valid[0].joints if len(grid.get("joints", ())) == 1 else None
    sources = sources_by_label(paths)
    if len(sources) > 1 and not skill:
        raise SctrnnError(f"the data holds several skills. Add --skill: {', '.join(sources)}.")
    label = label_for(skill or "", sources)
    found = read_demonstrations(
        sources[label], channels=only, topics=topics, kinds=valid[0].kinds, skill=label
    )
    copies = find_copies(found)
    if len(found) - len(copies) < 2:
        raise SctrnnError("a sweep tests on held-out demonstrations. Give two or more.")
    return [each for index, each in enumerate(found) if index not in copies]


def sweep(
    demonstrations: Sequence[Demonstration],
    grid: Grid,
    out: Path,
    *,
    scheduler: str | None = None,
    workers: int | None = None,
) -> tuple[list[Row], int]:
    """Do the runs that the table `out` lacks. Return the grid's rows, and how many are new."""
    results = Results(out, demonstrations)
    runs = list({results.key(each): each for each in combinations(grid)}.values())
    if missing := [each for each in runs if not results.get(each)]:
        with connect(scheduler, workers=workers, runs=len(missing)) as client:
            ended = run_all(client, demonstrations, missing)
            for settings, outcome in tqdm(ended, "Runs", len(missing), unit="run", disable=None):
                results.add(settings, outcome)
    return [{**(results.get(each) or {}), **each} for each in runs], len(missing)

"""`sctrnn inspect`: show what recordings hold, and which is the odd one; or a model's skills."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from sctrnn_ros.cli.arguments import add_reading, reading_options
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import MODEL, is_a

if TYPE_CHECKING:
    from sctrnn_ros.data.demonstration import Demonstration


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    parser.add_argument(
        "data", type=Path, nargs="+", metavar="DATA", help="recordings, folders or a model"
    )
    add_reading(parser)


def run(args: Namespace) -> None:
    """Print the tables and remarks. Fail, after that, only if a recording cannot be read."""
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.data.survey import survey
    from sctrnn_ros.report.survey_tables import tables

    models = [path for path in args.data if path.suffix == ".safetensors" or is_a(path, MODEL)]
    for path in models:
        from sctrnn_ros.cli.model_summary import print_model

        print_model(path)
    if not (data := [path for path in args.data if path not in models]):
        return
    found = survey(data, **reading_options(args))
    for table in tables(found):
        print_table(*table)
    if found.at_rest:
        print(f"At rest throughout: {', '.join(found.at_rest)}.")
    for remark in found.remarks:
        print(remark)
    for demonstrations in found.skills:
        for source, why in _odd_ones(demonstrations, args.config).items():
            print(f"{source} is unlike the rest: {why}.")
    for cause in found.unreadable[1:]:
        print(cause)
    if found.unreadable:
        raise SctrnnError(found.unreadable[0])


def _odd_ones(demonstrations: list[Demonstration], config: Path | None) -> dict[str, str]:
    """Return how each odd demonstration of a skill differs: as training sees it, if it can.

    Plain traits such as a joint's range count only where nothing is sensed. Elsewhere they would
    blame a demonstration for where its objects lay.
    """
    if len(demonstrations) < 3:
        return {}
    from sctrnn_ros.data.formats.yaml_file import read_yaml
    from sctrnn_ros.data.outliers import unlike_the_rest
    from sctrnn_ros.data.recording import object_channels
    from sctrnn_ros.evaluation.causes import find_strays
    from sctrnn_ros.motion.alignment import align
    from sctrnn_ros.training.reading import prepare
    from sctrnn_ros.training.settings import Settings
    from sctrnn_ros.training.task import choose_settings

    given = read_yaml(config, Settings).model_dump(exclude_unset=True) if config else {}
    first = demonstrations[0]
    if "sensed" not in first.setup:
        objects = object_channels(first.channels)
        if len(objects) < len(first.channels):
            given.setdefault("sensed", [name for name in first.channels if name in objects])
    is_sensing = given.get("sensed") or first.setup.get("sensed")
    odd = {} if is_sensing else unlike_the_rest(demonstrations)
    most_steps = 100_000 if is_sensing else 10_000  # Aligning takes a second for every 5,000.
    if sum(len(each.values) for each in demonstrations) < most_steps:
        with suppress(SctrnnError):  # Training would refuse them, and will say why.
            motions = prepare(demonstrations, choose_settings(demonstrations, given))
            for index, why in find_strays(align(motions)).items():
                odd[demonstrations[index].source] = why
    return odd

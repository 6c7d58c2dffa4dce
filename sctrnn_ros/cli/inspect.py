"""`sctrnn inspect`: show what recordings hold, and which is the odd one; or a model's skills."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_reading, reading_options
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import MODEL, is_a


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
    for remark in (*found.remarks, *found.unreadable[1:]):
        print(remark)
    if found.unreadable:
        raise SctrnnError(found.unreadable[0])

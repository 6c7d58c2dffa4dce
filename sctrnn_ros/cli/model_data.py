"""Reading demonstrations as a model knows them."""

from argparse import Namespace

from sctrnn_ros.cli.tables import print_notes
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.labels import label_for, sources_by_label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.training.correction import split_corrections


def read_for(model: Model, args: Namespace) -> tuple[list[Demonstration], list[Demonstration]]:
    """Return the demonstrations of a model's skill in `args.data`, and the corrections apart."""
    sources = sources_by_label(args.data)
    label = label_for(model.skill, sources)
    found = read_demonstrations(
        sources[label],
        skill=label,
        channels=model.channels,
        rate=model.rate,
        topics=args.topic,
        kinds=model.kinds,
        sensed=model.sensed,
    )
    demonstrations, corrections = split_corrections(found)
    if not demonstrations:
        raise SctrnnError(f"{corrections[0].source} is a correction. Give whole demonstrations.")
    print_notes(demonstrations)
    return demonstrations, corrections

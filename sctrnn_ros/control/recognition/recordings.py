"""Reading motions to be recognised. Unlike those to be learned, they need not be alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from sctrnn_ros.control.recognition.recogniser import Recognition
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.falls import before_fall
from sctrnn_ros.data.reader import read_recordings
from sctrnn_ros.data.selection import make_alike
from sctrnn_ros.data.sources import Paths, find_sources
from sctrnn_ros.motion.motion import USUAL_RATE
from sctrnn_ros.network.model import Model


def read_motions(
    paths: Paths, skills: Mapping[str, Model], *, topics: Sequence[str] | None = None
) -> list[Demonstration]:
    """Read each on its own, with those of the skills' channels that it has."""
    wanted = {name for model in skills.values() for name in model.channels}
    kinds = {name: kind for model in skills.values() for name, kind in model.kinds.items()}
    rate = max(USUAL_RATE, *(model.rate or 0 for model in skills.values()))
    motions = []
    for source in find_sources(paths):
        for each in read_recordings(source, topics=topics):
            tracks = {name: track for name, track in each.tracks.items() if name in wanted}
            known = {name: kinds.get(name, "linear") for name in tracks}
            known = {name: known[name] for name in (*kinds, *known) if name in known}
            chosen = replace(each, tracks=tracks or each.tracks)
            motions += make_alike([chosen], rate=None, max_rate=rate, kinds=known)
    return motions


def outcome(steps: Sequence[Recognition], motion: Demonstration) -> Recognition:
    """Return the last recognition, unless the limp arm was let go after a skill that was sure."""
    before = steps[before_fall(motion.values, motion.rate or USUAL_RATE) - 1]
    return before if before.is_sure and not steps[-1].skill else steps[-1]

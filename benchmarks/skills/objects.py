"""Whether a skill is recognised wherever its objects are, and from wherever the arm sets off.

python -m benchmarks.skills.objects
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.objects.arms import DeskArms
from benchmarks.objects.picking import Pick
from benchmarks.objects.timing import Handover, Stirring
from benchmarks.objects.world import World
from sctrnn_ros.control.recognition.recogniser import Recogniser, Recognition
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.skills import Skills

WORLDS: dict[str, type[World]] = {"pick": Pick, "stir": Stirring, "handover": Handover}
SHARES = (0.2, 0.3, 0.5, 1.0)


def learn(seed: int) -> Skills:
    """Return a skill for each world. Recognition needs no trained network."""
    models = {name: make(seed=seed).train(epochs=1, threads=1) for name, make in WORLDS.items()}
    return Skills(replace(model, skill=name) for name, model in models.items())


def shown_anywhere(kind: type[World], rng: np.random.Generator) -> Demonstration:
    """Return the teacher's motion with the objects anywhere in reach, from a start 10 cm about."""

    class Anywhere(kind):  # type: ignore[valid-type, misc]
        def lay(self, taught: int | None) -> None:
            super().lay(None)

    arm = DeskArms()
    arm.home = arm.home + rng.uniform((-0.02, -0.1, -0.02, 0, 0), (0.1, 0.1, 0.02, 0, 0))
    return Anywhere(arm, seed=int(rng.integers(2**31))).demonstrate(0)


def with_objects(motion: Demonstration, scene: dict[str, float]) -> Demonstration:
    """Return a motion with some objects at rest beside it. Its own stay as they are."""
    added = {name: value for name, value in scene.items() if name not in motion.channels}
    values = np.hstack([motion.values, np.tile([*added.values()], (len(motion.values), 1))])
    return replace(motion, channels=(*motion.channels, *added), values=values, unseen=None)


def trials(skills: Skills, rng: np.random.Generator) -> Iterator[tuple[str, list[bool]]]:
    """Show each skill once, among the others' objects. Yield whether each measure holds."""
    motions = {name: shown_anywhere(kind, rng) for name, kind in WORLDS.items()}
    scene: dict[str, float] = {}
    for name, motion in motions.items():
        row = motion.values[-1 if name == "handover" else 0]  # The palm is held out.
        scene |= dict(zip(motion.channels, row, strict=True))
    for name, motion in motions.items():
        shown = with_objects(motion, scene)
        steps = Recogniser(skills).follow(shown)
        others = Recogniser({key: x for key, x in skills.items() if key != name}).follow(shown)
        hand = skills[name].space.encode(motion.values)[:, skills[name].space.hands[0].position]
        first = int((np.linalg.norm(hand - hand[0], axis=1) > 0.005).argmax())
        ends = [first + round(share * (len(hand) - first)) for share in SHARES]
        yield f"The {name} is named", [steps[end - 1].skill == name for end in ends]
        yield "Sure by then", [name in _sure(steps[:end]) for end in ends]
        yield "Sure of another by then", [bool(_sure(steps[:end]) - {name}) for end in ends]
        yield "Never taught, called unknown", [others[end - 1].skill is None for end in ends]
        yield "Never taught, and sure by then", [bool(_sure(others[:end])) for end in ends]


def _sure(steps: list[Recognition]) -> set[str | None]:
    return {each.skill for each in steps if each.is_sure}


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--scenes", type=int, default=8, help="for each seed")
    args, found = parser.parse_args(), defaultdict(list)
    for seed in range(args.seeds):
        skills, rng = learn(seed), np.random.default_rng(seed)
        for _ in range(args.scenes):
            for measure, held in trials(skills, rng):
                found[measure].append(held)
    print_markdown(
        ["", "Of", *(f"{100 * share:.0f} %" for share in SHARES)],
        ([name, str(len(held)), *map(str, np.sum(held, axis=0))] for name, held in found.items()),
    )


if __name__ == "__main__":
    main()

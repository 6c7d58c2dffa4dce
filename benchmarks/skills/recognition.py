"""How well recorded tasks are recognised as the skills of one model.

    python -m benchmarks.skills.recognition FOLDER...

A folder holds one .npy file for each task, of shape (demonstrations, 1000, channels).
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from benchmarks.skills.neighbour import is_within_scatter, nearest_skills
from benchmarks.tasks.recorded import demonstrations, read_task
from sctrnn_ros.control.recognition.recogniser import Recogniser
from sctrnn_ros.motion.phase import resample
from sctrnn_ros.network.skills import Skills

SHARES, PACES, HELD_OUT = (0.2, 0.3, 0.5, 1.0), (0.7, 1.4), 3


def learn(taught: dict[str, np.ndarray], seed: int) -> Skills:
    """Pass labelled demonstrations through one file. Recognition needs no trained network."""
    labelled = [
        replace(each, setup={"skill": name})
        for name, task in taught.items()
        for each in demonstrations(task)
    ]
    with TemporaryDirectory() as folder:
        sctrnn_ros.train(labelled, seed=seed, threads=1, epochs=1).save(Path(folder, "model"))
        return Skills.load(Path(folder, "model"))


def outcomes(
    skills: Skills, taught: dict[str, np.ndarray], name: str, unseen: np.ndarray
) -> Iterator[tuple[str, list[bool]]]:
    """Yield each measure, with whether it holds at each of SHARES of one demonstration."""
    recogniser = Recogniser(skills)
    without = Recogniser({key: model for key, model in skills.items() if key != name})
    named, ends = _answers(recogniser, unseen), [round(x * len(unseen)) for x in SHARES]
    yield "Named rightly", [each == name for each in named]
    for pace in PACES:
        paced = resample(unseen, round(len(unseen) / pace))
        yield f"The same at {pace} of the pace", [x == name for x in _answers(recogniser, paced)]
    rivals = [nearest_skills(unseen[:end], taught, x) for end, x in zip(ends, SHARES, strict=True)]
    yield "Nearest neighbour, open-ended", [each[0] == name for each in rivals]
    yield "Nearest neighbour, told the share", [each[1] == name for each in rivals]
    yield "Taught, but called unknown", [each is None for each in named]
    yield "Never taught, called unknown", [each is None for each in _answers(without, unseen)]
    others = {key: task for key, task in taught.items() if key != name}
    are_alike = [is_within_scatter(unseen[:end], others) for end in ends]
    yield "Never taught, but within another's scatter", are_alike
    yield "Backwards, called unknown", [each is None for each in _answers(recogniser, unseen[::-1])]
    strokes = [recogniser.follow(*demonstrations(unseen[None, :end][:, ::-1])) for end in ends]
    yield "The beginning backwards, called unknown", [x[-1].skill is None for x in strokes]


def _answers(recogniser: Recogniser, rows: np.ndarray) -> list[str | None]:
    steps = recogniser.follow(*demonstrations(rows[None]))
    return [steps[round(share * len(rows)) - 1].skill for share in SHARES]


def main() -> None:
    """Print a table for each folder."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    args = parser.parse_args()
    for folder in args.folders:
        tasks = {path.stem: read_task(path) for path in sorted(folder.glob("*.npy"))}
        found = defaultdict(list)
        for seed in range(args.seeds):
            rng = np.random.default_rng(seed)
            shuffled = {name: rng.permutation(task) for name, task in tasks.items()}
            taught = {name: task[HELD_OUT:] for name, task in shuffled.items()}
            skills = learn(taught, seed)
            for name, task in shuffled.items():
                for unseen in task[:HELD_OUT]:
                    for measure, held in outcomes(skills, taught, name, unseen):
                        found[measure].append(held)
        print_markdown(
            [
                f"{folder.name}, of {len(found['Named rightly'])}",
                *(f"{100 * x:.0f} %" for x in SHARES),
            ],
            ([measure, *map(str, np.sum(held, axis=0))] for measure, held in found.items()),
        )


if __name__ == "__main__":
    main()

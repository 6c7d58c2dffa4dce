"""`sctrnn demo --task skills` over five seeds, without the pictures.

python -m benchmarks.skills.take_over
"""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.markdown import print_markdown
from sctrnn_ros.experiments.skills.demo import TAUGHT, UNTAUGHT
from sctrnn_ros.experiments.skills.score import totals
from sctrnn_ros.experiments.skills.teaching import learn, teach
from sctrnn_ros.experiments.skills.trial import run_trials

HEADER = ("Seed", "Finished", "Mistaken", "Largest jump (mm)", "Untaught, left alone")


def row(seed: int) -> list[str]:
    """Teach, train and examine."""
    with TemporaryDirectory() as folder:
        bags, model = Path(folder, "bags"), Path(folder, "model")
        teach(bags, seed=seed)
        learn(bags, seed=seed).save(model)
        counts = totals(list(run_trials(model, taught=TAUGHT, untaught=UNTAUGHT, seed=seed)))
    return [
        str(seed),
        f"{counts['finished']} of {counts['begun']}",
        str(counts["mistaken"]),
        f"{1e3 * counts['largest_jump']:.1f}",
        f"{counts['left_alone']} of {counts['untaught']}",
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(5))
    print_markdown(HEADER, map(row, parser.parse_args().seeds))

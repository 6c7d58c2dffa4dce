"""`sctrnn demo --task skills`: four skills, which the robot tells apart and takes over."""

import json
from pathlib import Path

from tqdm import tqdm

from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT
from sctrnn_ros.experiments.skills import pictures, score
from sctrnn_ros.experiments.skills.teaching import learn, teach
from sctrnn_ros.experiments.skills.trial import run_trials
from sctrnn_ros.report.page import write_page

TAUGHT, UNTAUGHT = 100, 20


def run(folder: Path, *, seed: int) -> str:
    """Fill `folder`, and return the results in words."""
    print("1/3 A scripted teacher shows the NAO four skills.", flush=True)
    teach(folder / BAGS, seed=seed)

    print("2/3 A network learns each.", flush=True)
    skills = learn(folder / BAGS, seed=seed)
    skills.save(folder / MODEL)
    for name, model in skills.items():
        print(f"{name}: {model.verdict.summary}")

    print(f"3/3 The teacher begins {TAUGHT} of them, and {UNTAUGHT} other motions.", flush=True)
    each = run_trials(folder / MODEL, taught=TAUGHT, untaught=UNTAUGHT, seed=seed)
    trials = list(tqdm(each, total=TAUGHT + UNTAUGHT, unit="motion", leave=False, disable=None))

    result = {"seed": seed, **score.totals(trials), "trials": [x.summary() for x in trials]}
    (folder / RESULT).write_text(json.dumps(result, indent=2) + "\n")
    examples = pictures.examples(trials)
    write_page(
        folder / REPORT,
        "skills.html",
        title="A simulated NAO finishes what a teacher begins",
        skills=skills,
        results=score.describe(trials),
        header=score.HEADER,
        rows=score.rows(trials),
        film=pictures.film(examples),
        time_plots=pictures.time_plots(examples),
    )
    return score.describe(trials)

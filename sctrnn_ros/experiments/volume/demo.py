"""`sctrnn demo --task volume`: the reach, with the sphere at any height and depth."""

import json
from dataclasses import asdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT
from sctrnn_ros.experiments.reach.experiment import learn, perform, teach
from sctrnn_ros.experiments.reach.film import film
from sctrnn_ros.experiments.reach.score import HEADER, Score, Trial, score
from sctrnn_ros.report.page import write_page
from sctrnn_ros.resources import share_path
from sctrnn_ros.sim.scene import read_scene

SCENE = str(share_path("config", "scene_volume.yaml"))
TAUGHT_REACHES = 5
PLACES, REACHES = 12, 6  # Where the robot is tried, and for about how many reaches at each.
VIEWS = (("From above", 1, 0), ("From behind", 1, 2))
AXES = ("forward (cm)", "to the left (cm)", "up (cm)")


def run(folder: Path, *, seed: int) -> str:
    """Fill `folder`, and return the table of results."""
    scene = read_scene(SCENE)
    print(f"1/3 A scripted teacher guides the limp arm, at {len(scene.taught)} places.", flush=True)
    teach(
        folder / BAGS,
        demonstrations=1,
        reaches=TAUGHT_REACHES,
        scene=SCENE,
        seed=seed,
        progress=True,
    )

    print("2/3 The network learns from the recordings.", flush=True)
    _, model = learn(folder / BAGS, seed=seed, progress=True)
    model.save(folder / MODEL)
    print(model.verdict.summary)

    print(f"3/3 The robot reaches alone, at {PLACES} places drawn at random.", flush=True)
    trial = try_anywhere(folder / MODEL, seed=seed, progress=True)
    result = score([trial])
    (folder / RESULT).write_text(json.dumps({"seed": seed, **asdict(result)}, indent=2) + "\n")
    write_page(
        folder / REPORT,
        "volume.html",
        title="A simulated NAO reaches anywhere in a box",
        model=model,
        score=result,
        header=HEADER,
        film=film(trial.jumping, scene),
        places=_draw_places(np.array(scene.taught), result),
    )
    return result.markdown()


def try_anywhere(model: Path, *, seed: int, progress: bool = False) -> Trial:
    """Let the controller run a model at places drawn evenly from the taught box."""
    taught = np.array(read_scene(SCENE).taught)
    drawn = np.random.default_rng(seed).uniform(taught.min(axis=0), taught.max(axis=0), (PLACES, 3))
    places = list(map(tuple, drawn.round(3).tolist()))
    return perform(model, reaches=REACHES, scene=SCENE, places=places, seed=seed, progress=progress)


def _draw_places(taught: np.ndarray, result: Score) -> Figure:
    figure = Figure(figsize=(9, 3.6), layout="constrained")
    tried = 100 * np.array([each.sphere for each in result.positions])
    misses = [each.median_miss_mm for each in result.positions]
    for axes, (title, x, y) in zip(figure.subplots(1, 2), VIEWS, strict=True):
        axes.plot(*100 * taught[:, [x, y]].T, "+", color="0.2", label="taught")
        dots = axes.scatter(tried[:, x], tried[:, y], s=70, c=misses, vmin=0, label="tried")
        axes.set(title=title, xlabel=AXES[x], ylabel=AXES[y], aspect="equal")
        axes.invert_xaxis()
    figure.colorbar(dots, ax=figure.axes, label="median miss (mm)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure

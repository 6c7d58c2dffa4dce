"""`sctrnn demo --task volume`: the reach, with the sphere at any height and depth."""

from dataclasses import asdict

import numpy as np
from matplotlib.figure import Figure

import sctrnn_ros
from sctrnn_ros.experiments.demo import Demo, Results
from sctrnn_ros.experiments.reach.experiment import perform, teach
from sctrnn_ros.experiments.reach.film import film
from sctrnn_ros.experiments.reach.score import HEADER, Score, Trial, score
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path
from sctrnn_ros.sim.body import ARM
from sctrnn_ros.sim.scene import read_scene

VIEWS = (("From above", 1, 0), ("From behind", 1, 2))
AXES = ("forward (cm)", "to the left (cm)", "up (cm)")


class VolumeDemo(Demo):
    """A NAO reaches for a sphere anywhere in a box, and takes the sphere for an object.

    Attributes:
        scene: The file with the taught places, which are corners of the box.
        taught_reaches: How many reaches are taught at each of them.
        places: At how many places the robot is tried.
        reaches: About how many reaches it makes at each.
    """

    title = "A simulated NAO reaches anywhere in a box"
    template = "volume.html"
    teaching = "A scripted teacher guides the limp arm to the sphere, at four places."
    performing = "The robot reaches alone, at places drawn at random."
    scene = str(share_path("config", "scene_volume.yaml"))
    taught_reaches = 5
    places = 12
    reaches = 6

    def teach(self) -> None:
        """See `Demo`."""
        teach(
            self.bags,
            demonstrations=1,
            reaches=self.taught_reaches,
            scene=self.scene,
            seed=self.seed,
            progress=True,
        )

    def learn(self) -> Model:
        """Learn from the sphere's position, in place of the head's angles, at the paper's 2 Hz."""
        sphere = ["SphereX", "SphereY", "SphereZ"]
        return sctrnn_ros.train(
            self.read(),
            joints=[*sphere, *ARM],
            sensed=sphere,
            hand="right_hand",
            rate=2.0,
            seed=self.seed,
            progress=True,
        )

    def trial(self) -> Trial:
        """Let the controller run the model at places drawn evenly from the box."""
        taught = np.array(read_scene(self.scene).taught)
        rng = np.random.default_rng(self.seed)
        drawn = rng.uniform(taught.min(axis=0), taught.max(axis=0), (self.places, 3))
        return perform(
            self.model_file,
            reaches=self.reaches,
            scene=self.scene,
            places=list(map(tuple, drawn.round(3).tolist())),
            seed=self.seed,
            progress=True,
        )

    def perform(self, model: Model) -> Results:
        """See `Demo`."""
        scene, trial = read_scene(self.scene), self.trial()
        result = score([trial])
        page = {
            "score": result,
            "header": HEADER,
            "film": film(trial.jumping, scene),
            "places": _draw_places(np.array(scene.taught), result),
        }
        return Results(asdict(result), result.markdown(), page)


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

"""`sctrnn demo --task reach`: the paper's robot experiment."""

from dataclasses import asdict

from sctrnn_ros.data.selection import select
from sctrnn_ros.experiments.demo import Demo, Results
from sctrnn_ros.experiments.reach.experiment import perform, teach
from sctrnn_ros.experiments.reach.figures import phase_plots, time_series
from sctrnn_ros.experiments.reach.film import columns, film
from sctrnn_ros.experiments.reach.score import HEADER, score
from sctrnn_ros.network.model import Model
from sctrnn_ros.sim.scene import read_scene


class ReachDemo(Demo):
    """A NAO reaches for a sphere on a line.

    Attributes:
        demonstrations: How many are taught at each position.
        reaches: About how many the robot makes at each position, once it is on its own.
    """

    title = "A simulated NAO learns to reach"
    template = "reach.html"
    teaching = "A scripted teacher guides the limp arm to the sphere, at three places."
    performing = "The robot reaches alone: there, in between, and as the sphere jumps."
    demonstrations = 2
    reaches = 20

    def teach(self) -> None:
        """See `Demo`."""
        teach(self.bags, demonstrations=self.demonstrations, seed=self.seed, progress=True)

    def perform(self, model: Model) -> Results:
        """See `Demo`."""
        trial = perform(self.model_file, reaches=self.reaches, seed=self.seed, progress=True)
        scene, result = read_scene(), score([trial])
        taught = select(self.read(), channels=model.channels, rate=model.rate)
        shown = columns(trial, taught, scene)
        page = {
            "score": result,
            "header": HEADER,
            "rows": result.rows(),
            "film": film(trial.jumping, scene),
            "time_series": time_series(model, shown),
            "phase_plots": phase_plots(model, shown),
        }
        return Results(asdict(result), result.markdown(), page)

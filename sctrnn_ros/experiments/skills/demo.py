"""`sctrnn demo --task skills`: four skills, which the robot tells apart and takes over."""

from tqdm import tqdm

from sctrnn_ros.experiments.demo import Demo, Results
from sctrnn_ros.experiments.skills import pictures, score
from sctrnn_ros.experiments.skills.teaching import learn, teach
from sctrnn_ros.experiments.skills.trial import run_trials
from sctrnn_ros.network.skills import Skills

TAUGHT, UNTAUGHT = 100, 20


class SkillsDemo(Demo):
    """A NAO names the skill that a teacher begins, and finishes it."""

    title = "A simulated NAO finishes what a teacher begins"
    template = "skills.html"
    teaching = "A scripted teacher shows the NAO four skills."
    performing = f"The teacher begins {TAUGHT} of them, and {UNTAUGHT} other motions."

    def teach(self) -> None:
        """See `Demo`."""
        teach(self.bags, seed=self.seed)

    def learn(self) -> Skills:
        """Return a model for each skill."""
        return learn(self.bags, seed=self.seed)

    def perform(self, model: Skills) -> Results:
        """See `Demo`."""
        each = run_trials(self.model_file, taught=TAUGHT, untaught=UNTAUGHT, seed=self.seed)
        trials = list(tqdm(each, total=TAUGHT + UNTAUGHT, unit="motion", leave=False, disable=None))
        figures = {**score.totals(trials), "trials": [trial.summary() for trial in trials]}
        examples = pictures.examples(trials)
        page = {
            "skills": model,
            "header": score.HEADER,
            "rows": score.rows(trials),
            "film": pictures.film(examples),
            "time_plots": pictures.time_plots(examples),
        }
        return Results(figures, score.describe(trials), page)

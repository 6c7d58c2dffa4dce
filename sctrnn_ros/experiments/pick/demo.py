"""`sctrnn demo --task pick`: four demonstrations close together, then picks anywhere in reach."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from sctrnn_ros.experiments.demo import Demo, Results
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.experiment import JOINT_RATE, perform, teach
from sctrnn_ros.experiments.pick.pictures import film, table_map
from sctrnn_ros.network.model import Model
from sctrnn_ros.sim.layout import Layout, Reach


class PickDemo(Demo):
    """The desk arm puts a cube on a pad.

    Attributes:
        robot: The robot file, or a shipped one's name.
        changes: Further parameters, by the node's name.
        reach: Where the cube and the pad may lie.
        picks: How many picks it makes alone and undisturbed.
        mishaps: What is done to the cube in a few more, which result.json lists apart.
    """

    title = "A simulated arm learns to pick and place"
    template = "pick.html"
    teaching = "A scripted teacher shows the desk arm four picks, within 12 cm of each other."
    performing = "The arm picks alone, with the cube and the pad anywhere in its reach."
    robot = "desk_arm"
    changes: Mapping[str, Any] = {}
    reach = Reach()
    picks = 20
    mishaps: Sequence[str] = ("knocked", "moved")

    def taught(self) -> list[Layout]:
        """Return the layouts that are taught."""
        return self.reach.taught(np.random.default_rng([self.seed, 2]))

    def untaught(self, count: int) -> list[Layout]:
        """Return layouts to try."""
        rng = np.random.default_rng([self.seed, 3])
        return [self.reach.layout(rng) for _ in range(count)]

    def teach(self) -> None:
        """See `Demo`."""
        teach(self.bags, self.taught(), seed=self.seed, robot=self.robot, **self.changes)

    def attempts(self, mishaps: Sequence[str]) -> list[Attempt]:
        """Pick once for each mishap, of which "" is none."""
        layouts = self.untaught(len(mishaps))
        return list(
            perform(
                self.model_file,
                layouts,
                seed=self.seed,
                mishaps=mishaps,
                robot=self.robot,
                **self.changes,
            )
        )

    def perform(self, model: Model) -> Results:
        """See `Demo`."""
        attempts = self.attempts([""] * self.picks + list(self.mishaps))
        calm, disturbed = attempts[: self.picks], attempts[self.picks :]
        figures = {
            "picks": len(calm),
            "successes": sum(each.succeeded for each in calm),
            "attempts": [each.summary() for each in calm],
            "disturbed": [each.summary() for each in disturbed],
        }
        page = {
            "film": film([calm[0], *disturbed[:1]], rate=JOINT_RATE),
            "table_map": table_map(calm, self.taught()),
        }
        return Results(figures, describe(attempts), page)


def describe(attempts: Sequence[Attempt]) -> str:
    """Return the successes, the precision and each kind of fault, as sentences."""
    sentences = []
    if calm := [each for each in attempts if not each.mishap]:
        miss = 1e3 * np.median([each.miss for each in calm])
        sentences += [
            f"The cube was lifted and placed in {_count(calm)} untaught layouts.",
            f"Its median distance from the pad's middle was {miss:.1f} mm.",
        ]
    if disturbed := [each for each in attempts if each.mishap]:
        sentences.append(
            f"Knocked from the gripper or moved, it was placed in {_count(disturbed)}."
        )
    for fault in sorted({each.fault for each in attempts} - {""}):
        sentences.append(f"The arm was held: {fault}")
    return " ".join(sentences)


def _count(attempts: Sequence[Attempt]) -> str:
    return f"{sum(each.succeeded for each in attempts)} of {len(attempts)}"

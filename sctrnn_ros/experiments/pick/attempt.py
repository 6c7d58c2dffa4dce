"""One run of the pick, and whether it succeeded."""

from dataclasses import dataclass

import numpy as np

from sctrnn_ros.sim.desk_arm import CUBE
from sctrnn_ros.sim.layout import Layout

LIFT = CUBE  # Metres by which the cube must have risen.
ON_TARGET = CUBE / 2  # Metres from the pad's middle within which its centre must come to rest.


@dataclass(frozen=True, kw_only=True, eq=False)
class Attempt:
    """What the simulator saw, and what the controller said. Lengths are metres.

    Attributes:
        layout: Where the cube and the pad lay at first.
        cube: The cube's centre at each step, shape (steps, 3).
        states: MuJoCo's `qpos` at each step.
        fault: Why the motion did not come to its end, or nothing.
        mishap: What was done to the cube: "knocked", "moved", "heavy" or nothing.
        outcome: The controller's own account: "succeeded", "failed", "unchecked" or nothing.
        tries: How many tries the controller began.
    """

    layout: Layout
    cube: np.ndarray
    states: np.ndarray
    fault: str = ""
    mishap: str = ""
    outcome: str = ""
    tries: int = 1

    @property
    def lift(self) -> float:
        """How far the cube rose."""
        return float(self.cube[:, 2].max() - CUBE / 2)

    @property
    def miss(self) -> float:
        """How far from the pad's middle the cube ended."""
        return float(np.linalg.norm(self.cube[-1, :2] - self.layout.pad[:2]))

    @property
    def succeeded(self) -> bool:
        """Whether the cube was lifted and left on the pad, by a motion that came to its end."""
        is_down = abs(self.cube[-1, 2] - CUBE / 2) < 0.001
        return bool(not self.fault and self.lift >= LIFT and self.miss <= ON_TARGET and is_down)

    def summary(self) -> dict[str, object]:
        """Return its entry in result.json."""
        return {
            "cube": self.layout.cube[:2].round(4).tolist(),
            "cube_yaw": round(float(self.layout.cube[2]), 3),
            "pad": self.layout.pad[:2].round(4).tolist(),
            "mishap": self.mishap,
            "succeeded": self.succeeded,
            "lift_mm": round(1e3 * self.lift, 1),
            "miss_mm": round(1e3 * self.miss, 1),
            "outcome": self.outcome,
            "tries": self.tries,
            "fault": self.fault,
        }

"""What the simulated robots' nodes share: their time, and parameters that change as they run."""

import time
from functools import partial
from typing import Any

from rclpy.clock import Clock, ClockType

from sctrnn_ros.nodes.runtime.lockstep import LeadingNode

EPOCH = 1000.0  # Simulated time starts here, as 0 means "not set" and a clock may be put back.
LONGEST_STEP = 0.25  # After a longer stall in wall time, the simulation drops the rest.


class SimulatorNode(LeadingNode):
    """With `use_sim_time` or `lockstep`, it publishes /clock.

    Attributes:
        time: The simulation's own seconds.
        clock_offset: Seconds added to stamps and /clock.
    """

    def __init__(self, name: str, *, step: float = 0.0, **options: Any) -> None:
        """Give `step` if another simulator calls `self.step`, so many seconds apart."""
        super().__init__(name, **options)
        rate = self.parameter("joint_rate", 50.0, "Joint states a second.", bounds=(4, 200))
        self.joint_period, self._period = 1 / rate, step or 1 / rate
        self.time, self._stepped_at, self.clock_offset = EPOCH, time.monotonic(), 0.0
        self._simulated = self.get_parameter("use_sim_time").value
        if not (step or self.lockstep):
            steady = Clock(clock_type=ClockType.STEADY_TIME)
            self.create_timer(self._period, self.step, clock=steady)

    def live(self, owner: object, name: str, default: Any, description: str, **limits: Any) -> None:
        """Declare a parameter, and keep an attribute of `owner` equal to it."""
        assign = partial(setattr, owner, name)
        assign(self.parameter(name, default, description, on_change=assign, **limits))

    def stamp(self) -> float:
        """Return the time for a message's header."""
        return (self.time if self._simulated else self.now()) + self.clock_offset

    def begin_step(self) -> float:
        """Return how many seconds this step has to simulate."""
        before, self._stepped_at = self._stepped_at, time.monotonic()
        return self._period if self._simulated else min(self._stepped_at - before, LONGEST_STEP)

    def end_step(self, seconds: float) -> None:
        """Move the time on."""
        self.time += seconds
        if self._simulated:
            self.leader.announce(self.stamp())

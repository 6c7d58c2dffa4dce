"""Turning a source's targets into commands that are bounded and hit nothing."""

from collections.abc import Mapping

import numpy as np

from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.control.guards.obstacles import Obstacles
from sctrnn_ros.control.source import Proposal, SkillSource
from sctrnn_ros.robot.driver import Command
from sctrnn_ros.robot.faults import Cause, Fault

BLOCKED_FOR = 1.2
"""Seconds of the motion for which steps may be cut short by an obstacle, as noise may cause."""
ARRIVED = 1e-5


class Commander:
    """Makes one command a tick, and feeds the source what was really sent.

    Attributes:
        proposal: The source's last target, or None once it has finished.
    """

    def __init__(self, source: SkillSource, limiter: Limiter, obstacles: Obstacles) -> None:
        self._source, self._limiter, self._obstacles = source, limiter, obstacles
        self._blocked_ticks, self._has_ended = 0, False
        self.proposal: Proposal | None = None
        self._sent = self._wanted = limiter.start

    def restart(self, pose: np.ndarray) -> None:
        """Note the pose at which the arm is at rest, and the motion begins."""
        self._sent = self._wanted = pose
        self.pause()

    def pause(self) -> None:
        """Note that the arm has come to rest on the last command."""
        self._limiter.rest(self._sent)

    def command(
        self, measured: Mapping[str, float], *, duration: float, winds_up: bool = False
    ) -> Command | Fault | None:
        """Return the next command, or None once the source's last target has been sent.

        With `winds_up`, a cyclic motion ends when it is back at its start.
        A switch is fed back as it was wanted, since no network has seen one halfway.
        """
        fed_back = np.where(self._limiter.switches, self._wanted, self._sent)
        source = self._source
        self._has_ended |= winds_up and source.is_back
        self.proposal = None if self._has_ended else source.propose(fed_back, measured)
        if self.proposal:
            if not np.isfinite(self.proposal.angles).all():
                self.proposal = None
                return Fault(Cause.NOT_FINITE, "a target was NaN or infinite. Train again.")
            self._wanted = self._limiter.within_range(self.proposal.angles, near=self._sent)
        elif np.abs(self._wanted - self._sent).max() < ARRIVED:
            return None
        return self._clear(self._limiter.step(self._wanted, sent=self._sent, duration=duration))

    def _clear(self, command: Command) -> Command | Fault:
        collision = self._obstacles.in_the_way([command])
        self._blocked_ticks = self._blocked_ticks + 1 if collision else 0
        if collision:
            if self._blocked_ticks > max(1, BLOCKED_FOR * self._source.plan.rate):
                return Fault(
                    Cause.COLLISION,
                    f"{collision.link} would meet {collision.other}. "
                    "Teach the motion with more room, or correct the obstacles.",
                )
            way = command.target - command.origin
            shorter = (command._replace(target=command.origin + x * way) for x in (0.5, 0.25))
            stay = command._replace(target=command.origin)
            command = next((x for x in shorter if not self._obstacles.in_the_way([x])), stay)
            self._limiter.rest(command.target)
        self._sent = command.target
        return command

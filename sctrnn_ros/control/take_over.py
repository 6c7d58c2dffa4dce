"""Watching a person guide the limp arm, until a skill can be taken over."""

from collections.abc import Collection, Iterator, Mapping

from sctrnn_ros.control.loop import Loop
from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.control.recognition.recogniser import Recognition
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.faults import Cause, Fault


class TakeOver:
    """Makes the arms limp, and hands a motion that is sure to the loop of its skill."""

    def __init__(self, loops: Mapping[str, Loop], sources: Mapping[str, NetworkSource]) -> None:
        self._loops, self._sources = loops, sources
        self._drivers = {loop.driver for loop in loops.values() if not loop.dry_run}
        if not all(driver.can_release for driver in self._drivers):
            raise SctrnnError(
                "this robot's driver cannot make the arm limp and stiff, so it cannot take over. "
                "Leave out --take-over, or add --dry-run to watch the skills' probabilities."
            )

    def begin(self) -> None:
        """Ask for the arms to go limp."""
        for driver in self._drivers:
            driver.release()

    def is_limp(self) -> bool:
        """Carry that on, and return whether it is done."""
        return all([driver.released() for driver in self._drivers])  # noqa: C419 (ask each)

    def faults(self) -> Iterator[Fault]:
        """Yield why the arms could not be made limp."""
        for driver in self._drivers:
            yield from (fault for fault in driver.faults() if fault.cause is Cause.LIMP)

    def attempt(
        self, recognition: Recognition, allowed: Collection[str], now: float
    ) -> str | Fault | None:
        """Return the skill that was taken over, or why one that is sure was not, or None."""
        name = recognition.skill
        if name is None or name not in allowed or not recognition.is_sure:
            return None
        loop, source = self._loops[name], self._sources[name]
        source.phase = recognition.phase
        if fault := loop.take_over(now):
            source.forget()
            return fault
        if not loop.dry_run:
            loop.driver.say(name)
        return name

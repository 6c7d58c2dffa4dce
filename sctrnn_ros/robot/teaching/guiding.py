"""All that the teaching session asks of a robot."""

from typing import NamedTuple


class Check(NamedTuple):
    """One line of the checklist. `problem` gives cause and cure, and is empty if all is well."""

    name: str
    problem: str

    def __str__(self) -> str:
        return f"[ ] {self.name}: {self.problem}" if self.problem else f"[x] {self.name}"


class Guiding:
    """A robot that its user puts into hand-guiding, and that has neither buttons nor a voice.

    A driver whose robot can do more inherits from this class.

    Attributes:
        controls: What starts and stops a recording.
    """

    controls = "Space"

    def checks(self) -> list[Check]:
        """Return the robot's own lines of the checklist."""
        return []

    async def release(self) -> bool:
        """Let the arm be guided, and return whether it had to be let go for that."""
        return False

    def cancel(self) -> None:
        """Call off a `release` that is under way. It then raises SctrnnError."""

    def close(self) -> None:
        """End the teaching."""
        self.cancel()

    def say(self, text: str) -> None:
        """Speak to the teacher, if the robot can."""

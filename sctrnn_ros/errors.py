"""The package's base error."""

from collections.abc import Iterable
from difflib import get_close_matches


class SctrnnError(Exception):
    """A mistake that the user can mend. The message is one line that names cause and cure."""


class UnknownNameError(SctrnnError):
    """A name that is not among the valid ones, answered with the nearest and the full list."""

    def __init__(self, kind: str, name: str, valid: Iterable[str], *, where: object = None) -> None:
        choices = {choice.lower(): choice for choice in valid}
        nearest = get_close_matches(name.lower(), choices, n=1)
        place = f"{where}: " if where else ""
        hint = f" Did you mean {choices[nearest[0]]!r}?" if nearest else ""
        super().__init__(
            f"{place}unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices.values())}."
        )

"""Several named skills, each with a network of its own, as one model file holds them."""

import re
import zlib
from collections.abc import Container, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.files import locked
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.model_file import read_skills, write_skills
from sctrnn_ros.network.policy import Policy


class Skills(Mapping[str, Model]):
    """Models by the name of their skill. Of two with the same name, the later is kept."""

    def __init__(self, models: Iterable[Model], *, source: Path | None = None) -> None:
        self._models, self._source = {model.skill: model for model in models}, source

    def __getitem__(self, name: str) -> Model:
        return self._models[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    def __repr__(self) -> str:
        return f"<Skills: {', '.join(self)}>"

    def choose(self, name: str | None) -> Model:
        """Return one skill. Its name is needed only if there are several."""
        if not name and len(self) > 1:
            raise SctrnnError(
                f"{self._source or 'the model'} holds several skills. "
                f"Choose with --skill from: {', '.join(self)}."
            )
        if name and name not in self:
            raise UnknownNameError("skill", str(name), self, where=self._source)
        return self[name or next(iter(self))]

    def in_order(self, names: str) -> list[Model]:
        """Return the skills of a list such as `A,B`. A name may have commas of its own."""
        words, found = names.split(","), []
        while words:
            joined = (",".join(words[:count]).strip() for count in range(len(words), 0, -1))
            name = next((each for each in joined if each in self), words[0].strip())
            found.append(self.choose(name))
            words = words[name.count(",") + 1 :]
        return found

    def policy(self, *, skill: str | None = None, **options: Any) -> Policy:
        """Return a closed loop of one skill. See `Model.policy`."""
        return self.choose(skill).policy(**options)

    def save(self, path: Path | str) -> None:
        """Write the skills as one file, atomically, unless that loses others."""
        with locked(Path(path)):
            check_none_is_lost(Path(path), self)
            write_skills(Path(path), list(self.values()))

    @staticmethod
    def load(path: Path | str) -> "Skills":
        """Read all the skills of a model file."""
        return Skills(read_skills(Path(path)).values(), source=Path(path))


def check_none_is_lost(path: Path, names: Container[str]) -> None:
    """Refuse to replace a file that has skills besides these. A lone unnamed one may go."""
    try:
        present = list(read_skills(path))
    except SctrnnError:
        return
    if present != [DEFAULT_SKILL] and (lost := [x for x in present if x not in names]):
        raise SctrnnError(
            f"{path} holds other skills, which would be lost: {', '.join(lost)}. "
            "Add or replace one with 'sctrnn train --skill NAME', or write to another file."
        )


def present_skills(path: Path) -> Skills:
    """Return the skills at a path that is to be written. A missing or empty file has none."""
    return Skills.load(path) if path.exists() and path.stat().st_size else Skills([])


def store_trained(path: Path, model: Model, *, keep_unnamed: bool) -> str:
    """Add a skill that was just trained to a file, and return a sentence on where it went.

    It replaces the skill of its own name and keeps the others, even those that another training
    adds meanwhile. If it failed its verdict and would replace one that passed, it goes to a file
    beside that one. Its checkpoint is then removed.

    Args:
        path: The model file, which need not exist.
        model: The skill, under its name.
        keep_unnamed: Whether a lone skill without a name stays too, or is replaced.
    """
    with locked(path):
        present = present_skills(path)
        replaced = {model.skill}
        if list(present) == [DEFAULT_SKILL] and not keep_unnamed:
            replaced.add(DEFAULT_SKILL)
        had_passed = any(present[name].verdict.passed for name in replaced & present.keys())
        target, lead = path, "Wrote"
        if had_passed and not model.verdict.passed:
            target = path.with_name(f"{path.stem}.failed{path.suffix}")
            lead = f"Kept {path}, which had passed its verdict. This training did not. Wrote"
            present, replaced = present_skills(target), {model.skill}
        kept = [each for name, each in present.items() if name not in replaced - {model.skill}]
        write_skills(target, list(Skills([*kept, model]).values()))
        checkpoint_path(path, model.skill).unlink(missing_ok=True)
    what = target if model.skill == DEFAULT_SKILL else f"{model.skill} to {target}"
    return f"{lead} {what}"


def checkpoint_path(path: Path, skill: str) -> Path:
    """Return where an interrupted training of one skill of a model file keeps its work."""
    if skill == DEFAULT_SKILL:
        return path.with_name(f"{path.name}.checkpoint")
    readable = re.sub(r"\W", "_", skill, flags=re.ASCII)[:40]
    return path.with_name(f"{path.name}.{readable}-{zlib.crc32(skill.encode()):08x}.checkpoint")

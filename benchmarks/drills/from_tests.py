"""Drills that need no robot are tests, and are run from there as rows of the table."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.drills.outcome import Outcome

TESTS = {
    "any network output": ("control/test_any_output.py", ""),
    "a long last link, far from taught poses": ("control/test_approach.py", "last_link"),
    "obstacles, with unreadable meshes": ("control/test_approach.py", "could_not_be_heeded"),
    "take-over with a skill for each arm": ("control/test_repertoire.py", "each_arm or only_the"),
    "a marker's frame changes": ("nodes/test_controller.py", "frame"),
    "Ctrl-C on a limp arm": ("nodes/test_skills.py", "ends_while"),
}


def drills(folder: Path) -> Iterator[Outcome]:
    """Run each group of tests."""
    for fault, (file, chosen) in TESTS.items():
        path = Path(__file__).parents[2] / "test" / file
        words = [sys.executable, "-m", "pytest", "-q", str(path), "-k", chosen]
        ended = subprocess.run(words, cwd=folder, capture_output=True, text=True)
        summary = ended.stdout.strip().rpartition("\n")[2].partition(",")[0].partition(" in ")[0]
        yield Outcome(fault, f"tests: {summary}", ended.returncode == 0)

"""The property test of the guards, as a row of the table."""

import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.drills.outcome import Outcome

TEST = Path(__file__).parents[2] / "test" / "control" / "test_any_output.py"


def drills(folder: Path) -> Iterator[Outcome]:
    """Have Hypothesis look for a pose, a taught range and outputs that break a bound."""
    words = [sys.executable, "-m", "pytest", "-q", "--hypothesis-show-statistics", str(TEST)]
    ended = subprocess.run(words, cwd=folder, capture_output=True, text=True)
    counts = [line.strip(" -") for line in ended.stdout.splitlines() if "passing" in line]
    yield Outcome("any network output", "; ".join(counts) or ended.stdout, ended.returncode == 0)

"""Time one sweep on one worker and on two, start-up included: `python -m benchmarks.sweep`."""

import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.tasks import pick
from sctrnn_ros.data.export import export_csv

GRID = "sensed: [cube_x, cube_y]\nunits: [24, 32, 48]\nseed: [0, 1, 2, 3]\n"
WARM_UP = "epochs: 1\n"


def timed_sweep(folder: Path, grid: str, *, workers: int) -> float:
    """Return the seconds that the command takes from start to exit."""
    (folder / "grid.yaml").write_text(grid)
    (folder / "results.csv").unlink(missing_ok=True)
    command = [sys.executable, "-m", "sctrnn_ros", "sweep", folder / "picks"]
    command += ["--grid", folder / "grid.yaml", "-o", folder / "results.csv"]
    began = time.perf_counter()
    subprocess.run([*map(str, command), f"--workers={workers}"], check=True, stdout=sys.stderr)
    return time.perf_counter() - began


def main() -> None:
    """Sweep twelve runs over nine scripted picks."""
    rng = np.random.default_rng(0)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        export_csv(folder / "picks", [pick.demonstrate(cube, rng) for cube in pick.places(rng)])
        timed_sweep(folder, WARM_UP, workers=1)
        one, two = (timed_sweep(folder, GRID, workers=workers) for workers in (1, 2))
    row = [f"{one:.0f} s", f"{two:.0f} s", f"{one / two:.2f}"]
    print_markdown(("One worker", "Two workers", "Speed-up"), [row])


if __name__ == "__main__":
    main()

"""The rivals must work, or beating them would mean nothing."""

import numpy as np
import pytest

for library in ("gmr", "movement_primitives"):
    pytest.importorskip(library, reason=f"{library} comes with the benchmark extra")

from benchmarks.compare import panda  # noqa: E402
from benchmarks.compare.player import best, roll_out  # noqa: E402
from benchmarks.compare.rivals import Mixture, Primitive  # noqa: E402

PHASE = np.linspace(0, 1, 21)


def stroke(height, rng):
    """Out and back, as far as the sensed first column says."""
    rows = np.column_stack([np.full(21, height), height * np.sin(np.pi * PHASE) ** 2])
    return rows + rng.normal(0, 0.003, rows.shape)


@pytest.mark.parametrize("rival", [Primitive(10, 1e-2), Mixture("clock", 6, 1e-3)])
def test_a_rival_follows_an_untaught_sensed_value_stroke_after_stroke(rival):
    rng = np.random.default_rng(0)
    policy = rival.fit([stroke(h, rng) for h in (1.0, 1.2, 1.4) * 5], period=20, sensed=1)
    (run,) = roll_out(policy, np.array([[1.1, 0.0]]), steps=41)
    np.testing.assert_allclose(run[[10, 20, 30, 40], 1], [1.1, 0, 1.1, 0], atol=0.06)


def test_panda_figures_have_the_stated_meaning():
    line = np.outer(np.arange(5.0), [1, 0, 0])
    taught, held_out = np.array([line + np.array([0, 2, 0])]), line[None]
    result = panda.measure(lambda: lambda rows: rows + np.array([2, 0, 0]), taught, held_out)
    assert result == pytest.approx(panda.Result(distance=1.0, end=np.hypot(4, 2), speed=2.0))


def test_tuning_never_picks_a_candidate_that_diverged():
    assert best([np.nan, 3.0, 2.0], float) == 2.0

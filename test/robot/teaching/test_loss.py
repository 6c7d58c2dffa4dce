import pytest

from sctrnn_ros.robot.teaching.loss import SphereLoss


@pytest.mark.parametrize(
    ("states", "seconds"),
    [
        ([], 0),
        (["tracking", "covered", "covered", "tracking"] * 2, 0),
        (["searching", "tracking", "no images", "searching"] + ["tracking"] * 4, 3),
        (["tracking"] * 7 + ["searching"], 1),
        (["tracking"] * 2, 7),
    ],
)
def test_only_a_search_or_a_dead_tracker_counts_as_lost(states, seconds):
    loss = SphereLoss()
    loss.restart(0.0)
    for now, state in enumerate(states):
        loss.read_tracker(now, state)
    assert loss.seconds(8.0) == seconds


def test_a_search_between_demonstrations_counts_for_neither():
    loss = SphereLoss()
    loss.read_tracker(1.0, "searching")
    loss.read_tracker(2.0, "tracking")
    loss.restart(2.2)
    assert loss.seconds(3.0) == 0

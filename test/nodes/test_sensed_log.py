import pytest

from sctrnn_ros.nodes.sensed_log import Loss


@pytest.mark.parametrize(
    ("found", "seconds"), [("", 0), ("11111111", 0), ("01001111", 3), ("11111110", 1), ("11", 7)]
)
def test_a_search_or_a_dead_sender_counts_as_lost(found, seconds):
    loss = Loss(timeout=3.0)
    loss.restart(0.0)
    for now, digit in enumerate(found):
        loss.hear(now, found=digit == "1")
    assert loss.seconds(8.0) == seconds


def test_a_search_between_demonstrations_counts_for_neither():
    loss = Loss(timeout=3.0)
    loss.hear(1.0, found=False)
    loss.hear(2.0, found=True)
    loss.restart(2.2)
    assert loss.seconds(3.0) == 0

import pytest

from benchmarks.reproduce.experiments import papers_settings, run


@pytest.mark.parametrize("number", [1, 3])
def test_default_training_meets_the_targets_of_the_quick_experiments(number):
    outcome = run(number, papers_settings(number))
    assert outcome.met(), outcome.figures()


def test_a_barely_trained_network_misses_them():
    assert not run(1, papers_settings(1).model_copy(update={"epochs": 20})).met()

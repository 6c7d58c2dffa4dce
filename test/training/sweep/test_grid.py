import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.training.sweep.grid import combinations, read_grid


@pytest.fixture
def runs(tmp_path):
    def read(text):
        (tmp_path / "grid.yaml").write_text(text)
        return combinations(read_grid(tmp_path / "grid.yaml"))

    return read


def test_a_list_gives_values_to_try_unless_it_is_a_list_of_names(runs):
    fixed = {"seed": 0, "sensed": ["a", "b"], "rate": 2}
    assert runs("sensed: [a, b]\nrate: 2\ntau: [2, [2, 8]]") == [
        {**fixed, "tau": 2},
        {**fixed, "tau": [2, 8]},
    ]
    assert [each["sensed"] for each in runs("sensed: [[], [a]]")] == [[], ["a"]]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("unit: [1, 2]", "Did you mean 'units'"),
        ("units: []", "lists no value"),
        ("- 1", "holds no keys"),
        (f"units: &many {list(range(1, 100))}\nepochs: *many\nseed: *many", "970,299 runs"),
    ],
    ids=["misspelt", "empty", "list", "huge"],
)
def test_a_mistake_is_refused(runs, text, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        runs(text)

import numpy as np
import pytest

from sctrnn_ros.data.agreement import find_copies
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"values": np.arange(4.0)}, r"shape \(4,\). Give an array of shape \(steps, 2\)"),
        ({"values": np.zeros((2, 5))}, r"shape \(2, 5\)"),
        ({"values": np.zeros((0, 2))}, r"shape \(0, 2\)"),
        ({"values": [[1, 2], [3]]}, "not a table of numbers"),
        ({"values": [[1, 2], [3, np.nan]]}, "b is nan at step 1"),
        ({"channels": "ab"}, "list of names"),
        ({"channels": ["a", "a"]}, "named twice"),
        ({"rate": 0}, "rate is 0"),
    ],
)
def test_ill_formed_fields_are_refused_by_name(fields, message):
    with pytest.raises(SctrnnError, match=f"^take 1: .*{message}"):
        Demonstration(**{"source": "take 1", "channels": ("a", "b"), "values": [[1, 2]], **fields})


def test_a_copy_is_found_even_if_rounded_but_a_close_repeat_is_none():
    wave = np.sin(np.arange(60) / 9)[:, None]
    takes = [wave, 1.01 * wave, wave.round(4), wave[:-1], 1.01 * wave, 1000 * wave]
    demonstrations = [Demonstration(source="x", channels=["a"], values=each) for each in takes]
    assert find_copies(demonstrations) == {2: 0, 4: 1}

import numpy as np

from benchmarks.skills.neighbour import nearest_skills


def test_the_rival_names_a_slow_beginning():
    s = np.linspace(0, 1, 40)[:, None]
    taught = {"bent": [np.hstack([s, s**2])], "straight": [np.hstack([s, s])]}
    slow = np.linspace(0, 0.5, 33)[:, None]
    assert nearest_skills(np.hstack([slow, slow]), taught, 0.5) == ["straight"] * 2
    assert nearest_skills(np.hstack([slow, slow**2]), taught, 0.5) == ["bent"] * 2

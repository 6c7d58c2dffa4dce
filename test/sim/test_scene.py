from itertools import product

import numpy as np
import pytest
import yaml

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene


def scene_of(folder, **keys):
    (folder / "scene.yaml").write_text(yaml.safe_dump(keys))
    return read_scene(folder / "scene.yaml")


def test_what_a_file_leaves_out_is_as_shipped(tmp_path):
    shipped = read_scene()
    scene = scene_of(tmp_path, taught=[[0.2, -0.1, 0.06]], posture={"HeadYaw": 0.1})
    assert (scene.bench, scene.camera) == (shipped.bench, shipped.camera)
    assert scene.posture == shipped.posture | {"HeadYaw": 0.1}
    assert scene.positions == ((0.2, -0.1, 0.06),)
    assert MujocoBody(scene).sphere() == pytest.approx([0.2, -0.1, 0.06])


def test_untaught_places_lie_between_the_places_of_a_volume_in_any_order(tmp_path):
    corners = np.array(list(product((0.16, 0.2), (-0.14, -0.04), (0.03, 0.09))))
    scene = scene_of(tmp_path, taught=np.random.default_rng(0).permutation(corners).tolist())
    assert len(scene.untaught) == 7
    assert not set(scene.untaught) & set(scene.taught)
    assert (scene.untaught >= corners.min(0)).all()
    assert (scene.untaught <= corners.max(0)).all()


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ({"taught": [[20, -14, 5]]}, "Give metres"),
        ({"taught": []}, "taught"),
        ({"tought": []}, "Did you mean 'taught'"),
        ({"posture": {"headyaw": 0}}, "Did you mean 'HeadYaw'"),
        ({"camera": "top"}, "'front' or 'bottom'"),
        ({"bench": {"size": [0.2, 0.5, 0]}}, "bench.size"),
    ],
)
def test_a_mistake_is_named(tmp_path, keys, said):
    with pytest.raises(SctrnnError, match=said):
        scene_of(tmp_path, **keys)

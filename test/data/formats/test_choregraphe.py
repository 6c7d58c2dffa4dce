"""A timeline plays through its keys, on the curves that Choregraphe draws."""

import numpy as np
import pytest

from sctrnn_ros.data.labels import sources_by_label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError


def curve(joint, keys, unit="0", more=""):
    """`keys` maps a frame to a value, or to a value and its tangents."""
    pairs = {frame: key if isinstance(key, tuple) else (key, "") for frame, key in keys.items()}
    text = "".join(f'<Key frame="{n}" value="{x}">{y}</Key>' for n, (x, y) in pairs.items())
    return f'<ActuatorCurve actuator="{joint}" unit="{unit}" {more}>{text}</ActuatorCurve>'


def behaviour(folder, fps=25, **boxes):
    timeline = f'<Timeline enable="1" fps="{fps}" start_frame="1" end_frame="-1">'
    inner = "".join(
        f'<Box name="{name}">{timeline}<ActuatorList>{curves}</ActuatorList></Timeline></Box>'
        for name, curves in boxes.items()
    )
    (folder / "behavior.xar").write_text(
        '<?xml version="1.0"?><ChoregrapheProject xmlns="urn:project"><Box name="root">'
        f'<Timeline enable="0"><Diagram>{inner}</Diagram></Timeline></Box></ChoregrapheProject>'
    )
    return folder


@pytest.mark.parametrize("fps", [25, 10])
def test_every_key_is_kept_in_radians_and_no_curve_overshoots(tmp_path, fps):
    curves = curve("HeadYaw", {10: 0, 12: 80, 40: 90, 50: -30})
    curves += curve("RHand", {20: 0.2, 30: 1}, unit="1") + curve("LHand", {1: 0}, more='mute="1"')
    (found,) = read_demonstrations(behaviour(tmp_path, fps, wave=curves))
    assert found.channels == ("HeadYaw", "RHand")
    frames = found.values[:: round(found.rate / fps)]
    np.testing.assert_allclose(np.degrees(frames[[0, 2, 30, 40], 0]), [0, 80, 90, -30], atol=1e-9)
    np.testing.assert_allclose(frames[[0, 10, 12, 15, 40], 1], [0.2, 0.2, 0.2832, 0.6, 1])
    assert found.values[:, 0].max() == pytest.approx(np.pi / 2)


@pytest.mark.parametrize(
    ("shape", "at_a_quarter"),
    [('"linear"', 0.25), ('"constant"', 0), ('"bezier" abscissaParam="0" ordinateParam="0"', 0.25)],
    ids=["linear", "constant", "bezier"],
)
def test_handles_that_were_set_by_hand_are_followed(tmp_path, shape, at_a_quarter):
    tangents = "".join(f'<Tangent side="{x}" interpType={shape}/>' for x in ("left", "right"))
    keys = curve("RHand", {1: (0, tangents), 21: (1, tangents)}, unit="1")
    (found,) = read_demonstrations(behaviour(tmp_path, grip=keys))
    np.testing.assert_allclose(found.values[[0, 5, 20], 0], [0, at_a_quarter, 1], atol=1e-6)


def test_each_timeline_of_a_behaviour_is_a_skill(tmp_path):
    behaviour(tmp_path, nod=curve("HeadPitch", {1: 0, 9: 9}), wave=curve("RHand", {1: 0, 9: 1}))
    assert list(sources_by_label(tmp_path)) == ["nod", "wave"]
    assert read_demonstrations(f"{tmp_path}/behavior.xar#wave")[0].channels == ("RHand",)


def test_an_animation_and_an_exported_script_read_like_the_behaviour(tmp_path):
    keys = {5: 0, 20: 90}
    (expected,) = read_demonstrations(behaviour(tmp_path, wave=curve("HeadYaw", keys)))
    animation = curve("HeadYaw", keys, "degree", 'fps="25"')
    (tmp_path / "wave.qianim").write_text(f'<Animation typeVersion="2.0">{animation}</Animation>')
    (tmp_path / "wave.py").write_text(
        'raise SystemExit\nnames = list()\n#names.append("RHand")\n#times.append([1])\n'
        '#keys.append([1])\nnames.append("HeadYaw")\ntimes.append([0.2, 0.8])\n'
        "keys.append([[0, [3, -0.1, 0], [3, 0.2, 0]], [1.5707963, [3, -0.2, 0], [3, 0, 0]]])\n"
    )
    for name in ("wave.qianim", "wave.py"):
        (found,) = read_demonstrations(tmp_path / name)
        np.testing.assert_allclose(found.values, expected.values, atol=1e-6)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [({}, "no timeline"), ({9: 0, 1: 1}, "out of order"), ({1: 0, 10**12: 1}, "over 50,000,000")],
    ids=["empty", "disorder", "endless"],
)
def test_a_timeline_that_cannot_be_played_is_refused(tmp_path, keys, cause):
    with pytest.raises(SctrnnError, match=cause):
        read_demonstrations(behaviour(tmp_path, wave=curve("HeadYaw", keys)))

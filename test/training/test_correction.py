"""Corrections of one pick, and what the report's parts say of that pick."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from benchmarks.objects.arms import FreeHand
from benchmarks.objects.picking import Pick
from sctrnn_ros import Demonstration
from sctrnn_ros.data.motion import distances
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.evaluation import evaluate
from sctrnn_ros.motion.correction import gripper_changes
from sctrnn_ros.report import evaluation_report, page
from sctrnn_ros.report.evaluation_summary import to_json
from sctrnn_ros.report.segments import segments
from sctrnn_ros.report.trust import TrustMap
from sctrnn_ros.training.correction import correct, guided_phases, without_offsets


@pytest.fixture(scope="module")
def model():
    return Pick(FreeHand()).train(threads=1)


def scene(x=0.27, y=-0.12, yaw=0.0):
    turn = zip("xyzw", Rotation.from_euler("z", yaw).as_quat().tolist(), strict=True)
    return {"CubeX": x, "CubeY": y} | {f"CubeQ{axis}": value for axis, value in turn}


def hand(model, place):
    return model.preview(place).hand[:, 0]


def grasp(model):
    return model.learned.template.grid[gripper_changes(model.learned)[0]]


def release(model):
    return model.learned.displacements[0].last


def guided(model, first, last, way, *, paused_at=None):
    """Follow the model from one phase to another, displaced by way(share of the piece)."""
    place = dict(zip(model.channels, model.row(scene()), strict=True))
    place = {name: place[name] for name in model.sensed}
    policy, rows, situation, pause = model.policy(noise=0), [], None, 0
    while policy.phase < last:
        row = model.row(place | policy.step(place))
        if policy.phase >= first:
            rows.append(row)
        if situation is None and policy.phase >= (paused_at or first):
            situation, pause = policy.situation(), len(rows)
    values = np.array(rows)
    values[:, model.space.columns(("x", "y", "z"))] += way(np.linspace(0, 1, len(rows))[:, None])
    return Demonstration(
        source="piece",
        channels=model.channels,
        values=np.vstack([rows[:pause][::-1], values]),
        rate=model.rate,
        kinds=model.kinds,
        setup={"correction": situation},
    )


def higher(shares):
    return np.minimum(1, 5 * np.minimum(shares, 1 - shares)) * (0, 0, 0.07)


def aside(shares):
    return np.minimum(1, 2 * shares) * (0.015, 0, 0)


def carry(model):
    return np.interp((0.2, 0.6), (0, 1), (grasp(model), release(model)))


def test_a_higher_carry_is_followed_in_any_scene_and_the_teachers_error_changes_nothing_else(model):
    piece = guided(model, *carry(model), lambda s: higher(s) + s * (0.004, -0.003, 0.004))
    corrected = correct(model, [piece])
    assert corrected.verdict.passed
    shown, path = piece.values[:, model.space.columns(("x", "y", "z"))], hand(corrected, scene())
    assert distances(shown, np.concatenate(np.linspace(path[:-1], path[1:]))).max() < 0.012

    first, last = guided_phases(model, piece)
    assert (first, last) == pytest.approx(carry(model), abs=0.08)
    phases, other = model.preview({}).phases, scene(0.2, -0.25, 1.0)
    moved = hand(corrected, other) - hand(model, other)
    assert moved[:, 2].max() == pytest.approx(0.073, abs=0.008)
    assert np.abs(moved[(phases < first) | (phases > last)]).max() < 0.002
    assert np.allclose(hand(without_offsets(corrected), other), hand(model, other))


@pytest.mark.parametrize("yaw", [0.0, 1.2])
def test_a_grasp_15_mm_elsewhere_turns_with_the_cube_and_leaves_the_release_alone(model, yaw):
    piece = guided(model, 0.5 * grasp(model), 0.95 * grasp(model), aside)
    place, phases = scene(0.2, -0.25, yaw), model.preview({}).phases
    moved = hand(correct(model, [piece]), place) - hand(model, place)
    wanted = 0.015 * np.array([np.cos(yaw), np.sin(yaw), 0])
    assert moved[phases.searchsorted(grasp(model))] == pytest.approx(wanted, abs=0.002)
    assert np.abs(moved[phases > release(model) - 0.1]).max() < 0.002


def test_a_teacher_who_takes_over_late_may_lead_the_arm_back_first(model):
    first, last = carry(model)
    late = guided(model, first, last, higher, paused_at=(first + last) / 2)
    paths = [hand(correct(model, [x]), scene()) for x in (late, guided(model, first, last, higher))]
    assert (
        distances(paths[0], np.concatenate(np.linspace(paths[1][:-1], paths[1][1:]))).max() < 0.01
    )


def test_a_later_correction_outweighs_an_earlier_one(model):
    pieces = [guided(model, *carry(model), way) for way in (higher, lambda s: higher(s) / 2)]
    both, last = (hand(correct(model, each), scene()) for each in (pieces, pieces[1:]))
    assert distances(both, np.concatenate(np.linspace(last[:-1], last[1:]))).max() < 0.005


def test_an_arm_that_is_given_back_too_high_still_sets_the_cube_down(model):
    piece = guided(model, *carry(model), lambda s: np.minimum(1, 5 * s) * (0, 0, 0.07))
    moved = hand(correct(model, [piece]), scene()) - hand(model, scene())
    assert moved[:, 2].max() > 0.06
    assert np.abs(moved[model.preview({}).phases >= release(model)]).max() < 0.003


def test_a_piece_with_no_situation_is_refused(model):
    piece = replace(guided(model, 0.1, 0.2, higher), setup={"correction": "{"})
    with pytest.raises(SctrnnError, match="piece is no correction"):
        correct(model, [piece])


def test_the_segments_end_at_the_gripper_and_name_their_frames_and_outcome(model):
    reach, transport, leave = segments(model)
    assert (reach.end, transport.end) == ("as gripper closes", "as gripper opens")
    assert reach.frames.endswith("Cube")
    assert transport.frames.endswith("Pad")
    assert "gripper closes no further" in transport.outcome
    assert leave.outcome.startswith("Cube ends at Pad, within")


def test_the_report_has_its_parts_in_order_and_no_table_of_objects(model, tmp_path, monkeypatch):
    monkeypatch.setattr(evaluation_report, "TrustMap", partial(TrustMap, most=10))
    monkeypatch.setattr(page, "image_uri", lambda *_: "")  # test_evaluate.py draws them.
    taught = Pick(FreeHand()).demonstrations()[:1]
    evaluation = evaluate(model, taught, rng=np.random.default_rng(0))
    assert not [name for name in to_json(evaluation)["channels"] if name.startswith("Cube")]
    evaluation_report.write_report(tmp_path / "report.html", [evaluation], model_name="pick")
    text = (tmp_path / "report.html").read_text()
    parts = ["that it learned from", "path (training data)", " mm of", "teach next", "Segments"]
    places = [text.index(part) for part in [*parts, "Calibration (training", "-ln likelihood"]]
    assert places == sorted(places)
    assert "well calibrated" not in text

"""`sctrnn analyse`, and the rest of what a network of several attractors is used for."""

import json
import re
import subprocess
import sys

import numpy as np
import pytest

import sctrnn_ros
from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.network.generation import predict, sample

CHANNELS, PERIOD = ("<script>x", "y $_$"), 16


def curve(number, steps=320, *, seed=0):
    """Two circles that touch at the origin, where both begin."""
    angle = 2 * np.pi * np.arange(steps) / PERIOD
    circle = np.column_stack([(1 - np.cos(angle)) * (-1) ** number, np.sin(angle)])
    return np.random.default_rng([number, seed]).normal(circle, 0.03)


def shown(values, channels=CHANNELS, **fields):
    return sctrnn_ros.Demonstration(source="<b>curve", channels=channels, values=values, **fields)


@pytest.fixture(scope="module")
def model():
    curves = [shown(curve(number)) for number in (0, 1)]
    return sctrnn_ros.train(curves, units=16, tau=2, initial_variance=100, epochs=1500, threads=1)


@pytest.fixture
def run(model, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    model.save("model")
    switch = np.vstack([curve(1, 90, seed=1)[5:], curve(0, 80, seed=1)])
    write_csv(tmp_path / "<i>switch.csv", CHANNELS, switch.tolist())

    def run(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return run


def test_the_json_has_both_cycles_and_follows_a_switch(run):
    found = json.loads(run("analyse model <i>switch.csv --sequence 1 --json").out)
    assert found["lyapunov"] == sorted(found["lyapunov"], reverse=True)
    assert abs(found["lyapunov"][0]) < 0.005 < -found["lyapunov"][1]
    assert found["lyapunov"][:2] == pytest.approx(found["attractors"][1]["exponents"], abs=1e-3)
    assert [each["sequences"] for each in found["attractors"]] == [[0], [1]]
    assert [each["period"] for each in found["attractors"]] == pytest.approx([PERIOD] * 2, abs=0.1)
    assert {point["stable"] for point in found["fixed_points"]} == {False}
    (data,) = found["data"]
    steps, sequences = np.array(data["steps"]), np.array(data["sequences"])
    assert data["sequence"] == 1
    assert set(sequences[(steps >= PERIOD) & (steps < 85)]) == {1}
    assert set(sequences[steps >= 85 + PERIOD]) == {0}


def test_the_report_stands_alone_and_keeps_names_as_text(run, tmp_path):
    assert "limit cycle x 2" in run("analyse model <i>switch.csv --report out.html").out
    page = (tmp_path / "out.html").read_text()
    assert len(re.findall(r'src="data:image/png', page)) == page.count("src=") == 5
    assert not re.search("<script|<b>|<i>", page)
    assert "&lt;i&gt;switch" in page


@pytest.mark.parametrize(
    ("words", "message"),
    [("--sequence 2", "Choose from 0 to 1"), ("--report model", "is being read"), ("none", "none")],
)
def test_a_mistake_is_one_line(run, words, message):
    (line,) = run(f"analyse model {words}", status=1).err.splitlines()
    assert message in line


def test_data_is_taken_by_the_names_of_its_channels(model):
    swapped = shown(curve(1, 40)[:, ::-1], CHANNELS[::-1])
    assert sctrnn_ros.analyse(model, swapped).explanations[0].start.sequence == 1
    with pytest.raises(sctrnn_ros.SctrnnError, match="lacks y"):
        sctrnn_ros.analyse(model, [shown(curve(1, 40), (CHANNELS[0], "z"))])


def test_it_passes_its_verdict_and_a_policy_starts_on_either_attractor(model):
    assert model.verdict.passed, model.verdict.summary
    analysis = sctrnn_ros.analyse(model)
    for sequence, side in enumerate((1, -1)):
        policy, run = model.policy(sequence=sequence, noise=0), analysis.runs[sequence]
        for row, state in zip(run.rows[1:], run.states, strict=False):
            np.testing.assert_allclose(list(policy.step().values()), row, atol=0.01)
            np.testing.assert_allclose(policy.prediction.mean, row, atol=0.01)
            np.testing.assert_allclose(policy.context, run.loop.context(state), atol=0.01)
        assert run.rows[:, 0].mean() == pytest.approx(side, abs=0.15)
        np.testing.assert_allclose(policy.prediction.variance**0.5, 0.03, rtol=0.5)


def test_sample_adds_the_context_on_request(run, model):
    run("sample model -o out.csv --steps 30 --runs 2 --sequence 1 --noise 0 --context")
    table = np.genfromtxt("out.csv", delimiter=",", names=True)
    context = np.column_stack([table[f"context_{unit}"] for unit in range(16)])
    expected = sctrnn_ros.analyse(model).runs[1]
    np.testing.assert_allclose(context[30:], expected.loop.context(expected.states[:30]), atol=0.01)
    run("sample model -o out.csv --steps 3")
    assert np.loadtxt("out.csv", delimiter=",", skiprows=1).shape == (3, 2 + 3 * len(CHANNELS))


@pytest.mark.usefixtures("run")
def test_sample_imports_nothing_that_is_slow_to_load():
    command = [sys.executable, "-X", "importtime", "-m", "sctrnn_ros", "sample", "model"]
    done = subprocess.run(
        [*command, "-o", "out.csv", "--steps", "3"], capture_output=True, check=True
    )
    imported = set(re.findall(r"\| +(\w+)", done.stderr.decode()))
    assert "numpy" in imported
    assert not imported & {"scipy", "numba", "torch", "matplotlib", "rich", "yaml"}


def test_a_precision_offset_shifts_every_log_variance(model):
    sure, rows = model.with_precision_offset(-2), curve(0, 100, seed=2)
    usual, shifted = (
        sample(each, steps=30, rng=np.random.default_rng(0), sequence=0, noise=0)
        for each in (model, sure)
    )
    np.testing.assert_allclose(np.log(shifted.variance / usual.variance), -2, atol=1e-6)
    np.testing.assert_allclose(shifted.mean, usual.mean)
    first = [predict(each, rows, sequence=0).variance[0] for each in (model, sure)]
    np.testing.assert_allclose(np.log(first[1] / first[0]), -2)
    errors = [
        sctrnn_ros.analyse(x, [shown(rows)]).explanations[0].start.error for x in (model, sure)
    ]
    assert np.log(errors[1] / errors[0]) == pytest.approx(2, abs=0.5)


@pytest.mark.parametrize("blend", [True, False])
def test_a_fast_one_shot_motion_comes_to_rest_at_its_goal(blend):
    strokes = []
    for steps, height in ((380, 0.45), (400, 0.5), (420, 0.55)):
        s = np.linspace(0, 1, steps)
        done = s**3 * (10 - 15 * s + 6 * s**2)
        strokes.append(shown(np.column_stack([done, height * np.sin(np.pi * done)]), rate=200))
    model = sctrnn_ros.train(strokes, units=16, blend=blend, epochs=800, threads=1)
    analysis = sctrnn_ros.analyse(model, strokes[1:2])
    assert {each.kind for each in analysis.attractors} == {"fixed point"}
    assert analysis.lyapunov[0] < 0
    rows = analysis.runs[1].rows[:, :2]
    np.testing.assert_allclose([rows[:, 1].max(), *rows[-1]], [0.5, 1, 0], atol=0.1)
    assert 300 < analysis.explanations[0].steps[-1] < 400
    with pytest.raises(sctrnn_ros.SctrnnError, match="Read it with rate=200"):
        sctrnn_ros.analyse(model, [shown(strokes[0].values, rate=10)])

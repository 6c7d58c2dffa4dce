from dataclasses import replace

import numpy as np
import pytest

from sctrnn_ros.control.network_source import NetworkSource
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path


@pytest.fixture(scope="module")
def model():
    return Model.load(share_path("models", "nao_reach.safetensors"))


def run(model, steps, *, push=None):
    """Return the proposals for an arm that obeys, but whose readings are pushed at the end."""
    source = NetworkSource(model, rng=np.random.default_rng(0))
    measured, sent = dict(zip(model.channels, model.start, strict=True)), source.plan.start
    proposals = []
    for step in range(steps):
        measured.update(zip(model.driven, sent, strict=True))
        if push and step == steps - 1:
            measured[push] += 0.5
        proposals.append(source.propose(sent, measured))
        sent = proposals[-1].angles
    return proposals


def test_the_arm_is_fed_back_as_sent_and_the_head_as_measured(model):
    plain = run(model, 5)[-1].mean
    assert run(model, 5, push="RElbowRoll")[-1].mean == plain
    assert run(model, 5, push="HeadYaw")[-1].mean != plain


def test_ordinary_fluctuation_is_no_surprise(model):
    assert max(proposal.surprise.value for proposal in run(model, 200)[1:]) < 1


@pytest.mark.parametrize("joint", ["HeadYaw", "RElbowYaw"])
def test_a_push_is_a_surprise_that_names_its_channel(model, joint):
    value, channel = run(model, 20, push=joint)[-1].surprise
    assert (value > 1, channel) == (True, joint)


def test_a_model_with_no_rate_is_refused(model):
    with pytest.raises(SctrnnError, match="--rate"):
        NetworkSource(replace(model, rate=None))

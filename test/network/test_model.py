import json
import os
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from motions import circle_model

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import METADATA_KEY, Model


@pytest.fixture
def path(tmp_path):
    circle_model().save(tmp_path / "model.safetensors")
    return tmp_path / "model.safetensors"


def test_a_saved_model_is_whole(path):
    loaded, content = Model.load(path), path.read_bytes()
    ours, theirs = (
        sample(each, steps=30, rng=np.random.default_rng(0)) for each in (circle_model(), loaded)
    )
    assert np.array_equal(ours.values, theirs.values)
    assert (loaded.sensed, loaded.verdict.passed, loaded.settings["seed"]) == (("size",), True, 0)
    loaded.save(path)
    assert path.read_bytes() == content


def test_a_file_cut_anywhere_is_refused(path):
    content = path.read_bytes()
    for length in range(0, len(content), 397):
        path.write_bytes(content[:length])
        with pytest.raises(SctrnnError, match="not a whole S-CTRNN model"):
            Model.load(path)


def test_any_array_that_is_nan_missing_or_misshapen_is_refused(path):
    tensors = safetensors.numpy.load_file(path)
    with safetensors.safe_open(path, framework="numpy") as file:
        metadata = file.metadata()
    for name, array in tensors.items():
        missing = {key: x for key, x in tensors.items() if key != name}
        for damaged in (missing, tensors | {name: array * np.nan}, tensors | {name: array[1:]}):
            safetensors.numpy.save_file(damaged, path, metadata)
            with pytest.raises(SctrnnError, match="not a whole S-CTRNN model"):
                Model.load(path)


def test_a_newer_format_is_refused_as_such(path):
    safetensors.numpy.save_file({}, path, {METADATA_KEY: json.dumps({"format_version": 2})})
    with pytest.raises(SctrnnError, match=r"format 2 is newer.*Upgrade"):
        Model.load(path)


def test_a_failed_write_leaves_the_previous_model(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises((OSError, SctrnnError), match="No space"):
        replace(circle_model(), rate=7.0).save(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]

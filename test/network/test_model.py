import json
import os
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy
from motions import circle_model

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.model_file import METADATA_KEY, read_skills, write_skills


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
    for name, array in ((name, array) for name, array in tensors.items() if array.size):
        missing = {key: x for key, x in tensors.items() if key != name}
        cut = tensors | {name: array[..., 1:].copy()}
        for damaged in (missing, tensors | {name: array * np.nan}, cut):
            safetensors.numpy.save_file(damaged, path, metadata)
            with pytest.raises(SctrnnError, match="not a whole S-CTRNN model"):
                Model.load(path)


def test_a_newer_format_is_refused_as_such(path):
    safetensors.numpy.save_file({}, path, {METADATA_KEY: json.dumps({"format_version": 4})})
    with pytest.raises(SctrnnError, match=r"format 4 is newer.*Upgrade"):
        Model.load(path)


def test_a_failed_write_leaves_the_previous_model(path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises((OSError, SctrnnError), match="No space"):
        replace(circle_model(), rate=7.0).save(path)
    assert [each.read_bytes() for each in path.parent.iterdir()] == [before]


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ('"verdict":[true', '"verdict":["false"', "verdict"),
        ('"rate":null', '"rate":1e-300', "rate"),
        ('"sensed":["size"]', '"sensed":["weight"]', "sensed"),
        ('"setup":{}', '"setup":' + "[" * 100_000, "recursion"),
    ],
    ids=["passed", "rate", "sensed", "nesting"],
)
def test_a_description_that_makes_no_sense_is_refused_in_one_line(path, old, new, complaint):
    with safetensors.safe_open(path, framework="numpy") as file:
        text = file.metadata()[METADATA_KEY]
    assert old in text
    tensors = safetensors.numpy.load_file(path)
    safetensors.numpy.save_file(tensors, path, {METADATA_KEY: text.replace(old, new)})
    with pytest.raises(SctrnnError, match=complaint) as refusal:
        Model.load(path)
    assert "\n" not in str(refusal.value)


def test_a_range_that_is_upside_down_is_refused(path):
    model = circle_model()
    replace(model, taught=replace(model.taught, low=model.high, high=model.low)).save(path)
    with pytest.raises(SctrnnError, match="lies above"):
        Model.load(path)


def test_a_model_never_replaces_another_kind_of_file(tmp_path):
    (tmp_path / "a.csv").write_text("x\n1\n")
    with pytest.raises(SctrnnError, match="not a model"):
        circle_model().save(tmp_path / "a.csv")


def test_one_of_several_skills_is_loaded_by_its_name(path):
    write_skills(
        path, [replace(circle_model(), skill=name, rate=len(name)) for name in ("a", "bc")]
    )
    assert list(read_skills(path)) == ["a", "bc"]
    assert Model.load(path, skill="bc").rate == 2
    with pytest.raises(SctrnnError, match="from: a, bc"):
        Model.load(path)

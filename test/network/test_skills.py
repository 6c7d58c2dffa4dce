import subprocess
import sys
import threading
from dataclasses import replace

import pytest
from gestures import skills

import sctrnn_ros
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model_file import write_skills
from sctrnn_ros.network.skills import Skills, checkpoint_path, store_trained


def test_a_skill_of_a_file_runs_exactly_as_a_model_of_its_own(tmp_path):
    skills().save(tmp_path / "all")
    skills()["lift"].save(tmp_path / "one")
    among = sctrnn_ros.load(tmp_path / "all").policy(skill="lift", seed=1)
    alone = sctrnn_ros.load(tmp_path / "one").policy(skill="lift", seed=1)
    assert [among.step() for _ in range(50)] == [alone.step() for _ in range(50)]
    assert among.done


@pytest.mark.parametrize("name", [None, "wave"])
def test_a_missing_or_wrong_choice_is_answered_with_the_names(name):
    with pytest.raises(SctrnnError, match="from: stir, lift"):
        skills().policy(skill=name)


def test_saving_one_model_does_not_drop_the_skills_of_a_file(tmp_path):
    skills().save(tmp_path / "all")
    with pytest.raises(SctrnnError, match="would be lost: stir"):
        skills()["lift"].save(tmp_path / "all")
    assert list(Skills.load(tmp_path / "all")) == ["stir", "lift"]


def test_a_list_of_names_may_hold_names_with_commas():
    named = Skills(replace(skills()["lift"], skill=x) for x in ("pick, then place", "pick", "go"))
    order = named.in_order("go, pick, then place,pick,go")
    assert [model.skill for model in order] == ["go", "pick, then place", "pick", "go"]


def test_a_file_with_one_name_twice_is_damaged(tmp_path):
    write_skills(tmp_path / "twice", [skills()["lift"]] * 2)
    with pytest.raises(SctrnnError, match="same name"):
        Skills.load(tmp_path / "twice")


def trained(name, *, passed=True, summary=""):
    model = skills()["lift"]
    verdict = model.verdict._replace(passed=passed, summary=summary)
    return replace(model, skill=name, verdict=verdict)


def test_trainings_that_end_together_keep_each_others_skills(tmp_path):
    models, together = [trained(name) for name in "abcdef"], threading.Barrier(6)

    def store(model):
        together.wait()
        store_trained(tmp_path / "all", model, keep_unnamed=True)

    threads = [threading.Thread(target=store, args=[model]) for model in models]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(Skills.load(tmp_path / "all")) == list("abcdef")
    assert [path.name for path in tmp_path.iterdir()] == ["all"]


@pytest.mark.parametrize(
    ("old", "new"), [("a", "a"), (DEFAULT_SKILL, DEFAULT_SKILL), (DEFAULT_SKILL, "a")]
)
def test_a_failed_training_goes_beside_one_that_passed(tmp_path, old, new):
    path, beside = tmp_path / "m.safetensors", tmp_path / "m.failed.safetensors"
    store_trained(path, trained(old), keep_unnamed=False)
    before = path.read_bytes()
    said = store_trained(path, trained(new, passed=False), keep_unnamed=False)
    assert path.read_bytes() == before
    assert not Skills.load(beside)[new].verdict.passed
    assert said.startswith(f"Kept {path}")
    assert said.endswith(str(beside))


@pytest.mark.parametrize(("before", "after"), [(True, True), (False, True), (False, False)])
def test_any_other_training_replaces_its_skill_in_place(tmp_path, before, after):
    for model in (
        trained("a", passed=before),
        trained("b"),
        trained("a", passed=after, summary="2"),
    ):
        store_trained(tmp_path / "all", model, keep_unnamed=True)
    stored = Skills.load(tmp_path / "all")
    assert (list(stored), stored["a"].verdict.summary) == (["a", "b"], "2")


def test_a_skill_removes_its_own_checkpoint_alone(tmp_path):
    names = [DEFAULT_SKILL, "pick up", "pick/up", "Pick up", "x" * 300]
    checkpoints = [checkpoint_path(tmp_path / "all", name) for name in names]
    for path in checkpoints:
        path.touch()
    store_trained(tmp_path / "all", trained("pick up"), keep_unnamed=True)
    assert [path.exists() for path in checkpoints] == [True, False, True, True, True]


def test_the_next_save_clears_what_a_killed_one_left(tmp_path):
    killed = (
        "import os, pathlib, sys; from sctrnn_ros.files import write_atomically;"
        "os.fsync = lambda _: os.kill(os.getpid(), 9);"
        "write_atomically(pathlib.Path(sys.argv[1]), b'half')"
    )
    subprocess.run([sys.executable, "-c", killed, tmp_path / "all"])
    assert [path.suffix for path in tmp_path.iterdir()] == [".part"]
    skills().save(tmp_path / "all")
    assert [path.name for path in tmp_path.iterdir()] == ["all"]

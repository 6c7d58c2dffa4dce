from dataclasses import replace

import pytest
from gestures import skills

import sctrnn_ros
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.model_file import write_skills
from sctrnn_ros.network.skills import Skills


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

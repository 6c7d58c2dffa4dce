import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.folder import MODEL, REPORT, RESULT, prepare, publish

FILES = (MODEL, REPORT, RESULT, "bags/demo_001/data.db3", "bags/demo_002/data.db3")


def write(folder, names, text):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def contents(folder):
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_text() for path in files}


def test_a_second_run_replaces_the_first(tmp_path):
    for text in ("first", "second"):
        publish(write(tmp_path / text, FILES, text), tmp_path / "out")
    assert contents(tmp_path / "out") == dict.fromkeys(FILES, "second")


def test_the_users_files_and_bags_survive(tmp_path):
    out = write(tmp_path / "out", ["notes.txt", "bags/demo_001/data.db3"], "mine")
    publish(write(tmp_path / "first", FILES, "first"), out)
    write(out, ["bags/demo_002/remark.txt"], "mine")
    publish(write(tmp_path / "second", FILES, "second"), out)
    assert sorted(contents(out).values()) == ["mine"] * 3 + ["second"] * 5


def test_a_model_that_the_user_trained_over_the_demos_is_not_replaced(tmp_path):
    out = tmp_path / "out"
    publish(write(tmp_path / "first", FILES, "first"), out)
    write(out, [MODEL], "mine")
    with pytest.raises(SctrnnError, match=rf"{MODEL}.*another --out"):
        prepare(out)
    assert contents(out) == dict.fromkeys(FILES, "first") | {MODEL: "mine"}

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sctrnn_ros.data.formats import csv_reader
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

CLEAN = "time,x,y\n0.0,1.5,-2\n0.5,0.25,3e-05\n1.0,7,8.125\n"
VALUES = [[1.5, -2], [0.25, 3e-05], [7, 8.125]]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "demo.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_demonstrations([tmp_path / "demo.csv"], **options)[0]

    return read_text


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        GERMAN,
        CLEAN.replace(",", "  "),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("Größe in °\n" + GERMAN).encode("cp1252"),
        GERMAN.replace(";", "\t"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        '"' + GERMAN.strip().replace(";", '","').replace("\n", '"\n"') + '"',
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "Reach, take 2, by hand\n" + CLEAN,
        "Reach;;\nrate;50;\n;;\n" + GERMAN,
        "2024\n" + CLEAN,
        "\n" + CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", ",\n").replace("y,", "y"),
        CLEAN.replace("y\n", "y\ns,rad,rad\n"),
        CLEAN.replace("time", " TIME "),
        CLEAN.replace("time", "Time (s)"),
        CLEAN.replace("time", "# time"),
        CLEAN.replace("time", "time_ms").replace("0.5,", "500,").replace("1.0,", "1000,"),
        "\ufeffsep=;\r\n" + GERMAN.replace("\n", ";\r\n\r\n"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(read, text):
    demonstration = read(text)
    assert (demonstration.channels, demonstration.rate) == (("x", "y"), 2)
    assert demonstration.values.tolist() == VALUES


def test_a_single_column_may_have_decimal_commas(read):
    assert read("x\n0,5\n1,25\n").values.tolist() == [[0.5], [1.25]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no rows of numbers"),
        ("x,y\n", "no rows of numbers"),
        ("x,y\n1,2\n", "shorter than two"),
        ("time\n1\n2\n", "no column but time"),
        ("x,x\n1,2\n3,4\n", "two columns are named 'x'"),
        ("x,y\n1,2\n3,oops\n5,6\n", "line 3: 'oops' is not a number"),
        ("x,y\noops,2\n3,4\n5,6\n", "line 2: 'oops' is not a number"),
        ("x,y\n1,2\n3\n5,6\n", "line 3 does not have"),
        ("x,y\n1,5,2,5\n3,5,4,5\n", "decimal commas need semicolons"),
        ("x\ty\n1,234\t2\n3\t4\n", "line 2: the comma in '1,234' is ambiguous"),
        ("x;y\n1.234;2,5\n3;4\n", "ambiguous"),
        ("x;y\n4.090;2.343\n12;2.350\n", "the point in '4.090' is ambiguous"),
        ("x,y\n1 rad,2\n3 rad,4\n", "'1 rad' is not a number"),
        ("x\n1\n1e300\n", "line 3: 'x' is over"),
        ("time,x\n0,1\n1,2\n0,3\n", "line 4: time jumps back"),
        ("time,x\n0,1\n,2\n2,3\n", "line 3 has no time"),
        ("time,x\n12:00:01,1\n12:00:02,2\n", "plain seconds"),
        ("time,x\n0,1\n0,2\n1,3\n1,4\n", "share a time"),
        ("time,x\n0,1\n1,2\n2,3\n3,4\n60,9\n", "gap of 57 s"),
        (b"PK\x03\x04\x00\x81\xff\n" * 9, "damaged or truncated NumPy file"),
    ],
)
def test_a_doubtful_table_is_refused_with_file_and_cause(read, text, message):
    with pytest.raises(SctrnnError, match=rf"demo.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("text", "values", "note"),
    [
        ("x,y\n1,2\n2,\n3,6\n", [[1, 2], [2, 4], [3, 6]], "1 NaN"),
        ("x,y\n1,\n2,4\n3,6\n", [[2, 4], [3, 6]], "1 NaN"),
        ("x,y\n1,2\n2,4\n3", [[1, 2], [2, 4]], "truncated"),
        ("x\nn/a\n" + "1\n" * 20, [[1]] * 20, "1 NaN"),
        ("x\n1\n\n2\n", [[1], [2]], "blank rows"),
        ("x,remark\n1,take 2\n2,\n", [[1], [2]], "'remark', which holds text"),
        (",x\n0,5\n1,6\n", [[5], [6]], "no name"),
        ("t,x\n0,5\n1,6\n", [[5], [6]], "for a clock or counter"),
        ("time,x\n0,0\n0.4,4\n1.0,10\n", [[0], [5], [10]], "uneven"),
    ],
)
def test_a_repair_is_reported(read, text, values, note):
    demonstration = read(text)
    np.testing.assert_allclose(demonstration.values, values)
    assert note in " ".join(demonstration.notes)


def test_a_text_column_is_no_obstacle_if_it_is_not_asked_for(read):
    assert read("side,x\nleft,1\nright,2\n", channels=["x"]).values.tolist() == [[1], [2]]


@pytest.mark.parametrize(("rate", "digits"), [(30, 3), (30, 2), (3, 2), (100, 2), (1 / 0.03, 9)])
@pytest.mark.parametrize("start", [0, 1.7e9 + 0.0137])
def test_even_times_keep_their_rows_exactly_even_when_rounded(read, rate, digits, start):
    values = np.random.default_rng(0).normal(size=200).tolist()
    rows = [f"{start + step / rate:.{digits}f},{value}" for step, value in enumerate(values)]
    demonstration = read("\n".join(["time,x", *rows]))
    assert demonstration.rate == pytest.approx(rate, rel=1e-4)
    assert demonstration.values[:, 0].tolist() == values
    assert demonstration.notes == ()


def test_a_file_past_the_limit_is_refused(read, monkeypatch):
    monkeypatch.setattr(csv_reader, "MAX_BYTES", 10)
    with pytest.raises(SctrnnError, match="is over"):
        read(CLEAN)


@settings(derandomize=True, deadline=None, max_examples=40)
@given(arrays(float, st.tuples(st.integers(2, 6), st.just(3)), elements=st.floats(-1e20, 1e20)))
def test_what_is_written_reads_back_exactly_and_runs_no_formula(tmp_path_factory, values):
    path = tmp_path_factory.mktemp("csv") / "out.csv"
    header = ("=cmd()", 'a,"b";c', "épaule")
    write_csv(path, header, values)
    (demonstration,) = read_demonstrations([path])
    assert path.read_bytes().startswith(b"'=cmd()")
    assert demonstration.channels == header
    np.testing.assert_array_equal(demonstration.values, values)

import pytest

from labkit import LabkitError
from labkit.virtual.script import Step, read_script


@pytest.mark.parametrize(
    "text",
    [
        "ms,control,value\n0,tilt_x,-400\n2.5,turn_left,1\n",
        "\ufeffMy tour\r\n\r\nMS; Control; Value\r\n2,5; Turn Left; TRUE\r\n;;\r\n0;tilt_x;-400,0\r\n",
        "ms,control,value\n(ms),,(mg)\n0,tilt_x,-400\n2.5,turn_left,1\nThe end\n",
        "Fire, 2 players\n0,tilt_x,-400\n# 1,fire,1\nms,control,value\n2.5,turn_left,1\n",
        "0;tilt_x;-400\n2,5;Turn left;true\nms;control;value\n",
        'value\tnote\tcontrol\tms\r# start\r"-400"\tlean\ttilt_x\t0\r1\t\tturn_left\t2.5',
    ],
)
def test_a_script_reads_the_same_however_it_was_saved(text, tmp_path):
    (tmp_path / "tour.csv").write_bytes(text.encode())
    assert read_script(tmp_path / "tour.csv") == [Step(0, "tilt_x", -400), Step(2.5, "turn_left", 1)]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0,fier,1", "Did you mean fire"),
        ("0;fire;1", "no control"),
        ("0,fire,2", "from 0 to 1"),
        ("-1,fire,1", "cannot be -1"),
        ("#REF!,fire,1", "must be a number"),
        ("1.000,fire,1", "thousands or a fraction"),
        ("1,5,fire,1", "4 cells under 3 headings"),
    ],
)
@pytest.mark.parametrize("text", ["ms,control,value\n\n{}\n", "Tour\n\n{}\nms,control,value\n"], ids=["below", "above"])
def test_a_wrong_row_is_named_with_its_line(row, cause, text, tmp_path):
    (tmp_path / "tour.csv").write_text(text.format(row))
    with pytest.raises(LabkitError, match=f"line 3: .*{cause}"):
        read_script(tmp_path / "tour.csv")

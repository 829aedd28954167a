"""The files that scenarios name: raw ones, inlining them, and recording into shared ones."""

import json
import struct
from pathlib import Path

import numpy as np
import pytest

from ptosim.client import RequestError, connect
from tests.whole.command import ptosim, scratch  # noqa: F401

X = np.float32([[1, 2, 3, 4], [5, 6, 7, 8]])
SCALE = """\
TLOAD <Row=2, Col=4, FP32>, [a0, a2], ->t<128B>
TMULS <Row=2, Col=4, FP32>, t#1, a3, ->t<128B>
TSTORE <Row=2, Col=4, FP32>, t#1, [a1, a2]
"""


def scaling(factor, more=""):
    return f"""\
name: times {factor}
given:
  gprs: {{a0: 0x100, a1: 0x200, a2: 16, a3: {factor}}}
  memory: [{{address: 0x100, file: x.bin}}]
assembly_file: a.s
expect:
  memory: [{{address: 0x200, data_type: FP32, columns: 4, file: y.bin{more}}}]
"""


@pytest.fixture(autouse=True)
def files(scratch):  # noqa: F811
    Path("a.s").write_text(SCALE)
    Path("x.bin").write_bytes(X.tobytes())
    Path("y.bin").write_bytes((X / 2).tobytes())


def golden():
    return np.fromfile("y.bin", np.float32).reshape(X.shape) / X


def test_raw_files_are_compared_by_rows():
    ptosim("run", "a.yaml", a_yaml=scaling(0.5))
    assert "[1, 3] at 0x21c" in ptosim("run", "a.yaml", a_yaml=scaling(0.25), status=1).output
    printed = ptosim("run", "a.yaml", y_bin=bytes(20), status=2).output
    assert "20 bytes are not whole rows of 4 FP32" in printed


def test_a_new_raw_file_is_recorded():
    Path("y.bin").unlink()
    ptosim("run", "--update", "a.yaml", a_yaml=(text := scaling(3.0, ", length: 32")))
    assert (golden() == 3).all() and Path("a.yaml").read_text() == text


def test_an_array_is_not_taken_for_raw_bytes():
    text = scaling(0.5).replace("x.bin", "x.npy")
    assert "write `npy: x.npy`" in ptosim("run", "a.yaml", a_yaml=text, status=2).output


@pytest.mark.parametrize(
    ("text", "form", "value"),
    [
        ("0.01", "<f", 0.01),
        ("1e-5", "<f", 1e-5),
        ("2.0", "<f", 2),
        ("-.5", "<f", -0.5),
        ("-.inf", "<f", -np.inf),
        ("fp16:0.1", "<e", 0.1),
        ("FP64:3", "<d", 3),
        ("BF16:1.5", "<H", 0x3FC0),
        ("2", "<Q", 2),
        ("0x1e5", "<Q", 0x1E5),
    ],
)
def test_a_register_takes_a_float(text, form, value):
    bits = int.from_bytes(struct.pack(form, value), "little")
    scenario = (
        f"given:\n gprs:\n  a0: {text}\nassembly: C.BSTART.STD\nexpect: {{gprs: {{a0: {bits}}}}}"
    )
    assert connect().run_scenarios(scenario).passed


def test_in_json_a_whole_number_stays_an_integer():
    gprs = {"a0": 2.0, "a1": 2.5, "a2": "2.0"}, {"a0": 2, "a1": 0x40200000, "a2": 0x40000000}
    scenario = {"given": {"gprs": gprs[0]}, "assembly": "C.BSTART.STD", "expect": {"gprs": gprs[1]}}
    assert connect().run_scenarios(json.dumps(scenario)).passed


@pytest.mark.parametrize(
    ("text", "cause"), [("1e39", "outside the range of FP32"), ("S32:1.5", "a type such as FP32")]
)
def test_a_float_that_cannot_be_held(text, cause):
    with pytest.raises(RequestError, match=rf"given\.gprs\.a0.*{cause}"):
        connect().run_scenarios(f"given: {{gprs: {{a0: '{text}'}}}}")


def test_what_is_inlined_needs_no_file(client):
    text = ptosim("inline", "a.yaml", a_yaml=f"{scaling(0.5)}---\n{scaling(2.0)}").stdout
    by_path = client.run_scenarios(Path("a.yaml"))
    Path("x.bin").unlink()
    assert [each.passed for each in by_path.scenarios] == [True, False]
    assert client.run_scenarios(text) == by_path
    assert (
        "a.yaml:4: given.memory[0].file: there is no" in ptosim("inline", "a.yaml", status=2).stderr
    )


@pytest.mark.parametrize(
    ("paths", "texts"),
    [
        (["a.yaml"], {"a_yaml": f"{scaling(0.5)}---\n{scaling(2.0)}"}),
        (["a.yaml"], {"a_yaml": f"{scaling(3.0)}---\n{scaling(2.0)}"}),
        (["."], {"a_yaml": scaling(2.0), "b_yaml": scaling(0.5)}),
        (["."], {"a_yaml": scaling(0.5), "b_yaml": scaling(2.0)}),
        (["."], {"a_yaml": scaling(3.0), "b_yaml": scaling(2.0)}),
        (["a.yaml"], {"a_yaml": scaling(2.0), "b_yaml": scaling(0.5).replace("y.bin", "./y.bin")}),
    ],
)
def test_update_refuses_a_file_that_two_want_otherwise(paths, texts):
    printed = ptosim("run", "--update", *paths, status=1, **texts).output
    assert "will not overwrite y.bin: 'times" in printed and "UPDATED" not in printed
    assert (golden() == 0.5).all()


def test_update_writes_what_all_agree_on():
    ptosim("run", "--update", ".", a_yaml=scaling(2.0), b_yaml=scaling(2.0))
    assert (golden() == 2).all()


def test_a_failing_neighbour_has_no_say():
    ptosim("run", "--update", "a.yaml", a_yaml=scaling(2.0), b_yaml=scaling(3.0), c_json="{")
    assert (golden() == 2).all()

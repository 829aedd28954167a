"""Ten bugs, each one edit of an example that has loops, with NumPy's answer to expect."""

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {
    "softmax": {"ROWS": 32, "COLUMNS": 48},
    "flash_attention": {"QUERIES": 64, "KEYS": 64},
    "gemm_four_pes": {"ROWS": 64, "COLUMNS": 32},
}


class Bug(NamedTuple):
    example: str
    right: str
    wrong: str

    @property
    def line(self):
        before, found, _ = source(self.example).partition(self.right)
        assert found
        return before.count("\n") + 1

    def scenario(self):
        return scenario(self.example, source(self.example).replace(self.right, self.wrong, 1))


BUGS = {
    "another operation": Bug("softmax", "TRECIP", "TRSQRT"),
    "swapped operands": Bug("softmax", "U#3, U#1, ->T", "U#1, U#3, ->T"),
    "a pointer's step": Bug("softmax", "addi a1, 4 * 16", "addi a1, 4 * 8"),
    "a maximum that starts at -inf": Bug("softmax", ".float -1e30", ".word 0xff800000"),
    "a missing bundle": Bug(
        "flash_attention", "TMULS <Row=16, Col=32, FP32>, T#1, [s3], ->T<2KB>", ""
    ),
    "a wrong constant": Bug("flash_attention", "0.08838834764831845", "0.125"),
    "scratch that PEs share": Bug("flash_attention", "hl.liu SCRATCH", "hl.liu 0"),
    "a loop that ends early": Bug("gemm_four_pes", "subi t#1, 2 * 64", "subi t#1, 4 * 64"),
    "no accumulator": Bug(
        "gemm_four_pes",
        "TMATMUL.ACC <M=64, N=32, K=64, FP16>, U#1,",
        "TMATMUL <M=64, N=32, K=64, FP16>,",
    ),
    "PEs whose rows overlap": Bug("gemm_four_pes", "slli t#1, 4", "slli t#1, 3"),
}


def source(example):
    text = (EXAMPLES / f"{example}.s").read_text()
    for name, size in SMALL[example].items():
        text = re.sub(rf"\.equ {name}, \d+", f".equ {name}, {size}", text)
    return text


def softmax(x):
    powers = np.exp(x - x.max(1, keepdims=True))
    return powers / powers.sum(1, keepdims=True)


def arrays(example):
    """The inputs, and the output's name, values and tolerance."""
    normal = np.random.default_rng(0).standard_normal
    if example == "softmax":
        x = normal((32, 48), np.float32)
        x[5, :16] = -np.inf
        return {"x": x}, "y", softmax(x), 1e-5
    if example == "flash_attention":
        q, k, v = (normal((64, 128)).astype(np.float16) for _ in range(3))
        out = softmax(q.astype(float) @ k.T / np.sqrt(128)) @ v
        return {"q": q, "kt": k.T, "v": v}, "out", out.astype(np.float16), 3e-3
    a, b = (normal(shape).astype(np.float16) for shape in ((64, 192), (192, 32)))
    return {"a": a, "b": b}, "c", (a.astype(float) @ b).astype(np.float32), 1e-3


def contents(name, array):
    np.save(file := io.BytesIO(), np.ascontiguousarray(array))
    return {"address": name, "format": "npy", "data": file.getvalue()}


def scenario(example, text=None):
    given, name, expected, tolerance = arrays(example)
    return {
        "program": (text or source(example)).encode(),
        "given": {"memory": [contents(*each) for each in given.items()]},
        "expect": {"memory": [contents(name, expected) | {"atol": tolerance}]},
    }

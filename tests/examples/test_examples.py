"""Each example at its small size, and at full size as a script."""

import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from ptosim.client import connect
from ptosim.engine.native import tiers
from ptosim.engine.native.tiers import Tier

EXAMPLES = sorted((Path(__file__).parents[2] / "examples").glob("*.py"))
each_example = pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)


@each_example
@pytest.mark.parametrize("tier", [Tier.python, Tier.compiled], ids=lambda tier: tier.name)
def test_small(path, tier, monkeypatch):
    monkeypatch.setattr(tiers, "current", tier)
    example = SimpleNamespace(**runpy.run_path(path))
    given = example.inputs(**example.SMALL)
    session = connect().create_session(tile_lifetime="recycle")
    example.check(example.run(session, example.build(*given), *given), *given)


@pytest.mark.full
@each_example
def test_full_size_on_a_server(path, server):
    assert "NumPy" in subprocess.check_output([sys.executable, path, server.url], text=True)

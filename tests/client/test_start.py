"""A short run is mostly imports, so each makes only those that it needs."""

import gc
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from ptosim.engine.imports import uncollected
from tests.server import Server

PTOSIM = Path(sys.executable).with_name("ptosim")
SCENARIOS = Path(__file__).parents[2] / "examples" / "scenarios"
SCRIPT = """
import gc
from ptosim.client import connect

connect().create_session().run("TEXPANDS <Row=8, Col=8, FP32>, [zero], ->t<256B>")
assert gc.isenabled() and not gc.get_freeze_count()
"""

RARE = {
    "elftools",
    "ptosim.engine.diagnose.diff",
    "ptosim.engine.diagnose.why",
    "ptosim.engine.upgrade",
    "ptosim.schema.diagnosis",
    "ptosim.service.store.saved.head",
}
SERVING = {"fastapi", "grpc"}
LINTER, LOOP, YAML = "ptosim.engine.check", "ptosim.engine.replay.player", "yaml"


def imported(log):
    return set(re.findall(r"^import '([\w.]+)'", log, re.MULTILINE))


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ([PTOSIM, "run", "exp.yaml"], {LINTER, LOOP, "ptosim.service.methods", "xml"}),
        ([PTOSIM, "check", "exp.s"], {LOOP, YAML}),
        ([PTOSIM, "asm", "exp.s"], {LINTER, LOOP, YAML, "pydantic"}),
        ([PTOSIM, "exec", "exp.s"], {LINTER, YAML, "xml"}),
        ([sys.executable, "-c", SCRIPT], {LINTER, LOOP, YAML, "click"}),
    ],
    ids=["run", "check", "asm", "exec", "script"],
)
def test_a_short_run_imports_only_what_it_uses(command, unwanted):
    environment = os.environ | {"PYTHONVERBOSE": "1", "PTOSIM_TIER": "auto"}
    done = subprocess.run(
        command, cwd=SCENARIOS, env=environment, capture_output=True, text=True, check=True
    )
    found = imported(done.stderr)
    assert "ptosim.engine.asm" in found
    assert found & (RARE | SERVING | unwanted | {"llvmlite", "numba", "urllib3"}) == set()


def test_a_server_has_imported_it_all_when_it_is_ready(tmp_path):
    with (tmp_path / "log").open("w") as log, Server(stderr=log, PYTHONVERBOSE="1"):
        found = imported((tmp_path / "log").read_text())
    assert found >= RARE | SERVING | {LINTER, LOOP, YAML, "ptosim.engine.diagnose.patterns"}


def test_the_collector_runs_again_after_imports_that_overlap(monkeypatch):
    def as_the_other_ends():
        other.__exit__(None, None, None)
        return False

    (other := uncollected()).__enter__()
    with monkeypatch.context() as patch:
        patch.setattr(gc, "isenabled", as_the_other_ends)
        with uncollected():
            pass
    assert gc.isenabled()

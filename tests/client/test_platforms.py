"""The commands, without what Windows lacks."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from ptosim.client import connect
from tests.server import Server

PTOSIM = Path(sys.executable).with_name("ptosim")
WITHOUT_UNIX = """
import asyncio, signal, socket, sys

sys.modules.update(uvloop=None)
del socket.SO_REUSEPORT, signal.SIGHUP, signal.SIGKILL
for name in "add_signal_handler", "remove_signal_handler":
    setattr(asyncio.SelectorEventLoop, name, getattr(asyncio.AbstractEventLoop, name))
"""


def test_serve_needs_nothing_of_unix(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WITHOUT_UNIX)
    with Server(f"--store=sqlite:///{tmp_path}/db", PYTHONPATH=str(tmp_path)) as server:
        session = connect(server.url).create_session()
        assert connect(f"grpc://{server.grpc}").get_session(session.id)
        server.process.terminate()
        assert server.process.wait(30) == 0


@pytest.mark.parametrize(
    ("code_page", "name"), [("cp1252", r"\u6392 é"), ("cp1251", r"\u6392 \xe9")]
)
def test_a_name_outside_the_code_page_is_escaped(tmp_path, code_page, name):
    text = "name: 排 é\nassembly: ''\nexpect: {fault: none}"
    (tmp_path / "a.yaml").write_text(text, "utf-8")
    printed = subprocess.check_output(
        [PTOSIM, "run", "a.yaml", "--junit", "out.xml"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONIOENCODING": f"{code_page}:strict"},
    )
    assert printed.decode(code_page).startswith(f"PASS a.yaml: {name}\n")
    assert "排 é" in (tmp_path / "out.xml").read_text("utf-8")

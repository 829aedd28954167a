from pathlib import Path

import pytest
from click.testing import CliRunner

from ptosim.client.cli import main


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PTOSIM_SERVER", raising=False)


def ptosim(*arguments, status=0, **files):
    """Runs the command, once each `name_suffix` keyword has been written as a file."""
    for name, text in files.items():
        Path(name.replace("_", ".")).write_bytes(text.encode() if isinstance(text, str) else text)
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result

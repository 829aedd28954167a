"""Other people's programs, which tests find in the folder that PTOSIM_PROGRAMS names."""

import os
from pathlib import Path

import pytest


def program(name):
    folder = os.environ.get("PTOSIM_PROGRAMS")
    if not folder or not (path := Path(folder, name)).exists():
        pytest.skip(f"PTOSIM_PROGRAMS names no folder that holds {name}")
    return path

"""The folder beside the checkout, with the ISA's catalogs and other files that we cannot ship."""

import json
import os
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "shared"


def shared(name):
    """A file's path. Without the file a test skips, but in CI it fails."""
    if not (path := FOLDER / name).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"there is no ../shared/{name}")
    return path


def records(name):
    """The lines of a .jsonl file."""
    return list(map(json.loads, shared(name).read_text(encoding="utf-8").splitlines()))


def present(name):
    """For gathering parameters. Give one in any case, and have its test call `shared`."""
    return (FOLDER / name).exists()

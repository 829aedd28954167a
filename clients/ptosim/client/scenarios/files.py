"""Scenario files, and the files that they name."""

import base64
import io
import json
import os
import secrets
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from ptosim.service.scenarios import documents

SUFFIXES = ".yaml", ".yml", ".json"
_PIECE = 3 << 20


class BadField(ValueError):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field = field


def find(paths: Iterable[Path]) -> list[Path]:
    """Each file that is named, and the scenario files under each folder but its hidden ones."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(each for each in path.rglob("*") if is_listed(each, path))
        if not files:
            raise FileNotFoundError(f"{path} holds no scenario ({', '.join(SUFFIXES)})")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def is_listed(file: Path, folder: Path) -> bool:
    """Whether it counts among the folder's scenario files."""
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not (hidden or file.is_dir())


def inlined(scenario: Any, folder: Path, record: bool = False) -> Any:
    """The scenario with the contents of each file in place of its name.

    An expected file that is about to be recorded need not exist.
    """
    if not isinstance(scenario, dict):
        return scenario
    scenario = json.loads(json.dumps(scenario))  # a copy in which aliases share nothing
    if isinstance(name := scenario.get("assembly_file"), str):
        if "assembly" in scenario:
            raise BadField("assembly_file", "give this or `assembly`, not both")
        del scenario["assembly_file"]
        scenario["assembly"] = assembly_text(_read(folder, name, "assembly_file"))
    if isinstance(name := scenario.get("program_file"), str):
        if "program" in scenario:
            raise BadField("program_file", "give this or `program`, not both")
        del scenario["program_file"]
        scenario["program"] = _read(folder, name, "program_file")
    for field, entry in (*arrays(scenario, "given"), *arrays(scenario, "expect")):
        if other := sorted(entry.keys() & {"values", "elements", "data", "format"}):
            raise BadField(field, f"give this or `{other[0]}`, not both")
        name, raw = file_of(entry), field.endswith("file")
        if raw and name.lower().endswith(".npy") and ".files[" not in field:
            raise BadField(field, f"this is for raw bytes; write `npy: {name}`")
        del entry["file" if raw else "npy"]
        entry["format"] = "raw" if raw else "npy"
        if not (record and field.startswith("expect")) or os.path.exists(folder / name):
            entry["data"] = _read(folder, name, field)
        elif raw:
            entry["data"] = b""
    return scenario


def self_contained(file: Path) -> bytes:
    """A file's scenarios as JSON that names no other file."""
    return as_json(scenarios_in(file))


def scenarios_in(file: Path) -> list[Any]:
    """With the contents of the files that they name. Raises ValueError, with the place."""
    scenarios = []
    try:
        for document in documents.load(documents.decode(file.read_bytes())):
            scenarios.append(inlined(document.value, file.parent))
    except (BadField, documents.DocumentError) as error:
        line = document.line(error.field) if isinstance(error, BadField) else error.line
        raise ValueError(f"{file}{f':{line}' if line else ''}: {error}") from None
    return scenarios


def as_json(value: object) -> bytes:
    """With bytes in base64, written in pieces so that there is only ever one copy of it."""
    files, mark, text = list[bytes](), secrets.token_hex(16), io.BytesIO()

    def set_aside(data: bytes) -> str:
        files.append(data)
        return mark

    around = json.dumps(value, default=set_aside).split(mark)
    for before, data in zip(around, [*files, b""], strict=True):
        text.write(before.encode())
        for start in range(0, len(data), _PIECE):
            text.write(base64.b64encode(data[start : start + _PIECE]))
    return text.getvalue()


def arrays(scenario: Any, part: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """The entries of `given` or `expect` that name a file, each with that name's field."""
    section = scenario.get(part) if isinstance(scenario, dict) else None
    for kind, entries in section.items() if isinstance(section, dict) else ():
        for number, entry in enumerate(entries) if isinstance(entries, list) else ():
            for key in ("npy", "file") if isinstance(entry, dict) else ():
                if isinstance(entry.get(key), str):
                    yield f"{part}.{kind}[{number}].{key}", entry
                    break


def file_of(entry: dict[str, Any]) -> str:
    """The name of the file that holds an entry's contents, if one does."""
    return next((name for key in ("npy", "file") if isinstance(name := entry.get(key), str)), "")


def assembly_text(data: bytes) -> str:
    """Bytes that are not UTF-8 can stand only in comments and strings, where they do no harm."""
    return data.decode("utf-8-sig", errors="replace")


def _read(folder: Path, name: str, field: str) -> bytes:
    try:
        if not (folder / name).is_file():
            raise BadField(field, f"there is no file {folder / name}")
        return (folder / name).read_bytes()
    except OSError as error:
        raise BadField(field, f"cannot read {name}: {error.strerror}") from None

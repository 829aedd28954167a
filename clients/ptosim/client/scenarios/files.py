"""Scenario files, and the files that they name."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

SUFFIXES = ".yaml", ".yml", ".json"


class Unusable(Exception):
    def __init__(self, field: str, cause: str) -> None:
        super().__init__(f"{field}: {cause}")
        self.field = field


def find(paths: Iterable[Path]) -> list[Path]:
    """Each file that is named, and the scenario files under each folder but its hidden ones."""
    found: dict[Path, Path] = {}
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(each for each in path.rglob("*") if _is_scenario(each, path))
        if not files:
            raise FileNotFoundError(f"{path} holds no scenario ({', '.join(SUFFIXES)})")
        for file in files:
            found.setdefault(file.resolve(), file)
    return list(found.values())


def _is_scenario(file: Path, folder: Path) -> bool:
    hidden = any(part.startswith(".") for part in file.relative_to(folder).parts)
    return file.suffix.lower() in SUFFIXES and not (hidden or file.is_dir())


def inlined(scenario: Any, folder: Path, record: bool = False) -> Any:
    """The scenario with the contents of each file in place of its name.

    An expected array that is about to be recorded need not exist.
    """
    if not isinstance(scenario, dict):
        return scenario
    scenario = json.loads(json.dumps(scenario))  # a copy in which aliases share nothing
    if isinstance(name := scenario.get("assembly_file"), str):
        if "assembly" in scenario:
            raise Unusable("assembly_file", "give this or `assembly`, not both")
        del scenario["assembly_file"]
        scenario["assembly"] = assembly_text(_read(folder, name, "assembly_file"))
    if isinstance(name := scenario.get("program_file"), str):
        if "program" in scenario:
            raise Unusable("program_file", "give this or `program`, not both")
        del scenario["program_file"]
        scenario["program"] = _read(folder, name, "program_file")
    for field, entry in (*arrays(scenario, "given"), *arrays(scenario, "expect")):
        if other := sorted(entry.keys() & {"values", "elements", "data", "format"}):
            raise Unusable(field, f"give this or `{other[0]}`, not both")
        name, raw = file_of(entry), field.endswith("file")
        del entry["file" if raw else "npy"]
        entry["format"] = "raw" if raw else "npy"
        if raw or not (record and field.startswith("expect")) or os.path.exists(folder / name):
            entry["data"] = _read(folder, name, field)
    return scenario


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
            raise Unusable(field, f"there is no file {folder / name}")
        return (folder / name).read_bytes()
    except OSError as error:
        raise Unusable(field, f"cannot read {name}: {error.strerror}") from None

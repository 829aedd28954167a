"""The conformance cases: inputs, with the answers of the ISA's executable specification."""

import gzip
import json
from functools import cache
from pathlib import Path

FILES = sorted(path.name.split(".")[0] for path in Path(__file__).parent.glob("*.jsonl.gz"))


@cache
def load(name):
    with gzip.open(Path(__file__).parent / f"{name}.jsonl.gz", "rt") as lines:
        return [json.loads(line) for line in lines]


def set_up(caller, case):
    """A session in the state that a case starts from."""
    given = case["given"]
    session = caller.session(tile_names="absolute", memory_bytes=4096)
    for tile in given["tiles"]:
        session.allocate_tile(**tile)
    if "gprs" in given:
        session.write_gprs(gprs={name: str(value) for name, value in given["gprs"].items()})
    if "memory" in given:
        session.write_memory(address=0, data=bytes.fromhex(given["memory"]))
    return session


def program(case):
    return {key: case[key] for key in case.keys() & {"commands", "instruction"}}

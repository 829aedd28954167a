"""The recorded cases under each later revision: a named change accounts for every new answer."""

import random
from itertools import pairwise

import pytest

from ptosim.engine import revisions
from ptosim.engine.errors import InvalidInput, Unimplemented
from ptosim.engine.isa.commands import Start
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import Options, TileNames
from ptosim.schema.execution import Instruction
from ptosim.schema.tiles import AllocateTileRequest
from ptosim.service.handlers.tiles import new_tile
from ptosim.service.wire.programs import instruction_of
from tests.conformance.cases import FILES, load


def prepared(given):
    machine = Machine(Options(tile_names=TileNames.absolute, memory_bytes=4096), DEFAULT)
    for tile in given["tiles"]:
        request = AllocateTileRequest.model_validate(tile | {"session_id": "s"})
        machine.allocate(new_tile(request, DEFAULT.tile_forms), request.index)
    for register, value in given.get("gprs", {}).items():
        for scalars in machine.state.scalars:
            scalars[int(register)] = int(str(value), 0) % (1 << 64)
    machine.state.memory.write(0, bytes.fromhex(given.get("memory", "")))
    return machine


def answer(start, case, revision):
    """How it ended, then all that it left."""
    machine, steps = start.fork(), []
    machine.revision = revision
    try:
        if "commands" in case:
            commands = list(map(revision.encodings.decode_hex, case["commands"]))
            fault = machine.dispatch(commands, steps.append)
        else:
            direct = instruction_of(revision, Instruction.model_validate(case["instruction"]))
            fault = machine.execute(direct, steps.append)
    except (InvalidInput, Unimplemented) as refusal:
        return (type(refusal).__name__,)
    tiles = [
        (tile.descriptor, *(each.tobytes() for each in tile.physical()))
        for tile in machine.state.tiles[0].registers
        if tile.descriptor.allocated
    ]
    left = tiles, machine.state.memory.read(0, 4096), [step.flags for step in steps]
    return fault and fault.rule.code, fault and fault.command, left


def names_in(case):
    """Of the operations and commands that the case holds, in any revision."""
    if "instruction" in case:
        return {case["instruction"]["op"]}
    names = set()
    for revision in map(revisions.named, revisions.NAMES):
        for command in map(revision.encodings.decode_hex, case["commands"]):
            if isinstance(command, Start):
                operation = revision.selectors.get((command.family, command.selector))
                names.add(operation and operation.name)
            if not hasattr(command, "reason"):
                names.add(revision.encodings.form_of(command).mnemonic)
    return names


def account_for(case):
    start, names = prepared(case["given"]), names_in(case)
    held = answer(start, case, DEFAULT)
    for before, revision in pairwise(map(revisions.named, revisions.NAMES)):
        last = answer(start, case, revision)
        for after in revision.history(before):
            if held == last:
                break
            if names & (change := after.changes[-1]).touches:
                old, held = held, answer(start, case, after)
                if old != held:
                    assert answer(start, case, after.without_last) == old, f"before {change.id}"
                    require_warning(change, names, old, held)
        assert held == last, f"no change of {revision.name} accounts for it"


def require_warning(change, names, old, new):
    if not old[0]:
        assert change.remedy or new == ("Unimplemented",), f"{change.id} has no remedy"
        quiet = {name for uses in change.silent_uses for name in uses.names}
        assert new[0] or names & quiet, f"{change.id} is silent, and does not say so"


def run(cases):
    for case in cases:
        if "query" not in case:
            try:
                account_for(case)
            except Exception as error:
                error.add_note(case["id"])
                raise


@pytest.mark.parametrize("name", FILES)
def test_a_sample(name):
    run(random.Random(name).sample(load(name), 30))


@pytest.mark.full
@pytest.mark.parametrize("name", FILES)
def test_every_case(name):
    run(load(name))

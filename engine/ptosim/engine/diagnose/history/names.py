"""A bundle's operands, as its program calls them."""

from typing import NamedTuple

from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.part import Part
from ptosim.engine.bundle.run import Run
from ptosim.engine.isa.commands import Dimension, Latching
from ptosim.engine.isa.registers import WORD_MASK


class FromGpr(NamedTuple):
    role: str
    register: int
    word: int


def operand_names(part: Part) -> list[str]:
    """By slot. A Local destination has its hand's name."""
    bundle, (sources, destinations) = part.bundle, part.bundle.shared_ids
    return [
        *map(part.file.spelled, bundle.sources),
        *(f"S{each}" for each in sources),
        *(hand.name.lower() for hand in bundle.hands),
        *(f"S{each}" for each in destinations),
    ]


def gprs_of(step: Step, run: Run) -> dict[str, FromGpr]:
    """The inputs by their names, and then what header commands took from registers."""
    inputs, found = step.operation.inputs, {}
    for name, register, constant in run.plan.scalars:
        word = run.scalars[name] & WORD_MASK
        if not constant:
            found[name] = FromGpr(inputs.get(name, name), register, word)
    for number, command in enumerate(step.parts[run.pe].bundle.commands):
        if isinstance(command, Latching) and command.latched:
            role = f"LB{command.index}" if isinstance(command, Dimension) else "offset"
            found[str(number)] = FromGpr(role, command.register, command.latched[run.pe])
    return found

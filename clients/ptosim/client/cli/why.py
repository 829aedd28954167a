"""`ptosim why`."""

import re
from pathlib import Path
from typing import Any

import click

from ptosim.client.cli.common import FILE, Integer
from ptosim.client.cli.subjects import Subjects, json_option, reporting, show, subject_options
from ptosim.client.diagnosis import Question
from ptosim.engine.isa.registers import GPR_NAMES

_VALUE = re.compile(r"\s*([^[\]]*?)\s*(?:\[\s*([0-9]+)\s*(?:,\s*([0-9]+)\s*)?])?\s*")


def _named(text: str) -> dict[str, Any]:
    if not (found := _VALUE.fullmatch(text)):
        raise ValueError(f"expected a value such as y+8, y[17], t#1[3,5] or a0; found {text!r}")
    name, *indices = found.groups()
    asked: dict[str, Any] = {"element": [int(each) for each in indices if each]}
    if re.fullmatch("[tumn]#[0-9]+", name.lower()) or re.fullmatch("S[0-9]+", name):
        return asked | {"tile": name}
    if name in GPR_NAMES:
        return asked | {"gpr": name}
    if name.lower() == "nan":
        return asked | {"nan": True}
    return asked | ({"address": name} if name else {})


@click.command("why")
@click.argument("file", type=FILE)
@click.argument("value", default="")
@click.option("--type", "data_type", metavar="TYPE", help="Read the memory as this, such as FP32.")
@click.option("--pe", type=click.IntRange(0, 3), help="Whose tile, register or bundle.")
@click.option("--line", type=click.IntRange(1), help="Explain the result of this line's bundle.")
@click.option("--pc", metavar="WHERE", help="The same, by the address of its BSTART.")
@click.option("--turn", type=Integer(), help="Which of that bundle's runs, if not the last.")
@click.option("--turns", type=Integer(), help="Follow this many turns of each line, not 32.")
@click.option("--addresses", is_flag=True, help="Follow addresses, strides and dimensions too.")
@click.option("--full", is_flag=True, help="Leave no turn of a loop out.")
@json_option
@subject_options
def command(file: Path, value: str, json: Path | None, **flags: Any) -> None:
    """Trace one value of a scenario or a program back to its inputs.

    \b
    VALUE is one of these. Without it, it is a scenario's first wrong element.
      0x3000, y+8   memory, by address or symbol
      y[17]         an element of an array, of the type stored there or of --type
      [3,5]         of a scenario's expected array, or of the result at --line
      t#1[3,5]      of a Local tile, or as S0[3,5] of a Shared one
      a0            a register
      nan           the first NaN of the run, or else its first infinity
    """
    asked = {name: flags.pop(name) for name in Question.__annotations__ if name in flags}
    with reporting():
        subjects = Subjects(**flags)
        subject, options = subjects.of(file)
        show(subjects.client.why(subject, **(options | asked | _named(value))), json)

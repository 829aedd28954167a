"""The flags that say how a whole program starts, and where it is given up."""

from collections.abc import Callable

import click

from ptosim.client.cli.common import Assignment, Command, Integer, isa_option


def pairs(flag: str, name: str, metavar: str, help: str) -> Callable[[Command], Command]:
    return click.option(flag, name, type=Assignment(), multiple=True, metavar=metavar, help=help)


_OPTIONS = [
    click.option("--pes", type=click.IntRange(1, 4), help="PEs to start: 4, or 1 with --call."),
    click.option("--call", metavar="SYMBOL", help="Run this function, in place of the entry."),
    pairs("--gpr", "gprs", "NAME=VALUE", "Set a register, to a number, a float or a symbol."),
    pairs(
        "--load", "loads", "WHERE=FILE", "Put a file, or a .npy array, at a symbol or an address."
    ),
    pairs("--file", "files", "NAME=FILE", "Let the program open FILE as NAME, to read or write."),
    click.option("--arg", "arguments", multiple=True, metavar="TEXT", help="Add to argv."),
    click.option(
        "--allow", multiple=True, metavar="NAME", help="Permit these departures, not `toolchain`."
    ),
    click.option("--strict", is_flag=True, help="Permit no departure that --allow does not name."),
    click.option("--stop", metavar="WHERE", help="End, with success, at this symbol or address."),
    click.option("--max-steps", type=Integer(), metavar="N", help="Give up after N instructions."),
    click.option(
        "--max-seconds",
        type=click.IntRange(1),
        metavar="N",
        help="Give up after N seconds, not 120.",
    ),
]


def launch_options(command: Command) -> Command:
    return isa_option(input_options(command))


def input_options(command: Command) -> Command:
    """All but the revision."""
    for option in reversed(_OPTIONS):
        command = option(command)
    return command

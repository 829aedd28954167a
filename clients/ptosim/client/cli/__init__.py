"""The `ptosim` command. A subcommand's module is imported only when it is used."""

import io
import sys
from importlib import import_module
from typing import Any

import click

from ptosim.client.cli import process

COMMANDS = {
    "exec": "Run whole programs: ELF files, listings or assembly.",
    "run": "Run scenario files, and report what differs.",
    "why": "Trace one value back to the inputs.",
    "diff": "Find the first bundle at which two builds differ.",
    "trace": "List what a run does, in a line for each bundle.",
    "inline": "Print a scenario file with the files that it names inside it.",
    "asm": "Turn assembly text into machine words.",
    "disasm": "Turn machine words, or an ELF file, into assembly text.",
    "explain": "Explain a rule that a fault names, or a warning.",
    "check": "Find the bundles of a program that are illegal whatever the data.",
    "upgrade": "List what a later revision of the ISA breaks in a program.",
    "gfrun": "Run a program with gfrun's flags and output.",
    "compile": "Fill the cache of machine code, for an image or a CI job to keep.",
    "serve": "Serve the simulator over REST and gRPC.",
    "token": "Make, list and revoke the tokens of a store.",
}
"""Each subcommand's line in `--help`. It is `command` in the module of the same name."""


class _LazyGroup(click.Group):
    def __call__(self, *arguments: Any, **options: Any) -> Any:
        process.prepare()
        return super().__call__(*arguments, **options)

    def main(self, *arguments: Any, **options: Any) -> Any:
        # A console's code page may lack a character of a name, or our own × and …
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().main(*arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        with process.importing():
            command: click.Command = import_module(f"{__name__}.{cmd_name}").command
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ptosim")
def main() -> None:
    """A bit-exact simulator of the PTO tile ISA."""

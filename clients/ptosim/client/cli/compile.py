"""`ptosim compile`."""

import click

from ptosim.client.cli.common import Unusable
from ptosim.client.cli.process import importing


@click.command("compile")
def command() -> None:
    """Compile the loop and the common kernels, so that no later run starts slowly.

    They are kept in the folder that PTOSIM_CACHE names, or else in ~/.cache/ptosim.
    """
    with importing():
        from ptosim.client.common_kernels import run_common_kernels
        from ptosim.engine.native import cache
        from ptosim.engine.native.filling import fill
        from ptosim.engine.native.tiers import CompilerError

    try:
        made, kept = fill(run_common_kernels)
    except (CompilerError, OSError) as error:
        raise Unusable(f"cannot fill {cache.directory()}: {error}") from None
    click.echo(f"{cache.directory()}: {made} compiled, {kept} there already")

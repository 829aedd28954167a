"""The files that a command writes."""

from collections.abc import Iterable
from pathlib import Path

import click

STDOUT = Path("-")


def discard(outputs: Iterable[Path], inputs: Iterable[Path]) -> None:
    """Remove what an earlier run wrote, so that it cannot pass for this one's if this one fails."""
    needed = {each.resolve() for each in inputs}
    for path in outputs:
        if path != STDOUT and path.is_file() and path.resolve() not in needed:
            if path.is_symlink():
                path.write_bytes(b"")
            else:
                path.unlink()


def save(path: Path, data: bytes) -> None:
    if path == STDOUT:
        click.echo(data, nl=False)
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)


def stream(path: Path, pages: Iterable[Iterable[str]]) -> None:
    """Write lines as they come."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with click.open_file(str(path), "wb") as file:
        for lines in pages:
            file.write("".join(f"{line}\n" for line in lines).encode())

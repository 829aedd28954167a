"""What a legal header says of its source that is not so."""

from functools import lru_cache

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.roles import role
from ptosim.engine.isa.commands import Start
from ptosim.engine.isa.layouts import StorageKind
from ptosim.engine.state.descriptor import Descriptor

_EXTENTS = {"valid columns": "valid_columns", "valid rows": "valid_rows"}


def ignored(step: Step) -> dict[int, str]:
    """By PE. A reader of a Shared tile may ask for less than there is, and gets that."""
    found = {}
    for run in step.runs if step.parts and not step.shared_sources else ():
        part, tiles = step.parts[run.pe], tuple([tile.descriptor for tile in run.tiles])
        if text := _contradiction(step.operation, part.bundle, run.pe, tiles, len(part.tiles)):
            found[run.pe] = text
    return found


@lru_cache(maxsize=2048)
def _contradiction(
    operation: Operation, bundle: Bundle, pe: int, tiles: tuple[Descriptor, ...], sources: int
) -> str:
    """What a result takes from the header is not ignored."""
    if operation.shaped_by not in operation.sources[:sources]:
        return ""
    source, results = tiles[operation.sources.index(operation.shaped_by or "")], tiles[sources:]
    if source.storage_kind is StorageKind.Predicate:
        return ""
    assert isinstance(bundle.start, Start)
    stated: dict[str, tuple[object, str]] = {}
    if role(operation.shaped_by or "").data_type not in operation.meanings:  # else it reinterprets
        stated["data_type"] = bundle.start.data_type, "{}"
    for index, meaning in enumerate(operation.dimensions):
        if meaning in _EXTENTS:
            stated[_EXTENTS[meaning]] = bundle.dimension(index, pe) or None, f"{{}} {meaning}"
    wrong = [
        (wording.format(value), wording.format(getattr(source, name)))
        for name, (value, wording) in stated.items()
        if value is not None and all(getattr(each, name) != value for each in (source, *results))
    ]
    if not wrong:
        return ""
    says, has = (" and ".join(side) for side in zip(*wrong, strict=True))
    return f"The header says {says}, but {operation.name} goes by its source, which has {has}."

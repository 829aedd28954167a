"""A bundle in one line: what it read, who made that, and what came of it."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence

import numpy as np

from ptosim.engine import numerics
from ptosim.engine.bundle.commit import Step
from ptosim.engine.bundle.run import Run
from ptosim.engine.diagnose.history.names import gprs_of, operand_names
from ptosim.engine.diagnose.history.values import Spread, number_text
from ptosim.engine.isa.registers import GPR_NAMES, PES, word_text
from ptosim.engine.run.image import Image, symbol_at
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import Tile


def narrate(
    step: Step, image: Image | None, turns: Mapping[int, int], pes: Collection[int] = PES
) -> str:
    """Just after it has committed. Where PEs differ in something, it is given for each."""
    runs = [run for run in step.runs if run.pe in pes]
    if not runs:
        why = "" if step.unpublished is None else f": S{step.unpublished} is not published"
        return f"{step.operation.name} has no effect{why}"
    first = runs[0]
    if part := step.parts.get(first.pe):
        names, place = operand_names(part), _place(part.site, image, turns.get(first.pe, 1))
        count = len(part.tiles)
    else:  # a direct instruction
        count = len(step.sources)
        names, place = [f"register {each}" for each in first.registers], "direct"
    read = [names[slot] + _made(step, first, slot) for slot in range(count)]
    gave = [
        f"{names[slot]} {_contents([run.tiles[slot] for run in runs])}"
        for slot in range(count, len(first.tiles))
    ]
    if any(access.kind == "store" for access in first.accesses):
        gave.append(f"memory {_contents([run.tiles[0] for run in runs])}" if not gave else "memory")
    if first.gpr:
        gave.append(_given(GPR_NAMES[first.gpr[0]], [hex(run.gpr[1]) for run in runs if run.gpr]))
    operands = ", ".join([*read, *_scalars(step, runs, image)])
    text = f"{place:<15} {pes_text([run.pe for run in runs]):<6} {step.operation.name} {operands}"
    return f"{text.rstrip()} -> {'; '.join(gave)}" if gave else text.rstrip()


def pes_text(pes: Sequence[int]) -> str:
    return "PE0-3" if len(pes) == len(PES) else "PE" + ",".join(map(str, pes))


def _place(site: Site | None, image: Image | None, turn: int) -> str:
    text = "a bundle" if site is None else str(site)
    if site and site.line is None and site.pc is not None and image:
        text = str(image.place(site.pc))
    return f"{text} turn {turn}" if turn > 1 else text


def _made(step: Step, run: Run, slot: int) -> str:
    if not (part := step.parts.get(run.pe)):
        return ""
    if slot >= len(part.bundle.sources):
        held = run.state.shared.tiles.get(step.shared_sources[slot - len(part.bundle.sources)])
        site = held.site if held else None
    elif (register := part.sources[slot]) in part.destinations:
        return ""  # the result has just taken its register
    else:
        site = part.file.sites[register]
    return f" ({site or 'given'})"


def _scalars(step: Step, runs: Sequence[Run], image: Image | None) -> Iterator[str]:
    if not step.parts:
        yield from (_given(name, [word_text(word)]) for name, word in runs[0].scalars.items())
        return
    taken = [gprs_of(step, run) for run in runs]
    for key, (_, register, _) in taken[0].items():
        if register:
            words = [each[key].word for each in taken if key in each]
            addresses = (symbol_at(image, word) or hex(word) for word in words)
            yield _given(
                GPR_NAMES[register], addresses if key == "address" else map(word_text, words)
            )


def _given(name: str, texts: Iterable[str]) -> str:
    return f"{name}={_each(texts)}"


def _each(texts: Iterable[str]) -> str:
    """By PE, unless they agree."""
    listed = list(texts)
    return listed[0] if len(set(listed)) == 1 else "/".join(listed)


def _contents(tiles: Sequence[Tile]) -> str:
    data_type = tiles[0].descriptor.data_type
    rows, columns = (_each(str(each.valid.shape[axis]) for each in tiles) for axis in (0, 1))
    text = f"{data_type} {rows}×{columns}"
    defined = (x.valid.ravel() if x.defined is None else x.valid[x.valid_defined] for x in tiles)
    if not (bits := np.concatenate(list(defined))).size:
        return text
    spread = Spread.of(numerics.decode(data_type, bits))
    ends = dict.fromkeys(map(number_text, (spread.least, spread.greatest)))
    if spread.nans < spread.size:
        text += f", {' to '.join(ends)}"
    if spread.nans:
        text += f", {spread.nans} NaN"
    return text

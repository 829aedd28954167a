"""Assembling text in which lines seldom repeat, so that no cache hides the cost."""

import random
from collections.abc import Callable, Iterator

from benchmarks.timing import Row, best_times
from ptosim.engine.asm import assemble
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.revisions import DEFAULT

LINES = 100_000
ALLOWED_SECONDS = 5

OPERANDS = {
    "gpr": GPR_NAMES,
    "tile": [f"{hand}#{age}" for hand in "tumn" for age in range(1, 17)],
    "new": [f"{hand}<{1 << size}KB>" for hand in "tumn" for size in range(7)],
    "op": ["TADD", "TSUB", "TMUL", "TDIV", "TMAX", "TMIN", "TAND", "TOR", "TXOR", "TREM"],
    "type": ["FP32", "FP16", "BF16", "S32", "S16", "S8", "U32", "U16", "U8"],
    "pad": ["Zero", "Max", "Min", "Null"],
    "mode": ["RNE", "RTZ", "RTM", "RTP", "RNA", "RTO"],
    "mask": ["1000", "0100", "0010", "0001", "1100", "1110", "1111"],
    "byte": range(1, 256),
    "immediate": range(4096),
}
BUNDLE = (
    "addi {gpr}, {immediate}, ->{gpr}",
    "add {gpr}, {gpr}.sw<<2, ->{gpr}",
    "BSTART.TEPL {op}, {type}",
    "B.DATR {type}, byte0, {pad}, {mode}, sat",
    "B.DIM {gpr}, {immediate}, ->lb0",
    "B.DIM {gpr}, {immediate}, ->lb1",
    "B.DIM {gpr}, {immediate}, ->lb2",
    "B.IOT {tile}, {tile}, mask={mask}, ->{new}",
    "B.IOT {tile}, mask={mask}, last, ->{new}",
    "B.IOR [{gpr}, {gpr}, {gpr}], []",
)
ONE_LINE = ("{op} <Row={byte}, Col={byte}, {type}>, {tile}, {tile}, ->{new}",)


class _Operands(dict[str, object]):
    """Another operand each time that a template asks for one."""

    def __init__(self) -> None:
        self.choose = random.Random(0).choice

    def __missing__(self, kind: str) -> object:
        return self.choose(OPERANDS[kind])


def _source(templates: tuple[str, ...]) -> list[str]:
    operands = _Operands()
    return [templates[n % len(templates)].format_map(operands) for n in range(LINES)]


def _listing(source: list[str]) -> list[str]:
    listed = enumerate(zip(assemble("\n".join(source), DEFAULT), source, strict=True))
    return [f"{4 * n:8x}: {word.value:08x}     \t{line}" for n, (word, line) in listed]


def _assembling(lines: list[str], pieces: int = 1) -> Callable[[], None]:
    step = len(lines) // pieces
    texts = ["\n".join(lines[start : start + step]) for start in range(0, len(lines), step)]

    def assemble_afresh() -> None:
        for text in texts:
            DEFAULT.encodings.encode.cache_clear()
            assemble(text, DEFAULT)

    return assemble_afresh


def rows() -> Iterator[Row]:
    source, folded = _source(BUNDLE), _source(ONE_LINE)
    listing = _listing(source)
    # One short run would find a quiet moment that a long one cannot, so all ten tenths are timed.
    *times, tenths = best_times(
        _assembling(source), _assembling(folded), _assembling(listing), _assembling(listing, 10)
    )
    for name, time in zip(("source", "one-line bundles", "objdump"), times, strict=True):
        yield Row(f"{LINES:,} lines of {name}", time, ALLOWED_SECONDS, "the time allowed", 1)
    yield Row(f"{LINES:,} lines of objdump", times[-1], tenths / 10, "a tenth of the lines", 12)

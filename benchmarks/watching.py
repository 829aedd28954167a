"""Runs with warnings on, each beside the same run with them off."""

import os
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.programs import EXAMPLES, example, finished, loaded, whole_programs
from benchmarks.timing import Row, best_times, compiled_at_once
from ptosim.client import connect
from ptosim.engine.diagnose.catalog import WATCHED
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.native import tiers
from ptosim.engine.run.machine import Machine

TARGET = 3
COPYING = """
.equ WORDS, {words}
_start:
    C.BSTART.SYS
    ssrget 0x26, ->t
    hl.liu 8 * WORDS, ->a2
    mul t#1, a2, ->u
    addtpc %tpcrel_hi(table), ->t
    addi t#1, %tpcrel_lo(table), ->t
    add t#1, u#1, ->a0
    add a0, a2, ->a2
1:  C.BSTART.STD COND, 1b
    ldi [a0, 0], ->t
    sdi t#1, [a0, 8]
    addi a0, 16, ->a0
    setc.ne a0, a2
    C.BSTOP
.bss
.balign 8
table: .zero 4 * 8 * WORDS
"""
"""The worst case: on four PEs, two of every five instructions touch memory, word by word."""

Run = Callable[[bool], object]


def rows() -> Iterator[Row]:
    with compiled_at_once():
        for name, program in whole_programs().items():
            yield _row(f"{name}, looped", partial(_resume, program().machine))
        yield _dispatch("softmax, unrolled", "FULL")
        yield from _scalar("", 1 << 16, (0, 1, 2, 3))
    with tiers.forced(tiers.Tier.python):
        gemm = loaded((EXAMPLES / "gemm_four_pes.s").read_text())
        yield _row("Uncompiled: gemm, looped", partial(_resume, gemm))
        yield _dispatch("Uncompiled: softmax, unrolled", "SMALL")
        yield from _scalar("Uncompiled: ", 1 << 10, (0,))


def _row(name: str, run: Run) -> Row:
    on, off = best_times(partial(run, True), partial(run, False), seconds=0.3)
    return Row(name, on, off, "warnings off", TARGET)


def _resume(machine: Machine, warnings: bool) -> None:
    """What `exec` does once the program is loaded."""
    fork = machine.fork()
    warner = Warner(fork, Territory(), fork.pes, in_step=False) if warnings else None
    with fork.watched(warner):
        finished(fork)
    found = warner.notices(finished=True) if warner else []
    assert not {each.id for each in found} & {each.id for each in WATCHED}


def _dispatch(name: str, size: str) -> Row:
    softmax = example("softmax")
    (x,) = softmax.inputs(**getattr(softmax, size))
    with connect() as client, client.create_session(tile_lifetime="recycle") as session:
        words = client.assemble(f"{softmax.build(x)}\nBSTOP")
        code = b"".join(bytes.fromhex(word[2:])[::-1] for word in words)
        softmax.check(softmax.run(session, code, x), x)
        return _row(name, lambda warnings: session.run(code, warnings=warnings))


def _scalar(prefix: str, words: int, pes: tuple[int, ...]) -> Iterator[Row]:
    yield _row(f"{prefix}scalar copying", partial(_resume, loaded(COPYING.format(words=words))))
    real = Path(os.environ.get("PTOSIM_PROGRAMS", ""), "group_token.elf")
    if real.exists():
        yield _row(f"{prefix}{real.name}", partial(_resume, loaded(real.read_bytes(), pes=pes)))

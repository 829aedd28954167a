"""One PE's scalar state, as one array of signed words that compiled code can work on too."""

from array import array
from collections.abc import Sequence

from ptosim.engine.isa.registers import GPR_NAMES, QUEUE_DEPTH, T1, U1, WORD_MASK, signed

# A source selector is its own slot, so these follow the GPRs and the two queues.
DISCARD = 32  # takes the results that nobody can read
PC = 33
LACKS = 34  # the conditions below that do not hold
CYCLE = 35  # counts steps
BLOCKS = 36  # counts the blocks that have started
RETURN = 37  # the return address, which the specification keeps apart from ra
RESERVATION = 38  # the last byte of the reserved line, or 0
THREAD_PTR = 39
GLOBAL_PTR = 40
CORE_STATE = 41
CORE_FEATURE_ENABLE = 42
# The open block.
KIND = 43
TRANSFER = 44
BPC = 45
TARGET = 46
TAKEN = 47  # whether it will go to its target, and 0 if none is open
AIM = 48  # where that target came from
CALLING = 49  # whether it has set a return address
HEADER = 50
# What the simulator keeps for its reports.
NOTED = 51  # the last departure that was counted, so that a step which is retried counts once
DEPTH = 52  # of calls
KEPT = 53  # how many of the innermost are remembered
CALLS = 54  # a ring that holds each call's block and return address
MOST_CALLS = 64
SLOTS = CALLS + 2 * MOST_CALLS

# What an instruction may need before it runs. Bits 7:0 are the temporaries, t#1 first.
T_VALUES, U_VALUES = 0x0F, 0xF0
BODY = 1 << 8  # the header has ended, which the first scalar instruction sees to
BLOCK = 1 << 9
SYSTEM_BLOCK = 1 << 10
CONDITION_UNSET = 1 << 11
TARGET_BLOCK = 1 << 12  # a STD or FP block
TARGET_UNSET = 1 << 13  # by c.setc.tgt
NO_REQUEST = 1 << 14  # no acrc has run in this block
NO_BLOCK = BLOCK | SYSTEM_BLOCK | CONDITION_UNSET | TARGET_BLOCK

# HEADER: the PE has no header commands, has some, waits to commit them, or another PE did so.
NO_HEADER, GATHERING, ARRIVED, COMMITTED = range(4)

RING_MASK, FLAGS_SHIFT, ROUNDING_SHIFT = 0xF, 32, 37
"""The fields of CORE_STATE."""

_RESET = array("q", [T_VALUES | U_VALUES | NO_BLOCK if n == LACKS else 0 for n in range(SLOTS)])


class ScalarRegisters:
    """The array, and its parts as the host reads and sets them: unsigned."""

    __slots__ = ("_gprs", "words")

    def __init__(self, words: "array[int]" = _RESET) -> None:
        self.words = words[:]
        self._gprs: memoryview | None = None

    def fork(self) -> "ScalarRegisters":
        return ScalarRegisters(self.words)

    @property
    def gprs(self) -> memoryview:
        """It costs more to make than all the rest, and most forks never look."""
        if self._gprs is None:
            self._gprs = memoryview(self.words).cast("B").cast("Q")[: len(GPR_NAMES)]
        return self._gprs

    def take_values(self, other: "ScalarRegisters") -> None:
        """Another's registers and temporaries, but not its PC or its open block."""
        self.gprs[:], self.t, self.u = other.gprs, other.t, other.u
        for slot in THREAD_PTR, GLOBAL_PTR, CORE_STATE, CORE_FEATURE_ENABLE:
            self[slot] = other[slot]

    def __getitem__(self, slot: int) -> int:
        return self.words[slot] & WORD_MASK

    def __setitem__(self, slot: int, value: int) -> None:
        """Register 0 stays zero."""
        self.words[slot] = signed(value & WORD_MASK) if slot else 0

    @property
    def pc(self) -> int:
        return self[PC]

    @pc.setter
    def pc(self, address: int) -> None:
        self[PC] = address

    @property
    def t(self) -> tuple[int, ...]:
        """The queue of temporaries, newest first."""
        return self._queue(T1)

    @t.setter
    def t(self, values: Sequence[int]) -> None:
        self._set_queue(T1, values)

    @property
    def u(self) -> tuple[int, ...]:
        return self._queue(U1)

    @u.setter
    def u(self, values: Sequence[int]) -> None:
        self._set_queue(U1, values)

    @property
    def flags(self) -> int:
        return self[CORE_STATE] >> FLAGS_SHIFT & 31

    @flags.setter
    def flags(self, flags: int) -> None:
        self[CORE_STATE] ^= (self.flags ^ flags) << FLAGS_SHIFT

    @property
    def rounding(self) -> int:
        return self[CORE_STATE] >> ROUNDING_SHIFT & 7

    @rounding.setter
    def rounding(self, code: int) -> None:
        self[CORE_STATE] ^= (self.rounding ^ code) << ROUNDING_SHIFT

    @property
    def in_block(self) -> bool:
        return not self[LACKS] & BLOCK

    @property
    def calls(self) -> tuple[int, ...]:
        """The block of each call that has not returned, innermost first."""
        depths = range(self[DEPTH] - 1, self[DEPTH] - 1 - self[KEPT], -1)
        return tuple(self[CALLS + 2 * (depth % MOST_CALLS)] for depth in depths)

    def _queue(self, first: int) -> tuple[int, ...]:
        slots = range(first, first + QUEUE_DEPTH)
        return tuple(self[slot] for slot in slots if not self[LACKS] & temporary(slot))

    def _set_queue(self, first: int, values: Sequence[int]) -> None:
        for age, slot in enumerate(range(first, first + QUEUE_DEPTH)):
            held = age < len(values)
            self[slot] = values[age] if held else 0
            self[LACKS] = self[LACKS] & ~temporary(slot) | (0 if held else temporary(slot))


def temporary(selector: int) -> int:
    """The condition that a source selector needs: none for any other slot."""
    return 1 << selector >> T1 & (T_VALUES | U_VALUES)

"""Constants followed through scalar instructions, by running the meanings that a run would."""

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import NoReturn

from attrs import evolve

from ptosim.engine.check.knowledge import OnStack, Scalars, Value
from ptosim.engine.check.memory import Constants, KnownMemory, Unknown
from ptosim.engine.errors import Unimplemented
from ptosim.engine.isa.commands import ScalarInstruction
from ptosim.engine.isa.registers import QUEUE_DEPTH, RA, SP, T1, U1, WORD_MASK
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.scalar import blocks
from ptosim.engine.scalar.entry import ScalarTrait
from ptosim.engine.scalar.families import agu, alu, system, templates
from ptosim.engine.scalar.op import CONDITION, PUSH_T, PUSH_U, Op, Reach
from ptosim.engine.scalar.words import wrap
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.scalars import CORE_STATE, DISCARD, PC, ROUNDING_SHIFT

_ROUNDINGS = range(8)


class _Numbers(dict[int, int]):
    def __missing__(self, slot: int) -> NoReturn:
        raise Unknown


class _Reachable:
    """All that a meaning can reach here. It is cut short as soon as it reads anything else."""

    readable = writable = dict[int, memoryview]()  # with no page at hand, each access asks the bus
    allowed = 0

    def __init__(self, pe: int, bus: KnownMemory, registers: Mapping[int, Value]) -> None:
        self.pe, self.bus = pe, bus
        self.r = _Numbers({n: each for n, each in registers.items() if isinstance(each, int)})

    @property
    def core(self) -> NoReturn:
        raise Unknown


@lru_cache(maxsize=1 << 14)
def _prepared(revision: Revision, instruction: ScalarInstruction) -> tuple[Op, int]:
    """An Op that leaves the first of two results in DISCARD, and where that result belongs."""
    entry = revision.instructions[instruction.mnemonic]
    op = entry.op(instruction)
    if ScalarTrait.gets_system in entry.traits and op.mode == system.TOOLCHAIN_PE:
        op = evolve(op, mode=system.THREAD_ID)  # or else the run faults, and nothing follows
    return evolve(op, first=DISCARD), op.first


class Folder:
    """One PE's way through one block."""

    def __init__(self, revision: Revision, constants: Constants, pe: int, before: Scalars) -> None:
        self.revision, self.pe, self.before = revision, pe, before
        self.personal = False
        """It has run an instruction that could tell which PE it is on."""
        self.registers: dict[int, Value] = {**before.registers, 0: 0}
        self.memory = KnownMemory(constants, before)
        self.taken: bool | None = None
        """The block's condition."""

    def known(self) -> Scalars:
        registers = {n: each for n, each in self.registers.items() if 0 < n < DISCARD}
        return Scalars(registers, self.memory.stack, self.memory.escaped)

    def word(self, register: int) -> int | None:
        value = self.registers.get(register)
        return value & WORD_MASK if isinstance(value, int) else None

    def gprs(self) -> dict[int, int]:
        known = self.registers.items()
        return {n: each & WORD_MASK for n, each in known if n < T1 and isinstance(each, int)}

    def forget(self) -> None:
        self.registers = {0: 0, SP: OnStack(0)}
        self.memory = KnownMemory(self.memory.constants, Scalars())

    def put(self, destination: int, value: Value | None) -> None:
        registers = self.registers
        if destination in (PUSH_T, PUSH_U):
            destination = T1 if destination == PUSH_T else U1
            for slot in range(destination + QUEUE_DEPTH - 1, destination, -1):
                self.put(slot, registers.get(slot - 1))
        if 0 < destination < DISCARD:
            if value is None:
                registers.pop(destination, None)
            else:
                registers[destination] = value
        elif destination == CONDITION:
            self.taken = None if value is None else bool(value)

    def run(self, instruction: ScalarInstruction, pc: int, resolved: bool) -> None:
        """Unless it is `resolved`, its immediate is not known."""
        op, first_destination = _prepared(self.revision, instruction)
        traits = self.revision.scalar_traits(instruction)
        if ScalarTrait.saves in traits or ScalarTrait.restores in traits:
            return self._frame(op, entering=ScalarTrait.saves in traits)
        self.registers[PC] = wrap(pc)
        sources = [self.registers.get(n) for n in (op.left, op.right, op.third, op.fourth)]
        first = result = None
        if op.meaning in agu.ACCESSES:
            first, result = self._access(op, sources, resolved)
        elif ScalarTrait.copies in traits:
            self.memory.leak(*sources)
            self.memory.overwrite(None, 1)
        elif op.reach is Reach.memory or ScalarTrait.fills in traits:
            self.memory.leak(*sources)
            for each in sources:
                self.memory.overwrite(each, 1)
        elif resolved and (address := self._moved(op, *sources[:2])):
            result = address
        else:
            if op.destination != CONDITION:
                self.memory.leak(*sources)
            if ScalarTrait.selects in traits and isinstance(sources[2], int):
                chosen = sources[0] if sources[2] else sources[1]
                sources[:2] = chosen, chosen  # the other one does not matter
            if resolved:
                first, result = self._results(op, *sources[:2])
        if op.meaning is blocks.set_return:
            self.put(RA, wrap(pc + op.immediate) if resolved else None)
        self.put(first_destination, first)
        return self.put(op.destination, result)

    def _results(
        self, op: Op, left: Value | None, right: Value | None
    ) -> tuple[Value | None, Value | None]:
        if isinstance(left, int) and isinstance(right, int):
            with suppress(Unknown, Trap, Unimplemented):
                if op.reach is Reach.operands:
                    return None, wrap(op.meaning(left, op.second(right)))
                self.personal = True
                cpu, results = _Reachable(self.pe, self.memory, self.registers), set()
                # The rounding mode is never known, so a result must be the same in each.
                for rounding in _ROUNDINGS if op.reach is Reach.status else [None]:
                    if rounding is not None:
                        cpu.r[CORE_STATE] = rounding << ROUNDING_SHIFT
                    results.add(wrap(op.meaning(cpu, left, op.second(right), op)))
                return cpu.r.get(DISCARD), results.pop() if len(results) == 1 else None
        return None, None

    def _moved(self, op: Op, left: Value | None, right: Value | None) -> OnStack | None:
        """An address on the stack, plus or minus a number."""
        adds = op.meaning is alu.add
        if isinstance(left, OnStack) and isinstance(right, int):
            if adds or op.meaning is alu.subtract:
                return OnStack(wrap(op.meaning(left.offset, op.second(right))))
        elif isinstance(left, int) and isinstance(right, OnStack) and adds:
            return None if op.shift or op.modifier else OnStack(wrap(left + right.offset))
        return None

    def _access(
        self, op: Op, sources: list[Value | None], resolved: bool
    ) -> tuple[Value | None, Value | None]:
        (base, index, *data), memory, access = sources, self.memory, agu.ACCESSES[op.meaning]
        memory.leak(index, *data)
        if base is None or not (resolved and isinstance(index, int)):
            if access.stores or access.gives_address:
                memory.leak(base)
            if access.stores:
                memory.overwrite(None, 0)
            return None, None
        memory.on_stack = isinstance(base, OnStack)
        start, offset = base.offset if isinstance(base, OnStack) else base, op.second(index)
        located = OnStack if memory.on_stack else int
        if access.stores:
            address = wrap(access.address(start, offset))
            memory.overwrite(located(address), access.stores * op.mode)
        first, result = self._results(op, start, index)
        return first, located(wrap(start + offset)) if access.gives_address else result

    def _frame(self, op: Op, entering: bool) -> None:
        """Each register is saved or restored alone, since most of them are not known."""
        memory, sp = self.memory, self.registers.get(SP)
        if not isinstance(sp, OnStack):
            sp = OnStack(0)
            memory.leak(sp)
        memory.on_stack, top = True, sp.offset + (0 if entering else op.immediate)
        for ordinal, register in enumerate(templates.saved_registers(op), 1):
            slot = top - 8 * ordinal
            if entering:
                memory.leak(self.registers.get(register))
                memory.overwrite(OnStack(slot), 8)
                if (word := self.word(register)) is not None:
                    memory.store(self.pe, slot & WORD_MASK, 8, word)
            else:
                self.put(register, None)
                with suppress(Unknown):
                    self.put(register, memory.load(self.pe, slot, 8, True))
        step, old = -op.immediate if entering else op.immediate, self.registers.get(SP)
        self.put(SP, wrap(old + step) if isinstance(old, int) else OnStack(sp.offset + step))

"""The loop compiled, with the PEs' turns, and the tables that a run keeps for it."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np

from ptosim.engine.isa.departures import Departure
from ptosim.engine.isa.registers import PES, WORD_MASK, signed
from ptosim.engine.isa.words import Word
from ptosim.engine.native import pointers
from ptosim.engine.native.entries import Entry, is_interpreted, leave
from ptosim.engine.native.tables import Table
from ptosim.engine.replay import layout
from ptosim.engine.replay.heap import aligned
from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.code import END, Code
from ptosim.engine.run.compiled_headers import SCENE, CompiledHeaders
from ptosim.engine.run.headers import Headers, ManyObserver
from ptosim.engine.scalar import blocks, native
from ptosim.engine.scalar.bus import Bus
from ptosim.engine.scalar.families import amo
from ptosim.engine.scalar.loop import interpreter
from ptosim.engine.scalar.native import CORE, HALT, OP, OP_FIELDS, OP_NOTES, RECENT, NativeCpu
from ptosim.engine.scalar.op import Meaning, Op
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.pages import PAGE_BYTES, ZEROS
from ptosim.engine.state.scalars import CYCLE, PC

_MOST_WORDS = 1 << 18
_FIRST_PAGES = 8
"""A small memory is handed out whole at the start, and any other as Python touches it."""
_ZEROS_AT = pointers.address_of(ZEROS)

_ROUND = np.dtype(
    [("registers", np.int64, len(PES)), ("pes", np.int64, len(PES))]
    + [(name, np.int64) for name in ("count", "busy", "turn", "clock")]
)
"""As a Process has them. `busy` has a bit for each PE that can go on."""


def _meanings(reaching: bool) -> list[Meaning]:
    """Of every revision. Loading the later ones is slow, so what they add is named here."""
    entries = v0_58_5.REVISION.instructions.values()
    found = [each.meaning for each in entries if bool(each.reach) == reaching]
    found += (*blocks.MEANINGS, END.meaning, amo.SUBTRACT) if reaching else ()
    return [each for each in dict.fromkeys(found) if not is_interpreted(each)]


_CALCULATIONS, _EFFECTS = _meanings(False), _meanings(True)
_NUMBERS = {m: n for each in (_CALCULATIONS, _EFFECTS) for n, m in enumerate(each, 1)}

calculate = native.switch(_CALCULATIONS, "left, right")
_run = interpreter(native.fetch, calculate, native.switch(_EFFECTS, "cpu, left, right, op"))


def op_row(op: Op, word: int = 0, mask: int = 0) -> tuple[int, ...]:
    """As an OP. Its first field is 0 if compiled code lacks its meaning."""
    parts = [signed(getattr(op, name) & WORD_MASK) for name in OP_FIELDS[1:]]
    return _NUMBERS.get(op.meaning, 0), *parts, word, mask, *[0] * len(OP_NOTES)


_END = np.array([op_row(END)], OP)


@Entry
def take_turns(core_address: int, round_address: int, budget: int) -> int:
    """Gives the steps taken. If they are fewer than the budget, the next is one for Python."""
    core, turns = pointers.record(core_address, CORE), pointers.record(round_address, _ROUND)
    done, idle, leaving = 0, 0, False
    while done < budget and not leaving and idle < 2 * turns["count"]:
        index, used = divmod(turns["clock"], turns["turn"])
        passed, pe = turns["turn"] - used, turns["pes"][index]
        idle += 1
        if turns["busy"] >> pe & 1:
            r = pointers.words(turns["registers"][index])
            before, steps = r[CYCLE], min(passed, budget - done)
            core["last_step"] = before + steps
            try:
                if r[PC] & 1:  # only the host can have made it so
                    leave()
                _run(NativeCpu(r, pe, core["allowed"], core), core, steps)
            except Exception:
                r[CYCLE] = max(before, r[CYCLE] - 1)
                leaving = True
            if leaving and core["scene"] and pointers.record(core["scene"], SCENE)["waited"]:
                pointers.record(core["scene"], SCENE)["waited"] = leaving = False
            else:
                passed = r[CYCLE] - before
            if r[CYCLE] > before:
                done, idle = done + r[CYCLE] - before, 0
        turns["clock"] = (turns["clock"] + passed) % (turns["turn"] * turns["count"])
    return done


class _Vocabulary:
    """The words that compiled code knows. One run has it at a time, and leaves it to the next."""

    def __init__(self) -> None:
        self.table = Table()
        self.records: dict[Word, np.ndarray[tuple[int], np.dtype[np.void]]] = {}
        self.core, self.recent = np.zeros(1, CORE), aligned(RECENT * OP.itemsize).view(OP)
        self.recent["following"][0] = self.first = pointers.address_of(self.recent)

    def learn(self, word: Word, op: Op) -> bool:
        """Says whether the word is new."""
        if new := word not in self.records and len(self.records) < _MOST_WORDS:
            key, mask = signed(word.value), signed((1 << word.bits) - 1)
            self.records[word] = np.array([op_row(op, key, mask)], OP)
            self.table[key] = pointers.address_of(self.records[word])
        return new

    def forget_addresses(self) -> None:
        """Their Ops may point into a page that has been replaced, or at void nodes."""
        self.core["addresses"] = 1


_IDLE: dict[tuple[Revision, frozenset[Departure]], list[_Vocabulary]] = defaultdict(list)


class PageTables:
    """They follow a Bus, which hands out the pages. `replaced` is called when one has moved."""

    def __init__(self, bus: Bus, replaced: Callable[[], None] = lambda: None) -> None:
        self.readable, self.writable, self._replaced = Table(), Table(), replaced
        self._given = bus.readable, bus.writable  # and not the Bus, which would make a cycle
        bus.follow(self._hand_out)

    def _hand_out(self, numbers: Iterable[int]) -> None:
        (pages, open_to_stores), moved = self._given, False
        for number in numbers:
            page = pages[number]
            address = _ZEROS_AT if page is ZEROS else pointers.address_of(page)
            moved |= self.readable.get(number) not in (0, address)
            self.readable[number] = address
            if number in open_to_stores:
                self.writable[number] = address
            elif self.writable.get(number):
                self.writable[number] = 0
        if moved:
            self._replaced()


class CompiledLoop:
    def __init__(self, code: Code, port: int) -> None:
        self.process, self.bus, state = code.process, code.bus, code.bus.state
        self._idle = _IDLE[code.revision, self.process.allowed]
        try:
            self._vocabulary = self._idle.pop()
        except IndexError:
            self._vocabulary = _Vocabulary()
        self._code, code.keeping = code, False
        code.forget()
        self._pages = pages = PageTables(self.bus, self._vocabulary.forget_addresses)
        self._halts, self._departures = Table(), Table()
        self.headers: CompiledHeaders | None = None
        self.bundles = 0
        """Those that it committed, once it is closed."""
        self._places: dict[int, tuple[int, Departure]] = {}
        for address, op in code.halts().items():
            self._halts[signed(address)] = pointers.address_of(_END) if op is END else HALT

        self._core, self._round = self._vocabulary.core[0], np.zeros(1, _ROUND)
        tables = pages.readable, pages.writable, self._vocabulary.table, self._halts
        self._vocabulary.core[0] = (
            *(table.address for table in (*tables, self._departures)),
            signed(state.memory.size - 1),
            sum(each.bit for each in self.process.allowed),
            0,
            port,
            0,
            self._vocabulary.first,
            self._vocabulary.first,
            1,
        )
        pes = [*self.process.pes, *PES][: len(PES)]
        registers = [state.scalars[pe].words.buffer_info()[0] for pe in pes]
        self._round[0] = registers, pes, len(self.process.pes), 0, self.process.turn, 0
        self._turns = self._round[0]
        self._addresses = (
            pointers.address_of(self._vocabulary.core),
            pointers.address_of(self._round),
        )
        self.bus.offer(*islice(state.memory.pages, _FIRST_PAGES))

    def replay(self, headers: Headers, observe: ManyObserver | None) -> None:
        """From now on, take tile bundles too."""
        if not self.headers:
            self.headers = CompiledHeaders(
                headers, observe, self._pages.readable, self._pages.writable
            )
            self._core["scene"] = self.headers.address
            self.headers.replayer.fields["watch"] = self._core["watch"]

    def run(self, busy: list[int], budget: int) -> tuple[int, bool]:
        """Gives the steps taken, and whether the next is one for Python."""
        turns, process, headers, steps = self._turns, self.process, self.headers, 0
        turns["busy"], turns["clock"] = sum(1 << pe for pe in busy), process.clock
        if headers and headers.enter():
            self._vocabulary.forget_addresses()
        while True:
            steps += take_turns(*self._addresses, budget - steps)
            process.clock = int(turns["clock"])
            pe = process.pes[process.clock // process.turn]
            miss = headers.replayer.take_miss() if headers else layout.NOTHING
            if steps == budget or miss == layout.BREATH:
                break
            if not (headers.learn(miss, pe, self._code) if headers and miss else self._learn(pe)):
                break
        if headers:
            headers.leave()
        return steps, steps < budget and miss != layout.BREATH

    def count(self, pc: int, departure: Departure) -> None:
        """From now on, count a departure's uses at this address without leaving."""
        key = native.departure_key(signed(pc), departure.bit)
        if self._places.setdefault(key, (pc, departure)) == (pc, departure):
            self._departures.setdefault(key, 1)

    def close(self) -> list[tuple[int, Departure, int]]:
        """Gives each place's uses of a departure."""
        if self.headers:
            self.bundles = self.headers.replayer.close()
        self._idle.append(self._vocabulary)
        return [(*self._places[key], n - 1) for key, n in self._departures.items().items()]

    def _learn(self, pe: int) -> bool:
        """Says whether the PE stands at a word, or on a page, that compiled code did not know."""
        pc = self.bus.state.scalars[pe].pc
        try:
            word, op = self._code.decoded(pc)
        except Trap:
            return False
        pages = {(end & WORD_MASK) // PAGE_BYTES for end in (pc, pc + word.bits // 8 - 1)}
        known = len(self.bus.readable)
        if wanted := pages.difference(self.bus.readable):
            self.bus.offer(*wanted)
        return self._vocabulary.learn(word, op) or len(self.bus.readable) > known

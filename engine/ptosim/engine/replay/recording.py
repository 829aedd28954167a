"""What one commit did to payloads, GPRs and memory."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple, cast

import numpy as np
from attrs import Factory, define

from ptosim.engine.bundle.run import Transfer
from ptosim.engine.isa.datatypes import Bits, Mask
from ptosim.engine.isa.registers import signed
from ptosim.engine.native.kernels import Kernel, Launch, Strided
from ptosim.engine.native.lanes import Untranslatable
from ptosim.engine.native.loops import COUNTS, Loop
from ptosim.engine.native.pointers import address_of
from ptosim.engine.native.routines import Use
from ptosim.engine.native.tiers import Code
from ptosim.engine.replay.layout import GPR, KERNEL, LOAD, REGISTER_SLOTS, SCATTERED, STORE
from ptosim.engine.replay.scattered import room_for
from ptosim.engine.replay.stand_ins import Flags, Recorded, Values
from ptosim.engine.state import events
from ptosim.engine.state.memory import Addresses
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.state import State

_MOST_PASSES = 512


@define(eq=False)
class Buffer:
    recording: "Recording"
    values: Values
    slot: int | None = None
    """Where a replay has its address, if it comes from outside."""
    constant: bool = False
    writes: int = 0


class Place(NamedTuple):
    buffer: Buffer
    offset: int

    @classmethod
    def of(cls, array: Recorded) -> "Place":
        return cls(array.buffer, address_of(array.values) - address_of(array.buffer.values))


class Routine(NamedTuple):
    code: Code
    sizes: Sequence[int | Loop]
    cost: int


class Scattering(NamedTuple):
    lanes: int
    size: int
    event: int


@define(eq=False)
class Pass:
    kind: int
    what: Launch | Routine | Transfer | Scattering | None
    places: list[Place]
    """A kernel's result and its operands, or the first words of any other kind."""
    pe: int = 0
    flags: int = 0
    """Those of this time."""
    barred: int = 0
    wanted: set[int] = Factory(set)

    @property
    def cost(self) -> int:
        """Roughly, in nanoseconds."""
        if isinstance(self.what, Transfer):
            return self.what.rows * (4 + self.what.width // 8)
        if isinstance(self.what, Routine):
            return self.what.cost
        if isinstance(self.what, Scattering):
            return 4 * self.what.lanes
        return math.prod(self.what.words[:COUNTS]) // self.what.loop.height if self.what else 0


class Recording:
    """It is the Recorder of a commit on a state whose payloads are its stand-ins."""

    def __init__(self, state: State) -> None:
        self.passes: list[Pass] = []
        self.pins: dict[tuple[int, int], int] = {}
        """The value of each GPR that Python looked at, by PE and number."""
        self._memory, self._stored = state.memory, False
        self._gprs = [
            self.given(np.array(each.gprs, np.uint64), REGISTER_SLOTS + pe)
            for pe, each in enumerate(state.scalars)
        ]

    def given(self, values: Values, slot: int) -> Recorded:
        values = np.array(values, order="C")
        values.flags.writeable = False
        return Recorded(Buffer(self, values, slot), values)

    def new(self, values: Values) -> Recorded:
        return Recorded(Buffer(self, values), values)

    def recorded(self, values: Recorded | Values) -> Recorded:
        """A plain array depends on no payload and no GPR, so it is the same every time."""
        if isinstance(values, Recorded):
            return values
        distinct = np.array(
            values[tuple(slice(None if n else 1) for n in values.strides)], order="C"
        )
        return Recorded(
            Buffer(self, distinct, constant=True), np.broadcast_to(distinct, values.shape)
        )

    def run(
        self,
        kernel: Kernel[..., np.generic],
        arguments: Sequence[object],
        result: Recorded | None = None,
    ) -> tuple[Recorded, Flags | int]:
        given = [self.recorded(x) if isinstance(x, np.ndarray) else x for x in arguments]
        values, flags = kernel.interpret(
            [x.values if isinstance(x, Recorded) else x for x in given]
        )
        if result is None:
            result = self.new(np.array(values, order="C"))
        else:
            result.values[...] = values
        first = len(self.passes)
        self._add(kernel, result, given)
        added = self.passes[first:]
        if not kernel.flags or not added:
            return result, flags
        if len(added) > 1 and flags:
            raise Untranslatable("flags of one of many passes")
        added[0].flags = flags
        return result, Flags(dict.fromkeys(added, 0xFF))

    def _add(self, kernel: Kernel[..., np.generic], result: Recorded, given: list[object]) -> None:
        if not result.size:
            return
        if result.ndim > 2 and not kernel.folds:
            axis = int(np.argmin(result.shape))
            for n in range(result.shape[axis]):
                part = (*[slice(None)] * axis, n)
                self._add(kernel, result[part], [_spread(x, result, part) for x in given])
            return
        forms = [Strided.of(x.values) if isinstance(x, Recorded) else x for x in given]
        launch = kernel.launch(Strided.of(result.values), forms)
        if not launch or len(self.passes) == _MOST_PASSES:
            raise Untranslatable("a kernel of this shape")
        arrays = [result, *(each for each in given if isinstance(each, Recorded))]
        result.buffer.writes += 1
        self.passes.append(Pass(KERNEL, launch, list(map(Place.of, arrays))))

    def call(self, use: Use) -> Recorded:
        dense = list(map(self._dense, use.arrays))
        result = self.new(np.array(use.function(*(each.values for each in dense)), order="C"))
        if len(self.passes) == _MOST_PASSES:
            raise Untranslatable("so many passes")
        result.buffer.writes += 1
        places = list(map(Place.of, [result, self.new(np.empty(use.room, np.uint8)), *dense]))
        routine = Routine(use.entry.code, use.sizes, 8 * dense[-1].size)
        self.passes.append(Pass(KERNEL, routine, places, barred=1))
        return result

    def _dense(self, values: Recorded | Values) -> Recorded:
        return self.recorded(values).astype(values.dtype, "C", copy=False)

    def registers(self, pe: int) -> ScalarRegisters:
        return cast("ScalarRegisters", _Registers(_Gprs(self, pe)))

    def look(self, pe: int, register: int) -> int:
        """The tape holds only while the GPR has this value."""
        value = int(self._gprs[pe].values[register])
        if register:
            self.pins[pe, register] = value
        return value

    def inputs(self, pe: int, sources: Sequence[tuple[str, int, int]]) -> Mapping[str, int]:
        return _Scalars(self, pe, {name: (gpr, constant) for name, gpr, constant in sources})

    def word(self, scalars: Mapping[str, int], name: str) -> Bits:
        assert isinstance(scalars, _Scalars)
        register, constant = scalars.sources.get(name, (0, 0))
        if constant or not register:
            return np.array(scalars.get(name, 0), np.uint64, ndmin=2)
        return self.gpr(scalars.pe, register)

    def gpr(self, pe: int, register: int) -> Bits:
        return cast("Bits", self._gprs[pe][None, register : register + 1])

    def give(self, pe: int, register: int, word: Bits) -> None:
        """A result that goes to a GPR."""
        places = [Place.of(self.recorded(each)) for each in (self.gpr(pe, register), word)]
        self.passes.append(Pass(GPR, None, places, pe))

    def load(self, scalars: Mapping[str, int], transfer: Transfer) -> Bits:
        self._require_no_store()
        base, stride = (each.values.item() for each in self._words(scalars))
        start = base + transfer.top * stride + transfer.left
        found = self._memory.read_rows(start, transfer.rows, transfer.width, signed(stride))
        data = self.new(np.frombuffer(found, np.uint8).reshape(transfer.rows, transfer.width))
        data.buffer.writes += 1
        self._transfer(LOAD, scalars, transfer, data)
        return cast("Bits", data)

    def store(self, scalars: Mapping[str, int], transfer: Transfer, data: Bits) -> None:
        self._transfer(STORE, scalars, transfer, self._held(data))

    def gather(self, pe: int, addresses: Addresses, active: Mask | None, into: Bits) -> Bits:
        self._require_no_store()
        data = self.recorded(into).copy() if active is not None else self.new(into.copy())
        chosen = ... if active is None else self.recorded(active).values
        wanted = self.recorded(addresses).values[chosen]
        data.values[chosen] = self._memory.gather(wanted.ravel(), data.dtype).reshape(wanted.shape)
        data.buffer.writes += 1
        self._scattered(pe, addresses, active, data, events.TILE_LOAD)
        return cast("Bits", data)

    def scatter(
        self, pe: int, addresses: Addresses, active: Mask | None, data: Bits, atomic: bool
    ) -> None:
        event = events.UPDATE if atomic else events.TILE_STORE
        self._scattered(pe, addresses, active, self._held(data), event)

    def _scattered(
        self, pe: int, addresses: Addresses, active: Mask | None, data: Recorded, event: int
    ) -> None:
        arrays = [data, self._dense(addresses), self.new(room_for(data.size))]
        places = map(Place.of, arrays if active is None else [*arrays, self._dense(active)])
        self.passes.append(
            Pass(SCATTERED, Scattering(data.size, data.itemsize, event), list(places), pe)
        )

    def _require_no_store(self) -> None:
        if self._stored:
            raise Untranslatable("a load after a store")

    def _held(self, data: Bits) -> Recorded:
        """For a store, which waits for the end of the tape."""
        held, self._stored = self.recorded(data).ravel(), True
        held.buffer.values.flags.writeable = False
        return held

    def _transfer(
        self, kind: int, scalars: Mapping[str, int], transfer: Transfer, data: Recorded
    ) -> None:
        assert isinstance(scalars, _Scalars)
        places = list(map(Place.of, (data, *self._words(scalars))))
        self.passes.append(Pass(kind, transfer, places, scalars.pe))

    def _words(self, scalars: Mapping[str, int]) -> list[Recorded]:
        return [self.recorded(self.word(scalars, name)) for name in ("address", "scalar0")]


def _spread(argument: object, result: Recorded, part: object) -> object:
    if not isinstance(argument, Recorded):
        return argument
    return Recorded(argument.buffer, np.broadcast_to(argument.values, result.shape))[part]


@define
class _Gprs:
    recording: Recording
    pe: int

    def __getitem__(self, register: int) -> int:
        return self.recording.look(self.pe, register)


class _Registers(NamedTuple):
    gprs: _Gprs

    def __setitem__(self, register: int, word: Bits) -> None:
        self.gprs.recording.give(self.gprs.pe, register, word)


@define
class _Scalars(Mapping[str, int]):
    recording: Recording
    pe: int
    sources: dict[str, tuple[int, int]]

    def __getitem__(self, name: str) -> int:
        register, constant = self.sources[name]
        return self.recording.look(self.pe, register) + constant

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

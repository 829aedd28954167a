"""What a session gives back: tiles, results and faults."""

from functools import cached_property
from typing import Any, Self

import numpy as np
from attrs import frozen

from ptosim.client import arrays, display
from ptosim.client.arrays import Array
from ptosim.engine import numerics
from ptosim.engine.isa.datatypes import Bits, DataType
from ptosim.schema import execution, programs
from ptosim.schema.tiles import TileInfo
from ptosim.service.wire import reports


@frozen(eq=False, repr=False)
class Tile:
    """One PE's tile, as it was when it was read.

    Its arrays are the valid region. They are masked arrays if any of that is undefined.
    """

    info: TileInfo
    bits: Bits
    """The raw encodings, as unsigned integers."""

    @cached_property
    def array(self) -> Array:
        """In the tile's own dtype: bool for a predicate, raw bits where there is no dtype."""
        predicate = self.info.storage_kind == "Predicate"
        return self.bits.view(bool if predicate else arrays.dtype_of(DataType[self.info.data_type]))

    @cached_property
    def values(self) -> Array:
        """Exact values, as float64, int64 or uint64."""
        values = numerics.decode(DataType[self.info.data_type], np.asarray(self.bits))
        mask = np.ma.getmask(self.bits)
        return np.ma.masked_array(values, mask) if mask.any() else values

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        if np.ma.is_masked(self.bits):
            raise ValueError("the tile has undefined elements; its `array` is masked there")
        return np.array(self.array, dtype, copy=copy)

    def __repr__(self) -> str:
        return f"{reports.tile_text(self.info)}\n{self.values}"

    def _repr_html_(self) -> str:
        return display.tile_html(self.info, self.values)


class Fault(execution.Fault):
    """A broken rule. `code` is its class, `rule` its id; `print` gives the whole story."""

    source: str | None = None
    """The text of `line`, for a program given as assembly."""

    @classmethod
    def of(cls, fault: execution.Fault, assembly: str | None = None) -> Self:
        return cls.model_construct(**dict(fault), source=reports.line_of(assembly, fault.line))

    def __str__(self) -> str:
        return reports.fault_text(self, self.source)

    def __repr__(self) -> str:
        return f"<Fault {self.code}[{self.rule}]: {self.message}>"

    def _repr_html_(self) -> str:
        return display.fault_html(self, self.source)


class FaultError(Exception):
    """What `Session.run` raises. The bundles before the `fault` stay committed."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault)
        self.fault = fault


class Result(execution.DispatchResult):
    """What a dispatch did: the `bundles` that committed, their `flags`, and any `fault`."""

    fault: Fault | None = None

    @classmethod
    def of(cls, reply: execution.DispatchResult, assembly: str | None = None) -> Self:
        fault = Fault.of(reply.fault, assembly) if reply.fault else None
        return cls.model_construct(None, **dict(reply) | {"fault": fault})

    def __repr__(self) -> str:
        stop = self.fault or self.waiting
        ending = f", then {stop!r}" if stop else ""
        return f"<Result: {len(self.bundles)} bundles, flags {self.flags:#x}{ending}>"

    __str__ = __repr__


class ProgramResult(programs.ProgramResult):
    """How a run of a whole program ended or paused. `print` gives the whole story."""

    fault: Fault | None = None

    @classmethod
    def of(cls, reply: programs.ProgramResult) -> Self:
        fault = Fault.of(reply.fault) if reply.fault else None
        return cls.model_construct(None, **dict(reply) | {"fault": fault})

    @property
    def passed(self) -> bool:
        """Whether it exited with 0, returned, or reached `stop`."""
        return self.outcome in ("returned", "stopped") or (
            self.outcome == "exited" and not self.exit_status
        )

    @property
    def output(self) -> bytes:
        """Exactly the bytes that it printed."""
        return self.stdout_data or self.stdout.encode()

    def __str__(self) -> str:
        return "\n".join(reports.program_lines(self))

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {reports.ending_text(self)}>"


class ResumeResult(ProgramResult, programs.ResumeResult):
    """The same, with the `recent` bundles and the `pool_use` if they were asked for."""


class ExecResult(ProgramResult, programs.ExecResult):
    """What `Client.exec` gives: a ProgramResult, with the state that the program left."""

    @property
    def passed(self) -> bool:
        """Whether it exited with 0, returned, or reached `stop`, with no warning that is denied."""
        return super().passed and not self.denied

    def __str__(self) -> str:
        return "\n".join([super().__str__(), *map(reports.denial_text, self.denied)])

"""A PE's scalar state, by name, so that the format does not depend on the engine's array."""

from array import array
from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json

from ptosim.engine.isa.registers import GPR_NAMES, QUEUE_DEPTH
from ptosim.engine.state import scalars
from ptosim.engine.state.scalars import CALLS, MOST_CALLS, ScalarRegisters
from ptosim.schema.fields import Model, spelled
from ptosim.service.store.saved.fields import Word

_SLOTS = {
    "discarded": scalars.DISCARD,
    "pc": scalars.PC,
    "lacks": scalars.LACKS,
    "steps": scalars.CYCLE,
    "blocks": scalars.BLOCKS,
    "return_address": scalars.RETURN,
    "reservation": scalars.RESERVATION,
    "thread_ptr": scalars.THREAD_PTR,
    "global_ptr": scalars.GLOBAL_PTR,
    "core_state": scalars.CORE_STATE,
    "core_feature_enable": scalars.CORE_FEATURE_ENABLE,
    "kind": scalars.KIND,
    "transfer": scalars.TRANSFER,
    "bpc": scalars.BPC,
    "target": scalars.TARGET,
    "taken": scalars.TAKEN,
    "aim": scalars.AIM,
    "calling": scalars.CALLING,
    "header": scalars.HEADER,
    "noted": scalars.NOTED,
    "depth": scalars.DEPTH,
    "kept": scalars.KEPT,
}
_RESET = ScalarRegisters().words


class SavedScalars(Model):
    gprs: Annotated[tuple[Word, ...], Field(min_length=len(GPR_NAMES), max_length=len(GPR_NAMES))]
    t: Annotated[tuple[Word, ...], Field(max_length=QUEUE_DEPTH)]
    u: Annotated[tuple[Word, ...], Field(max_length=QUEUE_DEPTH)]
    others: dict[Annotated[str, *spelled(tuple(_SLOTS))], Word] = Field(default_factory=dict)
    """The system registers and the open block, where they are not as at reset."""
    calls: Annotated[tuple[Word, ...], Field(max_length=2 * MOST_CALLS)] = ()
    """The ring of calls, without the zeros at its end."""

    def registers(self) -> ScalarRegisters:
        registers = ScalarRegisters()
        for name, value in self.others.items():
            registers[_SLOTS[name]] = value
        for slot, value in enumerate(self.calls, CALLS):
            registers[slot] = value
        registers.gprs[:], registers.t, registers.u = array("Q", self.gprs), self.t, self.u
        return registers


def save_scalars(registers: ScalarRegisters) -> bytes:
    """As JSON."""
    return _save_words(registers.words.tobytes())


@lru_cache(maxsize=64)  # most calls leave most PEs' registers as they were
def _save_words(data: bytes) -> bytes:
    words = array(_RESET.typecode, data)
    registers = ScalarRegisters(words)
    saved: dict[str, Any] = {"gprs": registers.gprs.tolist(), "t": registers.t, "u": registers.u}
    if words[scalars.DISCARD :] != _RESET[scalars.DISCARD :]:
        saved["others"] = {k: registers[n] for k, n in _SLOTS.items() if words[n] != _RESET[n]}
        calls = array("Q", words[CALLS : CALLS + 2 * MOST_CALLS].tobytes()).tolist()
        while calls and not calls[-1]:
            calls.pop()
        saved["calls"] = calls
    return to_json(saved)
